"""Lineages for the definitions of a commit: from the cache, else by walking."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.decisions.lineage.archive import Archive
from stemma.decisions.lineage.assembly import assemble
from stemma.decisions.lineage.walk import trace
from stemma.decisions.versions import Lineage
from stemma.git.forge import Forge
from stemma.git.log import Log, read_log
from stemma.git.repository import Repository
from stemma.git.run import MissingObject
from stemma.store.cache import Cache
from stemma.syntax.outline import Symbol

_LOGS = "history.logs"


class Setting(NamedTuple):
    """All that a lineage depends on, beside the commits."""

    repository: Repository
    stamp: str
    forge: Forge | None
    ignored: frozenset[str]


class Batch(NamedTuple):
    """Work for another process."""

    setting: Setting
    head: str
    cache: Cache
    symbols: list[Symbol]
    blobs: Mapping[str, str]


class LogRequest(NamedTuple):
    setting: Setting
    head: str
    cache: Cache
    is_kept: bool
    """A look at the past must not push the present out of the cache."""


def load_log(request: LogRequest, workers: Workers) -> Log:
    """The cache holds the last log, to which a commit, checkout or rebase adds only what is new."""
    if (log := _stored_log(request)) and log.ids[0] == request.head:
        return log
    return Log.loads(request.setting.repository, workers.submit(_new_log, request).result())


def _stored_log(request: LogRequest) -> Log | None:
    stored = request.cache.get(_LOGS, request.setting.stamp)
    return Log.loads(request.setting.repository, stored) if stored else None


def _new_log(request: LogRequest) -> bytes:
    setting, known = request.setting, _stored_log(request)
    log = read_log(setting.repository, request.head, known)
    data = log.dumps()
    if log.has_diffs and (request.is_kept or not known):
        request.cache.put(_LOGS, setting.stamp, data)
    return data


def trace_batch(batch: Batch) -> dict[Symbol, Lineage]:
    log = _workers_log(batch.setting, batch.head, batch.cache.file)
    with Archive(batch.setting.repository, log, batch.cache, Job()) as archive:
        return lineages_of(archive, batch.setting, batch.symbols, batch.blobs)


def lineages_of(
    archive: Archive, setting: Setting, symbols: Iterable[Symbol], blobs: Mapping[str, str]
) -> dict[Symbol, Lineage]:
    """Of those that are in `blobs`, the files of the newest commit."""
    pieces, lineages = {}, {}
    for symbol in symbols:
        try:
            if piece := archive.piece(symbol.path, blobs[symbol.path], symbol.qualname):
                pieces[symbol] = piece
        except MissingObject as error:
            lineages[symbol] = Lineage(symbol, (), str(error))
    for symbol, found in trace(archive, pieces).items():
        lineage = assemble(archive, symbol, found, setting.forge, setting.ignored)
        piece = pieces[symbol]
        behaviour = archive.shape(piece).behaviour
        lineages[symbol] = lineage._replace(behaviour=behaviour, digest=piece.digest)
    return lineages


def by_file(symbols: Iterable[Symbol]) -> dict[str, list[Symbol]]:
    files = defaultdict(list)
    for symbol in symbols:
        files[symbol.path].append(symbol)
    return files


@lru_cache(maxsize=1)
def _workers_log(setting: Setting, head: str, cache_file: Path) -> Log:
    return load_log(LogRequest(setting, head, Cache(cache_file), is_kept=False), Workers())
