"""The imports of a block as a set of bindings, whichever statements spell them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from stemma.merge.layout import Clash, merge_space, read_listing, write_listing
from stemma.merge.lines import indent_of
from stemma.merge.lists import ListMerge
from stemma.merge.matching import Versions
from stemma.merge.phrases import Phrase
from stemma.merge.result import Texts
from stemma.merge.statements import Block, Item
from stemma.syntax.parse import parse
from stemma.syntax.source import Source


class Binding(NamedTuple):
    module: str
    """Empty in a plain `import`."""
    entry: str
    """As in `name` or `name as alias`."""

    @property
    def name(self) -> str:
        return self.entry.rpartition(" ")[2].partition(".")[0]

    @property
    def subject(self) -> str:
        """The name. For a star, the end of the module, which may be spelled in two ways."""
        return self.name if self.entry != "*" else self.module.rpartition(".")[2] + ".*"


class Import(NamedTuple):
    head: str
    """Up to the names."""
    module: str
    names: Phrase
    tail: str

    @property
    def bindings(self) -> list[Binding]:
        entries = (part for part in self.names.parts if part.kind not in "(,)")
        return [Binding(self.module, " ".join(entry.text.split())) for entry in entries]


def read_import(statement: Phrase) -> Import:
    nodes = statement.parts[0].nodes
    keyword = next(place for place, node in enumerate(nodes) if node.type == "import")
    module = statement.part(nodes[1]).text.replace(" ", "") if keyword else ""
    start, end = nodes[keyword + 1].start_byte, nodes[-1].end_byte
    names = Phrase(statement.data, "names", start, end, nodes[keyword + 1 :])
    head, tail = statement.between(statement.start, start), statement.between(end, statement.end)
    return Import(head, module, names, tail)


def sort_key(item: Item) -> tuple[bool, bool, bool, str, str]:
    statement = read_import(item.phrase)
    module, first = statement.module, statement.bindings[0].entry
    return module != "__future__", module[:1] == ".", bool(module), module.lower(), first.lower()


class Imports:
    """Writes the merged imports of one block, each binding once."""

    def __init__(self, blocks: Sequence[Block], in_use: Collection[str]) -> None:
        self._sides = [
            [read_import(item.phrase) for item in block.items if item.kind == "import"]
            for block in blocks
        ]
        base, ours, theirs = self._sets = [set(_bindings(side)) for side in self._sides]
        self._wanted = (ours & theirs) | ((ours | theirs) - base)
        self._one_sided = (ours ^ theirs) - base
        self._texts = [block.text for block in blocks]
        self._wanted -= {binding for binding in ours ^ theirs if self._is_given_up(binding)}
        bound = {binding.name for binding in self._wanted}
        revived = {b for b in ours | theirs if b.name in in_use and b.name not in bound}
        newer = {binding.name for binding in revived - base}
        self._wanted |= {b for b in revived if b not in base or b.name not in newer}
        self._wanted |= {b for b in base & (ours ^ theirs) if self._is_newly_used_submodule(b)}
        self._repeats = {b for side in self._sides[1:] for b in _repeated(_bindings(side))}
        self._written: set[Binding] = set()

    def is_contested(self, item: Item) -> bool:
        """Whether it adds a binding that the other side's changes speak against."""
        base, ours, theirs = self._sets
        for binding in set(read_import(item.phrase).bindings) & self._one_sided:
            own, other = (ours, theirs) if binding in ours else (theirs, ours)
            rivals = [b for b in other - base - own if b.subject == binding.subject]
            if any(b.module or binding.module or " " in b.entry + binding.entry for b in rivals):
                return True
            if self._is_given_up(binding) and self._is_bound_otherwise(binding):
                return True
            had = {b for b in base if b.module == binding.module != ""}
            if had and not any(b.module == binding.module for b in other):
                is_replaced = not had <= own
                # Or the other side now takes all of that module's names from elsewhere.
                if is_replaced or {b.name for b in had} <= {b.name for b in other}:
                    return True
        return False

    def _is_newly_used_submodule(self, binding: Binding) -> bool:
        """Without `import a.b`, the name `a` may be bound and `a.b` still be missing."""
        keeper = self._texts[1 if binding in self._sets[1] else 2]
        use = binding.entry + "."
        return "." in binding.entry and keeper.count(use) > self._texts[0].count(use)

    def _is_given_up(self, binding: Binding) -> bool:
        """Whether one side changed where a name comes from, and the other no longer imports it."""
        base, ours, theirs = self._sets
        own, other = (ours, theirs) if binding in ours else (theirs, ours)
        replaces = binding not in base and any(b.name == binding.name for b in base - own)
        return replaces and binding.name != "*" and all(b.name != binding.name for b in other)

    def _is_bound_otherwise(self, binding: Binding) -> bool:
        """By the other side, as inside a `try`."""
        other, name = self._texts[2 if binding in self._sets[1] else 1], re.escape(binding.name)
        binds = rf"(?:\bimport\b.*|\bdef |\bclass )\b{name}\b|^\s*{name}(?: =|,$)"
        return bool(re.search(binds, other, re.MULTILINE))

    def write(self, versions: Versions[Item]) -> str:
        """The statement with the bindings that are wanted and not yet written. May be empty."""
        base, ours, theirs = versions
        if base and ours and theirs:
            text = Texts(base.text, ours.text, theirs.text).agreed()
            if text is None:
                text = _merged([read_import(item.phrase) for item in (base, ours, theirs)])
        else:
            text = next((item.text for item in (ours, theirs) if item), "")
        known = next((item.phrase for item in versions if item and item.text == text), None)
        return self._filtered(read_import(known or _parsed(text)), text) if text else ""

    def _filtered(self, statement: Import, text: str) -> str:
        bindings = statement.bindings
        keeps = [
            (binding in self._wanted or not any(binding in side for side in self._sets))
            and (binding not in self._written or binding in self._repeats)
            for binding in bindings
        ]
        self._written.update(bindings)
        if not any(keeps):
            return ""
        listing = read_listing(statement.names)
        entries = [entry for entry, keep in zip(listing.entries, keeps, strict=True) if keep]
        if len(entries) > 1 and "#" not in text and self._is_one_to_a_line(statement.module):
            return "".join(f"{statement.head}{entry.text}\n" for entry in entries)
        if all(keeps):
            return text
        return statement.head + write_listing(listing, entries) + statement.tail

    def _is_one_to_a_line(self, module: str) -> bool:
        """Whether a side split this module's import, and has no import of several names left."""
        base, *sides = (
            [len(s.bindings) for s in side if s.module == module] for side in self._sides
        )
        return max(base, default=0) > 1 and any(
            len(counts) > 1 and all(len(s.bindings) == 1 for s in side)
            for counts, side in zip(sides, self._sides[1:], strict=True)
        )


def _merged(statements: Sequence[Import]) -> str:
    names = [statement.names for statement in statements]
    head = Texts(*(statement.head for statement in statements)).agreed()
    if head is None or any(phrase.text == "*" for phrase in names):
        raise Clash
    merged = ListMerge(names, True, lambda base, ours, theirs: ours.text, set()).text()
    tail = merge_space(Texts(*(statement.tail for statement in statements)))
    return head + merged + tail if re.search(r"\w", merged) else ""


def _parsed(text: str) -> Phrase:
    source = Source(text)
    root = parse(source)
    if root.has_error or indent_of(text) == text:
        raise Clash
    return Phrase(source.data, "statement", 0, len(source.data), root.children)


def _bindings(statements: Iterable[Import]) -> list[Binding]:
    return [binding for statement in statements for binding in statement.bindings]


def _repeated(bindings: Sequence[Binding]) -> set[Binding]:
    return {binding for binding, count in Counter(bindings).items() if count > 1}
