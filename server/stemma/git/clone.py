"""What a clone lacks of its history, or tells differently."""

import hashlib
import os

from stemma.git.repository import Repository


def log_stamp(repository: Repository) -> str:
    """Changes with whatever makes git tell the same commits differently."""
    digest = hashlib.sha256(os.fsencode(repository.prefix))
    for file in (repository.top / ".mailmap", repository.common_dir / "shallow"):
        digest.update(b"\0" + file.read_bytes() if file.is_file() else b"\0")
    return digest.hexdigest()[:16]


def partial_fetches(repository: Repository) -> set[tuple[str, int]]:
    """Empty for a full clone. A partial one gains history with each."""
    marks = repository.common_dir.glob("objects/pack/*.promisor")
    return {(mark.name, mark.stat().st_mtime_ns) for mark in marks}


def shallow_boundary(repository: Repository) -> frozenset[str]:
    file = repository.common_dir / "shallow"
    return frozenset(file.read_text().split() if file.is_file() else ())
