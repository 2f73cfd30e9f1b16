"""A patch that is yet to be judged."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from stemma.core.text import one_line
from stemma.syntax.edits import FileEdit
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from stemma.synthesis.beliefs import Aspect
from stemma.synthesis.localise import Suspect
from stemma.verify.testing import Splice, spliced

_TOKEN = re.compile(r"\w+|[^\w\s]+")


class Edit(NamedTuple):
    family: str
    doubts: Aspect
    suspect: Suspect
    cost: float
    splices: tuple[Splice, ...]
    caveat: str = ""
    reverses: bool = False


@dataclass(frozen=True)
class Candidate:
    edits: tuple[Edit, ...]
    lead: str | None = None
    """The test to try it on first."""
    patience: float = 1
    """How many times the usual time its tests get."""
    isolation: Literal["none", "fork", "process"] = "none"
    """What it gets to itself, at least."""
    delay: float = 0
    """Added to its cost in the queue, when it is tried again with more care."""
    leaves: tuple[str, ...] = ()
    """The failing tests that it need not mend, since they never run it."""

    @cached_property
    def splices(self) -> tuple[Splice, ...]:
        return tuple(sorted(splice for edit in self.edits for splice in edit.splices))

    @property
    def cost(self) -> float:
        return sum(edit.cost + edit.suspect.cost for edit in self.edits)

    @cached_property
    def size(self) -> int:
        """The tokens that it writes and takes away, each about one node of the syntax tree."""
        return sum(
            len(_TOKEN.findall(splice.text + " " + edit.suspect.module.between(*splice[1:3])))
            for edit in self.edits
            for splice in edit.splices
        )

    @property
    def is_fresh(self) -> bool:
        return self.isolation == "process"

    @property
    def symbols(self) -> list[Symbol]:
        return list(dict.fromkeys(edit.suspect.symbol for edit in self.edits))

    @property
    def is_coherent(self) -> bool:
        """Whether no two of its splices overlap."""
        return all(
            a.path != b.path or a.end <= b.start != a.start for a, b in pairwise(self.splices)
        )

    @cached_property
    def file_edits(self) -> tuple[FileEdit, ...]:
        sources = {edit.suspect.module.path: edit.suspect.module.source for edit in self.edits}
        return tuple(
            FileEdit(path, source, spliced(source, (s for s in self.splices if s.path == path)))
            for path, source in sources.items()
        )

    def __str__(self) -> str:
        changed = [
            line
            for edit in self.file_edits
            for line in edit.diff().split("\n")[2:]
            if line.startswith(("+", "-"))
        ]
        added = [line[1:] for line in changed if line[0] == "+"]
        words = one_line(" ".join(added or (line[1:] for line in changed)), 70)
        first = self.edits[0].suspect
        place = f"{first.module.path}:{first.statement.lineno}"
        return f"`{words}` at {place}" if added else f"no `{words}` at {place}"


def trimmed(source: Source, splices: Iterable[Splice]) -> tuple[Splice, ...]:
    """Only the tokens that differ, so that equal edits are equal and neighbours do not overlap."""
    kept = []
    for path, start, end, text in splices:
        old, new = _pieces(source.data[start:end].decode(errors="replace")), _pieces(text)
        head = _shared(old, new)
        tail = _shared(old[len(head) :][::-1], new[len(head) :][::-1])
        if old != new:
            start, end = start + len("".join(head).encode()), end - len("".join(tail).encode())
            kept.append(Splice(path, start, end, "".join(new[len(head) : len(new) - len(tail)])))
    return tuple(sorted(kept))


def _pieces(text: str) -> list[str]:
    return re.findall(r"\w+|\W", text)


def _shared(one: Sequence[str], other: Sequence[str]) -> list[str]:
    return [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]
