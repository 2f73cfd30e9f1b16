"""Keeping the findings of open files current, pushed or pulled as the editor prefers."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from stemma.core.job import Job
from stemma.core.text import printable
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.folders import Folders
from stemma.lsp.providers import FindingProvider, Providers
from stemma.lsp.threads import Threads, report_failure

_TYPING_SECONDS = 0.25
_PATIENCE_SECONDS = 0.5
_FILES_AT_ONCE = 2


@dataclass
class _Round:
    """Every provider's look at one document. A slow one must not hold back the others."""

    document: Document
    looks: list[asyncio.Task[list[Finding]]]

    def findings(self) -> list[Finding]:
        done = (look for look in self.looks if look.done() and not look.cancelled())
        return [finding for look in done for finding in look.result()]

    def pending(self) -> list[asyncio.Task[list[Finding]]]:
        return [look for look in self.looks if not look.done()]

    def cancel(self) -> None:
        for look in self.looks:
            look.cancel()


class Diagnostics:
    def __init__(
        self, server: LanguageServer, threads: Threads, folders: Folders, providers: Providers
    ) -> None:
        self._server, self._threads = server, threads
        self._folders, self._providers = folders, providers
        self._rounds: dict[str, _Round] = {}
        self._pushes: dict[str, asyncio.Task[None]] = {}
        self._turns: dict[FindingProvider, asyncio.Semaphore] = {}
        folders.listeners.append(self.refresh)

    @property
    def are_pulled(self) -> bool:
        client = self._server.client_capabilities
        return bool(client.text_document and client.text_document.diagnostic)

    def changed(self, uri: str) -> None:
        """A buffer was opened or edited."""
        self._forget(uri)
        if not self.are_pulled:
            self._pushes[uri] = self._threads.spawn(self._push(uri))

    def closed(self, uri: str) -> None:
        self._forget(uri)
        if not self.are_pulled:
            self._publish(uri, [], None)

    def refresh(self) -> None:
        """Something changed that may bear on every open file."""
        for uri in {*self._rounds, *self._folders.open_uris()}:
            self.changed(uri)
        if self.are_pulled and self._can_ask_to_pull:
            self._threads.spawn(self._ask_to_pull())

    async def behind(self, document: Document, shown: Sequence[lsp.Diagnostic]) -> list[Finding]:
        """What has been found in this very text, after waiting for what the editor shows of it.

        The editor keeps showing findings while they are being looked for again.
        """
        rules = {diagnostic.code for diagnostic in shown if diagnostic.source == "stemma"}
        uri, text = document.uri(), document.source.data
        while (now := await self._folders.document(uri)) and now.source.data == text:
            round = self._round(now)
            found, pending = round.findings(), round.pending()
            if not pending or rules <= {finding.rule for finding in found}:
                return found
            await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        return []

    async def pull(self, uri: str) -> list[lsp.Diagnostic]:
        while document := await self._folders.document(uri):
            round = self._round(document)
            if pending := round.pending():
                patience = _PATIENCE_SECONDS if self._can_ask_to_pull else None
                await asyncio.wait(pending, timeout=patience)
            if any(look.cancelled() for look in round.looks):
                continue
            if pending := round.pending():
                self._threads.spawn(self._ask_to_pull(pending))
            return await self._rendered(round)
        return []

    @property
    def _can_ask_to_pull(self) -> bool:
        workspace = self._server.client_capabilities.workspace
        return bool(workspace and workspace.diagnostics and workspace.diagnostics.refresh_support)

    async def _ask_to_pull(self, after: list[asyncio.Task[list[Finding]]] | None = None) -> None:
        if after:
            await asyncio.wait(after, return_when=asyncio.FIRST_COMPLETED)
            if any(look.cancelled() for look in after):
                return
        with contextlib.suppress(JsonRpcException):
            await self._server.workspace_diagnostic_refresh_async(None)

    async def _push(self, uri: str) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        if (document := await self._folders.document(uri)) is None:
            return
        round, opened = self._round(document), document.open_files.get(document.path)
        if pending := round.pending():
            await asyncio.wait(pending, timeout=_PATIENCE_SECONDS)
        while True:
            pending = round.pending()
            self._publish(uri, await self._rendered(round), opened.version if opened else None)
            if not pending:
                return
            await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)

    def _round(self, document: Document) -> _Round:
        """The look at this text, which an edit or `refresh` ends."""
        uri = document.uri()
        if uri not in self._rounds:
            providers = [] if document.is_draft else self._providers.findings
            looks = [self._look(provider, document) for provider in providers]
            self._rounds[uri] = _Round(document, [self._threads.spawn(look) for look in looks])
        return self._rounds[uri]

    async def _look(self, provider: FindingProvider, document: Document) -> list[Finding]:
        async with self._turns.setdefault(provider, asyncio.Semaphore(_FILES_AT_ONCE)):
            try:
                return await self._threads.run(lambda job: list(provider(document, job)))
            except Exception as error:
                report_failure(error)
                return []

    async def _rendered(self, round: _Round) -> list[lsp.Diagnostic]:
        findings = round.findings()

        def render(_: Job) -> list[lsp.Diagnostic]:
            return [diagnostic_of(round.document, finding) for finding in findings]

        return await self._threads.run(render) if findings else []

    def _forget(self, uri: str) -> None:
        if push := self._pushes.pop(uri, None):
            push.cancel()
        if round := self._rounds.pop(uri, None):
            round.cancel()

    def _publish(self, uri: str, found: list[lsp.Diagnostic], version: int | None) -> None:
        params = lsp.PublishDiagnosticsParams(uri=uri, diagnostics=found, version=version)
        self._server.text_document_publish_diagnostics(params)


def diagnostic_of(document: Document, finding: Finding) -> lsp.Diagnostic:
    notes = [
        lsp.DiagnosticRelatedInformation(
            location=document.location(note.span, note.path), message=printable(note.message)
        )
        for note in finding.notes
    ]
    return lsp.Diagnostic(
        range=document.range(finding.span),
        message=printable(finding.message),
        severity=lsp.DiagnosticSeverity[finding.severity.title()],
        code=finding.rule,
        source="stemma",
        related_information=notes or None,
    )
