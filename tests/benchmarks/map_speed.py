"""The time to write a project's whole map page, against the cold start of `ty server`.

That is the time until ty has listed the callers of one top-level function.
Processor times include child processes, and are 0 on Windows.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from stemma.syntax.files import read_source
from stemma.syntax.outline import find_definition


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("function", metavar="PATH::NAME")
    parser.add_argument("--ty", default="ty")
    arguments = parser.parse_args()
    root = arguments.project.resolve()
    rows = {"ty": timed(lambda: asyncio.run(ask_ty(arguments.ty, root, arguments.function)))}
    with tempfile.TemporaryDirectory() as scratch:
        rows["map, empty cache"] = timed(lambda: write_map(root, scratch))
        rows["map, full cache"] = timed(lambda: write_map(root, scratch))
        rows["map --tests, full cache"] = timed(lambda: write_map(root, scratch, "--tests"))
    for name, row in rows.items():
        ratios = {f"{key}_to_ty": row[key] / rows["ty"][key] for key in row if rows["ty"][key]}
        print(json.dumps({"run": name} | {k: round(v, 1) for k, v in (row | ratios).items()}))


def timed(work):
    began, before = time.perf_counter(), os.times()
    work()
    return {"wall": time.perf_counter() - began, "cpu": sum(os.times()[2:4]) - sum(before[2:4])}


def write_map(root, scratch, *options):
    command = [sys.executable, "-m", "stemma", "map", "-o", f"{scratch}/map.html", *options]
    settings = os.environ | {"STEMMA_CACHE_DIR": scratch}
    subprocess.run(command, cwd=root, env=settings, check=True)


async def ask_ty(program, root, function):
    path, _, name = function.partition("::")
    source, uri = read_source(root / path), (root / path).as_uri()
    position = lsp.Position(*find_definition(source, name).name_span.start)
    client = LanguageClient("benchmark", "1")
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: None)
    await client.start_io(program, "server", cwd=root)
    folders = [lsp.WorkspaceFolder(root.as_uri(), root.name)]
    start = lsp.InitializeParams(lsp.ClientCapabilities(), workspace_folders=folders)
    await client.initialize_async(start)
    client.initialized(lsp.InitializedParams())
    opened = lsp.TextDocumentItem(uri, "python", 1, source.text)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(opened))
    place = lsp.CallHierarchyPrepareParams(lsp.TextDocumentIdentifier(uri), position)
    [item] = await client.text_document_prepare_call_hierarchy_async(place)
    asked = lsp.CallHierarchyIncomingCallsParams(item)
    assert await client.call_hierarchy_incoming_calls_async(asked), "ty found no caller"
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


if __name__ == "__main__":
    main()
