"""Searching for an input that tells a surviving mutant from the real code."""

from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.mutants.survivors import Survivor, killable
from stemma.features.running import sandbox_for
from stemma.features.snapshot import Snapshot
from stemma.features.verify.examples import seen_in_tests
from stemma.features.verify.insertion import edit_with_rows
from stemma.syntax.edits import FileEdit, replace_span
from stemma.syntax.source import Span
from stemma.verify.differential import Function, Row, Versions
from stemma.verify.provers import Z3, Equivalent, prove
from stemma.verify.trust import Trust

_ORIGINAL, _MUTANT = "original", "mutant"
_MOST_TRIED = 6
_INPUTS, _SECONDS = 200, 10


class Kill(NamedTuple):
    survivor: Survivor
    row: Row
    edit: FileEdit

    def __str__(self) -> str:
        original, mutant = (self.row.outcomes[name] for name in (_ORIGINAL, _MUTANT))
        if str(original) != str(mutant):
            return f"`{self.row.input}` {original}, and with the mutant {mutant}."
        place, values = self.row.differences[0]
        own, other = (values[name] or "absent" for name in (_ORIGINAL, _MUTANT))
        return f"After `{self.row.input}`, `{place}` is {own}, and with the mutant {other}."


def kill_one(snapshot: Snapshot, trust: Trust, path: str, line: int, job: Job) -> Kill:
    """The test holds the function to what it does today."""
    sandbox, tried = sandbox_for(snapshot, trust), 0
    survivors = killable(snapshot, path, line)[:_MOST_TRIED]
    seen = seen_in_tests(snapshot, sandbox, [s.symbol for s in survivors[:1]], _SECONDS, job)
    with Versions(sandbox, {_ORIGINAL: {}}, job) as versions:
        for survivor in survivors:
            versions.add(_MUTANT, {path: _mutated(snapshot, survivor, line)})
            function = versions.function(survivor.symbol, seen, _ORIGINAL).under_scrutiny()
            found = function.find(_tells_apart, _INPUTS, _SECONDS)
            tried += found.ran
            if row := found.row or _solved(function, job):
                rows = [(survivor.symbol, "catches_a_mutant", row, _ORIGINAL)]
                if edit := edit_with_rows(snapshot.files, path, rows):
                    return Kill(survivor, row, edit)
    raise StemmaError(
        f"None of {tried} inputs tells a mutant of this line from the code.",
        fix="They may behave alike. If they do not, write the test by hand.",
    )


def _solved(function: Function, job: Job) -> Row | None:
    row = prove(Equivalent(function, _ORIGINAL, _MUTANT), job, _SECONDS, [Z3]).counterexample
    return row if row and _tells_apart(row) else None


def _tells_apart(row: Row) -> bool:
    original = row.outcomes[_ORIGINAL]
    is_meant = original.kind == "returned" or (original.kind == "raised" and original.is_deliberate)
    return is_meant and not row.agrees


def _mutated(snapshot: Snapshot, survivor: Survivor, line: int) -> bytes:
    assert survivor.change
    offset, before, after = survivor.change
    source, first = snapshot.files.read(survivor.symbol.path), line - survivor.offset + offset
    text = "".join(new + source.newline for new in after)
    return replace_span("", source, Span(first, 0, first + len(before), 0), text).after.encode()
