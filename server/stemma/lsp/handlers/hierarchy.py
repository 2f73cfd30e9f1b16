"""Call hierarchy. Answers are plain JSON: for a thousand callers lsprotocol's types are slow."""

from functools import cache
from typing import Any

from lsprotocol import types as lsp

from stemma.core.job import Job
from stemma.features import calls
from stemma.features.calls import Neighbour
from stemma.lsp.document import Document
from stemma.lsp.protocol import PlainJson
from stemma.lsp.server import Server
from stemma.syntax.files import is_python
from stemma.syntax.outline import Definition, Symbol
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
    if (document := await server.folders.document(params.item.uri)) is None:
        return []

    def answer(job: Job) -> list[Json]:
        found = calls.callers(document.snapshot, _symbol(document, params.item), job)
        render = _Renderer(document, job)
        return PlainJson(render.call("from", neighbour) for neighbour in found)

    return await server.threads.run(answer)


async def outgoing(server: Server, params: lsp.CallHierarchyOutgoingCallsParams) -> list[Json]:
    """The unlikely callees are folded into a last item, whose own outgoing calls they are."""
    if (document := await server.folders.document(params.item.uri)) is None:
        return []

    def answer(job: Job) -> list[Json]:
        found = calls.callees(document.snapshot, _symbol(document, params.item), job)
        render = _Renderer(document, job)
        likely = [neighbour for neighbour in found if not neighbour.edge.is_unlikely]
        unlikely = found[len(likely) :]
        if isinstance(params.item.data, dict) and params.item.data.get("unlikely"):
            return PlainJson(render.call("to", neighbour) for neighbour in unlikely)
        rest = [render.fold(unlikely)] if unlikely else []
        return PlainJson([*(render.call("to", neighbour) for neighbour in likely), *rest])

    return await server.threads.run(answer)


def _symbol(document: Document, item: lsp.CallHierarchyItem) -> Symbol:
    """An item keeps its name while edits move it. One from another server has only a place."""
    match item.data:
        case {"qualname": str(qualname)}:
            return Symbol(document.path, qualname)
    return document.symbol_at(document.position(item.selection_range.start))


class _Renderer:
    def __init__(self, document: Document, job: Job) -> None:
        self._document = document
        self._uri = cache(document.uri)
        self._non_ascii_lines = document.snapshot.graph(job).non_ascii_lines

    def call(self, side: str, neighbour: Neighbour) -> Json:
        symbol, definition, edge = neighbour
        return {
            side: self.item(symbol, definition, f"{edge.label} · {symbol.path}"),
            "fromRanges": [self.range(edge.caller.path, site) for site in edge.sites],
        }

    def fold(self, neighbours: list[Neighbour]) -> Json:
        caller = neighbours[0].edge.caller
        sites = sorted({site for neighbour in neighbours for site in neighbour.edge.sites})
        kinds = ", ".join(sorted({neighbour.edge.kind for neighbour in neighbours}))
        item = self.item(caller, Definition("", "module", sites[0], sites[0]), kinds)
        item["name"] = f"{len(neighbours)} less likely"
        item["data"]["unlikely"] = True
        return {"to": item, "fromRanges": [self.range(caller.path, site) for site in sites]}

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
        if not self._non_ascii_lines(path).isdisjoint((line, end_line)):
            converted = self._document.range(span, path)
            column, end_column = converted.start.character, converted.end.character
        return {
            "start": {"line": line, "character": column},
            "end": {"line": end_line, "character": end_column},
        }
