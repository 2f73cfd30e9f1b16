"""The sandbox for a snapshot."""

from stemma.features.snapshot import Snapshot
from stemma.verify.interpreter import find_interpreter
from stemma.verify.sandbox import Sandbox
from stemma.verify.trust import Trust


def sandbox_for(snapshot: Snapshot, trust: Trust, python: str | None = None) -> Sandbox:
    """Runs the project as the editor has it, unsaved buffers included."""
    interpreter = find_interpreter(trust, python or snapshot.settings.python)
    unsaved = {path: source.saved() for path, source in snapshot.files.buffers.items()}
    return Sandbox(trust, interpreter, unsaved)
