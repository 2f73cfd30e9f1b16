"""What one side changed, and the functions and variables that depend on it."""

from collections.abc import Iterator
from functools import cache, lru_cache

from tree_sitter import Node

from stemma.core.job import Job
from stemma.graph.model import CallGraph
from stemma.graph.search import Step, search
from stemma.resolve.sides import Side
from stemma.resolve.static import Parents
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.names import Names
from stemma.resolve.static.references import references
from stemma.resolve.static.scopes import Binding, Scope, tokens_of
from stemma.syntax.outline import Symbol
from stemma.syntax.parse import span_of
from stemma.syntax.source import Span

_LEAST_CONFIDENCE = 0.4
_MOST_READING_FILES = 30
_BRANCHING = ("if", "elif", "case", "except", "and", "or", "return", "raise", "break", "continue")


class Dependents:
    """The call graph of the merge, and who reads which variable."""

    def __init__(self, merged: Names, graph: CallGraph | None, job: Job) -> None:
        self._merged, self._graph, self._job = merged, graph, job
        self._imports = cache(lambda path: graph.imports(path) if graph else ())
        self._of = cache(lambda symbol: list(self._steps(symbol)))

    def reached_from(self, changes: set[Symbol]) -> dict[Symbol, tuple[float, Symbol]]:
        """For each dependent, how far it is from the nearest change, and that change."""
        found: dict[Symbol, tuple[float, Symbol]] = {}
        for reach in search(changes, self._of, self._job):
            found[reach.symbol] = reach.cost, found[reach.via][1] if reach.via else reach.symbol
        return found

    def _steps(self, symbol: Symbol) -> Iterator[Step]:
        binding = self._merged.binding(*symbol)
        if binding and binding.kind != "function":
            yield from ((reader, 1) for reader in self._readers(binding))
        elif binding and binding.owner.kind == "function":
            yield Symbol(symbol.path, binding.owner.qualname), 1
        if self._graph is None:
            return
        for edge in self._graph.callers(symbol):
            definition = self._graph.definition(edge.caller)
            if definition and definition.kind in ("function", "method"):
                if edge.confidence >= _LEAST_CONFIDENCE:
                    yield edge.caller, edge.confidence
            elif module := self._merged.module(edge.caller.path):
                yield from ((one, 1) for site in edge.sites for one in _assigned_at(module, site))

    def _readers(self, variable: Binding) -> Iterator[Symbol]:
        merged, own = self._merged, variable.owner.path
        others = [] if variable.kind == "import" else merged.files.python_paths
        paths = [p for p in others if p != own and variable.name in merged.files.read(p).text]
        if len(paths) > _MOST_READING_FILES:
            paths.sort(key=lambda path: own not in self._imports(path))
        origin = merged.origin(variable)
        for module in filter(None, map(merged.module, [own, *paths[:_MOST_READING_FILES]])):
            for scope, node, _ in references(module, {variable.name}):
                meaning = merged.meaning(scope, node)
                is_member = node.type == "attribute" and variable.owner.kind == "class"
                if meaning is origin or (is_member and meaning is None):
                    is_inside = scope.kind == "function"
                    yield from (
                        [_symbol(scope)] if is_inside else _assigned_at(module, span_of(node))
                    )
                    yield from _annotated_at(scope, node)


def changes(parents: Parents, side: Side) -> set[Symbol]:
    """The functions, classes and variables, by their names in the merge."""
    found = set()
    for module in filter(None, map(parents.names[side].module, parents.sides.changed_by(side))):
        for binding in module.by_qualname.values():
            if binding.kind in ("parameter", "attribute") or binding.owner.kind == "function":
                continue
            old = parents.names["base"].binding(*symbol_of(binding))
            is_new = old is None and binding.kind in ("function", "variable")
            if is_new or (old and _meaning(old) != _meaning(binding)):
                found.add(parents.in_merge(symbol_of(binding)))
    return found


def is_only_documented(parents: Parents, side: Side, symbol: Symbol) -> bool:
    """Whether the side changed no more of a function than its docstring, comments and types."""
    old, new = (parents.names[version].binding(*symbol) for version in ("base", side))
    return bool(old and new and old.kind == "function" and _meaning(old) == _meaning(new))


def is_only_added_to(parents: Parents, side: Side, symbol: Symbol) -> bool:
    """Whether all of the base's code is still there, in its order."""
    old, new = (parents.names[version].binding(*symbol) for version in ("base", side))
    if not (old and new):
        return True
    before, after = (tokens_of(one.statement, only_behaviour=True) for one in (old, new))
    remaining = iter(after)
    return all(token in remaining for token in before if not token[1:-1].isdigit())


def is_number_in(parents: Parents, side: Side, symbol: Symbol) -> bool:
    """Whether a variable is a plain number, in the base and on that side."""
    bindings = (parents.names[version].binding(*symbol) for version in ("base", side))
    values = (one and one.statement.child_by_field_name("right") for one in bindings)
    return all(value and value.type in ("integer", "float") for value in values)


def branches_in(definition: Binding | None) -> int:
    tokens = tokens_of(definition.statement, only_behaviour=True) if definition else []
    return sum(token in _BRANCHING for token in tokens)


def _symbol(scope: Scope) -> Symbol:
    return Symbol(scope.path, scope.qualname)


def _assigned_at(module: Scope, place: Span) -> Iterator[Symbol]:
    return (symbol for span, symbol in _variables(module) if span.touches(place.start))


@lru_cache(maxsize=256)
def _variables(module: Scope) -> list[tuple[Span, Symbol]]:
    outside = (one for one in module.all_bindings() if one.owner.kind != "function")
    return [(span_of(one.statement), symbol_of(one)) for one in outside if one.kind == "variable"]


def _annotated_at(scope: Scope, node: Node) -> Iterator[Symbol]:
    """The function in whose annotations or defaults a name stands."""
    for child in scope.children:
        if (
            child.kind == "function"
            and child.node.start_byte < node.start_byte < child.node.end_byte
        ):
            yield _symbol(child)


def _meaning(last: Binding) -> list[object]:
    """What can bear on behaviour, of every binding of the name."""
    return [_said(one) for one in last.owner.bindings[last.name] if one.kind != "attribute"]


def _said(binding: Binding) -> object:
    if binding.imported:
        return binding.imported[:2]
    if binding.body and binding.kind == "class":
        bases = binding.body.node.child_by_field_name("superclasses")
        decorators = [node for node in binding.statement.children if node.type == "decorator"]
        header = [tokens_of(node) for node in (*decorators, bases) if node]
        members = (first for first, *_ in binding.body.bindings.values())
        return header, [member.name for member in members if _acts_unnamed(member)]
    return tokens_of(binding.statement, only_behaviour=True)


def _acts_unnamed(member: Binding) -> bool:
    """Code that never names a field or a special method still depends on its being there."""
    is_special = member.name.startswith("__") and member.name.endswith("__")
    return member.kind == "variable" or (member.kind == "function" and is_special)
