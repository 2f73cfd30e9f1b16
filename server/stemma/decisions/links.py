"""Which code a record is about."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from stemma.core.globs import matches
from stemma.decisions.records.catalog import Catalog
from stemma.decisions.records.model import Link, LinkKind, Record
from stemma.decisions.references.code import Code
from stemma.decisions.references.mentions import Mention, looks_like_code
from stemma.syntax.conventions import is_test_code
from stemma.syntax.files import FileSet, module_of
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Span

CITES = 1.0
AFFECTS = 0.9
NAMES = 0.8
NAMES_IN_PASSING = 0.6
COVERS = 0.4
SAME_COMMIT = 0.3
LISTS = 0.2
"""One file among many, as in a layout. That says nothing about what is in the file."""
_MOST_FILES = 6


class Tie(NamedTuple):
    """The words that tie a record to one symbol."""

    record: Record
    symbol: Symbol
    kind: LinkKind
    weight: float
    span: Span
    """In the symbol's file for a citation, else in the record's."""

    @property
    def path(self) -> str:
        return self.symbol.path if self.kind == "cites" else self.record.path


class Links:
    """Never changes its answers. Threads may share it."""

    def __init__(self, catalog: Catalog, code: Code, files: FileSet) -> None:
        self._catalog, self._code, self._files = catalog, code, files

    def of_record(self, record: Record) -> Sequence[Tie]:
        return [tie for tie in self.ties if tie.record == record]

    def in_file(self, path: str) -> Sequence[Tie]:
        """Those whose words are in this file, strongest first."""
        return self._by_file.get(path, ())

    def ties_of(self, symbol: Symbol) -> Sequence[Tie]:
        """Those to this very symbol, strongest first."""
        return self._by_symbol.get(symbol, ())

    def of_symbol(self, symbol: Symbol) -> Iterator[Link]:
        """Also what is about its class, its file or its folder. A record may come twice."""
        yield from (Link(tie.record, tie.kind, tie.weight) for tie in self.ties_of(symbol))
        outer = symbol.qualname
        while outer:
            outer = outer.rpartition(".")[0]
            for tie in self.ties_of(Symbol(symbol.path, outer)):
                if tie.weight >= (AFFECTS if outer else COVERS):
                    yield Link(tie.record, "path", COVERS)
        for record in self._catalog.records:
            if matches(symbol.path, record.affects):
                yield Link(record, "path", COVERS)

    @cached_property
    def ties(self) -> tuple[Tie, ...]:
        named = (tie for record in self._catalog.records for tie in self._named_by(record))
        return tuple(sorted([*self._citations(), *named], key=lambda tie: -tie.weight))

    @cached_property
    def _by_symbol(self) -> dict[Symbol, list[Tie]]:
        found = defaultdict(list)
        for tie in self.ties:
            found[tie.symbol].append(tie)
        return found

    @cached_property
    def _by_file(self) -> dict[str, list[Tie]]:
        found = defaultdict(list)
        for tie in self.ties:
            found[tie.path].append(tie)
        return found

    def _citations(self) -> Iterator[Tie]:
        for path, notes in self._code.notes.items():
            for qualname, citation in notes.citations:
                for record in self._catalog.resolve(citation, path):
                    yield Tie(record, Symbol(path, qualname), "cites", CITES, citation.span)

    def _named_by(self, record: Record) -> Iterator[Tie]:
        files = {m: path for m in record.mentions if (path := self._file(m, record))}
        is_listing = len(set(files.values())) > _MOST_FILES
        names = {part for mention in record.mentions for part in mention.text.split(".")}
        for mention in record.mentions:
            if mention in files:
                weight = LISTS if is_listing else COVERS
                yield Tie(record, Symbol(files[mention]), "path", weight, mention.span)
            elif symbol := self._symbol(mention, set(files.values()), names):
                weight = NAMES if mention.stance == "claim" else NAMES_IN_PASSING
                is_affected = mention.text in record.affects or str(symbol) in record.affects
                yield Tie(record, symbol, "names", AFFECTS if is_affected else weight, mention.span)

    def _file(self, mention: Mention, record: Record) -> str | None:
        if mention.kind == "name":
            found = self._code.modules(mention.text) if "." in mention.text else []
        elif mention.path.endswith(".py"):
            beside = posixpath.normpath(posixpath.join(record.path, "..", mention.path))
            found = [path for path in (mention.path, beside) if path in self._code.notes][:1]
            found = found or self._code.modules(module_of(mention.path.lstrip("./")))
        else:
            return None
        return found[0] if len(found) == 1 else None

    def _symbol(self, mention: Mention, files: set[str], names: set[str]) -> Symbol | None:
        """The one symbol that is meant, going by the other files and names in the record."""
        if mention.kind != "name" or mention.text.startswith("__"):
            return None
        *qualifiers, name = mention.text.removeprefix("self.").split(".")
        found = [
            s
            for s in self._code.named(name)
            if s.path in files or not is_test_code(s.path, self._files)
        ]
        if qualifiers:
            found = [symbol for symbol in found if set(qualifiers) <= _surroundings(symbol)]
        introduced = [s for s in found if s.qualname.rpartition(".")[0] in names]
        near = introduced or [symbol for symbol in found if symbol.path in files]
        # A plain word such as `status` is seldom the one method that happens to have that name.
        is_distinct = bool(qualifiers) or looks_like_code(name)
        outermost = [s for s in found if s.qualname == name and (is_distinct or name[0].isupper())]
        choices = (found if is_distinct else []), near, outermost
        return next((symbols[0] for symbols in choices if len(symbols) == 1), None)


def _surroundings(symbol: Symbol) -> set[str]:
    return {*module_of(symbol.path).split("."), *symbol.qualname.split(".")[:-1]}
