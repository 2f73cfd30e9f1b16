"""A merge in the editor: where its sides break each other, and "Resolve and verify"."""

import asyncio
import importlib
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from stemma.core.job import Job
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.lsp.trust import ask_for_trust
from stemma.syntax.edits import FileEdit
from stemma.syntax.files import is_python
from stemma.syntax.source import Position

if TYPE_CHECKING:
    from stemma.features.resolve.interference import Broken
    from stemma.features.resolve.run import Report

_COMMAND = "stemma.resolveAndVerify"
_TITLE = "Resolve and verify"
_APPLY, _APPLY_AND_KEEP = "Apply", "Apply, and keep the invariants as tests"
_KEEP = "Keep the invariants as tests"


def register(server: Server) -> None:
    server.providers.findings.append(findings)
    server.providers.actions.append(actions)
    server.on_command(_COMMAND, resolve_and_verify)


def findings(document: Document, job: Job) -> list[Finding]:
    return [broken.finding for broken in _broken(document, job)]


def actions(
    document: Document, _position: Position, known: Sequence[Finding], job: Job
) -> Iterator[Action]:
    if not (of_the_merge := [finding for finding in known if finding.rule.startswith("merge-")]):
        return
    for finding, fix in _broken(document, job):
        if fix and finding in of_the_merge:
            yield Action(fix, finding, is_preferred=True)
    yield Action(Invocation(_TITLE, _COMMAND), of_the_merge[0])


async def resolve_and_verify(server: Server, call: Call) -> None:
    # The pipeline takes long enough to load that the loop should not wait for it.
    await asyncio.to_thread(importlib.import_module, "stemma.features.resolve.keeping")
    from stemma.features.resolve import keeping, wording
    from stemma.features.resolve.run import Request, resolve_merge
    from stemma.features.resolve.state import find_merging

    document, snapshot = call.document, call.document.snapshot
    await asyncio.to_thread(find_merging, snapshot)  # Before asking for trust in vain.
    trust = await ask_for_trust(server.editor, document)

    def tell(message: str) -> None:
        server.threads.on_loop(lambda: server.editor.tell(message))

    def work(job: Job) -> "Report":
        report = resolve_merge(snapshot, Request(trust, time.monotonic(), tell), job)
        keeping.keep_conflict_nodes(snapshot, report)
        return report

    report = await server.run_visibly("Resolving and verifying the merge", work)
    await server.editor.show_page(document, "merge.diff", wording.page(report))
    if edits := await _chosen_edits(server, report):
        await server.editor.apply_undoably(document, report.title, edits)
        if edits[0].before:
            await asyncio.to_thread(keeping.delete_emptied, snapshot, report)
        if edits[-1].before is None:
            await server.editor.show_file(document, edits[-1].path)


async def _chosen_edits(server: Server, report: "Report") -> list[FileEdit]:
    from stemma.features.resolve import keeping, wording

    choices = [_APPLY] * bool(report.edits)
    if report.result.has_observations:
        choices.append(_APPLY_AND_KEEP if report.edits else _KEEP)
    if not choices:
        server.editor.tell(wording.conclusion(report))
        return []
    answer = await server.editor.choose(wording.conclusion(report), [*choices, "Cancel"])
    edits = report.edits if answer in (_APPLY, _APPLY_AND_KEEP) else []
    if answer in (_APPLY_AND_KEEP, _KEEP):
        title = "Trying the invariants"
        edits += await server.run_visibly(title, lambda job: keeping.invariants_edits(report, job))
    return edits


def _broken(document: Document, job: Job) -> "list[Broken]":
    from stemma.features.resolve.state import merging_if_any

    snapshot = document.snapshot
    if not (is_python(document.path) and snapshot.derived(merging_if_any, job)):
        return []
    from stemma.features.resolve.interference import interference_in

    return interference_in(snapshot, document.path, job)
