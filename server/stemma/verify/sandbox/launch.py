"""Choosing how to isolate a worker, and starting it."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from stemma.syntax.source import Source
from stemma.verify import worker
from stemma.verify.interpreter import Interpreter
from stemma.verify.sandbox import bubblewrap
from stemma.verify.sandbox.child import Child
from stemma.verify.sandbox.environment import environment
from stemma.verify.sandbox.files import Overlay, copy_project, lay_over
from stemma.verify.trust import Trust

Isolation = Literal["bubblewrap", "copy"]

_WORKER = Path(worker.__path__[0])


def _best_isolation() -> Isolation:
    return "bubblewrap" if bubblewrap.works() else "copy"


@dataclass(frozen=True)
class Sandbox:
    """How to run one project. It holds no resource; each child does."""

    trust: Trust
    interpreter: Interpreter
    overlay: Overlay = field(default_factory=dict)
    """What every child sees in place of the disk, such as unsaved buffers."""
    isolation: Isolation = field(default_factory=_best_isolation)

    @property
    def root(self) -> Path:
        return self.trust.root

    def __str__(self) -> str:
        if self.isolation == "bubblewrap":
            return f"{self.interpreter}, under bubblewrap"
        return f"{self.interpreter}, in a temporary copy, with the network and your files in reach"

    def read(self, path: str, overlay: Overlay | None = None) -> Source:
        """Empty if the file is absent."""
        return Source.decode(self.content(path, overlay) or b"")

    def content(self, path: str, overlay: Overlay | None = None) -> bytes | None:
        """A file as a child with this overlay sees it."""
        files, file = {**self.overlay, **(overlay or {})}, self.root / path
        if path in files:
            return files[path]
        return file.read_bytes() if file.is_file() else None

    def start(
        self, script: str, overlay: Overlay | None = None, *, readable: Sequence[Path] = ()
    ) -> Child:
        """Call `main(channel)` of `verify/worker/<script>.py`, in a fresh view of the project."""
        files = {**self.overlay, **(overlay or {})}
        with ExitStack() as cleanup:
            scratch = tempfile.TemporaryDirectory(prefix="stemma-", ignore_cleanup_errors=True)
            folder = Path(cleanup.enter_context(scratch)).resolve()
            view = folder / "project"
            is_wrapped = self.isolation == "bubblewrap"
            is_layer = is_wrapped and bubblewrap.can_overlay(self.root)
            if not is_layer:
                copy_project(self.root, view)
            absent = lay_over(view, files)
            if is_wrapped:
                wrapper, home = self._wrapper(view, is_layer, readable), bubblewrap.HOME
            else:
                wrapper, home = [], tempfile.mkdtemp(dir=folder)
            program = [str(self.interpreter.executable), str(_WORKER / "boot.py")]
            child = Child(
                [*wrapper, *program, script, self.isolation],
                view,
                environment(self.interpreter, home),
                cleanup.pop_all(),
            )
        child.send({"root": str(self.root), "absent": absent})
        return child

    def _wrapper(self, view: Path, is_layer: bool, readable: Sequence[Path]) -> list[str]:
        needed = [*self._needed(), *readable]
        if is_layer:
            mounts = bubblewrap.overlay(self.root, view)
        else:
            inside = [p.relative_to(self.root) for p in needed if p.is_relative_to(self.root)]
            not_copied = [self.root / path for path in inside if not (view / path).exists()]
            mounts = ["--bind", str(view), str(self.root), *bubblewrap.read_only(not_copied)]
        mounts += bubblewrap.folders_passed(self.interpreter.executable)
        return [*bubblewrap.command(needed, mounts), "--chdir", str(self.root)]

    def _needed(self) -> Iterator[Path]:
        yield from (_WORKER, *self.interpreter.prefixes, *self.interpreter.import_folders)
        yield from map(
            Path, filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
        )
        yield (link := self.interpreter.executable)
        while link.is_symlink():
            yield (link := Path(os.path.normpath(link.parent / link.readlink())))
            if link.parent.name == "bin" and (link.parent.parent / "lib").is_dir():
                yield link.parent.parent / "lib"
