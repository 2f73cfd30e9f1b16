"""Telling which element of a side is which element of the base."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Generic, NamedTuple, TypeVar

from stemma.merge.diff import (
    Edit,
    Pairs,
    Region,
    changes,
    common,
    edits,
    regions,
    rising,
    unique_pairs,
)

T = TypeVar("T")

_WORD = re.compile(r"\w+|[^\w\s,()'\"]")
_LAYOUT = str.maketrans("'", '"', " \t\n\\,()")
_ALIKE, _VERY_ALIKE = 0.5, 0.8
_MOST_COMPARISONS = 20_000


class Look(NamedTuple):
    """What an element is recognised by."""

    kind: str
    """Only elements of one kind can be versions of each other. Empty for a bare value."""
    name: str
    """What identifies it wherever it stands, such as the name of a function. Often empty."""
    text: str
    hint: str = ""
    """Makes a neighbour with the same one a likely match, as the target of an assignment does."""

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.name or self.text.translate(_LAYOUT)


class Versions(NamedTuple, Generic[T]):
    """One element in the three texts. None where it does not exist."""

    base: T | None
    ours: T | None
    theirs: T | None


class Alignment(Generic[T]):
    """Three rows of elements, in which versions of one element have one number."""

    def __init__(self, rows: Sequence[Sequence[T]], looks: Sequence[Sequence[Look]]) -> None:
        self.size = len(rows[0])
        """Numbers below it are places in the base. The others are of new elements."""
        new: dict[Hashable, int] = {}
        self.rows = [list(range(self.size))]
        for side in (1, 2):
            origins = match(looks[0], looks[side])
            seen: Counter[Hashable] = Counter()
            row = []
            for place, look in enumerate(looks[side]):
                if place not in origins:
                    seen[look.name] += 1
                    key = (look.name, seen[look.name]) if look.name else (side, place)
                    origins[place] = new.setdefault(key, self.size + len(new))
                row.append(origins[place])
            self.rows.append(row)
        self._elements = [
            dict(zip(numbers, row, strict=True))
            for numbers, row in zip(self.rows, rows, strict=True)
        ]
        self._looks = looks
        self._edits = [changes(self.rows[0], row) for row in self.rows[1:]]

    def __getitem__(self, number: int) -> Versions[T]:
        return Versions(*(elements.get(number) for elements in self._elements))

    def latest(self, number: int) -> T:
        return next(self._elements[i][number] for i in (1, 2, 0) if number in self._elements[i])

    def stretches(self) -> Iterator[list[list[int]]]:
        """The numbers of base, ours and theirs, cut so that what stayed in place is alone."""
        for region in regions(self.size, *self._edits, touching=False):
            self._identify_twins(region)
            base, ours, theirs = (row[part] for row, part in zip(self.rows, region, strict=True))
            if base == ours == theirs:
                yield from ([[number]] * 3 for number in base)
            else:
                yield [base, ours, theirs]

    def _identify_twins(self, region: Region) -> None:
        """Give one number to nameless elements that both sides added at one place."""
        ours, theirs = (
            [
                place
                for place in range(part.start, part.stop)
                if self.rows[side][place] >= self.size and not self._looks[side][place].name
            ]
            for side, part in ((1, region.ours), (2, region.theirs))
        )
        keys = [self._looks[1][i].key for i in ours], [self._looks[2][i].key for i in theirs]
        for our, their in common(*keys):
            number, place = self.rows[1][ours[our]], theirs[their]
            self._elements[2][number] = self._elements[2].pop(self.rows[2][place])
            self.rows[2][place] = number


def match(base: Sequence[Look], side: Sequence[Look]) -> dict[int, int]:
    """For each place in the side that has one, its place in the base."""
    old, new = [look.key for look in base], [look.key for look in side]
    origins = {after: before for before, after in common(old, new)}
    gaps = list(edits(sorted((b, a) for a, b in origins.items()), len(old), len(new)))
    origins |= {after: before for before, after in unique_pairs(old, new)}
    _tell_namesakes_apart(base, side, origins)
    for gap in gaps:
        is_only = gap.end - gap.start == gap.new_end - gap.new_start == 1
        pairs = _alike(base, side, gap, origins, _ALIKE, is_only)
        origins |= {after: before for before, after in rising(pairs)}
    # What is left may have been both moved and edited.
    pairs = _alike(base, side, Edit(0, len(old), 0, len(new)), origins, _VERY_ALIKE, False)
    return origins | {after: before for before, after in pairs if base[before].kind}


def likeness(old: str, new: str) -> float:
    """The share of words that two texts have in common, from 0 to 1."""
    return _shared(token_counts(old), token_counts(new))


def _tell_namesakes_apart(
    base: Sequence[Look], side: Sequence[Look], origins: dict[int, int]
) -> None:
    """Overloads share a name, so only their text says which one came or went."""
    counts = Counter(look.name for look in base) | Counter(look.name for look in side)
    for name in (name for name, count in counts.items() if name and count > 1):
        old, new = ([i for i, look in enumerate(row) if look.name == name] for row in (base, side))
        for place in new:
            origins.pop(place, None)
        rows = [base[i]._replace(name="") for i in old], [side[i]._replace(name="") for i in new]
        origins |= {new[after]: old[before] for after, before in match(*rows).items()}


def _alike(
    base: Sequence[Look],
    side: Sequence[Look],
    gap: Edit,
    origins: dict[int, int],
    least: float,
    is_only: bool,
) -> Pairs:
    """Pair the elements of a gap that have no origin yet, the most alike first."""
    taken = set(origins.values())
    old = [i for i in range(gap.start, gap.end) if i not in taken]
    new = [i for i in range(gap.new_start, gap.new_end) if i not in origins]
    if not 0 < len(old) * len(new) <= _MOST_COMPARISONS:
        return []
    # If its header or target lives on elsewhere, a neighbour that looks like it is another.
    lasting = {look.hint for i, look in enumerate(side) if look.hint and i not in origins}
    words = cache(token_counts)
    scores = []
    for before, after in product(old, new):
        was, now = base[before], side[after]
        if was.kind == now.kind and (was.hint == now.hint or was.hint not in lasting):
            is_hinted = (was.hint and was.hint == now.hint) or (is_only and not was.name)
            score = _shared(words(was.text), words(now.text)) + (_ALIKE if is_hinted else 0)
            scores.append((-score, before, after))
    pairs: dict[int, int] = {}
    for score, before, after in sorted(scores):
        if -score >= least and before not in pairs and after not in pairs.values():
            pairs[before] = after
    return sorted(pairs.items())


def token_counts(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text))


def _shared(old: Counter[str], new: Counter[str]) -> float:
    return 2 * (old & new).total() / (old.total() + new.total() or 1)
