"""The editor's folders and open files, as workspaces and their buffers."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pygls.lsp.server import LanguageServer

from stemma.features.snapshot import Snapshot
from stemma.lsp import drafts
from stemma.lsp.document import Document, OpenFile
from stemma.lsp.positions import Units
from stemma.lsp.progress import Status, progress
from stemma.lsp.threads import Threads
from stemma.lsp.uris import file_of
from stemma.syntax.source import Source
from stemma.workspace.scan import find_root
from stemma.workspace.watcher import Watcher
from stemma.workspace.workspace import Workspace

SettingsReader = Callable[[], Awaitable[Mapping[str, Any]]]

_TYPING_SECONDS = 0.3
_QUIET_INDEX_SECONDS = 0.3


class Folder:
    """One workspace, watched, and indexed ahead of the questions."""

    def __init__(
        self, root: Path, server: LanguageServer, threads: Threads, on_change: Callable[[], None]
    ) -> None:
        self._server, self._threads, self._on_change = server, threads, on_change
        self._status = Status()
        self._outdated = asyncio.Event()
        self._indexing: asyncio.Task[None] | None = None
        self.workspace = Workspace(root, self._status)
        self.open_files: Mapping[str, OpenFile] = {}
        self._watcher = Watcher(self.workspace, lambda: threads.on_loop(self._changed))

    def start(self) -> None:
        self._watcher.start()
        self._indexing = self._threads.spawn(self._keep_indexed())

    def set_buffer(self, file: Path, buffer: tuple[OpenFile, Source] | None) -> None:
        path = file.relative_to(self.workspace.root).as_posix()
        others = {other: opened for other, opened in self.open_files.items() if other != path}
        self.open_files = others | {path: buffer[0]} if buffer else others
        self.workspace.set_buffer(path, buffer[1] if buffer else None)
        self._outdated.set()

    async def refresh(self, paths: Iterable[str] | None = None) -> None:
        if await self._threads.run(lambda _: self.workspace.refresh(paths)):
            self._changed()

    def close(self) -> None:
        if self._indexing:
            self._threads.on_loop(self._indexing.cancel)
        self._watcher.stop()
        self.workspace.close()

    def _changed(self) -> None:
        self._outdated.set()
        self._on_change()

    async def _keep_indexed(self) -> None:
        while True:
            self._outdated.clear()
            graph = self.workspace.snapshot().graph
            async with progress(self._server, "Indexing", self._status, delay=_QUIET_INDEX_SECONDS):
                await asyncio.wait([self._threads.spawn(self._threads.run(graph))])
            del graph
            await self._outdated.wait()
            await asyncio.sleep(_TYPING_SECONDS)


class Folders:
    """Belongs to the event loop. A file belongs to the innermost root around it."""

    def __init__(self, server: LanguageServer, threads: Threads) -> None:
        self._server, self._threads = server, threads
        self._folders: dict[Path, Folder] = {}
        self._buffers: dict[Path, tuple[OpenFile, Source]] = {}
        self._drafts = drafts.Drafts()
        self._arranging: asyncio.Task[None] | None = None
        self._settings: Mapping[str, Any] = {}
        self.units = Units("utf-16")
        self.listeners: list[Callable[[], object]] = []
        """Called when something other than a buffer has changed."""

    async def document(self, uri: str) -> Document | None:
        """The file as it is now. None if it is ignored, or in no workspace."""
        await self._arranged()
        if opened := self._drafts.opened(uri):
            return self._draft(opened)
        if (file := file_of(uri)) is None or (folder := self._owner(file)) is None:
            return None
        snapshot = folder.workspace.snapshot()
        path = file.relative_to(snapshot.root).as_posix()
        if path not in snapshot.files:
            return None
        return Document(snapshot, path, folder.open_files, self.units)

    def of(self, document: Document) -> Folder:
        return self._folders[document.snapshot.root]

    def snapshots(self) -> list[Snapshot]:
        return [folder.workspace.snapshot() for folder in self._folders.values()]

    def open_uris(self) -> list[str]:
        return [opened.uri for opened, _ in self._buffers.values()]

    def set_buffer(self, uri: str, version: int = 0, text: str | None = None) -> None:
        """Take the editor's text of a file, or with None let it go."""
        if (file := file_of(uri)) is None:
            self._drafts.set(uri, version, text)
            return
        if text is None:
            self._buffers.pop(file, None)
        else:
            self._buffers[file] = OpenFile(uri, version), Source(text)
        around = [self._folders[root] for root in file.parents if root in self._folders]
        for folder in around:
            folder.set_buffer(file, self._buffers.get(file))
        if not around and not self._named_places():
            self.arrange()

    async def refresh(self, uri: str) -> None:
        """Look at one file on disk, without waiting for the watcher."""
        await self._arranged()
        if (file := file_of(uri)) and (folder := self._owner(file)):
            await folder.refresh([file.relative_to(folder.workspace.root).as_posix()])

    def arrange(self, settings: SettingsReader | None = None) -> None:
        """Follow the editor's folders, and its settings if given a way to read them."""
        self._arranging = self._threads.spawn(self._arrange(self._arranging, settings))

    def close(self) -> None:
        for folder in self._folders.values():
            folder.close()

    async def _arranged(self) -> None:
        while self._arranging and not self._arranging.done():
            await asyncio.wait([self._arranging])

    async def _arrange(
        self, earlier: asyncio.Task[None] | None, settings: SettingsReader | None
    ) -> None:
        if earlier:
            await asyncio.wait([earlier])
        if settings:
            self._settings = await settings()
        places = self._named_places() or [file.parent for file in self._buffers]
        roots = await self._threads.run(lambda _: {find_root(p) for p in places if p.is_dir()})
        for root in self._folders.keys() - roots:
            await asyncio.to_thread(self._folders.pop(root).close)
        for root in sorted(roots):
            known = self._folders.get(root)
            folder = known or Folder(root, self._server, self._threads, self._announce)
            if not known or folder.workspace.editor_settings != self._settings:
                folder.workspace.editor_settings = self._settings
                await folder.refresh()
            if not known:
                self._folders[root] = folder
                for file, buffer in self._buffers.items():
                    if file.is_relative_to(root):
                        folder.set_buffer(file, buffer)
                folder.start()

    def _draft(self, opened: OpenFile) -> Document | None:
        """A cell lies beside its notebook, and anything else at the top of the first folder."""
        notebook = drafts.notebook_of(opened.uri)
        folder = self._owner(notebook) if notebook else next(iter(self._folders.values()), None)
        if folder is None:
            return None
        root = folder.workspace.root
        path = ((notebook.parent if notebook else root) / drafts.NAME).relative_to(root).as_posix()
        snapshot = self._drafts.snapshot(opened.uri, folder.workspace, path)
        open_files = {**folder.open_files, path: opened}
        return Document(snapshot, path, open_files, self.units, is_draft=True)

    def _named_places(self) -> list[Path]:
        editor = self._server.workspace
        uris = list(editor.folders) or [editor.root_uri or ""]
        return [file for uri in uris if (file := file_of(uri))]

    def _owner(self, file: Path) -> Folder | None:
        return next((self._folders[root] for root in file.parents if root in self._folders), None)

    def _announce(self) -> None:
        for listener in self.listeners:
            listener()
