"""Remembering the edits that Stemma applies, and taking them back."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.folders import state_folder, workspace_key
from stemma.features.snapshot import Snapshot
from stemma.store.log import Entry, Log
from stemma.syntax.edits import FileEdit, write_edits
from stemma.syntax.files import read_source
from stemma.syntax.source import Source


class Undo(NamedTuple):
    entry: Entry
    edits: tuple[FileEdit, ...]
    created: tuple[str, ...]
    """Files that the edit made, and that go away again."""


def open_log(snapshot: Snapshot) -> Log:
    repository = snapshot.repository
    if repository is None:
        return Log(state_folder() / "logs" / workspace_key(snapshot.root))
    return Log(
        repository.git_dir / "stemma" / "log" / workspace_key(Path("root", repository.prefix))
    )


def apply_edits(snapshot: Snapshot, summary: str, edits: Sequence[FileEdit]) -> Entry:
    """Write the edits to disk so that `undo` can take them back."""
    log = open_log(snapshot)
    files = _kept(log, edits)  # First, so that no crash loses the old text.
    write_edits(snapshot.root, edits)
    return log.append("edit", summary, {"files": files})


def remember_edits(
    snapshot: Snapshot, summary: str, edits: Sequence[FileEdit], undoes: Entry | None = None
) -> Entry:
    """Note edits that the editor has applied."""
    log = open_log(snapshot)
    data = {"files": _kept(log, edits)} | ({"undoes": undoes.id} if undoes else {})
    return log.append("undo" if undoes else "edit", summary, data)


def logged_edits(log: Log, entry: Entry) -> list[FileEdit]:
    """Empty for an entry that is neither an edit nor an undo."""

    def text(key: str) -> Source:
        return Source(log.kept(key).decode("utf-8", "surrogatepass"))

    files = entry.data["files"] if entry.kind in ("edit", "undo") else ()
    return [FileEdit(f["path"], f["before"] and text(f["before"]), text(f["after"])) for f in files]


def plan_undo(snapshot: Snapshot, id: str | None = None) -> Undo:
    """How to take back an entry, by default the last edit that still stands."""
    log = open_log(snapshot)
    entry = _entry_to_undo(log.entries(), id)
    edits, created = [], []
    for path, before, after in logged_edits(log, entry):
        if not (snapshot.root / path).parent.resolve().is_relative_to(snapshot.root.resolve()):
            raise StemmaError(f"{path} lies outside the workspace, so nothing was undone.")
        current = snapshot.files.buffers.get(path) or read_source(snapshot.root / path)
        if current.data != after.data:
            raise StemmaError(
                f"{path} has changed since that edit, so nothing was undone.",
                fix=f"Take back the later changes first. `stemma log {entry.id}` shows the edit.",
            )
        if before is None:
            created.append(path)
        else:
            is_gone = path not in snapshot.files and not (snapshot.root / path).exists()
            # A file that is gone or emptied no longer shows its encoding, but the old text does.
            like = current if current.data else Source.decode(before.saved())
            edits.append(FileEdit(path, None if is_gone else current, like.with_text(before.text)))
    return Undo(entry, tuple(edits), tuple(created))


def undo_on_disk(snapshot: Snapshot, undo: Undo) -> Entry:
    write_edits(snapshot.root, undo.edits)
    return finish_undo(snapshot, undo)


def finish_undo(snapshot: Snapshot, undo: Undo) -> Entry:
    """Once the edits are applied: remove what the entry created, and log the undo."""
    removed = [FileEdit(p, read_source(snapshot.root / p), Source("")) for p in undo.created]
    summary = f"Undo: {undo.entry.summary}"
    entry = remember_edits(snapshot, summary, [*undo.edits, *removed], undo.entry)
    for path in undo.created:
        (snapshot.root / path).unlink(missing_ok=True)
    return entry


def _kept(log: Log, edits: Sequence[FileEdit]) -> list[dict[str, str | None]]:
    return [
        {
            "path": edit.path,
            "before": log.keep(edit.before.data) if edit.before else None,
            "after": log.keep(edit.after.data),
        }
        for edit in edits
    ]


def _entry_to_undo(entries: list[Entry], id: str | None) -> Entry:
    changes = [entry for entry in entries if entry.kind in ("edit", "undo")]
    if id is not None:
        if len(found := [entry for entry in changes if entry.id.startswith(id)]) != 1:
            raise StemmaError(
                f"{'Several edits' if found else 'No edit'} in the log "
                f"{'match' if found else 'matches'} `{id}`.",
                fix="`stemma log` lists the edits with their ids.",
            )
        return found[0]
    undone: set[str] = set()
    for entry in reversed(changes):
        if entry.id in undone:
            continue
        if entry.kind == "edit":
            return entry
        undone.add(entry.data["undoes"])
    raise StemmaError("There is nothing to undo.", fix="`stemma log` lists what Stemma has done.")
