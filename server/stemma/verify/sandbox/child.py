"""A running worker, and our end of the line to it."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import IO, Any, Self

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.verify.worker.channel import GREETING

Message = dict[str, Any]

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 5
_OUTPUT_KEPT = 8192
_LONGEST_MESSAGE = 256 << 20


class ChildDied(StemmaError):
    def __init__(self, status: int | None, output: str) -> None:
        last_words = "\n".join(output.strip().splitlines()[-12:])
        super().__init__(
            f"The project's interpreter ended with status {status}.\n{last_words}".strip(),
            fix="Check that the project runs in that interpreter, or name another with --python.",
        )


class ChildTimedOut(StemmaError):
    def __init__(self) -> None:
        super().__init__("The project's code did not answer in time.", fix="Raise the budget.")


class Child:
    """Close it, or use it in a `with`: that ends it and all that it started."""

    def __init__(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        cleanup: contextlib.ExitStack,
    ) -> None:
        self._cleanup = cleanup
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output = b""
        started: Future[subprocess.Popen[bytes]] = Future()
        # Linux ends the sandbox with the thread that started it, so that must be one of ours.
        self._host = threading.Thread(
            target=self._run, args=(started, command, cwd, env), daemon=True
        )
        self._host.start()
        self._process = started.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def output(self) -> str:
        """The end of what the project printed."""
        return self._output.decode(errors="replace")

    def send(self, message: Message) -> None:
        """Never blocks and never fails; `receive` tells of a worker that is stuck or dead."""
        self._outbox.put(json.dumps(message).encode() + b"\n")

    def receive(self, job: Job, timeout: float) -> Message:
        """The next message. After ChildTimedOut the worker still runs, and may yet send it."""
        deadline = time.monotonic() + timeout
        while True:
            job.checkpoint()
            left = deadline - time.monotonic()
            try:
                message = self._inbox.get(timeout=max(0, min(left, _POLL_SECONDS)))
            except queue.Empty:
                if left <= 0:
                    raise ChildTimedOut from None
                continue
            if message is None:
                self._inbox.put(None)
                self._host.join(_GRACE_SECONDS)
                raise ChildDied(self._process.returncode, self.output)
            return message

    def close(self) -> None:
        if sys.platform == "win32" and self._process.poll() is None:
            whole_tree = ["taskkill", "/T", "/F", "/PID", str(self._process.pid)]
            subprocess.run(whole_tree, capture_output=True, check=False)
        self._process.terminate()
        self._host.join(_GRACE_SECONDS)
        self._process.kill()
        self._cleanup.close()

    def _run(
        self,
        started: "Future[subprocess.Popen[bytes]]",
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
    ) -> None:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except Exception as error:
            self._cleanup.close()
            started.set_exception(error)
            return
        started.set_result(process)
        pumps = {
            self._write: process.stdin,
            self._read: process.stdout,
            self._drain: process.stderr,
        }
        threads = [threading.Thread(target=p, args=[s], daemon=True) for p, s in pumps.items()]
        for thread in threads:
            thread.start()
        process.wait()
        if sys.platform != "win32":
            # If bubblewrap ends while it sets up, its child waits for it for ever.
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        self._outbox.put(b"")
        for thread in threads:
            thread.join(_GRACE_SECONDS)
        self._inbox.put(None)

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while data := self._outbox.get():
                stream.write(data)
                stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        with stream, contextlib.suppress(ValueError):  # Half a message: it died while sending.
            lines = iter(lambda: stream.readline(_LONGEST_MESSAGE), b"")
            # Start-up hooks may print before the worker takes the stream over.
            if any(line.endswith(GREETING) for line in lines):
                for line in lines:
                    self._inbox.put(json.loads(line))
        self._inbox.put(None)

    def _drain(self, stream: Any) -> None:
        with stream:
            while chunk := stream.read1(1 << 16):
                self._output = (self._output + chunk)[-_OUTPUT_KEPT:]
