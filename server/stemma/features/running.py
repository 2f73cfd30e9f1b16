"""The sandbox for a snapshot."""

from stemma.features.snapshot import Snapshot
from stemma.syntax.source import Source
from stemma.verify.interpreter import find_interpreter
from stemma.verify.sandbox import Sandbox
from stemma.verify.trust import Trust


def sandbox_for(snapshot: Snapshot, trust: Trust, python: str | None = None) -> Sandbox:
    """Runs the project as the editor has it, unsaved buffers included."""
    interpreter = find_interpreter(trust, python or snapshot.settings.python)
    unsaved = {path: _as_saved(source) for path, source in snapshot.files.buffers.items()}
    return Sandbox(trust, interpreter, unsaved)


def _as_saved(buffer: Source) -> bytes:
    """A buffer is plain text, but Python will decode its file by the coding cookie."""
    declared = Source.decode(buffer.data[:400].decode("ascii", "ignore").encode()).encoding
    return buffer.text.encode(declared, "replace")
