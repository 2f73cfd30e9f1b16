"""The optional code lens: callers, decisions and staleness above each definition."""

import contextlib

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from stemma.core.job import Job
from stemma.lsp.document import Document
from stemma.lsp.server import Server
from stemma.syntax.files import is_python


def register(server: Server) -> None:
    was_on = True  # Until the first look.

    def refresh() -> None:
        nonlocal was_on
        is_on = any(snapshot.settings.code_lens for snapshot in server.folders.snapshots())
        if is_on or was_on:
            server.threads.spawn(_ask_to_refresh(server))
        was_on = is_on

    server.on_request(lsp.TEXT_DOCUMENT_CODE_LENS, lenses)
    server.folders.listeners.append(refresh)


async def lenses(server: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    document = await server.folders.document(params.text_document.uri)
    if not (document and document.snapshot.settings.code_lens and is_python(document.path)):
        return []
    return await server.threads.run(lambda job: _lenses(document, job))


def _lenses(document: Document, job: Job) -> list[lsp.CodeLens]:
    from stemma.features.overview import overviews

    found = []
    for overview in overviews(document.snapshot, document.path, job):
        name = document.range(overview.definition.name_span)
        position = {"line": name.start.line, "character": name.start.character}
        place = {"textDocument": {"uri": document.uri()}, "position": position}
        command = lsp.Command(title=str(overview), command="stemma.showWhy", arguments=[place])
        found.append(lsp.CodeLens(range=name, command=command))
    return found


async def _ask_to_refresh(server: Server) -> None:
    workspace = server.client_capabilities.workspace
    if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
        with contextlib.suppress(JsonRpcException):
            await server.workspace_code_lens_refresh_async(None)
