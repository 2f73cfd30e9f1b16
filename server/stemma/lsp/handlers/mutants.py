"""Surviving mutants on their lines, and writing a test that kills one."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from stemma.core.job import Job
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.lsp.trust import ask_for_trust
from stemma.syntax.source import Position

if TYPE_CHECKING:
    from stemma.features.mutants.killing import Kill

_KILL = "stemma.killMutant"


def register(server: Server) -> None:
    server.providers.findings.append(findings)
    server.providers.actions.append(actions)
    server.on_command(_KILL, kill)


def findings(document: Document, _job: Job) -> Iterator[Finding]:
    from stemma.features.mutants.survivors import findings_in

    return findings_in(document.snapshot, document.path)


def actions(
    document: Document, _position: Position, found: Sequence[Finding], _job: Job
) -> Iterator[Action]:
    from stemma.features.mutants.survivors import RULE, killable

    for finding in found:
        line = finding.span.line
        if finding.rule == RULE and killable(document.snapshot, document.path, line):
            place = {"position": {"line": line, "character": 0}}
            yield Action(Invocation("Write a test that kills a mutant", _KILL, place), finding)


async def kill(server: Server, call: Call) -> None:
    from stemma.features.mutants.survivors import forget

    document, snapshot = call.document, call.document.snapshot
    trust = await ask_for_trust(server.editor, document)

    def search(job: Job) -> "Kill":
        from stemma.features.mutants.killing import kill_one

        return kill_one(snapshot, trust, document.path, call.position.line, job)

    found = await server.run_visibly("Searching for an input", search)
    if await server.editor.offer_test(document, str(found), found.survivor.symbol, found.edit):
        await asyncio.to_thread(forget, snapshot, found.survivor)
        server.diagnostics.refresh()
