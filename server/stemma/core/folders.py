"""The user's own folders, all outside any repository."""

import hashlib
import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    moved = os.environ.get("STEMMA_CACHE_DIR")
    return Path(moved).absolute() if moved else platformdirs.user_cache_path("stemma", False)


def config_folder() -> Path:
    return platformdirs.user_config_path("stemma", False)


def state_folder() -> Path:
    return platformdirs.user_state_path("stemma", False)


def workspace_key(root: Path) -> str:
    """A folder name for what we keep about one workspace."""
    return f"{root.name[:40]}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"
