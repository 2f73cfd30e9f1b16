"""The five diagnostics, their fixes, "Still true", and the query `stemma.check`."""

from collections.abc import Iterator, Sequence
from typing import Any

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.features.findings import Finding, Fix
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.syntax.source import Position


def register(server: Server) -> None:
    # Apart, so that the quick rules never wait for history.
    server.providers.findings += [citation_findings, reference_findings, history_findings]
    server.providers.actions.append(actions)
    server.on_command("stemma.confirm", confirm)
    server.on_query("stemma.check", query)


def citation_findings(document: Document, job: Job) -> list[Finding]:
    from stemma.features.check import CITATION_RULES, check

    return check(document.snapshot, job, [document.path], rules=CITATION_RULES).findings


def reference_findings(document: Document, job: Job) -> list[Finding]:
    from stemma.features.check import check

    return check(document.snapshot, job, [document.path], rules=["stale-reference"]).findings


def history_findings(document: Document, job: Job) -> list[Finding]:
    from stemma.features.check import HISTORY_RULES, check

    return check(document.snapshot, job, [document.path], rules=HISTORY_RULES).findings


def actions(
    document: Document, position: Position, findings: Sequence[Finding], job: Job
) -> Iterator[Action]:
    from stemma.features.check import RULES
    from stemma.features.checks.rewording import reworded

    ours = [finding for finding in findings if finding.rule in RULES]
    for finding in ours:
        for rewording in finding.rewordings:
            edit = reworded(document.snapshot.files, finding.path, [rewording])
            yield Action(Fix(rewording.title, (edit,)), finding, rewording.is_sure)
        title = f"Still true: {finding.subject}" if len(ours) > 1 else "Still true"
        place = {"line": finding.span.line, "character": 0}
        options = {"position": place, "subject": finding.subject}
        yield Action(Invocation(title, "stemma.confirm", options), finding)


async def confirm(server: Server, call: Call) -> None:
    document, note, subject = call.document, call.options.get("note"), call.options.get("subject")

    def write(job: Job) -> str:
        from stemma.features.confirm import claim_at, confirm

        snapshot, line = document.snapshot, call.position.line
        claim = claim_at(snapshot, document.path, line, job, str(subject or ""))
        event = confirm(snapshot, claim, str(note or ""))
        return f"Confirmed {claim.name}. Commit {event.path}"

    message = await server.run_visibly("Confirming", write)
    await server.folders.of(document).refresh()
    server.editor.tell(message)


def query(call: Call, job: Job) -> dict[str, Any]:
    """The whole workspace, unless `paths` names some files or folders."""
    from stemma.features.check import check
    from stemma.features.checks.data import report_json
    from stemma.features.targets import workspace_path

    snapshot, places, since = (
        call.document.snapshot,
        call.options.get("paths"),
        call.options.get("since"),
    )
    if not isinstance(places, list | None):
        raise StemmaError("`paths` is not a list.", fix="Give files or folders, from the root.")
    paths = [workspace_path(snapshot.files, str(place)) for place in places or ()] or None
    return report_json(snapshot.files, check(snapshot, job, paths, str(since) if since else None))
