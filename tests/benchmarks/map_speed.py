"""The time to write a project's whole map page, against the cold start of `ty server`.

That is the time until ty has listed the callers of one top-level function.
Processor times include child processes, and are 0 on Windows.
"""

import argparse
import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

from stemma.syntax.files import read_source
from stemma.syntax.outline import find_definition


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("function", metavar="PATH::NAME")
    parser.add_argument("--ty", default="ty")
    arguments = parser.parse_args()
    root = arguments.project.resolve()
    rows = {"ty": timed(lambda: ask_ty(arguments.ty, root, arguments.function))}
    with tempfile.TemporaryDirectory() as scratch:
        rows["map, empty cache"] = timed(lambda: write_map(root, scratch))
        rows["map, full cache"] = timed(lambda: write_map(root, scratch))
    for name, row in rows.items():
        ratios = {f"{key}_to_ty": row[key] / rows["ty"][key] for key in row if rows["ty"][key]}
        print(json.dumps({"run": name} | {k: round(v, 1) for k, v in (row | ratios).items()}))


def timed(work):
    began, before = time.perf_counter(), os.times()
    work()
    return {"wall": time.perf_counter() - began, "cpu": sum(os.times()[2:4]) - sum(before[2:4])}


def write_map(root, scratch):
    command = [sys.executable, "-m", "stemma", "map", "-o", f"{scratch}/map.html"]
    settings = os.environ | {"STEMMA_CACHE_DIR": scratch}
    subprocess.run(command, cwd=root, env=settings, check=True)


def ask_ty(program, root, function):
    path, _, name = function.partition("::")
    source, document = read_source(root / path), {"uri": (root / path).as_uri()}
    line, column = find_definition(source, name).name_span.start
    ty = subprocess.Popen([program, "server"], cwd=root, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        folders = [{"uri": root.as_uri(), "name": root.name}]
        request(ty, "initialize", capabilities={}, workspaceFolders=folders)
        send(ty, method="initialized", params={})
        opened = document | {"languageId": "python", "version": 1, "text": source.text}
        send(ty, method="textDocument/didOpen", params={"textDocument": opened})
        place = {"textDocument": document, "position": {"line": line, "character": column}}
        [item] = request(ty, "textDocument/prepareCallHierarchy", **place)
        assert request(ty, "callHierarchy/incomingCalls", item=item), "ty found no caller"
    finally:
        ty.kill()
        ty.wait()


def send(server, **message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()


def request(server, method, **params):
    send(server, id=method, method=method, params=params)
    while True:
        length = int(http.client.parse_headers(server.stdout)["Content-Length"])
        if (message := json.loads(server.stdout.read(length))).get("id") == method:
            return message["result"]


if __name__ == "__main__":
    main()
