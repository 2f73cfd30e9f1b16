"""Everything that is run on one candidate merge."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from stemma.resolve.checks.evidence import Check, Evidence
from stemma.resolve.checks.lab import Lab
from stemma.resolve.checks.observations import MERGE, OTHER_ORDER
from stemma.resolve.checks.schedule import Schedule
from stemma.resolve.checks.suites import broken_imports, run_suite
from stemma.resolve.checks.targets import Target
from stemma.resolve.sides import SCRIPTS
from stemma.verify.differential import Seen, Versions, calls_in_tests
from stemma.verify.sandbox import Overlay

_WATCHING_SECONDS = 6


def validate(
    lab: Lab, orders: Mapping[str, Overlay], targets: Sequence[Target], changed: Collection[str]
) -> Evidence:
    """`orders` holds the merge and, where there is one, the other order of its edits."""
    merge = orders[MERGE]
    modules = [p for p in changed if p not in lab.test_code and not p.endswith(SCRIPTS)]
    with ThreadPoolExecutor(1, "suite") as beside:
        suite = beside.submit(run_suite, lab, merge, lab.test_files)
        others = list(broken_imports(lab.for_share(0.2), merge, modules))
        checks = _checks(lab, orders, targets) if targets else []
        evidence = Evidence(checks, lab.job.wait(suite), others)
    is_undecided = any(objection.is_about_order for objection in evidence.objections)
    if is_undecided and evidence.suite.passed:
        rival = run_suite(lab, orders[OTHER_ORDER], lab.test_files)
        evidence.checks = [_decided(check) for check in checks] if rival.objections else checks
    return evidence


def _checks(lab: Lab, orders: Mapping[str, Overlay], targets: Sequence[Target]) -> list[Check]:
    seen = _seen(lab, orders[MERGE], targets)
    with Versions(lab.sandbox, {**lab.parents, **orders}, lab.job) as versions:
        return Schedule(lab, versions, seen).run(targets)


def _seen(lab: Lab, merge: Overlay, targets: Sequence[Target]) -> Seen:
    if not lab.test_files:
        return {}
    symbols, seconds = (
        [target.symbol for target in targets],
        min(lab.seconds / 5, _WATCHING_SECONDS),
    )
    arguments = [f"./{file}" for file in lab.test_files]
    return calls_in_tests(lab.sandbox, symbols, arguments, lab.job, seconds, merge)


def _decided(check: Check) -> Check:
    """The tests rule the other order out, so it does not matter that it differs."""
    is_about_order = check.objection and check.objection.is_about_order
    return replace(check, status="tested", objection=None) if is_about_order else check
