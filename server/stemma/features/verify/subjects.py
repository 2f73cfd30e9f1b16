"""What can be told of a target without running it: what it was, and what it holds."""

import re
from contextlib import closing
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.impact.diff import diff_between
from stemma.features.snapshot import Snapshot
from stemma.git.objects import BlobReader, blobs_at
from stemma.git.revisions import commit_at
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol, find_definition, outline
from stemma.syntax.source import Source
from stemma.verify.provers.claims import precondition_lines
from stemma.verify.sandbox import Overlay

_ASSERTION = re.compile(r"(?:^|[:;])\s*(?:assert\b|raise AssertionError\b)")
_FOREIGN = re.compile(rb"\b(?:ctypes|cffi|ffi)\b")
_MOST_CALLEES = 200


class Earlier(NamedTuple):
    name: str
    """As the user gave it."""
    commit: str
    overlay: Overlay
    """What turns the workspace back into that commit."""


class Subject(NamedTuple):
    symbol: Symbol
    earlier: Symbol | None
    """Where it was, if there is a version to compare with."""
    has_assertions: bool
    may_call_c: bool


def earlier_version(
    snapshot: Snapshot, against: str | None, notes: list[str], job: Job
) -> Earlier | None:
    if against is None and isinstance(snapshot.history, StemmaError):
        notes.append(f"Nothing was compared. {snapshot.history.message}")
        return None
    repository, name = snapshot.require_history().repository, against or "HEAD"
    commit = commit_at(repository, "HEAD", name)
    diff = diff_between(snapshot, commit, None, job)
    changed = [path for path, edit in diff.edits.items() if edit.before.data != edit.after.data]
    blobs = blobs_at(repository, commit, ".")
    with closing(BlobReader(repository)) as reader:
        overlay = {p: reader.read(blobs[p]) if p in blobs else None for p in changed + diff.others}
    # A new file alters nothing unless one that changed reads it, and it may be a built library.
    overlay = {p: content for p, content in overlay.items() if content is not None or is_python(p)}
    if not any(content is not None for content in overlay.values()):
        overlay = {}
        notes.append(f"No file has changed since {name}, so nothing was compared. See --against.")
    return Earlier(name, commit, overlay)


def subjects_of(
    snapshot: Snapshot, target: Symbol, earlier: Earlier | None, notes: list[str], job: Job
) -> list[Subject]:
    """A function itself. Of a class or module, the functions that changed, or else all."""
    overlay = earlier.overlay if earlier else {}
    members = _members(snapshot.files.read(target.path), target)
    if not members:
        raise StemmaError(
            f"{target} holds no function that can be called from outside.",
            fix="Name a function or method, or a class or module that has some.",
        )
    subjects = []
    changed = [s for s in members if _text(snapshot, s, {}) != _text(snapshot, s, overlay)]
    for symbol in changed or members:
        was = _earlier_place(snapshot, symbol, overlay) if overlay else None
        if earlier and overlay and not was:
            notes.append(f"{symbol} is not in {earlier.name}, so it was not compared.")
        reached = _with_callees(snapshot, symbol, job)
        has_assertions = any(_asserts(snapshot, one, is_own=one == symbol) for one in reached)
        may_call_c = any(_FOREIGN.search(snapshot.files.read(one.path).data) for one in reached)
        subjects.append(Subject(symbol, was, has_assertions, may_call_c))
    return subjects


def _members(source: Source, target: Symbol) -> list[Symbol]:
    functions = dict.fromkeys(d.qualname for d in outline(source) if d.kind != "class")
    inside = f"{target.qualname}." if target.qualname else ""
    return [
        Symbol(target.path, name)
        for name in functions
        if f"{name}.".startswith(inside) and not name.startswith(tuple(f"{f}." for f in functions))
    ]


def _text(snapshot: Snapshot, symbol: Symbol, overlay: Overlay) -> list[str] | None:
    source = snapshot.files.read(symbol.path)
    if symbol.path in overlay:
        source = Source.decode(overlay[symbol.path] or b"")
    definition = find_definition(source, symbol.qualname)
    return source.slice(definition.span).splitlines() if definition else None


def _earlier_place(snapshot: Snapshot, symbol: Symbol, overlay: Overlay) -> Symbol | None:
    """Its own place, or the one file that has lost a function of its name."""
    if _text(snapshot, symbol, overlay):
        return symbol
    namesakes = [Symbol(path, symbol.qualname) for path in overlay if is_python(path)]
    lost = [s for s in namesakes if _text(snapshot, s, overlay) and not _text(snapshot, s, {})]
    return lost[0] if len(lost) == 1 else None


def _with_callees(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Symbol]:
    graph, reached = snapshot.graph(job), [symbol]
    for caller in reached:
        if len(reached) < _MOST_CALLEES:
            reached += {edge.callee for edge in graph.callees(caller)}.difference(reached)
    return reached


def _asserts(snapshot: Snapshot, symbol: Symbol, *, is_own: bool) -> bool:
    source = snapshot.files.read(symbol.path)
    if not (definition := find_definition(source, symbol.qualname)):
        return False
    lines = range(definition.span.line, definition.span.end_line + 1)
    is_recursive = source.slice(definition.span).count(f"{symbol.name}(") > 1
    given = precondition_lines(source, symbol.qualname) if is_own and not is_recursive else ()
    return any(_ASSERTION.search(source.line(n)) for n in lines if n + 1 not in given)
