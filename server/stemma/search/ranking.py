"""From scores by words and by vectors to one ranking, widened along the call graph."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from stemma.graph.model import CallGraph
from stemma.syntax.outline import Symbol

K = TypeVar("K")

CALLEE, CALLER = 0.8, 0.7
_BY_VECTORS = 0.6
_UNRELATED = 0.15
"""The cosine of texts that have nothing in common."""
_SEEDS = 3
_SURE_CALL = 0.5
_MOST_NEIGHBOURS = 3


class Widened(NamedTuple):
    symbol: Symbol
    score: float
    relation: str
    """As in "called by"."""
    seed: Symbol


def fuse(
    words: Mapping[K, float], cosines: Mapping[K, float], has_vector: Callable[[K], bool]
) -> dict[K, float]:
    """A weighted mean of both scores, each as a share of its best.

    What is not embedded yet is ranked by its words alone, and loses nothing by that.
    """
    by_words = _shares(words)
    by_vectors = _shares({key: cosine - _UNRELATED for key, cosine in cosines.items()})
    fused = {}
    for key in by_words.keys() | by_vectors.keys():
        word_score = by_words.get(key, 0)
        vector_score = by_vectors.get(key, 0) if by_vectors and has_vector(key) else word_score
        fused[key] = (1 - _BY_VECTORS) * word_score + _BY_VECTORS * vector_score
    return fused


def widen(scores: Mapping[Symbol, float], graph: CallGraph) -> Iterator[Widened]:
    """The callees and callers of the best matches, where that raises their score.

    Of each seed only a few, those that match best themselves: one hub must not fill the list.
    """
    for seed in sorted(scores, key=lambda symbol: (-scores[symbol], symbol))[:_SEEDS]:
        ends = [(e.callee, CALLEE, "called by", e.confidence) for e in graph.callees(seed)]
        ends += [(e.caller, CALLER, "calls", e.confidence) for e in graph.callers(seed)]
        found = [
            Widened(symbol, scores[seed] * factor * confidence, relation, seed)
            for symbol, factor, relation, confidence in ends
            if symbol.qualname and confidence >= _SURE_CALL
        ]
        found.sort(key=lambda one: (-scores.get(one.symbol, 0), -one.score, one.symbol))
        yield from (
            one for one in found[:_MOST_NEIGHBOURS] if one.score > scores.get(one.symbol, 0)
        )


def _shares(scores: Mapping[K, float]) -> dict[K, float]:
    best = max(scores.values(), default=0)
    return {key: score / best for key, score in scores.items() if score > 0}
