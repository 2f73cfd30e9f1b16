"""Reports as files, since an editor can be asked to show nothing else."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from pygls.uris import to_fs_path

from stemma.core.atomic import write_atomically
from stemma.core.folders import cache_folder, workspace_key

_LINKED_FILE = re.compile(r"(?:(?<=\]\()|(?<=\]\(<))file://[^\s#<>()]+")


def write_page(root: Path, name: str, text: str) -> Path:
    pages = cache_folder() / "pages" / workspace_key(root)
    file = pages / re.sub(r"[^\w.-]+", "-", name)[-120:].lstrip(".-")
    if file.suffix == ".md":  # VS Code's preview makes no link of a `file:` address.
        text = _LINKED_FILE.sub(lambda link: _relative(link[0], pages), text)
    write_atomically(file, text.encode(errors="replace"))
    return file


def _relative(uri: str, folder: Path) -> str:
    try:
        return quote(Path(os.path.relpath(to_fs_path(uri) or "", folder)).as_posix())
    except ValueError:  # It is on another drive.
        return uri
