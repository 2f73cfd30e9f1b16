"""Merge conflicts in a buffer: a diagnostic, a hover and actions for each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import counted
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, HoverText, Invocation
from stemma.lsp.server import Call, Server
from stemma.syntax.source import Position

if TYPE_CHECKING:
    from stemma.features.conflicts import Conflicts
    from stemma.merge.marked import Site

_COMMAND = "stemma.resolveConflicts"
_TITLE = "Resolve all that are safe"


def register(server: Server) -> None:
    server.providers.findings.append(findings)
    server.providers.hovers.append(hover)
    server.providers.actions.append(actions)
    server.on_command(_COMMAND, resolve_conflicts)


def findings(document: Document, job: Job) -> Iterable[Finding]:
    if (conflicts := _conflicts(document, job)) is None:
        return ()
    from stemma.features.conflicts import conflict_findings

    return conflict_findings(conflicts)


def hover(document: Document, position: Position, job: Job) -> HoverText | None:
    if not (conflicts := _conflicts(document, job)) or not (site := _site(conflicts, position)):
        return None
    from stemma.features.conflict_history import causes, conflict_markdown

    found = causes(document.snapshot, document.path, site)
    return HoverText(conflicts.span(site), conflict_markdown(conflicts, site, found))


def actions(
    document: Document, position: Position, known: Sequence[Finding], job: Job
) -> Iterator[Action]:
    if not (conflicts := _conflicts(document, job)):
        return
    from stemma.features.conflicts import RULE, choices, conflict_findings, safe_edit

    selected = [finding.span.start for finding in known if finding.rule == RULE]
    if not (site := _site(conflicts, position) or (selected and _site(conflicts, selected[0]))):
        return
    finding = list(conflict_findings(conflicts))[conflicts.sites.index(site)]
    if safe_edit(conflicts):
        yield Action(Invocation(_TITLE, _COMMAND), finding, is_preferred=site.is_safe)
    yield from (Action(fix, finding) for fix in choices(conflicts, site))


async def resolve_conflicts(server: Server, call: Call) -> None:
    from stemma.features.conflicts import conflicts_in, safe_edit

    document = call.document
    conflicts = await server.threads.run(
        lambda job: conflicts_in(document.snapshot, document.path, job)
    )
    merge, edit = conflicts.merge, safe_edit(conflicts)
    if not conflicts.sites:
        server.editor.tell(f"{document.path} has no conflict markers.")
    elif merge is None or edit is None:
        reason = merge.fallback if merge else "neither the markers nor git's index hold the base"
        raise StemmaError(
            f"No conflict in {document.path} is safe to resolve{reason and ': '}{reason}.",
            fix="Choose among the actions on each one.",
        )
    else:
        await server.editor.apply(document, _TITLE, [edit])
        rules = ", ".join(sorted({resolution.rule for resolution in merge.resolutions}))
        left = counted(len(merge.conflicts), "conflict") if merge.conflicts else "No conflict"
        server.editor.tell(f"Merged by the rules {rules}. {left} left in {document.path}.")


def _conflicts(document: Document, job: Job) -> "Conflicts | None":
    if b"<<<<<<<" not in document.source.data or not document.path.endswith((".py", ".pyi")):
        return None
    from stemma.features.conflicts import conflicts_in

    return conflicts_in(document.snapshot, document.path, job)


def _site(conflicts: "Conflicts", position: Position) -> "Site | None":
    lines = ((site, conflicts.span(site)) for site in conflicts.sites)
    return next((site for site, span in lines if span.line <= position.line <= span.end_line), None)
