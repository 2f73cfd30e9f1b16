"""The mutants that survived the last report, for as long as their function stays the same."""

import hashlib
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import msgspec

from stemma.core.atomic import write_atomically
from stemma.core.folders import cache_folder, workspace_key
from stemma.core.text import counted, one_line
from stemma.features.findings import Finding
from stemma.features.snapshot import Snapshot
from stemma.syntax.outline import Symbol, find_definition, symbol_at
from stemma.syntax.source import Source, Span
from stemma.verify.mutation.model import Change, Mutant

RULE = "surviving-mutant"
_PENALTY, _LARGEST_PENALTY = 0.05, 0.2


class Survivor(msgspec.Struct, frozen=True):
    symbol: Symbol
    text: str
    """A digest of the definition."""
    offset: int
    """Its line, from the first of the definition."""
    is_covered: bool
    change: Change | None
    """Its line counts from the first of the definition too."""


class _Kept(msgspec.Struct, tag=1, tag_field="format"):
    survivors: list[Survivor]


def survivor_of(mutant: Mutant, line: int, source: Source) -> Survivor:
    symbol = symbol_at(mutant.path, source, line)
    first, text = _extent(source, symbol)
    change = mutant.change and mutant.change._replace(line=mutant.change.line - first)
    return Survivor(symbol, text, line - first, mutant.status == "survived", change)


def keep(snapshot: Snapshot, paths: Container[str], survivors: Iterable[Survivor]) -> None:
    """In place of those of the paths. Other files keep theirs, as a run is often of one file."""
    others = [s for path, some in _kept(snapshot).items() if path not in paths for s in some]
    write_atomically(_file(snapshot), msgspec.json.encode(_Kept([*others, *survivors])))


def forget(snapshot: Snapshot, killed: Survivor) -> None:
    path = killed.symbol.path
    keep(snapshot, {path}, (s for s in _kept(snapshot).get(path, ()) if s != killed))


def survivors_in(snapshot: Snapshot, path: str) -> Iterator[tuple[int, Survivor]]:
    """Each with its present line."""
    for survivor in _kept(snapshot).get(path, ()):
        first, text = _extent(snapshot.files.read(path), survivor.symbol)
        if text == survivor.text:
            yield first + survivor.offset, survivor


def killable(snapshot: Snapshot, path: str, line: int) -> list[Survivor]:
    found = (survivor for at, survivor in survivors_in(snapshot, path) if at == line)
    return [survivor for survivor in found if survivor.change and survivor.symbol.qualname]


def count_survivors(snapshot: Snapshot, symbol: Symbol) -> int:
    return sum(found.symbol == symbol for _, found in survivors_in(snapshot, symbol.path))


def penalty(survivors: int) -> float:
    """What they take from a function's confidence."""
    return min(_PENALTY * survivors, _LARGEST_PENALTY)


def findings_in(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    by_line: dict[int, list[Survivor]] = {}
    for line, survivor in survivors_in(snapshot, path):
        by_line.setdefault(line, []).append(survivor)
    for line, survivors in by_line.items():
        text = snapshot.files.read(path).line(line).encode()
        span = Span(line, len(text) - len(text.lstrip()), line, len(text))
        yield Finding(RULE, path, span, "information", _message(survivors))


def _message(survivors: list[Survivor]) -> str:
    mutants = counted(len(survivors), "mutant")
    if not any(survivor.is_covered for survivor in survivors):
        return f"No test runs this line, so {mutants} of it went untested."
    changes = [" ".join(survivor.change.after) for survivor in survivors if survivor.change]
    example = f", such as `{one_line(changes[0], 80)}`" if changes and changes[0].strip() else ""
    return f"The tests pass with {mutants} of this line{example}."


def _extent(source: Source, symbol: Symbol) -> tuple[int, str]:
    """The first line and a digest of a definition, or else of the module."""
    definition = find_definition(source, symbol.qualname)
    first, last = (definition.span.line, definition.span.end_line) if definition else (0, None)
    lines = source.data.splitlines()[first : last if last is None else last + 1]
    return first, hashlib.sha256(b"\n".join(lines)).hexdigest()[:16]


def _kept(snapshot: Snapshot) -> dict[str, list[Survivor]]:
    """By path. Not part of the snapshot, since the command that keeps them runs elsewhere."""
    try:
        return _read(file := _file(snapshot), file.stat().st_mtime_ns)
    except (OSError, msgspec.DecodeError):  # It is only a cache.
        return {}


@lru_cache(maxsize=4)
def _read(file: Path, _written: int) -> dict[str, list[Survivor]]:
    found: dict[str, list[Survivor]] = {}
    for survivor in msgspec.json.decode(file.read_bytes(), type=_Kept).survivors:
        found.setdefault(survivor.symbol.path, []).append(survivor)
    return found


def _file(snapshot: Snapshot) -> Path:
    return cache_folder() / "mutants" / f"{workspace_key(snapshot.root)}.json"
