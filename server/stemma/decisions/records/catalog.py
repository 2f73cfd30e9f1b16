"""All the records of a workspace, and which of them a citation means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from stemma.decisions.records.model import Record, Relation, RelationKind
from stemma.decisions.references.citations import Citation, citations_in
from stemma.decisions.references.passage import Passage
from stemma.syntax.source import Source

_INVERSE: dict[RelationKind, RelationKind] = {
    "supersedes": "superseded-by",
    "superseded-by": "supersedes",
    "cites": "cited-by",
    "cited-by": "cites",
}


class Catalog:
    """Never changes. Threads may share it."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._index(tuple(records))
        # A record's own status stands: "supersedes" often means only a part of it.
        replaced = {r for r in self.records if r.status == "unknown" and self.successors(r)}
        if replaced:
            self._index(
                tuple(replace(r, status="superseded") if r in replaced else r for r in self.records)
            )

    def related(self, record: Record) -> list[Relation]:
        """One relation for each record that is one hop away."""
        return [Relation(kind, other) for other, kind in self._relations.get(record, {}).items()]

    def successors(self, record: Record) -> list[Record]:
        """The live records that replace this one, directly or through others."""
        seen, queue = {record}, [record]
        found: list[Record] = []
        for earlier in queue:
            for kind, later in self.related(earlier):
                if kind == "superseded-by" and later not in seen:
                    seen.add(later)
                    (found if later.is_live else queue).append(later)
        return found

    def in_file(self, path: str) -> list[Record]:
        return [r for r in self._by_file_name.get(posixpath.basename(path), ()) if r.path == path]

    def numbered(self, prefix: str, number: int) -> list[Record]:
        return [r for r in self._by_number.get(number, ()) if prefix in ("", r.prefix)]

    def cited_in(self, text: str) -> list[Record]:
        """The records that a text outside any file cites, such as a commit message."""
        citations = citations_in(Passage(Source(text), 0, text)) if self.records else []
        return list(dict.fromkeys(r for citation in citations for r in self.resolve(citation)))

    def resolve(self, citation: Citation, origin: str = "") -> list[Record]:
        """What a citation in the file `origin` means. Several, if numbers were given twice."""
        if citation.path:
            found = self._at_path(citation.path, origin)
        else:
            found = self.numbered(citation.prefix, citation.number)
        nearness = {r: len(_folders(r.path) & _folders(origin)) for r in found}
        return [record for record in found if nearness[record] == max(nearness.values())]

    def _at_path(self, written: str, origin: str) -> list[Record]:
        path, _, anchor = written.partition("#")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(origin), path))
        ending = "/" + re.sub(r"^(?:\.{0,2}/)+", "", path)
        named = self._by_file_name.get(posixpath.basename(path), [])
        found = [r for r in named if r.path == beside] or [
            r for r in named if f"/{r.path}".endswith(ending)
        ]
        # The path of a log means none of its entries in particular.
        return [
            r for r in found if not r.is_entry or re.match(rf"(?i){re.escape(r.id)}(?!\d)", anchor)
        ]

    def _index(self, records: tuple[Record, ...]) -> None:
        self.records = records
        self.prefixes = frozenset(r.prefix for r in records if r.number is not None)
        self._by_number: dict[int | None, list[Record]] = defaultdict(list)
        self._by_file_name: dict[str, list[Record]] = defaultdict(list)
        self._relations: dict[Record, dict[Record, RelationKind]] = defaultdict(dict)
        for record in records:
            self._by_number[record.number].append(record)
            self._by_file_name[posixpath.basename(record.path)].append(record)
        for record in records:
            for kind, citation in record.citations:
                for other in self.resolve(citation, record.path):
                    self._relate(record, kind, other)

    def _relate(self, record: Record, kind: RelationKind, other: Record) -> None:
        known = self._relations[record].get(other)
        if other is not record and (
            known is None or (kind != "cites" and known.startswith("cite"))
        ):
            self._relations[record][other] = kind
            self._relations[other][record] = _INVERSE[kind]


def _folders(path: str) -> set[str]:
    return {path[:at] for at, character in enumerate(path) if character == "/"}
