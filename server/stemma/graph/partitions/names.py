"""Naming parts after the packages, modules and definitions that they hold."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from stemma.graph.partitions.scopes import Scope, scopes_of
from stemma.graph.partitions.ties import Call
from stemma.syntax.outline import Symbol

_MOST_SCOPES = 3
_WORTH_NAMING = 0.2  # Of the best scope's score.
_LONG = 44
_MOSTLY = 0.75


class Namer:
    """Gives each name once."""

    def __init__(self, symbols: Sequence[Symbol], calls: Sequence[Call]) -> None:
        self._symbols = symbols
        self._scopes = [scopes_of(symbol) for symbol in symbols]
        self._sizes = Counter(scope for chain in self._scopes for scope in chain)
        self._endings = Counter(
            words[start:] for words in map(_words, self._sizes) for start in range(len(words))
        )
        self._root = self._shared_root()
        self._weights = [0.0] * len(symbols)
        for caller, callee, confidence in calls:
            self._weights[callee] += confidence**2
            self._weights[caller] += confidence**2 / 2
        self._taken: set[str] = set()

    def name(self, members: Sequence[int]) -> str:
        name = next(name for name in self._names(members) if name not in self._taken)
        self._taken.add(name)
        return name

    def foremost(self, members: Sequence[int]) -> list[int]:
        """The members, first the public ones that take part in the most calls."""
        return sorted(members, key=self._prominence, reverse=True)

    def _prominence(self, member: int) -> float:
        symbol = self._symbols[member]
        is_public = symbol.qualname and "._" not in f".{symbol.qualname}"
        return (math.sqrt(self._weights[member]) + 1) * (1 if is_public else 0.2)

    def _examples(self, members: Sequence[int], outer: Scope) -> list[str]:
        """What the members hold of the things that lie directly in a scope, the foremost first."""
        inner: dict[str, float] = defaultdict(float)
        for member in members:
            if outer in (chain := self._scopes[member])[:-1]:
                inner[_words(chain[chain.index(outer) + 1])[-1]] += self._prominence(member)
        return sorted(inner, key=lambda name: -inner[name])

    def _names(self, members: Sequence[int]) -> Iterator[str]:
        """The plainest name first, then ever more exact ones."""
        held = Counter(scope for member in members for scope in self._scopes[member])
        scopes = self._telling(held)
        labels = [self._label(scope) for scope in scopes]
        while len(labels) > 2 and len(", ".join(labels)) > _LONG:
            labels.pop()
        owners = {Scope(place, names[:-1]) for place, names in scopes}
        if len(scopes) > 1 and len(owners) == 1 and (owner := owners.pop()).names:
            scopes, labels = [owner], [self._label(owner)]
        name = ", ".join(labels)
        # A slice of a class or module must not pass for the whole.
        if len(labels) > 1 or held[scopes[0]] >= _MOSTLY * self._sizes[scopes[0]]:
            yield name
        examples = self._examples(members, scopes[0])
        for other in examples[1:]:
            yield f"{labels[0]}: {examples[0]}, {other}"
        if examples:
            name = f"{labels[0]}: {examples[0]}"
        yield name
        yield from (f"{name} ({number})" for number in count(2))

    def _telling(self, held: Counter[Scope]) -> list[Scope]:
        """Scopes of which the part holds much, and of which little lies elsewhere."""

        def score(scope: Scope) -> float:
            # A class with namesakes needs a long label, so its module may serve better.
            plainness = 0.8 if self._endings[scope.names] > 1 else 1
            return plainness * held[scope] * (held[scope] / self._sizes[scope]) ** 2

        ranked = sorted(held, key=lambda scope: (-score(scope), -len(_words(scope)), scope))
        chosen = ranked[:1]
        for scope in ranked[1:]:
            if len(chosen) == _MOST_SCOPES or score(scope) < _WORTH_NAMING * score(chosen[0]):
                break
            if not any(_overlap(scope, other) for other in chosen):
                chosen.append(scope)
        return chosen

    def _label(self, scope: Scope) -> str:
        """The shortest ending of its dotted name that fits nothing else."""
        words = _words(scope)
        if words[: len(self._root)] == self._root and words != self._root:
            words = words[len(self._root) :]
        shortest = max(len(scope.names), 1) if scope.names else 2
        endings = (words[-length:] for length in range(shortest, len(words)))
        return ".".join(next((end for end in endings if self._endings[end] == 1), words))

    def _shared_root(self) -> tuple[str, ...]:
        """The package that holds most of the code, whose name would say nothing."""
        folders = {scope for chain in self._scopes for scope in chain[:-1] if not scope.names}
        most = [s.place for s in folders if self._sizes[s] >= _MOSTLY * len(self._symbols)]
        return max(most, key=len, default=())


def _words(scope: Scope) -> tuple[str, ...]:
    return scope.place + scope.names


def _overlap(one: Scope, other: Scope) -> bool:
    return all(a == b for a, b in zip(_words(one), _words(other), strict=False))
