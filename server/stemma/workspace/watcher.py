"""Following the disk, since not every editor sends file events."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from stemma.core.errors import explain
from stemma.workspace.scan import folders_below
from stemma.workspace.workspace import Workspace

# Linux spends a watch on each folder, so there we name the folders and spare the ignored trees.
_WATCHES_TREES = sys.platform != "linux"
_WAKE_MILLISECONDS = 1000
_POLL_SECONDS = 3
_GIT_STATE = ("HEAD", "index", "packed-refs", "tables.list")

log = logging.getLogger(__name__)


class Watcher:
    """Refreshes a workspace from its own thread, and calls back when something differs."""

    def __init__(self, workspace: Workspace, on_change: Callable[[], None]) -> None:
        self._workspace = workspace
        self._on_change = on_change
        self._new_folders: set[str] = set()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stopped.is_set():
                self._watch(self._folders())
        except Exception as error:
            log.warning(
                f"Files cannot be watched ({error}), so Stemma looks at them "
                f"every {_POLL_SECONDS} seconds. On Linux, raise fs.inotify.max_user_watches."
            )
            while not self._stopped.wait(_POLL_SECONDS):
                self._refresh(None)

    def _watch(self, folders: set[str]) -> None:
        """Returns when other folders need watching."""
        from watchfiles import Change, watch

        batches = watch(
            *(folders or [self._workspace.root]),
            watch_filter=None,
            recursive=_WATCHES_TREES,
            debounce=400,
            stop_event=self._stopped,
            rust_timeout=_WAKE_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        try:
            for number, batch in enumerate(batches):
                written = {file for change, file in batch if change is Change.modified}
                moved = {file for change, file in batch if change is not Change.modified}
                new_folders = {f for file in moved for f in folders_below(file) if not _in_git(f)}
                self._new_folders |= new_folders
                # The first round catches up on what happened while nothing was watched.
                if number == 0 or any(map(_may_matter, moved)) or any(map(_is_git_state, written)):
                    self._refresh(None)
                    if self._folders() != folders or (new_folders and not _WATCHES_TREES):
                        return
                elif known := self._known(written):
                    self._refresh(known)
        except FileNotFoundError:  # A folder went between listing and watching.
            self._stopped.wait(_WAKE_MILLISECONDS / 1000)

    def _refresh(self, paths: list[str] | None) -> None:
        try:
            if self._workspace.refresh(paths):
                self._on_change()
        except Exception as error:  # The next change may mend it, so keep watching.
            log.warning(str(explain(error)))

    def _known(self, files: Iterable[str]) -> list[str]:
        root, stamps = self._workspace.root, self._workspace.snapshot().files.disk
        inside = (Path(file) for file in files if Path(file).is_relative_to(root))
        return [path for file in inside if (path := file.relative_to(root).as_posix()) in stamps]

    def _folders(self) -> set[str]:
        snapshot = self._workspace.snapshot()
        folders = {str(snapshot.root)}
        if not _WATCHES_TREES:
            folders |= self._new_folders
            for folder in {path.rpartition("/")[0] for path in snapshot.files.disk}:
                while folder:
                    folders.add(f"{snapshot.root}/{folder}")
                    folder = folder.rpartition("/")[0]
        if repository := snapshot.repository:
            folders |= {str(repository.git_dir), str(repository.git_dir / "logs")}
            folders.add(str(repository.common_dir / "refs" / "heads"))
        return set(filter(os.path.isdir, folders))


def _in_git(file: str) -> bool:
    return f"{os.sep}.git{os.sep}" in file


def _is_git_state(file: str) -> bool:
    is_branch = f"{os.sep}refs{os.sep}heads{os.sep}" in file and not file.endswith(".lock")
    return _in_git(file) and (is_branch or os.path.basename(file) in _GIT_STATE)


def _may_matter(file: str) -> bool:
    if _in_git(file):
        return _is_git_state(file)
    return "__pycache__" not in file and not file.endswith(("~", ".swp", ".swx"))
