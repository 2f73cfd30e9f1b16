"""Telling the project's files from all others."""

from __future__ import annotations

import os


class Places:
    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self._known: dict[str, str | None] = {}

    def inside(self, filename: str) -> str | None:
        """The path from the root, if this is a file of the project and not of its environment."""
        if filename not in self._known:
            real = os.path.realpath(filename)
            is_ours = real.startswith(self.root + os.sep) and "-packages" + os.sep not in real
            path = real[len(self.root) + 1 :].replace(os.sep, "/")
            self._known[filename] = path if is_ours and os.path.isfile(real) else None
        return self._known[filename]
