"""One candidate for the whole merge: put together, repaired and examined."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.resolve import intact
from stemma.resolve.checks.evidence import Check, Evidence, Objection
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import MERGE, OTHER_ORDER
from stemma.resolve.checks.suites import worth_running
from stemma.resolve.checks.targets import Overlap
from stemma.resolve.checks.validation import validate
from stemma.resolve.drafts import Draft
from stemma.resolve.sides import with_sources
from stemma.resolve.static import Parents, Repaired, repaired
from stemma.resolve.static.names import Names
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from stemma.verify.sandbox import Overlay

_NO_GRAPH = "The call graph was not ready in time, so callers went unchecked: raise --budget."


@dataclass
class Attempt:
    parents: Parents
    drafts: Mapping[str, Draft]
    turned: Collection[str]
    """The files that take the second order of their edits."""
    still_open: Collection[str]
    """Files in conflict for which there is no answer."""
    job: Job

    @cached_property
    def repairs(self) -> Repaired:
        return repaired(self.parents, with_sources(self.parents.sides.files, self._picks), self.job)

    @cached_property
    def sources(self) -> dict[str, Source | None]:
        return {**self._picks, **self.repairs.sources}

    @cached_property
    def files(self) -> FileSet:
        return with_sources(self.parents.sides.files, self.sources)

    @cached_property
    def overlay(self) -> Overlay:
        """Our side stands in for a file of another kind, whose markers could stop the tests."""
        ours = self.parents.sides.contents["ours"]
        stand_ins = {path: ours[path] for path in self.still_open if ours.get(path) is not None}
        return stand_ins | {p: one.saved() if one else None for p, one in self.sources.items()}

    @property
    def two_way(self) -> set[str]:
        return {path for path, draft in self.drafts.items() if len(draft.orders) > 1}

    def turning(self, paths: Collection[str]) -> "Attempt":
        turned = set(self.turned) ^ set(paths)
        return Attempt(self.parents, self.drafts, turned, self.still_open, self.job)

    def examined(self, lab: Lab | None) -> Evidence:
        """Without a lab, nothing is run."""
        objections = list(self._flaws())
        evidence = self._run(lab) if lab else Evidence()
        evidence.others[:0] = objections
        return evidence

    def changed_tests(self, lab: Lab) -> Overlay:
        changed = [path for path in self._changed if path in lab.test_code]
        return {path: self.files.read(path).saved() for path in changed}

    @cached_property
    def _changed(self) -> list[str]:
        return [path for path in self.parents.sides.python_paths if path in self.files]

    @cached_property
    def _picks(self) -> dict[str, Source | None]:
        return {
            path: draft.orders[path in self.turned] if draft.orders else draft.stand_in
            for path, draft in self.drafts.items()
            if draft.orders or draft.stand_in
        }

    def _flaws(self) -> Iterator[Objection]:
        merged = Names(self.files)
        for path in (path for path in self._changed if path not in self.still_open):
            yield from intact.syntax_errors(self.parents, merged, path)
            if path in self.drafts and self.drafts[path].disputes:
                yield from intact.lost_names(self.parents, merged, path)

    def _run(self, lab: Lab) -> Evidence:
        orders = {MERGE: self.overlay}
        if self.two_way:
            orders[OTHER_ORDER] = self.turning(self.two_way).overlay
        graph = lab.graph_of(self.files, lab.for_share(0.5).deadline)
        overlap = Overlap(self.parents, Names(self.files), graph, lab.test_code, self.job)
        disputed = {Symbol(d.path, one.symbol) for d in self.drafts.values() for one in d.disputes}
        targets = overlap.targets(disputed)
        targets.sort(key=lambda one: (not one.is_disputed, one.symbol.path not in self.drafts))
        ready = [target for target in targets if target.paths.isdisjoint(self.still_open)]
        reached = overlap.files if graph else set(lab.test_files)
        files = worth_running(lab.test_files, self.parents.sides, reached)
        evidence = validate(replace(lab, test_files=files), orders, ready, self._changed)
        waiting = (target for target in targets if target not in ready)
        evidence.checks += [Check(one, "unchecked", "it waits for a conflict") for one in waiting]
        if graph is None:
            evidence.notes.append(_NO_GRAPH)
        if left_out := len(lab.test_files) - len(files):
            skipped = counted(left_out, "test file")
            evidence.notes.append(f"Left out: {skipped} that at most one side reaches.")
        return evidence
