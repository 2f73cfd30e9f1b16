"""Queries about decisions: as JSON, and as documents that a code action opens."""

from collections.abc import Iterator, Sequence
from typing import Any

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.decisions.history import History
from stemma.features.findings import Finding
from stemma.lsp.document import Document
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol
from stemma.syntax.source import Position

_VIEWS = {
    "related": "Related decisions",
    "timeline": "Timeline",
    "ancestry": "Ancestry",
    "influence": "Influence cone",
    "reviewers": "Reviewers, and what changes with it",
    "similar": "Code that evolved alike",
    "path": "Decision path to…",
    "past": "As it was at…",
    "maker": "Decisions in this file by…",
    "patterns": "Patterns in this file",
}
_CHOICES = 8


def register(server: Server) -> None:
    server.providers.actions.append(actions)
    server.on_query("stemma.why", why_query)
    server.on_query("stemma.related", related_query)
    server.on_command("stemma.showWhy", show_why)
    server.on_command("stemma.showRelated", show_related)


def actions(
    document: Document, position: Position, _findings: Sequence[Finding], _job: Job
) -> Iterator[Action]:
    definition = document.defined_on(position.line)
    if definition and isinstance(document.snapshot.history, History):
        name = definition.qualname.rpartition(".")[2]
        yield Action(Invocation(f"Why is `{name}` as it is?", "stemma.showWhy"))
        yield Action(Invocation("Explore its decisions…", "stemma.showRelated", {"view": "ask"}))


def why_query(call: Call, job: Job) -> dict[str, Any]:
    from stemma.features.decisions.data import why_json
    from stemma.features.why import why

    snapshot, symbol = call.document.snapshot, _symbol(call, job)
    return why_json(why(snapshot, symbol, job, _hops(call, 0), _text_option(call, "at")))


def related_query(call: Call, job: Job) -> dict[str, Any]:
    from stemma.features.decisions.data import related_json
    from stemma.features.lineage import history_notices
    from stemma.features.related import related

    snapshot = call.document.snapshot
    found = related(snapshot, _symbol(call, job), job, _hops(call, 1))
    return related_json(snapshot.files, found) | {"notices": history_notices(snapshot)}


async def show_why(server: Server, call: Call) -> None:
    await _show(server, call, "why", _text_option(call, "at"))


async def show_related(server: Server, call: Call) -> None:
    """`view` picks the query. Where that needs one more thing, the editor offers a choice."""
    view: str | None = _text_option(call, "view") or "related"
    if view == "ask":
        title = await server.editor.choose("What do you want to see?", list(_VIEWS.values()))
        view = next((name for name in _VIEWS if _VIEWS[name] == title), None)
    elif view not in _VIEWS:
        raise StemmaError(f"There is no view `{view}`.", fix=f"Give one of {', '.join(_VIEWS)}.")
    if view in ("path", "past", "maker"):
        choices = await server.run_visibly("Decisions", lambda job: _choices(call, view, job))
        if picked := await server.editor.choose(_VIEWS[view], list(choices)[:_CHOICES]):
            await _show(server, call, view, choices[picked])
    elif view:
        await _show(server, call, view, None)


async def _show(server: Server, call: Call, view: str, argument: str | None) -> None:
    def write(job: Job) -> tuple[str, str]:
        from stemma.features.decisions.views import page

        snapshot, symbol = call.document.snapshot, _symbol(call, job)
        hops = _hops(call, 0) if "hops" in call.options else None
        return f"{view}-{symbol.name}.md", page(snapshot, symbol, view, argument, hops, job) + "\n"

    await server.editor.show_page(call.document, *await server.run_visibly("Decisions", write))


def _choices(call: Call, view: str, job: Job) -> dict[str, str]:
    from stemma.features.decisions.views import choices

    document = call.document
    open_paths = [path for path in document.open_files if is_python(path)]
    if found := choices(document.snapshot, _symbol(call, job), view, open_paths, job):
        return found
    raise StemmaError("There is nothing to choose from here.", fix="Try `stemma decisions --help`.")


def _symbol(call: Call, job: Job) -> Symbol:
    """What the line defines, else what the call at the cursor reaches, else what is around it."""
    document, position = call.document, call.position
    if not is_python(document.path):
        raise StemmaError(f"{document.path} is not Python.", fix="Ask in a Python file.")
    if not document.defined_on(position.line) and position != (0, 0):
        for reached in document.snapshot.graph(job).called_at(document.path, position):
            return reached
    return document.symbol_at(position)


def _hops(call: Call, default: int) -> int:
    hops = call.options.get("hops", default)
    if type(hops) is not int or hops < 0:
        raise StemmaError(f"`hops` is {hops!r}.", fix="Give a whole number from 0.")
    return hops


def _text_option(call: Call, name: str) -> str | None:
    value = call.options.get(name)
    if not isinstance(value, str | None):
        raise StemmaError(f"`{name}` is {value!r}.", fix="Give a string.")
    return value
