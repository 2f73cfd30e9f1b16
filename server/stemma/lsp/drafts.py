"""Python that is no file: untitled buffers and notebook cells.

A draft sees the project, but the project does not see it: each is read in a snapshot of its own.
"""

from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from stemma.features.snapshot import Snapshot
from stemma.lsp.document import OpenFile
from stemma.lsp.uris import file_of
from stemma.syntax.parse import parse_tolerantly, text_of
from stemma.syntax.source import Source
from stemma.workspace.workspace import Workspace

NAME = "<unsaved>.py"
_UNTITLED, _CELL = "untitled", "vscode-notebook-cell"


class Drafts:
    """Belongs to the event loop."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[OpenFile, str]] = {}
        self._latest: tuple[tuple[Snapshot, str, str], Snapshot] | None = None

    def set(self, uri: str, version: int, text: str | None) -> None:
        if text is None:
            self._open.pop(uri, None)
        elif uri.partition(":")[0] in (_UNTITLED, _CELL):
            self._open[uri] = OpenFile(uri, version), text

    def opened(self, uri: str) -> OpenFile | None:
        return self._open[uri][0] if uri in self._open else None

    def snapshot(self, uri: str, workspace: Workspace, path: str) -> Snapshot:
        """The workspace with the draft at this path. Asking again gives the same one."""
        key = workspace.snapshot(), path, (text := self._text(uri))
        if self._latest is None or self._latest[0] != key:
            self._latest = key, workspace.snapshot_with(path, Source(text))
        return self._latest[1]

    def _text(self, uri: str) -> str:
        """A cell gets the imports of its notebook, below its own text so that nothing moves."""
        notebook = uri.partition("#")[0]
        cells = (other for other in self._open if other.startswith(f"{notebook}#"))
        imports = (_imports(self._open[cell][1]) for cell in cells if cell != uri)
        return "\n".join([self._open[uri][1], *imports])


def notebook_of(uri: str) -> Path | None:
    parts = urlsplit(uri)
    is_saved_cell = parts.scheme == _CELL and parts.path.startswith("/")
    return file_of(f"file://{parts.path}") if is_saved_cell else None


@lru_cache(maxsize=512)
def _imports(text: str) -> str:
    statements = parse_tolerantly(Source(text)).children
    return "\n".join(text_of(one) for one in statements if one.type.startswith("import_"))
