"""Remembering the edits that Stemma applies, and taking them back."""

import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.folders import state_folder, workspace_key
from stemma.features.snapshot import Snapshot
from stemma.store.log import Entry, Log
from stemma.syntax.edits import FileEdit, checked_source, write_edits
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
    for edit in edits:
        checked_source(snapshot.root, edit)
    entry = remember_edits(snapshot, summary, edits)  # First, so that a crash leaves it undoable.
    write_edits(snapshot.root, edits)
    return entry


def remember_edits(
    snapshot: Snapshot, summary: str, edits: Sequence[FileEdit], undoes: Entry | None = None
) -> Entry:
    log = open_log(snapshot)
    files = [_kept(log, snapshot.root, edit) for edit in edits]
    data = {"files": files} | ({"undoes": undoes.id} if undoes else {})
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
    for (path, before, after), file in zip(
        logged_edits(log, entry), entry.data["files"], strict=True
    ):
        if not (snapshot.root / path).parent.resolve().is_relative_to(snapshot.root.resolve()):
            raise StemmaError(f"{path} lies outside the workspace, so nothing was undone.")
        current = snapshot.files.buffers.get(path) or read_source(snapshot.root / path)
        is_gone = path not in snapshot.files and not (snapshot.root / path).exists()
        if FileEdit(path, before, after).is_for(None if is_gone else current):
            continue  # A crash came before this file, or someone has restored it.
        if current.data != after.data:
            raise StemmaError(
                f"{path} has changed since that edit, so nothing was undone.",
                fix=f"Take back the later changes first. `stemma log {entry.id}` shows the edit.",
            )
        if before is None:
            created.append(path)
            continue
        # A file that is gone or emptied no longer shows its encoding.
        old_bytes = log.kept(file["bytes"]) if "bytes" in file else before.saved()
        like = current if current.data else Source.decode(old_bytes)
        edits.append(FileEdit(path, None if is_gone else current, like.with_text(before.text)))
    return Undo(entry, tuple(edits), tuple(created))


def undo_on_disk(snapshot: Snapshot, undo: Undo) -> Entry:
    write_edits(snapshot.root, undo.edits)
    return finish_undo(snapshot, undo)


def finish_undo(snapshot: Snapshot, undo: Undo) -> Entry:
    """Once the edits are applied: restore modes, remove what the entry created, and log it."""
    restored = {edit.path for edit in undo.edits if edit.before is None}
    for file in undo.entry.data["files"]:
        if file["path"] in restored and "mode" in file:
            (snapshot.root / file["path"]).chmod(file["mode"] & 0o777)
    removed = [FileEdit(p, read_source(snapshot.root / p), Source("")) for p in undo.created]
    summary = f"Undo: {undo.entry.summary}"
    entry = remember_edits(snapshot, summary, [*undo.edits, *removed], undo.entry)
    for path in undo.created:
        (snapshot.root / path).unlink(missing_ok=True)
    return entry


def _kept(log: Log, root: Path, edit: FileEdit) -> dict[str, Any]:
    """Of a file that is emptied, and may be deleted next, also what its text does not tell."""
    kept: dict[str, Any] = {
        "path": edit.path,
        "before": log.keep(edit.before.data) if edit.before else None,
        "after": log.keep(edit.after.data),
    }
    if not edit.after.data and (saved := read_source(file := root / edit.path)).data:
        kept |= {"bytes": log.keep(saved.encode()), "mode": stat.S_IMODE(file.stat().st_mode)}
    return kept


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
