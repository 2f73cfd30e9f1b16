"""The map of the workspace: a page and a query."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from stemma.core.job import Job
from stemma.lsp.server import Call, Server
from stemma.syntax.outline import Symbol

if TYPE_CHECKING:
    from stemma.features.map.model import Map

_PATIENCE_SECONDS = 2


class _LastMeasured:
    staleness: Mapping[Symbol, float] | None = None


def register(server: Server) -> None:
    server.on_command("stemma.showMap", show)
    server.on_query("stemma.map", query)


async def show(server: Server, call: Call) -> None:
    """History can take minutes. If it is slow, the page has the staleness that was last known."""
    snapshot = call.document.snapshot
    last = snapshot.kept(_LastMeasured)

    def measure(job: Job) -> None:
        from stemma.features.map.data import staleness_of

        last.staleness = staleness_of(snapshot, code, job)

    def write(_job: Job) -> str:
        from stemma.features.map.data import map_json
        from stemma.features.map.page import html_page

        data = map_json(code, code.whole, last.staleness)
        return html_page(data, snapshot.settings, snapshot.root.as_uri(), not measuring.done())

    code = await server.run_visibly("Drawing the map", lambda job: _map(call, job))
    measuring = server.threads.spawn(server.run_visibly("Measuring staleness", measure))
    await asyncio.wait([measuring], timeout=_PATIENCE_SECONDS)
    await server.editor.show_page(call.document, "map.html", await server.threads.run(write))


def query(call: Call, job: Job) -> dict[str, Any]:
    from stemma.features.map.data import map_json, staleness_of

    code = _map(call, job)
    return map_json(code, code.whole, staleness_of(call.document.snapshot, code, job))


def _map(call: Call, job: Job) -> "Map":
    from stemma.features.map.model import map_of

    return call.document.snapshot.derived(map_of, job)
