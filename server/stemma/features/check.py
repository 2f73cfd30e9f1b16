"""Where written context and code have drifted apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.globs import is_under, matches
from stemma.core.job import Job
from stemma.core.settings import Rule
from stemma.features.checks.baseline import entry_of, read_baseline, write_baseline
from stemma.features.checks.citations import citation_findings
from stemma.features.checks.context import low_confidences, stale_contexts
from stemma.features.checks.references import stale_references
from stemma.features.checks.since import Since
from stemma.features.checks.suppression import is_suppressed
from stemma.features.confirmations import all_confirmations, reference_fingerprint
from stemma.features.findings import Finding
from stemma.features.records import catalog
from stemma.features.snapshot import Snapshot
from stemma.git.run import GitError
from stemma.syntax.files import is_python

RULES: dict[Rule, str] = {
    "stale-reference": "A record, docstring or comment names a path or symbol that is gone.",
    "broken-citation": "Code cites a record that does not exist.",
    "superseded-citation": "Code cites a record that was replaced.",
    "stale-context": "Code has changed much since its docstring or record was written.",
    "low-confidence": "The last decisions about a function give little reason to trust it.",
}
CITATION_RULES: tuple[Rule, ...] = ("broken-citation", "superseded-citation")
REFERENCE_RULES: tuple[Rule, ...] = ("stale-reference", *CITATION_RULES)
HISTORY_RULES: tuple[Rule, ...] = ("stale-context", "low-confidence")


class Report(NamedTuple):
    findings: list[Finding]
    notices: list[str]
    """What could not be checked or read, and what to do about it."""

    @property
    def has_warnings(self) -> bool:
        return any(finding.severity in ("error", "warning") for finding in self.findings)


def check(
    snapshot: Snapshot,
    job: Job,
    paths: Sequence[str] | None = None,
    since: str | None = None,
    rules: Iterable[Rule] = RULES,
) -> Report:
    """The findings in some files and folders, or in all, apart from those of the baseline."""
    report = _report(snapshot, _files(snapshot, paths, job), since, rules, job)
    baseline = snapshot.derived(read_baseline, job)
    findings = [finding for finding in report.findings if entry_of(finding) not in baseline.entries]
    return Report(findings, report.notices + ([str(baseline.problem)] if baseline.problem else []))


def accept(snapshot: Snapshot, job: Job, paths: Sequence[str] | None = None) -> Report:
    """Make today's findings the baseline of these paths, and return them."""
    baseline = read_baseline(snapshot, job)
    if baseline.problem:
        raise baseline.problem
    report = _report(snapshot, _files(snapshot, paths, job), None, RULES, job)
    # After a notice, what was not found may still be there.
    others = (e for e in baseline.entries if report.notices or not _is_under(e.path, paths))
    write_baseline(snapshot, [*others, *map(entry_of, report.findings)])
    return report


def _files(snapshot: Snapshot, paths: Sequence[str] | None, job: Job) -> list[str]:
    records = catalog(snapshot, job)
    is_all_files = paths and all(path in snapshot.files for path in paths)
    return [
        path
        for path in (dict.fromkeys(paths or ()) if is_all_files else snapshot.files.paths)
        if (is_all_files or _is_under(path, paths))
        and (is_python(path) or records.in_file(path))
        and not matches(path, snapshot.settings.check.ignore)
    ]


def _is_under(path: str, places: Sequence[str] | None) -> bool:
    return places is None or any(is_under(path, place) for place in places)


def _report(
    snapshot: Snapshot, paths: list[str], revision: str | None, rules: Iterable[Rule], job: Job
) -> Report:
    levels: dict[str, Any] = dict(snapshot.settings.check.rules.items())
    wanted = {rule for rule in rules if levels.get(rule) != "off"}
    confirmed = all_confirmations(snapshot, job)
    reads_history = paths and wanted.difference(CITATION_RULES)
    notices = [*(_history_notices(snapshot, job) if reads_history else ()), *confirmed.problems]
    # The first commit has no HEAD to compare with, and all of it is new.
    is_first = (
        revision == "HEAD" and snapshot.repository and isinstance(snapshot.history, StemmaError)
    )
    since = Since(snapshot, revision, job) if revision is not None and not is_first else None
    findings = [
        replace(finding, severity=levels.get(finding.rule, finding.severity))
        for finding in _run(snapshot, paths, wanted, since, notices, job)
        if finding.rule in wanted
        and (since is None or since.covers(finding))
        and not is_suppressed(finding, snapshot.files.read(finding.path))
        and not confirmed.has_text(reference_fingerprint(snapshot.files, finding))
    ]
    return Report(sorted(findings, key=lambda f: (f.path, f.span, f.rule)), notices)


def _run(
    snapshot: Snapshot,
    paths: list[str],
    rules: set[Rule],
    since: Since | None,
    notices: list[str],
    job: Job,
) -> Iterator[Finding]:
    if rules.intersection(CITATION_RULES):
        yield from citation_findings(snapshot, paths, job)
    try:
        for done, path in enumerate(paths if "stale-reference" in rules else ()):
            job.report("Checking references", done, len(paths))
            yield from stale_references(snapshot, path, job)
        touched = [p for p in paths if not since or not is_python(p) or since.has_changed(p)]
        if "low-confidence" in rules:
            yield from low_confidences(snapshot, touched, job)
        if "stale-context" in rules:
            yield from stale_contexts(snapshot, touched, job)
    except GitError as error:
        notices.append(f"Findings may be missing. {error}")


def _history_notices(snapshot: Snapshot, job: Job) -> Iterator[str]:
    if isinstance(snapshot.history, StemmaError):
        yield f"Only citations were checked. {snapshot.history}"
    elif snapshot.history.log(job).boundary:
        yield "History is cut, so findings may be missing. Run `git fetch --unshallow`."
