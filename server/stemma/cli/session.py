"""Opening the workspace around the working folder, for one command."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from stemma.cli.output import say
from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.features.snapshot import Snapshot
from stemma.features.targets import find_target
from stemma.syntax.outline import Symbol
from stemma.workspace.scan import find_root
from stemma.workspace.workspace import Workspace

if TYPE_CHECKING:
    from tqdm import tqdm

_QUIET_SECONDS = 0.5


class Session(NamedTuple):
    snapshot: Snapshot
    job: Job

    def target(self, text: str) -> Symbol:
        return find_target(self.snapshot, text, self.job, Path.cwd())


@contextmanager
def open_session() -> Iterator[Session]:
    """Print results after the block, which takes the progress bar away."""
    bar = _ProgressBar()
    reporter = bar.show if sys.stderr.isatty() else None
    workspace = Workspace(find_root(Path.cwd()), reporter)
    logging.getLogger("stemma").addHandler(_WARNINGS)
    try:
        workspace.refresh()
        yield Session(workspace.snapshot(), Job(reporter))
    finally:
        workspace.close()
        bar.close()


class _Warnings(logging.Handler):
    """They quote the repository's names and settings, which a terminal must not obey."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record), err=True)


_WARNINGS = _Warnings(logging.WARNING)


class _ProgressBar:
    """One line on stderr, which a quick command never shows."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._bar: tqdm[NoReturn] | None = None

    def show(self, message: str, done: int | None, total: int | None) -> None:
        if time.monotonic() - self._began < _QUIET_SECONDS:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(leave=False, miniters=0, bar_format="{desc}")
        self._bar.bar_format = "{desc} {bar:20} {n}/{total}" if total else "{desc}"
        self._bar.desc, self._bar.total, self._bar.n = one_line(message), total, done or 0
        self._bar.update(0)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
