"""Merging the edits that both sides made inside one statement."""

import re
from collections import Counter
from collections.abc import Sequence

from stemma.merge.diff import changes
from stemma.merge.layout import Clash, merge_space
from stemma.merge.lines import merge_lines, merge_neighbouring_lines
from stemma.merge.lists import LISTS, ListMerge
from stemma.merge.matching import likeness
from stemma.merge.phrases import Phrase, descendants
from stemma.merge.result import Texts, settled_text
from stemma.merge.rules import DOUBTFUL
from stemma.merge.versions import higher_version

_PARAMETERS = ("default_parameter", "typed_parameter", "typed_default_parameter")
_INDEPENDENT_PARTS = (
    *("function_definition", "class_definition", "parameter", "assignment", "assert_statement"),
    *("call", "attribute", "with_clause", "statement"),
)
"""In these, an edit of one part leaves the meaning of the others alone.

Not so in `a > b`, nor in `key=value`, where another key may be another option altogether.
"""
_NAMED_VALUES = ("assignment", "keyword_argument", "pair")
_DEEPEST = 30
_SETS = ("__all__", "__slots__", "except")
_INTRODUCERS = (":", "=", "->", ",", "as", "from")


def merge_phrases(base: Phrase, ours: Phrase, theirs: Phrase) -> tuple[str, set[str]] | None:
    """The merged text and the rules that made it, or None if the edits clash."""
    merger = _Merger()
    try:
        return merger.merge(base, ours, theirs), merger.rules
    except Clash:
        return None


class _Merger:
    def __init__(self) -> None:
        self.rules: set[str] = set()
        self._depth = 0

    def merge(self, base: Phrase, ours: Phrase, theirs: Phrase, name: str = "") -> str:
        """`name` is what the phrase is the value of."""
        texts = Texts(base.text, ours.text, theirs.text)
        if (agreed := texts.agreed()) is not None:
            return agreed
        is_edited_twice = base.meaning != ours.meaning != theirs.meaning != base.meaning
        if is_edited_twice and (version := higher_version(name, texts)):
            self.rules.add("higher-version")
            return version
        before = set(self.rules)
        self._depth += 1
        try:
            text = self._descend([base, ours, theirs], name, is_edited_twice)
            if is_edited_twice or DOUBTFUL not in self.rules - before:
                if not is_edited_twice:
                    self.rules.add("reformatted")
                return text
        except Clash:
            if is_edited_twice:
                raise
        finally:
            self._depth -= 1
        self.rules.intersection_update(before)
        self.rules.add("reformatted")
        for kept, other in ((ours, theirs), (theirs, ours)):
            has_comments = other.comments in (base.comments, kept.comments)
            if has_comments and other.meaning in (base.meaning, kept.meaning):
                return kept.text
        raise Clash

    def _descend(self, phrases: list[Phrase], name: str, is_edited_twice: bool) -> str:
        base, ours, theirs = phrases
        if self._depth > _DEEPEST:
            raise Clash
        for side in (1, 2):
            if inner := _wrapped(base, phrases[side]):
                other = phrases[3 - side]
                if inner.meaning != phrases[side].meaning:
                    if _wrapped(base, other) or not is_edited_twice:
                        raise Clash
                    self.rules.add(DOUBTFUL)
                elif other.kind == "parenthesized_expression":
                    phrases[3 - side] = other.parts[1]
                    if other.comments != other.parts[1].comments:
                        raise Clash
                outer, phrases[side] = phrases[side], inner
                return outer.replacing(inner, self.merge(base, phrases[1], phrases[2], name))
        if not base.kind == ours.kind == theirs.kind or not base.nodes:
            raise Clash
        if base.kind == "string":
            return self._string(phrases)
        if base.kind in LISTS:
            if is_edited_twice:
                self.rules.add("lists")
                if base.kind in ("list", "tuple") and all(map(_is_number_row, phrases)):
                    self.rules.add(DOUBTFUL)
            merge_entry = self._parameter if base.kind == "parameters" else self.merge
            return ListMerge(phrases, name in _SETS, merge_entry, self.rules).text()
        return self._slots(phrases, name)

    def _parameter(self, base: Phrase, ours: Phrase, theirs: Phrase) -> str:
        if (agreed := Texts(base.text, ours.text, theirs.text).agreed()) is not None:
            return agreed
        merged = self._slots([base, ours, theirs], "", "parameter")
        return re.sub(r"^(\w+: [^=]*[^= ])=", r"\1 = ", merged)

    def _slots(self, phrases: Sequence[Phrase], name: str, kind: str = "") -> str:
        """Merge part by part. A side may add or remove an optional one, such as an annotation."""
        kind = kind or phrases[0].kind
        base, ours, theirs = slots = [_slots_of(phrase, kind) for phrase in phrases]
        if kind in _NAMED_VALUES:
            name = phrases[1].parts[0].text.strip("'\"")
        elif kind == "except_clause":
            name = "except"
        elif kind == "augmented_assignment":
            name = phrases[1].parts[0].text
        elif kind not in ("parenthesized_expression", "as_pattern"):
            name = ""
        text, editors = "", []
        for key in _merged_keys(list(base), list(ours), list(theirs), kind):
            found = [side.get(key) for side in slots]
            old, our, their = (slot[1] if slot else None for slot in found)
            spaces = Texts(*(slot[0] if slot else "" for slot in found))
            meanings = [part and part.meaning for part in (old, our, their)]
            if meanings[1] != meanings[2]:
                editors.append((meanings[1] != meanings[0], meanings[2] != meanings[0]))
            if old and our and their:
                text += merge_space(spaces) + self.merge(old, our, their, name)
            elif len(set(meanings)) == 3:
                raise Clash
            elif not old and (new := our or their):
                text += (spaces.ours if our else spaces.theirs) + new.text
            elif "#" in spaces.ours + spaces.theirs:
                raise Clash
        if len(editors) > 1 and all(map(any, zip(*editors, strict=True))):
            is_independent = kind in _INDEPENDENT_PARTS and not _unpacks_anew(phrases)
            self.rules.add("separate-parts" if is_independent else DOUBTFUL)
        ends = (p.between(p.parts[-1].end, p.end) if p.parts else "" for p in phrases)
        return text + merge_space(Texts(*ends))

    def _string(self, phrases: Sequence[Phrase]) -> str:
        """Quotes and content merge apart. The content merges only by lines."""
        openings = Texts(*(phrase.parts[0].text for phrase in phrases))
        bodies = Texts(*(p.between(p.parts[0].end, p.parts[-1].start) for p in phrases))
        if (opening := openings.agreed()) is None:
            raise Clash
        body = bodies.agreed()
        if body is None and (body := settled_text(merge_lines(*bodies))) is None:
            if (body := merge_neighbouring_lines(bodies)) is None:
                raise Clash
            self.rules.add(DOUBTFUL)
        if len(set(openings)) > 1:
            prefixes = {each.lower().strip("u'\"") for each in openings}
            is_short = "\n" in body and not opening.endswith(("'''", '"""'))
            if len(prefixes) > 1 and re.search(r"[\\{}]", body) and body not in bodies[:1]:
                self.rules.add(DOUBTFUL)
            if is_short or (opening[-1] in body and opening[-3:] != opening[-1] * 3):
                raise Clash
        return opening + body + opening.lstrip("bBfFrRtTuU")


