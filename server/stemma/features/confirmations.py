"""Reading the journal: what people have confirmed, and what that does to confidence."""

import getpass
from collections.abc import Sequence

from stemma.core.job import Job
from stemma.decisions.confidence import confidence_of, confirmed_confidence
from stemma.decisions.confirmations import Confirmation, Confirmations, Pin, text_fingerprint
from stemma.decisions.journal import Journal, read_journal
from stemma.decisions.links import NAMES_IN_PASSING
from stemma.decisions.staleness import after_state
from stemma.decisions.versions import Lineage, Version
from stemma.features.contexts import state_of
from stemma.features.findings import Finding
from stemma.features.mutants.survivors import count_survivors, penalty
from stemma.features.records import linked_records
from stemma.features.snapshot import Snapshot
from stemma.features.written import recency
from stemma.git.repository import Repository
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol


def journal(snapshot: Snapshot, job: Job) -> Journal:
    return snapshot.derived(_journal, job)


def all_confirmations(snapshot: Snapshot, job: Job) -> Confirmations:
    return snapshot.derived(_confirmations, job)


def confirmations(
    snapshot: Snapshot, symbol: Symbol, job: Job, lineage: Lineage | None = None
) -> list[Confirmation]:
    """Those that hold for its present behaviour, newest first. A lineage adds former names."""
    pairs = all_confirmations(snapshot, job).of(symbol, *_names(lineage))
    return [one for one, pin in pairs if _holds(snapshot.files, symbol, pin)]


def confidence(snapshot: Snapshot, lineage: Lineage, job: Job) -> float:
    """From the last decisions, the live records, the confirmations and the surviving mutants."""
    found = linked_records(snapshot, lineage.symbol, job)
    has_record = any(link.record.is_live and link.weight >= NAMES_IN_PASSING for link in found)
    figure = confidence_of(lineage.decisions, has_record, recency(snapshot, job).start)
    since = [versions for _, versions in confirmed(snapshot, lineage, job)]
    figure = confirmed_confidence(figure, min(since, key=len)) if since else figure
    return round(max(figure - penalty(count_survivors(snapshot, lineage.symbol)), 0), 2)


def confirmed(
    snapshot: Snapshot, lineage: Lineage, job: Job
) -> list[tuple[Pin, Sequence[Version]]]:
    """Each pin of the symbol that this history knows, with the versions that came after it."""
    found: list[tuple[Pin, Sequence[Version]]] = []
    for _, pin in all_confirmations(snapshot, job).of(lineage.symbol, *_names(lineage)):
        if _holds(snapshot.files, lineage.symbol, pin):
            found.append((pin, ()))
        elif (later := after_state(lineage, [pin.behaviour, pin.code])) is not None:
            found.append((pin, later))
    return found


def reference_fingerprint(files: FileSet, finding: Finding) -> str:
    """Of a reference in its line. Whoever rewrites the line is asked again."""
    line = files.read(finding.path).line(finding.span.line)
    return text_fingerprint(f"{finding.rule} {finding.subject} {line}")


def user_name(repository: Repository | None) -> str:
    author = repository.run("var", "GIT_AUTHOR_IDENT", ok=(0, 128)) if repository else b""
    try:
        return author.decode(errors="replace").partition(" <")[0] or getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"


def _holds(files: FileSet, symbol: Symbol, pin: Pin) -> bool:
    behaviour, code = state_of(files, symbol)
    return bool(code) and (pin.behaviour == behaviour or pin.code == code)


def _names(lineage: Lineage | None) -> list[Symbol]:
    return [version.symbol for version in lineage.versions] if lineage else []


def _journal(snapshot: Snapshot, job: Job) -> Journal:
    return read_journal(snapshot.files)


def _confirmations(snapshot: Snapshot, job: Job) -> Confirmations:
    return Confirmations(journal(snapshot, job))
