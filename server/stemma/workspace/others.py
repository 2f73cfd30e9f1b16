"""The other repositories whose decisions a search takes in."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from stemma.features.snapshot import Snapshot
from stemma.workspace.scan import find_root
from stemma.workspace.workspace import Workspace

log = logging.getLogger(__name__)


@contextmanager
def other_repositories(snapshot: Snapshot, more: Sequence[Path] = ()) -> Iterator[list[Snapshot]]:
    """Those of the user's settings, and some more. Nothing in them is run or written."""
    roots = [find_root(folder) for folder in more]
    for name in snapshot.settings.search.repositories:
        if (folder := Path(name).expanduser()).is_absolute() and folder.is_dir():
            roots.append(find_root(folder))
        else:
            log.warning(f"`search.repositories`: {name} is not the whole path of a folder.")
    with ExitStack() as cleanup:
        snapshots = []
        for root in dict.fromkeys(root for root in roots if root != snapshot.root):
            workspace = Workspace(root)
            cleanup.callback(workspace.close)
            workspace.refresh()
            snapshots.append(workspace.snapshot())
        yield snapshots
