"""Answers as plain lists of places, for a quickfix list or a compilation buffer."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.features.calls import callees, callers, definitions_meant
from stemma.lsp.server import Call, Server
from stemma.syntax.outline import Symbol


class Place(NamedTuple):
    path: str
    line: int
    """From 0."""
    text: str


def register(server: Server) -> None:
    server.on_query("stemma.places", places)


def places(call: Call, job: Job) -> dict[str, Any]:
    if (lister := _LISTS.get(name := str(call.options.get("list")))) is None:
        raise StemmaError(f"There is no list `{name}`.", fix=f"Give one of {', '.join(_LISTS)}.")
    found = lister(call, job)
    return {
        "places": [{"path": p.path, "line": p.line + 1, "text": one_line(p.text)} for p in found]
    }


def _callers(call: Call, job: Job) -> Iterator[Place]:
    for symbol in _symbols(call, job):
        for caller, _, edge in callers(call.document.snapshot, symbol, job):
            for line in sorted({site.line for site in edge.sites}):
                yield Place(caller.path, line, f"{caller.qualname or caller.name} ({edge.label})")


def _callees(call: Call, job: Job) -> Iterator[Place]:
    for symbol in _symbols(call, job):
        for callee, definition, edge in callees(call.document.snapshot, symbol, job):
            yield Place(callee.path, definition.name_span.line, f"{callee.qualname} ({edge.label})")


def _tests(call: Call, job: Job) -> Iterator[Place]:
    from stemma.features.impact.selection import tests_reaching

    for test in tests_reaching(call.document.snapshot, _symbols(call, job), job):
        yield Place(test.case.function.path, test.case.line, test.id)


def _findings(call: Call, job: Job) -> Iterator[Place]:
    from stemma.features.check import check

    for finding in check(call.document.snapshot, job).findings:
        yield Place(finding.path, finding.span.line, f"{finding.rule}: {finding.message}")


def _matches(call: Call, job: Job) -> Iterator[Place]:
    from stemma.features.search.report import label_of, path_of
    from stemma.lsp.handlers.search import find

    found = find(call, job)
    for match in found.matches:
        path, label = path_of(found, match), label_of(found, match)
        # A commit is no place, so it is listed where the question was asked.
        line = match.entry.line if path else call.position.line
        yield Place(path or call.document.path, line, label)


def _symbols(call: Call, job: Job) -> list[Symbol]:
    """Of a call that may reach several definitions, the likeliest."""
    meant = definitions_meant(call.document.snapshot, call.document.path, call.position, job)
    return [symbol for symbol, _ in meant[:1]]


_LISTS: dict[str, Callable[[Call, Job], Iterator[Place]]] = {
    "callers": _callers,
    "callees": _callees,
    "tests": _tests,
    "findings": _findings,
    "matches": _matches,
}
