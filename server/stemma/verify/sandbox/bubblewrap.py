"""The bubblewrap command line: no network, and of the disk only what an interpreter needs."""

import glob
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from stemma.core.programs import find_program

HOME = "/tmp/home"

_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib*",
    "/nix/store",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
)
_ETC = (
    "alternatives group hosts ld.so.* localtime mime.types nsswitch.conf os-release passwd "
    "protocols python3* services ssl/certs timezone"
)
_TMP_BYTES = 512 << 20


def command(readable: Iterable[Path], mounts: list[str]) -> list[str]:
    """Everything up to the program. `mounts` go on top of the read-only folders."""
    patterns = [*_SYSTEM, *(f"/etc/{name}" for name in _ETC.split())]
    system = [Path(path) for pattern in patterns for path in glob.glob(pattern)]
    return [
        find_program("bwrap") or "bwrap",
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--proc", "/proc", "--dev", "/dev"),
        *("--size", str(_TMP_BYTES), "--tmpfs", "/tmp", "--dir", HOME),
        *read_only([*system, *readable]),
        *mounts,
    ]


def read_only(paths: Iterable[Path]) -> Iterator[str]:
    """Each path as it is spelt and where its links lead, unless one above it is bound already."""
    wanted = {way for path in paths for way in (path, path.resolve()) if way.parent != way}
    for path in sorted(wanted):
        if wanted.isdisjoint(path.parents):
            yield from ("--ro-bind-try", str(path), str(path))


def folders_passed(link: Path) -> Iterator[str]:
    """Empty ones, where links enter a folder only to leave it, as after `../python -m venv`."""
    while link.is_symlink():
        link = link.parent / link.readlink()
        for step in link.parents:
            if step.name == "..":
                yield from ("--dir", os.path.normpath(step.parent))


def overlay(root: Path, layer: Path) -> list[str]:
    """The layer over the root, and over both a layer in memory that takes what is written."""
    return ["--overlay-src", str(root), "--overlay-src", str(layer), "--tmp-overlay", str(root)]


@cache
def works() -> bool:
    """Containers and some distributions forbid the namespaces that it needs."""
    return bool(find_program("bwrap")) and _runs([])


@cache
def can_overlay(root: Path) -> bool:
    """It takes bubblewrap 0.11, Linux 5.11 and a file system that allows it."""
    with tempfile.TemporaryDirectory(prefix="stemma-") as layer:
        return _runs(overlay(root, Path(layer)))


def _runs(mounts: list[str]) -> bool:
    words = [*command([], mounts), shutil.which("true", path=os.defpath) or "true"]
    try:
        done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
