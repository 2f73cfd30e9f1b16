"""The workspace's file lock. Whoever holds it leads, for one write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.core.folders import state_folder, workspace_key

_PATIENCE_SECONDS = 30


@contextmanager
def leading(root: Path) -> Iterator[None]:
    """Not reentrant. The system frees the lock if its holder dies."""
    from filelock import FileLock, Timeout

    # Not in the cache: each process may have been given another one.
    file = state_folder() / "locks" / f"{workspace_key(root.resolve())}.lock"
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(file).acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise StemmaError(
            f"Another Stemma has been writing to {root} for {_PATIENCE_SECONDS} seconds, "
            "so nothing was written.",
            fix="Wait for it to finish, or stop it, and try again.",
        ) from None
    with held:
        yield
