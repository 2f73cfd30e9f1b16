"""Random edits, requests and cancellations against one server, on a copy of a real project.

Every request must be answered, and at the end the callers of every definition in the edited files
must equal those of a fresh build. Run as `python -m tests.endurance.soak CLONE [STEPS]`.
"""

import asyncio
import os
import random
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from pathlib import Path

import psutil
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from stemma.core.job import Job
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol, outline
from stemma.syntax.source import Source
from tests.support.editor import Editor
from tests.support.fresh_graph import graph_of
from tests.support.project import Project

OPEN_FILES = 6
IN_FLIGHT = 8


def edited(rng, text, original):
    lines = text.splitlines(keepends=True) or ["\n"]
    at, other = rng.randrange(len(lines)), rng.choice(lines)
    lines[at] = rng.choice(
        ["", other, other + lines[at], lines[at][:-3] + "\n", lines[at].replace("_", "_x", 1)]
    )
    return original if rng.random() < 0.1 else "".join(lines)


def request(rng, editor, path):
    document = lsp.TextDocumentIdentifier(editor.project.uri(path))
    source = Source(editor.buffers[path])
    names = [definition.name_span.start for definition in outline(source)]
    anywhere = rng.randrange(len(source.line_starts)), rng.randrange(40)
    position = lsp.Position(*rng.choice([anywhere, rng.choice(names or [anywhere])]))
    place = {
        "textDocument": {"uri": document.uri},
        "position": {"line": position.line, "character": position.character},
    }
    actions = lsp.CodeActionParams(
        document, lsp.Range(position, position), lsp.CodeActionContext([])
    )
    return rng.choice(
        [
            (lsp.TEXT_DOCUMENT_HOVER, lsp.HoverParams(document, position)),
            (lsp.TEXT_DOCUMENT_CODE_ACTION, actions),
            (
                lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY,
                lsp.CallHierarchyPrepareParams(document, position),
            ),
            ("stemma/places", place | {"list": "callers"}),
            ("stemma/why", place),
        ]
    )


async def soak(editor, steps):
    rng, project, protocol = random.Random(1), editor.project, editor.client.protocol
    paths = project.snapshot().files.python_paths
    chosen = rng.sample([path for path in paths if "def " in project.read(path)], OPEN_FILES)
    originals = {path: project.read(path) for path in chosen}
    for path in chosen:
        await editor.open(path)
    server, counts, pending = psutil.Process(editor.client._server.pid), Counter(), set()

    async def ask(method, params, is_cancelled):
        id = str(uuid.uuid4())
        asked = asyncio.ensure_future(protocol.send_request_async(method, params, msg_id=id))
        if is_cancelled:
            await asyncio.sleep(rng.choice([0, 0.002, 0.02]))
            protocol.notify(lsp.CANCEL_REQUEST, lsp.CancelParams(id))
        try:
            await asyncio.wait_for(asked, 300)
            counts["answered"] += 1
        except JsonRpcException as error:
            assert error.code == lsp.LSPErrorCodes.RequestCancelled, error
            counts["cancelled"] += 1

    for step in range(1, steps + 1):
        path, roll = rng.choice(chosen), rng.random()
        if roll < 0.3:
            editor.change(path, edited(rng, editor.buffers[path], originals[path]))
            counts["edits"] += 1
        elif roll < 0.31:
            (project.root / path).write_bytes(editor.buffers[path].encode())
            counts["saves"] += 1
        else:
            pending.add(asyncio.create_task(ask(*request(rng, editor, path), roll > 0.8)))
        if len(pending) >= IN_FLIGHT:
            done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.gather(*done)
        if step % max(steps // 10, 1) == 0:
            print(f"{step:6} steps  {server.memory_info().rss >> 20} MB", flush=True)
    await asyncio.gather(*pending)
    print(dict(counts))


async def compare_with_a_fresh_build(editor):
    buffers = {path: Source(text) for path, text in editor.buffers.items()}
    files = editor.project.snapshot().files
    fresh, compared = graph_of(FileSet(files.root, files.disk, buffers), Job()), 0
    for path, source in buffers.items():
        for definition in outline(source):
            line, character = definition.name_span.start
            position = {"line": line, "character": character}
            live = await editor.execute(
                "stemma.places", path, "", position=position, list="callers"
            )
            edges = fresh.callers(Symbol(path, definition.qualname))
            expected = {(e.caller.path, site.line + 1) for e in edges for site in e.sites}
            assert {(p["path"], p["line"]) for p in live["places"]} == expected, definition
            compared += len(expected)
    print(f"{compared} call sites equal those of a fresh build")


async def main(clone, steps):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["STEMMA_CACHE_DIR"] = f"{folder}/cache"
        subprocess.run(["git", "clone", "-q", clone, f"{folder}/project"], check=True)
        editor = Editor(Project(Path(folder, "project").resolve()))
        await editor.start(encoding="utf-8")
        await soak(editor, steps)
        await compare_with_a_fresh_build(editor)
        await editor.stop()
        editor.project.close()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 10_000))
