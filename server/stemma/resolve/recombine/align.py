"""Which of a side's parts is which of the base's."""

from collections.abc import Sequence
from itertools import pairwise

from stemma.resolve.recombine.parts import Part, similarity

_ALIKE = 0.45
_SAME_TYPE_BONUS = 0.3
_MOST_PAIRS = 40_000


def align(base: Sequence[Part], side: Sequence[Part]) -> dict[int, int]:
    """Indices in `side` by indices in `base`, in order. The rest was removed or added."""
    most = min(len(base), len(side))
    head = next((n for n in range(most) if not base[n].same(side[n])), most)
    tail = next((n for n in range(most - head) if not base[~n].same(side[~n])), most - head)
    middle = _likeliest(base[head : len(base) - tail], side[head : len(side) - tail])
    pairs = [
        *((n, n) for n in range(head)),
        *((head + i, head + j) for i, j in middle),
        *((len(base) - n, len(side) - n) for n in range(tail, 0, -1)),
    ]
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (len(base), len(side))]):
        if next_i - i == next_j - j == 2:  # One part stands in the place of one other.
            pairs.append((i + 1, j + 1))
    return dict(sorted(pairs))


def _likeliest(base: Sequence[Part], side: Sequence[Part]) -> list[tuple[int, int]]:
    if len(base) * len(side) > _MOST_PAIRS:
        return []
    best: list[tuple[float, list[tuple[int, int]]]] = [(0, [])] * (len(side) + 1)
    for i, old in enumerate(base):
        row = best[:1]
        for j, new in enumerate(side):
            options = [row[j], best[j + 1]]
            if likeness := _likeness(old, new):
                options.append((best[j][0] + likeness, [*best[j][1], (i, j)]))
            row.append(max(options, key=lambda option: option[0]))
        best = row
    return best[-1][1]


def _likeness(old: Part, new: Part) -> float:
    if old.same(new):
        return 2
    if not (old.parts and new.parts):
        return 0
    likeness = similarity(old, new) + _SAME_TYPE_BONUS * (old.type == new.type)
    return likeness if likeness >= _ALIKE else 0
