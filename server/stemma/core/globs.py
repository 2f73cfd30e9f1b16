"""Matching workspace paths against folders, and the globs of a setting."""

import fnmatch
import re
from functools import lru_cache


def matches(path: str, globs: tuple[str, ...]) -> bool:
    """Whether a glob matches the path or a folder above it. `*` also crosses slashes."""
    return bool(globs) and _pattern(globs).match(path) is not None


def is_under(path: str, place: str) -> bool:
    """Whether the place is this file or a folder above it. The root is the empty path."""
    return not place or f"{path}/".startswith(f"{place}/")


@lru_cache(maxsize=32)
def _pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    stems = {glob.replace("\\", "/").removeprefix("./").strip("/") for glob in globs}
    stems |= {stem.replace("**/", "") for stem in stems}
    return re.compile("|".join(fnmatch.translate(s + end) for s in stems for end in ("", "/*")))
