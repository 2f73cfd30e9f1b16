"""The lineage of a symbol as the user sees it, which may not be committed yet."""

from collections.abc import Iterable, Iterator

from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.decisions.lineage.matching import Evidence, match_score
from stemma.decisions.records.model import Record
from stemma.decisions.versions import Lineage
from stemma.features.snapshot import Snapshot
from stemma.syntax.files import FileSet, is_python
from stemma.syntax.outline import Symbol, find_definition
from stemma.syntax.pieces import Pieces
from stemma.syntax.shapes import Shape, fingerprints

_MOST_FILES_SEARCHED = 50


def lineage_of(snapshot: Snapshot, symbol: Symbol, job: Job) -> Lineage | None:
    """None without history, or if the symbol is new. It may have been renamed or moved since."""
    history = snapshot.history
    if not isinstance(history, History):
        return None
    if lineage := history.lineage(symbol, job):
        return lineage
    committed = _committed_as(snapshot, history, symbol, job)
    return committed and history.lineage(committed, job)


def history_notices(snapshot: Snapshot) -> list[str]:
    """What an answer that was just given lacks, since history is absent or cut."""
    history = snapshot.history
    return history.cuts() if isinstance(history, History) else [str(history)]


def read_ahead(snapshot: Snapshot, path: str, job: Job) -> None:
    """Reads the history of a whole file, so that questions about it are answered at once."""
    if isinstance(snapshot.history, History) and is_python(path):
        snapshot.history.lineages(symbols_in(snapshot.files, [path]), job)


def symbols_in(files: FileSet, paths: Iterable[str]) -> list[Symbol]:
    """The modules at the paths, with all that they define."""
    return [Symbol(path, name) for path in paths for name in Pieces(files.read(path)).texts]


def line_of(files: FileSet, node: Symbol | Record) -> int:
    """From 1."""
    if isinstance(node, Record):
        return node.title_span.line + 1
    if node.qualname and (definition := find_definition(files.read(node.path), node.qualname)):
        return definition.name_span.line + 1
    return 1


def _committed_as(snapshot: Snapshot, history: History, symbol: Symbol, job: Job) -> Symbol | None:
    if (shape := fingerprints(snapshot.files.read(symbol.path)).get(symbol.qualname)) is None:
        return None
    best, best_score = None, 0.0
    for gone, old in _vanished(snapshot.files, history, symbol):
        job.checkpoint()
        is_same_file = gone.path == symbol.path
        evidence = Evidence(
            qualnames=(gone.qualname, symbol.qualname),
            same_owner=gone.qualname == symbol.qualname and "." in gone.qualname,
            same_file=is_same_file,
        )
        if (score := match_score(old, shape, evidence)) > best_score:
            best, best_score = gone, score
    return best


def _vanished(files: FileSet, history: History, like: Symbol) -> Iterator[tuple[Symbol, Shape]]:
    """What is committed and no longer there: in the same file, an open one or a deleted one."""
    deleted = [
        path
        for path in history.paths_at(history.head)
        if is_python(path) and path not in files and not (files.root / path).exists()
    ]
    deleted.sort(key=lambda path: path.rpartition("/")[2] != like.path.rpartition("/")[2])
    paths = [like.path, *filter(is_python, files.buffers), *deleted][:_MOST_FILES_SEARCHED]
    for path, source in history.sources_at(history.head, paths).items():
        present = Pieces(files.read(path)).texts if path in files else {}
        for qualname in Pieces(source).texts:
            if qualname not in present and bool(qualname) == bool(like.qualname):
                yield Symbol(path, qualname), fingerprints(source)[qualname]
