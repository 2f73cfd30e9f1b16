"""Merging three versions of a file: git's line merge first, the syntax tree where that conflicts.

The merge driver runs once for each file, so whatever a clean merge does not need loads late.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stemma.git.line_merge import line_merge

if TYPE_CHECKING:
    from stemma.merge.result import Conflict, Merge

_UNMISTAKABLE = 61
"""A size of marker that no file holds."""
_LABELS = ("base", "ours", "theirs")


def merge_files(base: bytes, ours: bytes, theirs: bytes, disabled: Collection[str] = ()) -> "Merge":
    """Raises GitError for binary files."""
    with as_files(base, ours, theirs) as files:
        by_lines = line_merge(files, _UNMISTAKABLE, _LABELS)
        return _clean(by_lines.data) if by_lines.is_clean else merge_paths(files, disabled)


@contextmanager
def as_files(*versions: bytes) -> Iterator[list[Path]]:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in _LABELS]
        for file, data in zip(files, versions, strict=True):
            file.write_bytes(data)
        yield files


def merge_paths(files: Sequence[Path], disabled: Collection[str], obstacle: str = "") -> "Merge":
    """Merge files that git leaves in conflict. With an obstacle, only list the conflicts."""
    from stemma.merge import markers, structural
    from stemma.merge.result import Conflict
    from stemma.syntax.source import Source

    marked = Source.decode(line_merge(files, _UNMISTAKABLE, _LABELS, with_base=True).data)
    lines = [
        piece if isinstance(piece, str) else Conflict(piece.base or "", piece.ours, piece.theirs)
        for piece in markers.parse(marked.text, range(_UNMISTAKABLE, _UNMISTAKABLE + 1))
    ]
    if obstacle:
        return structural.only_lines(lines, marked, obstacle)
    base, ours, theirs = (Source.decode(file.read_bytes()) for file in files)
    merge = structural.merge(base, ours, theirs, lines, disabled)
    return merge._replace(like=marked) if merge.fallback else merge


def _clean(data: bytes) -> "Merge":
    from stemma.merge.result import Merge
    from stemma.syntax.source import Source

    source = Source.decode(data)
    return Merge((source.text,), (), source)


def disabled_rules(file: Path) -> tuple[Collection[str], list[str]]:
    """The rules that the settings around a file switch off, and what is wrong with those."""
    from stemma.core.folders import config_folder
    from stemma.merge.rules import RULES

    projects = (folder / "pyproject.toml" for folder in file.absolute().parents)
    project = next((p for p in projects if p.is_file() and b"tool.stemma" in p.read_bytes()), None)
    if project is None and not (config_folder() / "config.toml").exists():
        return (), []  # Loading the reader of settings would take longer than the merge.
    from stemma.core.config import load_config

    config = load_config(project.parent if project else Path.cwd())
    disabled = config.settings.merge.disable
    return disabled, [
        *config.problems,
        *(
            f"`merge.disable` names no rule `{name}`. The rules are {', '.join(RULES)}."
            for name in disabled
            if name not in RULES
        ),
    ]


def conflict_json(conflict: "Conflict", line: int | None) -> dict[str, Any]:
    return {
        "line": line,
        "symbol": conflict.symbol,
        "kind": conflict.kind,
        "base": conflict.base,
        "ours": conflict.ours,
        "theirs": conflict.theirs,
        "candidates": [{"rule": rule, "text": text} for text, rule in conflict.candidates],
    }
