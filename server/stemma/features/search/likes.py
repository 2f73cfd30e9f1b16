"""The functions that are like one, quickly enough for patch synthesis to ask."""

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.search.indexing import index_words, unindexed_files, word_index
from stemma.features.snapshot import Snapshot
from stemma.search.terms import terms_of
from stemma.syntax.outline import Symbol

_BYTES_INDEXED_ON_THE_WAY = 150_000
_CANDIDATES = 30


def likes_of(snapshot: Snapshot, symbol: Symbol, job: Job) -> list[Symbol]:
    """Likest first, by words alone. A large project's index is used as it stands."""
    try:
        sizes = (snapshot.files.disk[path][0] for path in unindexed_files(snapshot, job))
        if sum(sizes) <= _BYTES_INDEXED_ON_THE_WAY:
            index_words(snapshot, ["code"], job)
        words = word_index(snapshot)
        entry = words.named("code", *symbol)
        found = words.matching(terms_of(entry.gist), "code", _CANDIDATES) if entry else {}
    except StemmaError:  # A patch can be found without.
        return []
    best = sorted(found, key=lambda other: (-found[other], other))
    return [Symbol(other.unit, other.name) for other in best if other != entry]
