"""Removing the caches of workspaces that are gone, and of builds that are no longer used.

The cache folder may be one that the user shares with other programs. So only what has our mark
is ever removed.
"""

import contextlib
import math
import os
import shutil
import time
from pathlib import Path

from stemma.core.folders import workspace_key

_MARK = "workspace"
_DAY = 24 * 60 * 60
_DAYS_A_BUILD_IS_KEPT = 30
_BUILDS_KEPT = 3
_KEPT_FOR_A_WORKSPACE = ("pages/{}", "vectors/{}", "mutants/{}.json", "{}")


def note_use(build: Path, root: Path) -> None:
    """Mark a build's folder as in use for the workspace at `root`. On a new day, tidy up."""
    with contextlib.suppress(OSError):
        if _days_unused(build) < 1:
            return
        build.mkdir(parents=True, exist_ok=True)
        (build / _MARK).write_bytes(os.fsencode(root))
        for folder in build.parent.parent.iterdir():
            with contextlib.suppress(OSError):
                _tidy(folder)


def _tidy(folder: Path) -> None:
    builds = sorted((mark.parent for mark in folder.glob(f"*/{_MARK}")), key=_days_unused)
    if not builds:
        return
    root = Path(os.fsdecode((builds[0] / _MARK).read_bytes()))
    if workspace_key(root) != folder.name:
        return
    # A workspace in another container that shares the cache is absent here, but in recent use.
    if not root.exists() and _days_unused(builds[0]) > 2:
        for place in _KEPT_FOR_A_WORKSPACE:
            _remove(folder.parent / place.format(folder.name))
        return
    for rank, build in enumerate(builds):
        if rank >= _BUILDS_KEPT or (rank and _days_unused(build) > _DAYS_A_BUILD_IS_KEPT):
            _remove(build)


def _days_unused(build: Path) -> float:
    try:
        return (time.time() - (build / _MARK).stat().st_mtime) / _DAY
    except OSError:
        return math.inf


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
