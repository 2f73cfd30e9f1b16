"""From symbols and the calls between them to a tree of named parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from stemma.core.job import Job
from stemma.graph.condensation import Arc, Condensation, components_of
from stemma.graph.partitions.flow import Address, Flow
from stemma.graph.partitions.names import Namer
from stemma.graph.partitions.planarity import Label, Tangle, find_tangle, kameda_labels
from stemma.graph.partitions.split import LARGEST_WHOLE, Group, split
from stemma.graph.partitions.ties import SURE, Call, Ties
from stemma.syntax.outline import Symbol


@dataclass(frozen=True)
class Part:
    id: str
    """As in `2.1`, the first part of the second. Empty for the whole."""
    name: str
    """No other part has it."""
    members: Sequence[int]
    """All its symbols, the foremost first."""
    parts: Sequence["Part"]
    calls: Mapping[str, int]
    """For the id of each sibling that it calls, the number of sure calls."""
    reaches: Sequence[str]
    """The siblings to which any chain of calls leads, sure or not."""
    cycles: Sequence[Sequence[int]]
    """The sets of symbols that all reach each other. Only if it has no parts."""
    is_planar: bool | None
    """None if it is too large to be tested."""
    tangle: Tangle | None
    """Only on the innermost part that is not planar."""
    labels: Mapping[int, Label] | None
    """Kameda's, if it has no parts and qualifies."""

    def walk(self) -> Iterator["Part"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def partition(name: str, symbols: Sequence[Symbol], calls: Sequence[Call], job: Job) -> Part:
    """The whole, under the given name. The same input always gives the same parts."""
    with threadpool_limits(1):  # On many small matrices, threads only wait for each other.
        root = split(Ties(symbols, calls), len(symbols), job)
    arcs = [(caller, callee) for caller, callee, confidence in calls if confidence >= SURE]
    flow = Flow(root, [(caller, callee) for caller, callee, _ in calls])
    return _Describer(Namer(symbols, calls), flow, job).part(root, (), name, arcs)


@dataclass(frozen=True)
class _Describer:
    namer: Namer
    flow: Flow
    job: Job

    def part(
        self,
        group: Group,
        address: Address,
        name: str,
        arcs: Sequence[Arc],
        calls: Mapping[Address, int] = {},
        siblings: Sequence[Address] = (),
    ) -> Part:
        """`arcs` are the calls inside the group, and `calls` those to its siblings."""
        self.job.checkpoint()
        parts = self._parts(group, address, arcs)
        is_small = len(group.members) <= LARGEST_WHOLE
        is_tested = is_small and all(part.is_planar for part in parts)
        tangle = find_tangle(arcs) if is_tested else None
        is_planar = (is_tested and not tangle) if is_small else None
        condensed = None if parts else components_of(group.members, arcs)
        return Part(
            id=_id(address),
            name=name,
            members=self.namer.foremost(group.members),
            parts=parts,
            calls={_id(other): calls[other] for other in sorted(calls)},
            reaches=[_id(s) for s in siblings if s != address and self.flow.reaches(address, s)],
            cycles=_cycles(group.members, condensed) if condensed else [],
            is_planar=is_planar,
            tangle=tangle,
            labels=kameda_labels(group.members, condensed) if is_planar and condensed else None,
        )

    def _parts(self, group: Group, address: Address, arcs: Sequence[Arc]) -> list[Part]:
        groups = {(*address, index): inner for index, inner in enumerate(group.groups)}
        if not groups:
            return []
        home = {member: at for at, inner in groups.items() for member in inner.members}
        inside: dict[Address, list[Arc]] = defaultdict(list)
        calls: dict[Address, Counter[Address]] = defaultdict(Counter)
        for caller, callee in arcs:
            if home[caller] == home[callee]:
                inside[home[caller]].append((caller, callee))
            else:
                calls[home[caller]][home[callee]] += 1
        # The plainest names go to the parts that a reader sees first.
        names = {at: self.namer.name(inner.members) for at, inner in groups.items()}
        return [
            self.part(inner, at, names[at], inside[at], calls[at], list(groups))
            for at, inner in groups.items()
        ]


def _cycles(members: Sequence[int], condensation: Condensation) -> list[list[int]]:
    components: dict[int, list[int]] = defaultdict(list)
    for member, component in zip(members, condensation.component, strict=True):
        components[component].append(member)
    return [component for component in components.values() if len(component) > 1]


def _id(address: Address) -> str:
    return ".".join(str(index + 1) for index in address)
