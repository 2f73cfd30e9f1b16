"""Writing a file so that a crash leaves either the old content or the new."""

import contextlib
import os
import stat
from pathlib import Path

SCRATCH_FILES = ".stemma-*.tmp"


def write_atomically(path: Path, data: bytes) -> None:
    """Create or replace a file. An existing one keeps its permissions."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(SCRATCH_FILES.replace("*", os.urandom(6).hex()))
    try:
        with scratch.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                scratch.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
