"""Synthesizing a patch from the editor, and taking an applied edit back."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from stemma.core.job import Job
from stemma.core.text import counted, one_line
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.lsp.trust import ask_for_trust
from stemma.syntax.files import FileSet, is_python
from stemma.syntax.source import Position

if TYPE_CHECKING:
    from stemma.features.fix import FixReport
    from stemma.synthesis.choice import Patch
    from stemma.synthesis.repair import Failure

_TITLE = "Synthesize a patch"


def register(server: Server) -> None:
    fixer = Fixer()
    server.providers.findings.append(fixer.findings)
    server.providers.actions.append(fixer.actions)
    server.on_command("stemma.fix", fixer.fix)
    server.on_command("stemma.undo", fixer.undo)


class Fixer:
    def __init__(self) -> None:
        self._failures: dict[Path, tuple[FileSet, Sequence[Failure]]] = {}
        """Of the last run in each workspace, with the files that it ran on."""
        self._applied: dict[Path, Patch] = {}

    def findings(self, document: Document, _job: Job) -> list[Finding]:
        files = document.snapshot.files
        then, failures = self._failures.get(files.root, (files, ()))
        changed = filter(is_python, files.changed_since(then) if failures else ())
        if not failures or any(files.read(path).data != then.read(path).data for path in changed):
            return []  # After an edit, nobody knows whether they still fail.
        from stemma.features.failing_tests import findings_for

        return findings_for(document.snapshot, document.path, failures)

    def actions(
        self, document: Document, position: Position, findings: Sequence[Finding], _job: Job
    ) -> Iterator[Action]:
        if not (definition := document.defined_on(position.line)):
            return
        if definition.kind != "class":
            failure = next((f for f in findings if f.rule == "failing-test"), None)
            yield Action(Invocation(_TITLE, "stemma.fix"), failure)
        patch = self._applied.get(document.snapshot.root)
        if patch and any(edit.after.digest == document.source.digest for edit in patch.edits):
            yield Action(Invocation("Undo Stemma's last edit", "stemma.undo"))

    async def fix(self, server: Server, call: Call) -> None:
        document, snapshot = call.document, call.document.snapshot
        trust = await ask_for_trust(server.editor, document)

        def show_failures(failures: "Sequence[Failure]") -> None:
            self._failures[snapshot.root] = snapshot.files, failures
            server.threads.on_loop(server.diagnostics.refresh)

        def tell(notice: str) -> None:
            server.threads.on_loop(lambda: server.editor.tell(notice))

        def work(job: Job) -> "FixReport":
            from stemma.features.failing_tests import tests_at
            from stemma.features.fix import Request, synthesize
            from stemma.synthesis.repair import Listener

            selection, focus = tests_at(snapshot, document.path, call.position, job)
            request = Request(
                selection, time.monotonic() + snapshot.settings.fix.budget, None, focus
            )
            return synthesize(snapshot, trust, request, job, Listener(show_failures, tell))

        report = await server.run_visibly("Synthesizing a patch", work)
        if patch := await _offer(server, document, report):
            await server.editor.apply_undoably(document, f"Fix with {patch.title}", patch.edits)
            self._applied[snapshot.root] = patch
            show_failures(())

    async def undo(self, server: Server, call: Call) -> None:
        from stemma.features.undo import finish_undo, plan_undo

        snapshot = call.document.snapshot
        undo = await asyncio.to_thread(plan_undo, snapshot)
        await server.editor.apply(call.document, "Undo", undo.edits)
        await asyncio.to_thread(finish_undo, snapshot, undo)
        server.editor.tell(f"Took back: {undo.entry.summary}")


async def _offer(server: Server, document: Document, report: "FixReport") -> "Patch | None":
    """Show the diffs and their evidence, and only then ask."""
    from stemma.features.fix_text import page

    if report.failures or report.flaky:
        await server.editor.show_page(document, "patches.diff", page(report))
    if not report.patches:
        server.editor.tell(report.summary)
        return None
    choices = {_label(number, patch): patch for number, patch in enumerate(report.patches, 1)}
    return choices.get(await server.editor.choose(report.summary, [*choices, "Cancel"]) or "")


def _label(number: int, patch: "Patch") -> str:
    """Some editors show the question before the page, so the warnings are here too."""
    warnings = ["doubtful"] * patch.is_doubtful
    if patch.still_failing:
        warnings.append(f"leaves {counted(len(patch.still_failing), 'test')} failing")
    remark = f" ({', '.join(warnings)})" if warnings else ""
    return f"Apply {number}{remark}: {one_line(patch.title, 90)}"
