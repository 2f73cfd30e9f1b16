"""The hover: what each provider has to say, or null."""

from lsprotocol import types as lsp

from stemma.core.job import Job
from stemma.lsp.plain_text import plain_text
from stemma.lsp.server import Server
from stemma.lsp.threads import reporting_failure


def register(server: Server) -> None:
    server.on_request(lsp.TEXT_DOCUMENT_HOVER, hover)


async def hover(server: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    if (document := await server.folders.document(params.text_document.uri)) is None:
        return None

    def compose(job: Job) -> lsp.Hover | None:
        position, parts = document.position(params.position), []
        for provider in server.providers.hovers:
            with reporting_failure():
                if part := provider(document, position, job):
                    parts.append(part)
        if not parts:
            return None
        markdown = "\n\n---\n\n".join(part.markdown for part in parts)
        return lsp.Hover(contents=_content(server, markdown), range=document.range(parts[0].span))

    return await server.threads.run(compose)


def _content(server: Server, markdown: str) -> lsp.MarkupContent:
    client = server.client_capabilities.text_document
    formats = client and client.hover and client.hover.content_format
    if formats and formats[0] == lsp.MarkupKind.Markdown:
        return lsp.MarkupContent(kind=lsp.MarkupKind.Markdown, value=markdown)
    return lsp.MarkupContent(kind=lsp.MarkupKind.PlainText, value=plain_text(markdown))