def _wrapped(base: Phrase, side: Phrase) -> Phrase | None:
    """The part of a side that is the base, if the side put something around it."""
    if side.kind == "parenthesized_expression" != base.kind:
        return side.parts[1]
    if base.kind not in ("call", "attribute", "subscript", "list", "dictionary", "tuple"):
        return None
    if side.meaning == base.meaning:
        return None
    best, most = None, 0.0 if side.kind == base.kind else 0.8
    for node in descendants(side.nodes):
        if node.type == base.kind and (node.end_byte - node.start_byte) * 2 > len(base.text):
            score = likeness(base.text, (inner := side.part(node)).text)
            if score > most and score > likeness(base.text, side.replacing(inner, "")):
                best, most = inner, score
    return best


def _slots_of(phrase: Phrase, kind: str) -> dict[str, tuple[str, Phrase]]:
    """Each part with the space before it, under a key that says what role it has."""
    is_bare = kind == "parameter" and phrase.kind not in _PARAMETERS
    slots, done, role = {}, phrase.start, "first"
    seen: Counter[str] = Counter()
    for index, part in enumerate([phrase] if is_bare else phrase.parts):
        is_token = not is_bare and not phrase.nodes[index].is_named
        if part.kind in ("parameters", "type_parameter") or (
            part.kind == "argument_list" and kind == "class_definition"
        ):
            key = part.kind
        elif is_token and (part.kind in _INTRODUCERS or kind.endswith("definition")):
            key, role = part.kind, f"after {part.kind}"
        else:
            key = "token" if is_token else role
        seen[key] += 1
        slots[f"{key} {seen[key]}"] = phrase.between(done, part.start), part
        done = part.end
    return slots


def _merged_keys(base: list[str], ours: list[str], theirs: list[str], kind: str) -> list[str]:
    if base == ours == theirs:
        return base
    if kind == "parameter":
        return ["first 1", ": 1", "after : 1", "= 1", "after = 1"]
    if kind not in (*_INDEPENDENT_PARTS, "except_clause", "raise_statement", "return_statement"):
        raise Clash
    keys, done = [], 0
    for edit in changes(ours, theirs):
        our, their = ours[edit.start : edit.end], theirs[edit.new_start : edit.new_end]
        if our and their:
            raise Clash
        keys += ours[done : edit.end] + their
        done = edit.end
    return keys + ours[done:]


def _unpacks_anew(phrases: Sequence[Phrase]) -> bool:
    """Whether a side changed how many targets an assignment has, which its value must match."""
    targets = [phrase.parts[0] for phrase in phrases if phrase.kind == "assignment"]
    return len({len(each.nodes) if each.kind == "tuple" else 0 for each in targets}) > 1


def _is_number_row(phrase: Phrase) -> bool:
    return any(node.type == "integer" for node in phrase.nodes) and "\n" not in phrase.text
