"""Where a workspace's cache lies, so that each build of Stemma has its own."""

import hashlib
from functools import cache
from pathlib import Path

import stemma
from stemma.core.folders import cache_folder, workspace_key
from stemma.store.cache import Cache
from stemma.store.tidying import note_use


def open_cache(root: Path) -> Cache:
    folder = cache_folder() / workspace_key(root) / _build()
    note_use(folder, root)
    return Cache(folder / "cache.sqlite3")


@cache
def _build() -> str:
    """Our version and a stamp of our code, since installs from git share a version number."""
    digest = hashlib.sha256()
    for file in sorted(Path(stemma.__file__).parent.rglob("*.py")):
        status = file.stat()
        digest.update(f"{file.name} {status.st_size} {status.st_mtime_ns}".encode())
    return f"{stemma.__version__}-{digest.hexdigest()[:12]}"
