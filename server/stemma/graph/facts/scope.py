"""Names and nodes, while a file is being read."""

from collections.abc import Sequence

from stemma.graph.facts.model import NOTHING, AnyNode, Either, Literal, Narrowed, Nothing, Ref
from stemma.syntax.outline import Kind

Changes = dict[str, Ref]

_MOST_HEIGHT = 30  # Bounds the recursion of whoever evaluates a node.
_MOST_OPTIONS = 256


class NodeTable:
    def __init__(self) -> None:
        self.nodes: list[AnyNode] = [Nothing(), Literal()]
        self._heights = [0, 0]
        self._refs: dict[AnyNode, Ref] = {}

    def add(self, node: AnyNode, *parts: Ref) -> Ref:
        """The node's place. `parts` are the nodes that it points at."""
        ref = self._refs.get(node)
        if ref is None:
            heights, height = self._heights, 0
            for part in parts:
                if heights[part] > height:
                    height = heights[part]
            if height >= _MOST_HEIGHT:
                return NOTHING
            ref = self._refs[node] = len(heights)
            self.nodes.append(node)
            heights.append(height + 1)
        return ref

    def either(self, refs: Sequence[Ref]) -> Ref:
        if len(refs) == 1:
            return refs[0]
        distinct: dict[Ref, None] = {}
        for ref in refs:
            node = self.nodes[ref]
            if type(node) is Either:
                distinct.update(dict.fromkeys(node.options))
            elif ref:
                distinct[ref] = None
        options = tuple(distinct)[:_MOST_OPTIONS]
        if len(options) > 1:
            return self.add(Either(options), *options)
        return options[0] if options else NOTHING


class Scope:
    """A module, class or function: what each of its names holds at the point being read."""

    def __init__(self, table: NodeTable, kind: Kind, qualname: str, parent: "Scope | None") -> None:
        self.kind, self.qualname, self.parent = kind, qualname, parent
        self.values: dict[str, Ref] = {}
        self.assigned: dict[str, list[Ref]] = {}
        """All that a name ever holds, which is what an inner function may see."""
        self.globals: set[str] = set()
        self.annotated: list[str] = []
        self.receiver: Ref = NOTHING
        self.sites: list[int] = []
        self.returns: list[Ref] = []
        self.yields: list[Ref] = []
        self._table = table
        self.is_local: bool = parent is not None and (parent.kind == "function" or parent.is_local)
        self.sees_only_globals = kind != "class" and not self.is_local
        """Whether a name that it lacks is sure to be the module's."""
        self._trail: list[tuple[str, Ref | None]] = []

    def qualify(self, name: str) -> str:
        return f"{self.qualname}.{name}" if self.qualname else name

    def find(self, name: str) -> Ref | None:
        """None for a name that must be looked up in the finished module."""
        scope: Scope | None = self
        runs_later = False
        while scope:
            if not runs_later and (ref := scope.values.get(name)) is not None:
                return ref
            if runs_later and scope.kind == "function" and name in scope.assigned:
                return self._table.either(scope.assigned[name])
            runs_later |= scope.kind == "function"
            scope = scope.parent
        return None

    def bind(self, name: str, ref: Ref) -> None:
        self._trail.append((name, self.values.get(name)))
        self.values[name] = ref
        self.assigned.setdefault(name, []).append(ref)

    def narrow(self, name: str, ref: Ref) -> None:
        self._trail.append((name, self.values.get(name)))
        self.values[name] = ref

    def fork(self) -> int:
        """Start a branch, which `rewind` takes back."""
        return len(self._trail)

    def rewind(self, fork: int) -> Changes:
        if fork == len(self._trail):
            return {}
        changes = {name: self.values[name] for name, _ in self._trail[fork:]}
        while len(self._trail) > fork:
            name, before = self._trail.pop()
            if before is None:
                del self.values[name]
            else:
                self.values[name] = before
        return changes

    def join(self, branches: list[Changes]) -> None:
        """Go on after any one of the branches."""
        options: dict[str, list[Ref]] = {}
        for branch in branches:
            for name, ref in branch.items():
                options.setdefault(name, []).append(ref)
        for name, refs in options.items():
            if len(refs) < len(branches):
                refs.append(self.find(name) or NOTHING)
            self.narrow(name, self._table.either(self._forgetting_tests(name, refs)))

    def _forgetting_tests(self, name: str, refs: list[Ref]) -> list[Ref]:
        """A tested value is as before, where it meets a branch that may have all the rest."""
        nodes = self._table.nodes
        if len(refs) < 2 or Narrowed not in [type(nodes[ref]) for ref in refs]:
            return refs
        before, tested = self.find(name), {}
        for ref in refs:
            plain = ref
            while plain != before and type(node := nodes[plain]) is Narrowed:
                plain = node.value
            tested[ref] = plain
        plains = list(tested.values())
        rests = {
            plain
            for ref, plain in tested.items()
            if ref == plain or (plains.count(plain) > 1 and not getattr(nodes[ref], "holds", True))
        }
        return [plain if plain in rests - {NOTHING} else ref for ref, plain in tested.items()]
