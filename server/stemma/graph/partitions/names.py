"""Naming parts after the packages, modules and definitions that they hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from stemma.graph.partitions.scopes import Scope, scopes_of
from stemma.graph.partitions.ties import Call
from stemma.syntax.outline import Symbol

_MOST_SCOPES = 3
_WORTH_NAMING = 0.25  # Of the best scope's score.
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

        def weight(member: int) -> float:
            symbol = self._symbols[member]
            is_public = symbol.qualname and "._" not in f".{symbol.qualname}"
            return (self._weights[member] + 0.1) * (1 if is_public else 0.2)

        return sorted(members, key=weight, reverse=True)

    def _names(self, members: Sequence[int]) -> Iterator[str]:
        """The plainest name first, then ever more exact ones."""
        held = Counter(scope for member in members for scope in self._scopes[member])
        scopes = self._telling(held)
        labels = [self._label(scope) for scope in scopes]
        while len(labels) > 2 and len(", ".join(labels)) > _LONG:
            labels.pop()
        name = ", ".join(labels)
        # A slice of a class or module must not pass for the whole.
        if len(labels) > 1 or held[scopes[0]] >= _MOSTLY * self._sizes[scopes[0]]:
            yield name
        named = (self._symbols[member].name for member in self.foremost(members))
        examples = [example for example in dict.fromkeys(named) if example not in labels]
        if examples:
            name += f": {', '.join(examples[: 2 if len(labels) == 1 else 1])}"
        yield name
        yield from (f"{name} ({number})" for number in count(2))

    def _telling(self, held: Counter[Scope]) -> list[Scope]:
        """Scopes of which the part holds much, and of which little lies elsewhere."""

        def score(scope: Scope) -> float:
            return held[scope] * (held[scope] / self._sizes[scope]) ** 2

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
