"""Everything that is run on one candidate merge."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from stemma.graph.model import CallGraph
from stemma.resolve.checks import fuzzing
from stemma.resolve.checks.evidence import Check, Evidence
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import MERGE, OTHER_ORDER
from stemma.resolve.checks.suites import broken_imports, run_suite
from stemma.resolve.checks.targets import Target
from stemma.verify.differential import Versions, calls_in_tests
from stemma.verify.sandbox import Overlay

_FAIR_SECONDS = 6
"""Less for a function would check none of them well."""
_LEAST_SECONDS = 1.5
_SCRIPTS = ("setup.py", "__main__.py", "conf.py", "manage.py")


def validate(
    lab: Lab,
    orders: Mapping[str, Overlay],
    targets: Sequence[Target],
    changed: Collection[str],
    graph: CallGraph,
) -> Evidence:
    """`orders` holds the merge and, where there is one, the other order of its edits."""
    merge = orders[MERGE]
    modules = [p for p in changed if p not in lab.test_code and not p.endswith(_SCRIPTS)]
    evidence = Evidence(others=list(broken_imports(lab.for_share(0.2), merge, modules)))
    files = _nearest_first(lab.test_files, changed, graph)
    lab.job.report("Running both sides' tests")
    evidence.suite = run_suite(lab.for_share(0.6 if targets else 1), merge, files)
    if targets:
        evidence.checks = _checks(lab, orders, targets, files if evidence.suite.passed else [])
    undecided = any(objection.is_about_order for objection in evidence.objections)
    if (
        undecided
        and evidence.suite.passed
        and run_suite(lab, orders[OTHER_ORDER], files).objections
    ):
        evidence.checks = [_decided(check) for check in evidence.checks]
    return evidence


def _checks(
    lab: Lab, orders: Mapping[str, Overlay], targets: Sequence[Target], tests: Sequence[str]
) -> list[Check]:
    symbols, seconds = [target.symbol for target in targets], min(lab.seconds / 6, _FAIR_SECONDS)
    arguments = [f"./{file}" for file in tests]
    seen = (
        calls_in_tests(lab.sandbox, symbols, arguments, lab.job, seconds, orders[MERGE])
        if tests
        else {}
    )
    checks = []
    with Versions(lab.sandbox, {**lab.parents, **orders}, lab.job) as versions:
        for done, target in enumerate(targets):
            lab.job.report(f"Running {target.symbol.qualname}", done, len(targets))
            if lab.seconds < _LEAST_SECONDS:
                checks.append(Check(target, "unchecked", "the time ran out"))
                continue
            share = max(1 / (len(targets) - done), min(1, _FAIR_SECONDS / lab.seconds))
            checks.append(fuzzing.check(lab.for_share(share), versions, target, seen))
    return checks


def _decided(check: Check) -> Check:
    """The tests rule the other order out, so it does not matter that it differs."""
    is_about_order = check.objection and check.objection.is_about_order
    return replace(check, status="tested", objection=None) if is_about_order else check


def _nearest_first(files: Sequence[str], changed: Collection[str], graph: CallGraph) -> list[str]:
    """In case the time does not do for all."""
    stems = {path.rpartition("/")[2] for path in changed}

    def distance(file: str) -> tuple[bool, ...]:
        is_namesake = file.rpartition("/")[2].removeprefix("test_") in stems
        imports_one = any(path in changed for path in graph.imports(file))
        return file not in changed, not is_namesake, not imports_one

    return sorted(files, key=distance)
