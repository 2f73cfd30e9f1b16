"""Starting up, and following the editor's folders, settings and buffers."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from stemma.lsp.parent import when_gone
from stemma.lsp.positions import Units
from stemma.lsp.server import Server

_SETTINGS_SECONDS = 2


def register(server: Server) -> None:
    server.on_notification(lsp.INITIALIZE, initialize)
    server.on_notification(lsp.TEXT_DOCUMENT_DID_OPEN, did_open)
    server.on_notification(lsp.TEXT_DOCUMENT_DID_CHANGE, did_change)
    server.on_notification(lsp.TEXT_DOCUMENT_DID_SAVE, did_save)
    server.on_notification(lsp.TEXT_DOCUMENT_DID_CLOSE, did_close)
    server.on_notification(
        lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, lambda server, _: server.folders.arrange()
    )


def initialize(server: Server, params: lsp.InitializeParams) -> None:
    """Runs before pygls lists our capabilities, so it may add to them."""
    first_settings = _our_section(params.initialization_options, or_whole=True)
    if params.process_id:
        when_gone(params.process_id, server.leave)

    def initialized(server: Server, _: lsp.InitializedParams) -> None:
        server.folders.arrange(partial(_settings, server, first_settings))

    def reconfigured(server: Server, change: lsp.DidChangeConfigurationParams) -> None:
        sent = _our_section(change.settings) or first_settings
        server.folders.arrange(partial(_settings, server, sent))

    server.on_notification(lsp.INITIALIZED, initialized)
    server.on_notification(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION, reconfigured)
    encoding = server.workspace.position_encoding or "utf-16"
    server.folders.units = Units(lsp.PositionEncodingKind(encoding).value)
    if server.diagnostics.are_pulled:
        options = lsp.DiagnosticOptions(
            identifier="stemma", inter_file_dependencies=True, workspace_diagnostics=False
        )
        server.on_request(lsp.TEXT_DOCUMENT_DIAGNOSTIC, pull_diagnostics, options)


def did_open(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    server.folders.set_buffer(opened.uri, opened.version, opened.text)
    server.diagnostics.changed(opened.uri)
    server.threads.spawn(_announce_opening(server, opened.uri))


async def _announce_opening(server: Server, uri: str) -> None:
    if document := await server.folders.document(uri):
        for provider in server.providers.openings:
            provider(document)


def did_change(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    changed = params.text_document
    if params.content_changes:
        server.folders.set_buffer(changed.uri, changed.version, params.content_changes[-1].text)
        server.diagnostics.changed(changed.uri)


async def did_save(server: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    await server.folders.refresh(params.text_document.uri)


def did_close(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    server.folders.set_buffer(params.text_document.uri)
    server.diagnostics.closed(params.text_document.uri)


async def pull_diagnostics(
    server: Server, params: lsp.DocumentDiagnosticParams
) -> lsp.RelatedFullDocumentDiagnosticReport:
    items = await server.diagnostics.pull(params.text_document.uri)
    return lsp.RelatedFullDocumentDiagnosticReport(items=items)


async def _settings(server: Server, fallback: Mapping[str, Any]) -> Mapping[str, Any]:
    workspace = server.client_capabilities.workspace
    if not (workspace and workspace.configuration):
        return fallback
    params = lsp.ConfigurationParams(items=[lsp.ConfigurationItem(section="stemma")])
    try:
        asking = asyncio.shield(server.workspace_configuration_async(params))
        sections = await asyncio.wait_for(asking, _SETTINGS_SECONDS)
    except (TimeoutError, JsonRpcException):
        return fallback
    section = sections[0] if sections else None
    return section if section and isinstance(section, dict) else fallback


def _our_section(settings: Any, or_whole: bool = False) -> Mapping[str, Any]:
    if not isinstance(settings, dict):
        return {}
    section = settings.get("stemma", settings if or_whole else None)
    return section if isinstance(section, dict) else {}
