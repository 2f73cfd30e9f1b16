"""Which folders the user lets us run code from. Kept outside every repository."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from stemma.core.atomic import write_atomically
from stemma.core.errors import StemmaError
from stemma.core.folders import state_folder, workspace_key

_FORMAT = 1


@dataclass(frozen=True)
class Trust:
    """The user's leave to run the code under `root`. Whatever runs that code asks for one."""

    root: Path


class Untrusted(StemmaError):
    def __init__(self, root: Path) -> None:
        super().__init__(
            f"This would run code from {root}, which is not trusted, so nothing was run.",
            fix="Pass --trust for this run, or run `stemma trust` there once.",
        )


def require_trust(root: Path, *, for_this_run: bool = False) -> Trust:
    if not (for_this_run or is_trusted(root)):
        raise Untrusted(root)
    return Trust(root.resolve())


def is_trusted(root: Path) -> bool:
    """Trust is for exactly one workspace, not for others that are cloned below it."""
    return _folder_in(_grant_file(root)) == root.resolve()


def grant(root: Path) -> None:
    record = {"format": _FORMAT, "folder": os.fspath(root.resolve())}
    write_atomically(_grant_file(root), json.dumps(record).encode())


def revoke(root: Path) -> None:
    _grant_file(root).unlink(missing_ok=True)


def trusted_folders() -> list[Path]:
    return sorted(filter(None, map(_folder_in, _grants().glob("*.json"))))


def _grants() -> Path:
    return state_folder() / "trust"


def _grant_file(root: Path) -> Path:
    # A file for each folder, so that two processes never overwrite each other's grant.
    return _grants() / f"{workspace_key(root.resolve())}.json"


def _folder_in(grant_file: Path) -> Path | None:
    """A grant that is damaged, or in a format that we don't know, grants nothing."""
    try:
        record = json.loads(grant_file.read_bytes())
        return Path(record["folder"]) if record["format"] == _FORMAT else None
    except (OSError, ValueError, LookupError, TypeError):
        return None
