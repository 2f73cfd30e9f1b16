"""The worker's end of the line to Stemma: JSON objects, one a line."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]

GREETING = b"stemma-worker-ready\n"


class Channel:
    """Takes over stdin and stdout. From then on the project reads nothing and prints to stderr."""

    def __init__(self, isolation: str) -> None:
        self.isolation = isolation
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        self._write(GREETING)

    def __iter__(self) -> Iterator[Message]:
        """The messages, until Stemma hangs up."""
        return map(json.loads, self._incoming)

    def receive(self) -> Message:
        for message in self:
            return message
        raise SystemExit

    def send(self, message: Message) -> None:
        """Unbuffered, so a forked child may send while its parent waits."""
        self._write(json.dumps(message).encode() + b"\n")

    def _write(self, data: bytes) -> None:
        while data:
            data = data[os.write(self._outgoing, data) :]
