"""A client that asks any language server for call hierarchies."""

import json
import os
import queue
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any


class Client:
    """A blocking LSP client over stdio."""

    def __init__(self, command: str, root: Path, timeout: float) -> None:
        self.root, self.timeout, self.next_id, self.errors = root, timeout, 0, 0
        self.folders = [{"uri": root.as_uri(), "name": root.name}]
        self.opened: set[str] = set()
        self.inbox: queue.Queue[Any] = queue.Queue()
        self.process = subprocess.Popen(
            shlex.split(command), cwd=root, process_group=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        )  # fmt: skip
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        stream, length = self.process.stdout, 0
        assert stream
        while header := stream.readline():
            if header.lower().startswith(b"content-length:"):
                length = int(header.split(b":")[1])
            elif not header.strip():
                self.inbox.put(json.loads(stream.read(length)))
        self.inbox.put(None)

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method: str, params: Any, retries: int = 5) -> Any:
        self.next_id += 1
        self.send(id=self.next_id, method=method, params=params)
        deadline = time.monotonic() + self.timeout
        while True:
            try:
                message = self.inbox.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise TimeoutError(f"no answer to {method} in {self.timeout} s") from None
            if message is None:
                raise ConnectionError(f"the server exited during {method}")
            if "method" not in message and message.get("id") == self.next_id:
                break
            if "method" in message and "id" in message:
                result: Any = None
                if message["method"] == "workspace/configuration":
                    result = [{} for _ in message["params"]["items"]]
                elif message["method"] == "workspace/workspaceFolders":
                    result = self.folders
                self.send(id=message["id"], result=result)
        if retries and message.get("error", {}).get("code") in (-32800, -32801, -32802):
            return self.request(method, params, retries - 1)  # cancelled or stale
        self.errors += "error" in message
        return message.get("result")

    def initialize(self) -> Any:
        result = self.request("initialize", {
            "processId": os.getpid(), "rootUri": self.root.as_uri(),
            "workspaceFolders": self.folders,
            "capabilities": {
                "textDocument": {"callHierarchy": {}, "diagnostic": {}},
                "workspace": {"configuration": True, "workspaceFolders": True},
            },
        })  # fmt: skip
        self.send(method="initialized", params={})
        return result or {}

    def calls(self, direction: str, file: str, line: int) -> tuple[list[Any], float]:
        """The 'incoming' or 'outgoing' items of the def on a line, and the seconds taken."""
        path = self.root / file
        uri, text = path.as_uri(), path.read_text(encoding="utf-8")
        if uri not in self.opened:
            self.opened.add(uri)
            document = {"uri": uri, "languageId": "python", "version": 1, "text": text}
            self.send(method="textDocument/didOpen", params={"textDocument": document})
        keyword = re.search(r"\bdef\s+", text.split("\n")[line - 1])
        if not keyword:
            sys.exit(f"no def at {file}:{line}; the edges come from other sources")
        where = {
            "textDocument": {"uri": uri},
            "position": {"line": line - 1, "character": keyword.end()},
        }
        items = self.request("textDocument/prepareCallHierarchy", where)
        start = time.perf_counter()
        answers = [  # some servers prepare one item per overload
            self.request(f"callHierarchy/{direction}Calls", {"item": item}) for item in items or []
        ]
        side = "to" if direction == "outgoing" else "from"
        return [
            call[side] for answer in answers for call in answer or []
        ], time.perf_counter() - start

    def close(self) -> None:
        self.timeout = 5
        try:
            self.request("shutdown", None)
            self.send(method="exit")
            assert self.process.stdin
            self.process.stdin.close()
            self.process.wait(5)
        except (OSError, subprocess.TimeoutExpired):
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)
                self.process.wait()
