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
from stemma.resolve.checks.reach import is_only_added_to, is_only_documented
from stemma.resolve.checks.suites import tests_show
from stemma.resolve.checks.targets import Overlap, Target
from stemma.resolve.checks.validation import validate
from stemma.resolve.drafts import Draft, place
from stemma.resolve.sides import SIDES, Sides, with_sources
from stemma.resolve.static import Parents, Repaired, repaired
from stemma.resolve.static.names import Names
from stemma.syntax.files import FileSet, is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from stemma.verify.sandbox import Overlay

_FEW_TEST_FILES = 10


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
        if evidence.suite.is_cut_short:
            return "Both edits can be combined, but the tests did not finish: raise --budget."
        if any(id.startswith(f"{draft.path}::") for id in evidence.suite.passed):
            return None
        for name in dict.fromkeys(conflict.symbol for conflict in draft.disputes):
            symbol = Symbol(draft.path, name)
            is_one_way = len(draft.orders) == 1
            if is_one_way and any(is_only_documented(self.parents, s, symbol) for s in SIDES):
                continue
            checks = [check for check in evidence.checks if _depends_on(check.target, symbol)]
            ran = [check for check in checks if check.status != "unchecked"]
            shown = set(SIDES) if ran and is_one_way else {s for c in ran for s in c.shown}
            # New code that shows nothing was not reached; rewritten code may be a refactoring.
            rewriters = {s for s in SIDES if not is_only_added_to(self.parents, s, symbol)}
            shown |= rewriters if shown and len(rewriters - shown) == 1 else set()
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
        overlap = Overlap(
            self.parents, Names(self.files), lab.graph_of(self.files), lab.test_code, self.job
        )
        found = overlap.targets()
        found.sort(key=lambda target: target.symbol.path not in self.drafts)
        waiting = [
            t for t in found if any(s.path in self.still_open for s in (t.symbol, *t.causes))
        ]
        ready = [target for target in found if target not in waiting]
        changed = [path for path in self.parents.sides.python_paths if path in self.files]
        files = _worth_running(lab, self.parents.sides, overlap)
        evidence = validate(replace(lab, test_files=files), orders, ready, changed)
        if left_out := len(lab.test_files) - len(files):
            evidence.notes.append(
                f"Left out: {counted(left_out, 'test file')} that at most one side reaches."
            )
        evidence.checks += [Check(t, "unchecked", "it waits for a conflict") for t in waiting]
        return evidence


def _worth_running(lab: Lab, sides: Sides, overlap: Overlap) -> list[str]:
    """The sides' own tests first. All, where that is cheap or the call graph is blind."""
    packages = tuple(
        path.removesuffix("__init__.py")
        for path in sides.files.python_paths
        if path.endswith("/__init__.py")
    )
    has_new_data = any(
        not is_python(path) and path.startswith(packages) for path in sides.contents["base"]
    )
    own, reached = set(sides.python_paths), overlap.files
    files = sorted(lab.test_files, key=lambda file: (file not in own, file not in reached))
    if len(files) <= _FEW_TEST_FILES or has_new_data:
        return files
    return [file for file in files if file in own or file in reached]


def _depends_on(target: Target, disputed: Symbol) -> bool:
    """A dispute outside any function is about the variables there."""
    return any(
        symbol == disputed
        or (
            symbol.path == disputed.path and symbol.qualname.rpartition(".")[0] == disputed.qualname
        )
        for symbol in (target.symbol, *target.causes)
    )
