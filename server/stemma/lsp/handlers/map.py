"""The map of the workspace: a page and a query."""

from typing import Any

from stemma.core.job import Job
from stemma.lsp.server import Call, Server


def register(server: Server) -> None:
    server.on_command("stemma.showMap", show)
    server.on_query("stemma.map", query)


async def show(server: Server, call: Call) -> None:
    def write(job: Job) -> str:
        from stemma.features.map.page import html_page

        snapshot = call.document.snapshot
        return html_page(query(call, job), snapshot.settings, snapshot.root.as_uri())

    page = await server.run_visibly("Drawing the map", write)
    await server.editor.show_page(call.document, "map.html", page)


def query(call: Call, job: Job) -> dict[str, Any]:
    from stemma.features.map.data import map_json, staleness_of
    from stemma.features.map.model import map_of

    snapshot = call.document.snapshot
    code = snapshot.derived(map_of, job)
    return map_json(code, code.whole, staleness_of(snapshot, code, job))
