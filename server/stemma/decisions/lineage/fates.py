"""Following a name or a path forward, to what became of it."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from stemma.decisions.lineage.archive import Archive, Piece
from stemma.decisions.lineage.files import renamed_to
from stemma.decisions.lineage.moves import Moves
from stemma.decisions.versions import Fate
from stemma.git.commit import FileChange
from stemma.git.log import Touch
from stemma.syntax.outline import Symbol

_FILES_SAMPLED = 20


def symbol_fate(archive: Archive, blobs: Mapping[str, str], symbol: Symbol) -> Fate | None:
    """`blobs` are the files of the newest commit, here and below."""
    log, moves = archive.log, Moves(archive)
    commit, seen = None, set()
    current: Symbol | None = symbol
    while current and not _exists(archive, blobs, current):
        if current in seen or (departure := _departure(archive, moves, current)) is None:
            return commit and Fate(commit, None)
        seen.add(current)
        commit, current = commit or log.commit(departure[0]), departure[1]
    return commit and Fate(commit, current)


def path_fate(archive: Archive, blobs: Mapping[str, str], path: str) -> Fate | None:
    log, folder = archive.log, path.rstrip("/") + "/"
    if path in blobs or any(file.startswith(folder) for file in blobs):
        return None
    if path in log.paths:
        return _file_fate(archive, blobs, path)
    files = [file for file in log.paths if file.startswith(folder)]
    files.sort(key=lambda file: log.touches(file)[0].position)
    fates = {f: fate for f in files[:_FILES_SAMPLED] if (fate := _file_fate(archive, blobs, f))}
    if not fates:
        return None
    last = next(iter(fates.values())).commit
    homes = Counter(
        fate.successor.path.removesuffix(ending)
        for file, fate in fates.items()
        if fate.successor and fate.successor.path.endswith(ending := file[len(folder) - 1 :])
    )
    for home, count in homes.most_common(1):
        if 2 * count >= sum(fate.commit == last for fate in fates.values()):
            return Fate(last, Symbol(home))
    return Fate(last, None)


def _file_fate(archive: Archive, blobs: Mapping[str, str], path: str) -> Fate | None:
    log, commit, seen = archive.log, None, set()
    while path not in blobs:
        touch = next((touch for touch in log.touches(path) if not touch.after), None)
        if touch is None or path in seen:
            return commit and Fate(commit, None)
        seen.add(path)
        commit_id = log.ids[touch.position]
        commit = commit or log.commit(commit_id)
        gone = FileChange(path, touch.befores[0], None)
        search = partial(renamed_to, archive, gone, log.changes(commit_id))
        if not (added := archive.remembered("renamed", f"{commit_id} {path}", search)):
            return Fate(commit, None)
        path = added.path
    return commit and Fate(commit, Symbol(path))


def _exists(archive: Archive, blobs: Mapping[str, str], symbol: Symbol) -> bool:
    return symbol.path in blobs and symbol.qualname in archive.pieces(blobs[symbol.path]).texts


def _plain_touches(archive: Archive, path: str) -> list[Touch]:
    return [touch for touch in archive.log.touches(path) if len(touch.befores) == 1]


def _departure(archive: Archive, moves: Moves, symbol: Symbol) -> tuple[str, Symbol | None] | None:
    """The commit that last took a definition from its place, and where it put it."""

    def search() -> tuple[str, Symbol | None] | None:
        if removal := _removal(archive, symbol):
            return archive.log.ids[removal[0].position], _successor(archive, moves, *removal)
        return None

    if commits := archive.log.touching(symbol.path):
        return archive.remembered("departures", f"{commits[0]} {len(commits)} {symbol}", search)
    return None


def _removal(archive: Archive, symbol: Symbol) -> tuple[Touch, Piece] | None:
    for touch in _plain_touches(archive, symbol.path):
        change = FileChange(symbol.path, touch.befores[0], touch.after)
        for old, new in archive.edits(change, [symbol.qualname]).values():
            if old and not new:
                return touch, old
    return None


def _successor(archive: Archive, moves: Moves, touch: Touch, gone: Piece) -> Symbol | None:
    """The definition whose lineage leads back to one that went."""
    log, removal = archive.log, touch.position
    if not touch.after:
        change = FileChange(gone.path, gone.blob, None)
        added = renamed_to(archive, change, log.changes(log.ids[removal]))
        if added and added.after and archive.piece(added.path, added.after, gone.qualname):
            return Symbol(added.path, gone.qualname)
    for position in (removal, *moves.nearby(removal, -1), *moves.nearby(removal, 1)):
        parent = log.parents[position][0]
        for new in sorted(moves.turnover(position, parent).came, key=lambda p: p.name != gone.name):
            if position == removal or new.name == gone.name:
                place = moves.former_place(new, position, parent)
                if place and (place.piece.path, place.piece.qualname) == (gone.path, gone.qualname):
                    return Symbol(new.path, new.qualname)
    return None
