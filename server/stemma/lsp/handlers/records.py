"""Hover, definition and references between a citation and its record; "Record a decision"."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lsprotocol import types as lsp

from stemma.core.job import Job
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, HoverText, Invocation
from stemma.lsp.server import Call, Server
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Position

if TYPE_CHECKING:
    from stemma.features.decide import Decision


def register(server: Server) -> None:
    server.providers.hovers += [hover, sealed_hover]
    server.providers.actions.append(actions)
    server.on_request(lsp.TEXT_DOCUMENT_DEFINITION, definition)
    server.on_request(lsp.TEXT_DOCUMENT_REFERENCES, references)
    server.on_command("stemma.decide", decide)


def hover(document: Document, position: Position, job: Job) -> HoverText | None:
    from stemma.features.citations import cited_at, record_markdown

    if (cited := cited_at(document.snapshot, document.path, position, job)) is None:
        return None
    texts = (record_markdown(document.snapshot, record, job) for record in cited.records)
    return HoverText(cited.span, "\n\n---\n\n".join(texts))


def sealed_hover(document: Document, position: Position, job: Job) -> HoverText | None:
    from stemma.features.sealed import sealed_about, sealed_markdown

    if (around := document.named_at(position)) is None:
        return None
    found = sealed_about(document.snapshot, Symbol(document.path, around.qualname), job)
    return HoverText(around.name_span, "\n\n".join(map(sealed_markdown, found))) if found else None


async def definition(server: Server, params: lsp.DefinitionParams) -> list[lsp.Location] | None:
    if (document := await server.folders.document(params.text_document.uri)) is None:
        return None

    def find(job: Job) -> list[lsp.Location]:
        from stemma.features.citations import definitions_at

        position = document.position(params.position)
        places = definitions_at(document.snapshot, document.path, position, job)
        return [document.location(span, path) for path, span in places]

    return await server.threads.run(find) or None


async def references(server: Server, params: lsp.ReferenceParams) -> list[lsp.Location] | None:
    if (document := await server.folders.document(params.text_document.uri)) is None:
        return None

    def find(job: Job) -> list[lsp.Location]:
        from stemma.features.citations import references_at

        position, with_record = (
            document.position(params.position),
            params.context.include_declaration,
        )
        places = references_at(document.snapshot, document.path, position, job, with_record)
        return [document.location(span, path) for path, span in places]

    return await server.threads.run(find) or None


def actions(
    document: Document, position: Position, findings: Sequence[Finding], job: Job
) -> Iterator[Action]:
    from stemma.features.records import catalog

    if is_python(document.path):
        if document.defined_on(position.line):
            doubt = next((f for f in findings if f.rule == "low-confidence"), None)
            yield Action(Invocation("Record a decision", "stemma.decide"), doubt)
        return
    for record in catalog(document.snapshot, job).in_file(document.path):
        if record.is_live and record.title_span.line == position.line:
            options = {"supersedes": record.id if record.is_entry else record.path}
            title = f"Record a decision that supersedes {record.id}"
            yield Action(Invocation(title, "stemma.decide", options))


async def decide(server: Server, call: Call) -> None:
    """The protocol cannot ask for text. Without a `title`, the record opens with one to edit."""
    record, edits = await server.threads.run(lambda job: _decision(call, job))
    await server.editor.apply(call.document, "Record a decision", edits)
    document = await server.folders.document(call.document.uri()) or call.document
    await server.editor.show_file(document, record.path, record.title_span)


def _decision(call: Call, job: Job) -> "Decision":
    from stemma.features.decide import decide
    from stemma.features.records import linked_symbols, require_record

    snapshot, path, options = call.document.snapshot, call.document.path, call.options
    replaced = options.get("supersedes")
    old = require_record(snapshot, str(replaced), job) if replaced else None
    if is_python(path):
        symbols = [call.document.symbol_at(call.position)]
        title = f"Decision about {symbols[0].qualname or path}"
    else:
        symbols = linked_symbols(snapshot, old, job) if old else []
        title = f"{old.title}, revised" if old else "New decision"
    title = str(options.get("title") or title)
    return decide(snapshot, title, symbols, job, str(options.get("why") or ""), old)
