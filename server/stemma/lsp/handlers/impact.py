"""The impact of the definition at the cursor: an action, a page and a query."""

from collections.abc import Iterator, Sequence
from typing import Any

from stemma.core.job import Job
from stemma.features.calls import definitions_meant
from stemma.features.findings import Finding
from stemma.features.targets import find_target
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Position

_SHOW = "stemma.showImpact"


def register(server: Server) -> None:
    server.providers.actions.append(actions)
    server.on_command(_SHOW, show)
    server.on_query("stemma.impact", query)


def actions(
    document: Document, position: Position, _findings: Sequence[Finding], _job: Job
) -> Iterator[Action]:
    if definition := document.defined_on(position.line):
        name = Symbol(document.path, definition.qualname).name
        yield Action(Invocation(f"Show what a change to `{name}` touches", _SHOW))


async def show(server: Server, call: Call) -> None:
    def write(job: Job) -> tuple[str, str]:
        from stemma.features.impact.model import impact_of
        from stemma.features.impact.report import impact_markdown

        impact = impact_of(call.document.snapshot, [target := _target(call, job)], job)
        return f"impact-{target.name}.md", impact_markdown(impact, call.document.uri)

    name, text = await server.run_visibly("Following the calls", write)
    await server.editor.show_page(call.document, name, text)


def query(call: Call, job: Job) -> dict[str, Any]:
    from stemma.features.impact.model import impact_of
    from stemma.features.impact.report import impact_json

    return impact_json(impact_of(call.document.snapshot, [_target(call, job)], job))


def _target(call: Call, job: Job) -> Symbol:
    """What is called or defined at the cursor, or else the file."""
    document = call.document
    if is_python(document.path):
        for symbol, _ in definitions_meant(document.snapshot, document.path, call.position, job):
            if symbol.qualname:
                return symbol
    return find_target(document.snapshot, f"./{document.path}::", job)
