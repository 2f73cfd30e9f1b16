"""The functions and tests that both sides' changes reach."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from stemma.core.job import Job
from stemma.graph.model import CallGraph
from stemma.resolve.checks.reach import Dependents, branches_in, changes, is_number_in
from stemma.resolve.sides import SIDES, Side, other_side
from stemma.resolve.static import Parents
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope
from stemma.syntax.outline import Symbol

_THROUGH_AN_INSTANCE = 1.5
"""In calls: how far apart two changes count that meet only in an object."""

Meeting = tuple[Symbol, float, set[Symbol]]
"""A function, its distance from the changes, and those changes."""


class Target(NamedTuple):
    symbol: Symbol
    """In the merge. A method may be named through a subclass."""
    origins: Mapping[str, Symbol]
    """Where each parent has it, or would."""
    author: Side | None
    """The side that added it, unless it is older or both did."""
    is_part: bool
    """Whether it is new, and serves code that the base has too."""
    causes: frozenset[Symbol]
    """The nearest change of each side."""
    reads_one_table: bool = False
    """Whether both sides reach it only by changing the same variable."""
    is_disputed: bool = False
    """Whether its own body was synthesized."""
    reads_a_tuned_number: bool = False
    """Whether it is new, and the other side only gave a named number a new value."""
    has_new_branches: bool = True
    """Whether a side may have added a way around some of its code."""

    @property
    def joins_two_changes(self) -> bool:
        """Whether it is unchanged, and each side changed something else that it uses."""
        return len(self.causes) == len(SIDES) and self.symbol not in self.causes

    @property
    def paths(self) -> frozenset[str]:
        return frozenset(symbol.path for symbol in (self.symbol, *self.causes))


class Overlap:
    def __init__(
        self,
        parents: Parents,
        merged: Names,
        graph: CallGraph | None,
        tests: Collection[str],
        job: Job,
    ) -> None:
        self._parents, self._merged, self._tests = parents, merged, tests
        self._dependents = Dependents(merged, graph, job)
        self._changes = {side: changes(parents, side) for side in SIDES}
        self._reached = {s: self._dependents.reached_from(self._changes[s]) for s in SIDES}

    @property
    def files(self) -> set[str]:
        """Those with code that each side reaches."""
        ours, theirs = ({symbol.path for symbol in self._reached[side]} for side in SIDES)
        return ours & theirs

    def targets(self, disputed: Collection[Symbol]) -> list[Target]:
        """Those nearest to the changes first."""
        meetings = [*self._through_calls(), *self._through_state(), *self._through_inheritance()]
        meetings += [(one, 0, {one}) for one in disputed if self._has_new_fields(one)]
        found: dict[Symbol, Target] = {}
        for symbol, _, causes in sorted(meetings, key=lambda meeting: (meeting[1], meeting[0])):
            if symbol not in found and symbol.path not in self._tests:
                found[symbol] = self._target(symbol, causes)._replace(
                    is_disputed=symbol in disputed
                )
        return list(found.values())

    def _has_new_fields(self, symbol: Symbol) -> bool:
        """On both sides. The class is then run by making an instance of it."""
        binding = self._merged.binding(*symbol)
        is_class = binding is not None and binding.kind == "class"
        return is_class and all(symbol in self._changes[side] for side in SIDES)

    def _through_calls(self) -> Iterator[Meeting]:
        ours, theirs = (self._reached[side] for side in SIDES)
        for symbol in ours.keys() & theirs.keys():
            if symbol.path not in self._tests and _is_callable(self._merged.binding(*symbol)):
                yield (
                    symbol,
                    ours[symbol][0] + theirs[symbol][0],
                    {ours[symbol][1], theirs[symbol][1]},
                )

    def _through_state(self) -> Iterator[Meeting]:
        """Methods of a class that both sides changed meet in its instances, without any call."""
        for owner, ours in self._changed_methods["ours"].items():
            if theirs := self._changed_methods["theirs"].get(owner):
                yield from ((one, _THROUGH_AN_INSTANCE, ours | theirs) for one in ours | theirs)

    def _through_inheritance(self) -> Iterator[Meeting]:
        """One side changed a subclass, and the other what it inherits."""
        for side in SIDES:
            reached = self._reached[other_side(side)]
            for owner, own in self._changed_methods[side].items():
                for base in self._merged.mro(owner)[1:]:
                    for name, (method, *_) in base.bindings.items():
                        is_inherited = self._merged.member(owner, name) is method
                        if is_inherited and _is_callable(method) and symbol_of(method) in reached:
                            cost, cause = reached[symbol_of(method)]
                            symbol = Symbol(owner.path, f"{owner.qualname}.{name}")
                            yield symbol, cost + 2 * _THROUGH_AN_INSTANCE, {cause, *own}

    def _target(self, symbol: Symbol, causes: set[Symbol]) -> Target:
        places = {version: moved.get(symbol, symbol) for version, moved in self._origins.items()}
        is_inherited = self._merged.binding(*symbol) is None
        have = [
            version
            for version, (path, qualname) in places.items()
            if self._parents.names[version].binding(
                path, qualname.rpartition(".")[0] if is_inherited else qualname
            )
        ]
        author = next((side for side in SIDES if have == [side]), None)
        is_part = bool(author) and any(map(self._is_old, self._dependents.reached_from({symbol})))
        cause = self._merged.binding(*min(causes))
        is_table = len(causes) == 1 and cause is not None and cause.kind != "function"
        target = Target(symbol, places, author, is_part, frozenset(causes), is_table)
        is_tuned = author is not None and self._has_only_tuned(other_side(author), symbol)
        branches = {v: branches_in(self._parents.names[v].binding(*places[v])) for v in places}
        has_new = any(branches[side] > branches["base"] for side in SIDES)
        return target._replace(reads_a_tuned_number=is_tuned, has_new_branches=has_new)

    def _has_only_tuned(self, side: Side, reader: Symbol) -> bool:
        """A new unit would have made the side adapt a function that depends on the number."""
        if reader not in self._reached[side]:
            return False
        cause = self._reached[side][reader][1]
        if not is_number_in(self._parents, side, cause):
            return False
        others = {one for one in self._changes[side] if not is_number_in(self._parents, side, one)}
        others = {one for one in others if one.path not in self._tests}
        reached_from = self._dependents.reached_from
        return others.isdisjoint(reached_from({cause})) and reader not in reached_from(others)

    def _is_old(self, symbol: Symbol) -> bool:
        if symbol.path in self._tests:
            return False
        binding = self._parents.names["base"].binding(*self._origins["base"].get(symbol, symbol))
        return binding is not None and binding.kind == "function"

    @cached_property
    def _changed_methods(self) -> dict[Side, dict[Scope, set[Symbol]]]:
        by_class: dict[Side, dict[Scope, set[Symbol]]] = {side: {} for side in SIDES}
        for side in SIDES:
            for symbol in self._changes[side]:
                method = self._merged.binding(*symbol)
                if method and method.owner.kind == "class" and _is_callable(method):
                    by_class[side].setdefault(method.owner, set()).add(symbol)
        return by_class

    @cached_property
    def _origins(self) -> dict[str, dict[Symbol, Symbol]]:
        """For each parent, where it has what the merge has under another name."""
        parents = self._parents
        origins: dict[str, dict[Symbol, Symbol]] = {version: {} for version in parents.names}
        for module in filter(None, map(parents.names["base"].module, parents.sides.python_paths)):
            for symbol in (symbol_of(old) for old in module.by_qualname.values() if old.body):
                if (now := parents.in_merge(symbol)) != symbol:
                    origins["base"][now] = symbol
                    for side in SIDES:
                        origins[side][now] = parents.fates[side].now(symbol)
        return origins


def _is_callable(binding: Binding | None) -> bool:
    """A function that can be named from outside."""
    scope = binding.owner if binding else None
    while scope and scope.kind != "function":
        scope = scope.parent
    return binding is not None and binding.kind == "function" and scope is None
