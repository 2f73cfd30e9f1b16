"""From a URI to the one file that it names, however it is spelled."""

from pathlib import Path

from pygls.uris import to_fs_path


def file_of(uri: str) -> Path | None:
    """None for what is no file on disk, such as an untitled buffer or a notebook cell."""
    name = to_fs_path(uri) if uri[:5].lower() == "file:" else None
    try:
        return Path(name).resolve() if name else None
    except (OSError, RuntimeError, ValueError):
        return None
