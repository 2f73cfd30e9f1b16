"""The hover: what each provider has to say, or null."""

from functools import partial

from lsprotocol import types as lsp

from stemma.core.job import Job
from stemma.lsp.document import Document
from stemma.lsp.plain_text import plain_text
from stemma.lsp.providers import HoverText
from stemma.lsp.server import Call, Server
from stemma.lsp.threads import reporting_failure
from stemma.syntax.source import Position


def register(server: Server) -> None:
    server.on_request(lsp.TEXT_DOCUMENT_HOVER, hover)
    server.on_query("stemma.hover", partial(hover_text, server))


async def hover(server: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    if (document := await server.folders.document(params.text_document.uri)) is None:
        return None

    def answer(job: Job) -> lsp.Hover | None:
        if (found := _compose(server, document, document.position(params.position), job)) is None:
            return None
        return lsp.Hover(
            contents=_content(server, found.markdown), range=document.range(found.span)
        )

    return await server.threads.run(answer)


def hover_text(server: Server, call: Call, job: Job) -> dict[str, str | None]:
    """For a multiplexer that sends hovers to another server, and commands to all."""
    found = _compose(server, call.document, call.position, job)
    return {"text": plain_text(found.markdown) if found else None}


def _compose(server: Server, document: Document, position: Position, job: Job) -> HoverText | None:
    parts = []
    for provider in server.providers.hovers:
        with reporting_failure():
            if part := provider(document, position, job):
                parts.append(part)
    markdown = "\n\n---\n\n".join(part.markdown for part in parts)
    return HoverText(parts[0].span, markdown) if parts else None


def _content(server: Server, markdown: str) -> lsp.MarkupContent:
    client = server.client_capabilities.text_document
    formats = client and client.hover and client.hover.content_format
    if formats and formats[0] == lsp.MarkupKind.Markdown:
        return lsp.MarkupContent(kind=lsp.MarkupKind.Markdown, value=markdown)
    return lsp.MarkupContent(kind=lsp.MarkupKind.PlainText, value=plain_text(markdown))
