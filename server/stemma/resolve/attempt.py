"""One candidate for the whole merge: put together, repaired and examined."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from stemma.core.job import Job
from stemma.resolve import intact
from stemma.resolve.checks.evidence import Check, Evidence, Objection
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import MERGE, OTHER_ORDER
from stemma.resolve.checks.suites import tests_show
from stemma.resolve.checks.targets import Target, changes_behaviour, targets
from stemma.resolve.checks.validation import validate
from stemma.resolve.drafts import Draft, place
from stemma.resolve.sides import SIDES, with_sources
from stemma.resolve.static import Parents, Repaired, repaired
from stemma.resolve.static.names import Names
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from stemma.verify.sandbox import Overlay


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
        return {path: source.saved() if source else None for path, source in self.sources.items()}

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

    def doubt(self, lab: Lab | None, evidence: Evidence, draft: Draft) -> str | None:
        """Why too little was seen of a synthesized file to believe it."""
        if lab is None:
            return "Both edits can be combined, but that has to be run: pass --trust."
        if any(id.startswith(f"{draft.path}::") for id in evidence.suite.passed):
            return None
        for name in dict.fromkeys(conflict.symbol for conflict in draft.disputes):
            symbol = Symbol(draft.path, name)
            is_one_way = len(draft.orders) == 1
            if is_one_way and not all(changes_behaviour(self.parents, s, symbol) for s in SIDES):
                continue
            checks = [check for check in evidence.checks if _depends_on(check.target, symbol)]
            ran = [check for check in checks if check.status != "unchecked"]
            shown = set(SIDES) if ran and is_one_way else {s for c in ran for s in c.shown}
            for side in (side for side in SIDES if side not in shown):
                if not tests_show(lab, side, self._tests(lab), evidence.suite.passed):
                    why = (
                        checks[0].note
                        if checks and not ran
                        else f"nothing shows what {side} changed"
                    )
                    return f"Both edits of {place(name)} can be combined, but unchecked: {why}."
        return None

    @cached_property
    def _picks(self) -> dict[str, Source | None]:
        return {
            path: draft.orders[path in self.turned] if draft.orders else draft.stand_in
            for path, draft in self.drafts.items()
            if draft.orders or draft.stand_in
        }

    def _tests(self, lab: Lab) -> Overlay:
        changed = [path for path in self.parents.sides.python_paths if path in lab.test_code]
        return {path: self.files.read(path).saved() for path in changed if path in self.files}

    def _flaws(self) -> Iterator[Objection]:
        merged = Names(self.files)
        for path in self.parents.sides.python_paths:
            if path in self.files and path not in self.still_open:
                yield from intact.syntax_errors(self.parents, merged, path)
                if path in self.drafts and self.drafts[path].disputes:
                    yield from intact.lost_names(self.parents, merged, path)

    def _run(self, lab: Lab) -> Evidence:
        orders = {MERGE: self.overlay}
        if self.two_way:
            orders[OTHER_ORDER] = self.turning(self.two_way).overlay
        graph = lab.graph_of(self.files)
        found = targets(self.parents, Names(self.files), graph, lab.test_code, self.job)
        found.sort(key=lambda target: target.symbol.path not in self.drafts)
        waiting = [
            t for t in found if any(s.path in self.still_open for s in (t.symbol, *t.causes))
        ]
        ready = [target for target in found if target not in waiting]
        changed = [path for path in self.parents.sides.python_paths if path in self.files]
        evidence = validate(lab, orders, ready, changed, graph)
        evidence.checks += [Check(t, "unchecked", "it waits for a conflict") for t in waiting]
        return evidence


def _depends_on(target: Target, disputed: Symbol) -> bool:
    """A dispute outside any function is about the variables there."""
    return any(
        symbol == disputed
        or (
            symbol.path == disputed.path and symbol.qualname.rpartition(".")[0] == disputed.qualname
        )
        for symbol in (target.symbol, *target.causes)
    )
