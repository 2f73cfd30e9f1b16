"""Call hierarchy. Answers are plain JSON: for a thousand callers lsprotocol's types are slow."""

from collections.abc import Callable
from functools import cache
from typing import Any

from lsprotocol import types as lsp

from stemma.core.job import Job
from stemma.features import calls
from stemma.features.calls import Neighbour
from stemma.features.snapshot import Snapshot
from stemma.lsp.document import Document
from stemma.lsp.server import Server
from stemma.syntax.files import is_python
from stemma.syntax.outline import Definition, Symbol, definition_at
from stemma.syntax.source import Span

Json = dict[str, Any]

_KINDS = {
    "module": lsp.SymbolKind.Module.value,
    "class": lsp.SymbolKind.Class.value,
    "function": lsp.SymbolKind.Function.value,
    "method": lsp.SymbolKind.Method.value,
}


def register(server: Server) -> None:
    server.on_request(lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, prepare)
    server.on_request(lsp.CALL_HIERARCHY_INCOMING_CALLS, incoming)
    server.on_request(lsp.CALL_HIERARCHY_OUTGOING_CALLS, outgoing)


async def prepare(server: Server, params: lsp.CallHierarchyPrepareParams) -> list[Json] | None:
    document = await server.folders.document(params.text_document.uri)
    if document is None or not is_python(document.path):
        return None

    def items(job: Job) -> list[Json]:
        position = document.position(params.position)
        meant = calls.definitions_meant(document.snapshot, document.path, position, job)
        render = _Renderer(document, job)
        return [render.item(symbol, definition, symbol.path) for symbol, definition in meant]

    return await server.threads.run(items)


async def incoming(server: Server, params: lsp.CallHierarchyIncomingCallsParams) -> list[Json]:
    return await _calls(server, params.item, "from", calls.callers)


async def outgoing(server: Server, params: lsp.CallHierarchyOutgoingCallsParams) -> list[Json]:
    return await _calls(server, params.item, "to", calls.callees)


async def _calls(
    server: Server,
    item: lsp.CallHierarchyItem,
    side: str,
    find: Callable[[Snapshot, Symbol, Job], list[Neighbour]],
) -> list[Json]:
    if (document := await server.folders.document(item.uri)) is None:
        return []

    def answer(job: Job) -> list[Json]:
        neighbours = find(document.snapshot, _symbol(document, item), job)
        render = _Renderer(document, job)
        return [
            {
                side: render.item(symbol, definition, f"{edge.label} · {symbol.path}"),
                "fromRanges": [render.range(edge.caller.path, site) for site in edge.sites],
            }
            for symbol, definition, edge in neighbours
        ]

    return await server.threads.run(answer)


def _symbol(document: Document, item: lsp.CallHierarchyItem) -> Symbol:
    """An item keeps its name while edits move it. One from another server has only a place."""
    match item.data:
        case {"qualname": str(qualname)}:
            return Symbol(document.path, qualname)
    around = definition_at(document.source, document.position(item.selection_range.start))
    return Symbol(document.path, around.qualname if around else "")


class _Renderer:
    def __init__(self, document: Document, job: Job) -> None:
        self._document = document
        self._uri = cache(document.uri)
        self._is_ascii = document.snapshot.graph(job).is_ascii

    def item(self, symbol: Symbol, definition: Definition, detail: str) -> Json:
        return {
            "name": symbol.qualname or symbol.name,
            "kind": _KINDS[definition.kind],
            "detail": detail,
            "uri": self._uri(symbol.path),
            "range": self.range(symbol.path, definition.span),
            "selectionRange": self.range(symbol.path, definition.name_span),
            "data": {"qualname": symbol.qualname},
        }

    def range(self, path: str, span: Span) -> Json:
        line, column, end_line, end_column = span
        if not self._is_ascii(path):
            converted = self._document.range(span, path)
            column, end_column = converted.start.character, converted.end.character
        return {
            "start": {"line": line, "character": column},
            "end": {"line": end_line, "character": end_column},
        }
