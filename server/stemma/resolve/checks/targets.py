"""The functions that both sides' changes reach."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from stemma.core.job import Job
from stemma.graph.model import CallGraph
from stemma.graph.search import Reach, Step, search
from stemma.resolve.sides import SIDES, Side
from stemma.resolve.static import Parents
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.names import Names
from stemma.resolve.static.references import references
from stemma.resolve.static.scopes import Binding, Scope, tokens_of
from stemma.syntax.outline import Symbol

_LEAST_CONFIDENCE = 0.4


class Target(NamedTuple):
    symbol: Symbol
    """In the merge."""
    origins: Mapping[str, Symbol]
    """Where each parent has it, or would."""
    author: Side | None
    """The side that added it, unless it is older or both did."""
    is_part: bool
    """Whether it is new, and serves code that the base has too."""
    causes: frozenset[Symbol]
    """The nearest change of each side."""


def targets(
    parents: Parents,
    merged: Names,
    graph: CallGraph,
    skipped: Collection[str],
    job: Job,
) -> list[Target]:
    """Those nearest to the changes first. Files in `skipped` hold tests."""

    def callers(symbol: Symbol) -> Iterator[Step]:
        for edge in graph.callers(symbol):
            if edge.confidence >= _LEAST_CONFIDENCE and edge.caller.path not in skipped:
                yield edge.caller, edge.confidence
        binding = merged.binding(*symbol)
        if binding and binding.owner.kind == "function":
            yield Symbol(symbol.path, binding.owner.qualname), 1

    touched = {side: dict(_touched(parents, merged, side, skipped)) for side in SIDES}
    ours, theirs = ({r.symbol: r for r in search(touched[s], callers, job)} for s in SIDES)
    ranked = {symbol: ours[symbol].cost + theirs[symbol].cost for symbol in ours.keys() & theirs}
    causes = {
        symbol: {touched[s][_start(r, symbol)] for s, r in zip(SIDES, (ours, theirs), strict=True)}
        for symbol in ranked
    }
    for symbol, others in _sharing_state(touched, merged):
        ranked.setdefault(symbol, 1.5)
        causes.setdefault(symbol, {symbol, *others})
    origins = _origins(parents)
    found = []
    for symbol in sorted(ranked, key=lambda symbol: (ranked[symbol], symbol)):
        if (binding := merged.binding(*symbol)) and _is_callable_from_outside(binding):
            places = {version: moved.get(symbol, symbol) for version, moved in origins.items()}
            have = [v for v, place in places.items() if parents.names[v].binding(*place)]
            author = next((side for side in SIDES if have == [side]), None)
            reaching = search([symbol], callers, job) if author else ()
            is_part = any(
                r.symbol.qualname and _is_old(parents, origins, r.symbol) for r in reaching
            )
            found.append(Target(symbol, places, author, is_part, frozenset(causes[symbol])))
    return found


def changes_behaviour(parents: Parents, side: Side, symbol: Symbol) -> bool:
    """False only for a function of which the side changed no more than documentation."""
    old, new = (parents.names[version].binding(*symbol) for version in ("base", side))
    return not (old and new and old.kind == "function" and _meaning(old) == _meaning(new))


def _is_old(parents: Parents, origins: Mapping[str, Mapping[Symbol, Symbol]], one: Symbol) -> bool:
    binding = parents.names["base"].binding(*origins["base"].get(one, one))
    return binding is not None and binding.kind == "function"


def _start(reached: Mapping[Symbol, Reach], symbol: Symbol) -> Symbol:
    while via := reached[symbol].via:
        symbol = via
    return symbol


def _touched(
    parents: Parents, merged: Names, side: Side, skipped: Collection[str]
) -> Iterator[tuple[Symbol, Symbol]]:
    """Each function that a side changed or whose variables it changed, with what it changed."""
    base = parents.names["base"]
    variables: dict[str, Binding] = {}
    for path in parents.sides.changed_by(side):
        module = None if path in skipped else parents.names[side].module(path)
        for qualname, binding in module.by_qualname.items() if module else ():
            if binding.kind in ("parameter", "attribute") or binding.owner.kind == "function":
                continue
            old = base.binding(path, qualname)
            if old is None or _meaning(old) != _meaning(binding):
                now = parents.in_merge(symbol_of(binding))
                if binding.kind == "function":
                    yield now, now
                elif old and (own := merged.binding(*now)):
                    variables[own.name] = own
    for path in merged.files.python_paths if variables else ():
        text = "" if path in skipped else merged.files.read(path).text
        if any(name in text for name in variables) and (module := merged.module(path)):
            yield from _readers(merged, module, variables)


def _readers(
    merged: Names, module: Scope, variables: dict[str, Binding]
) -> Iterator[tuple[Symbol, Symbol]]:
    for reference in references(module, variables.keys()):
        variable, (scope, node, _) = variables[reference.name], reference
        is_member = node.type == "attribute" and variable.owner.kind == "class"
        meaning = merged.meaning(scope, node)
        if meaning is merged.origin(variable) or (is_member and meaning is None):
            yield Symbol(module.path, scope.qualname), symbol_of(variable)


def _meaning(last: Binding) -> list[object]:
    """What can bear on behaviour, of every binding of the name."""
    return [_said(one) for one in last.owner.bindings[last.name] if one.kind != "attribute"]


def _said(binding: Binding) -> object:
    if binding.imported:
        return binding.imported[:2]
    if binding.body and binding.kind == "class":
        bases = binding.body.node.child_by_field_name("superclasses")
        return binding.decorators, bases and tokens_of(bases)
    return tokens_of(binding.statement, only_behaviour=True)


def _sharing_state(
    touched: Mapping[Side, Mapping[Symbol, Symbol]], merged: Names
) -> Iterator[tuple[Symbol, set[Symbol]]]:
    """Methods of a class that both sides changed meet in its instances, without any call."""
    by_class: dict[Side, dict[Scope, set[Symbol]]] = {side: {} for side in SIDES}
    for side in SIDES:
        for symbol in touched[side]:
            if (method := merged.binding(*symbol)) and method.owner.kind == "class":
                by_class[side].setdefault(method.owner, set()).add(symbol)
    for owner, ours in by_class["ours"].items():
        if theirs := by_class["theirs"].get(owner):
            yield from ((symbol, ours | theirs) for symbol in ours | theirs)


def _origins(parents: Parents) -> dict[str, dict[Symbol, Symbol]]:
    """For each parent, where it has what the merge has under another name."""
    origins: dict[str, dict[Symbol, Symbol]] = {version: {} for version in parents.names}
    for module in filter(None, map(parents.names["base"].module, parents.sides.python_paths)):
        for old in module.by_qualname.values():
            symbol = symbol_of(old)
            if old.body and (now := parents.in_merge(symbol)) != symbol:
                origins["base"][now] = symbol
                for side in SIDES:
                    origins[side][now] = parents.fates[side].now(symbol)
    return origins


def _is_callable_from_outside(binding: Binding) -> bool:
    scope: Scope | None = binding.owner
    while scope and scope.kind != "function":
        scope = scope.parent
    return binding.kind == "function" and scope is None
