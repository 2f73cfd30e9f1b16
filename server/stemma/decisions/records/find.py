"""Which files may hold records, going by their paths."""

import posixpath
import re
from typing import Literal

from stemma.core.globs import matches
from stemma.decisions.references.citations import DOCUMENT
from stemma.syntax.files import FileSet

Place = Literal["folder", "log", "elsewhere"]
"""In a folder of records; named like a log of them; or numbered like one, somewhere else."""

_DOCUMENT = re.compile(rf"{DOCUMENT}$", re.IGNORECASE)
_FOLDER = re.compile(
    r"(?:^|/)(?:[^/]*[-_. ])?(?:m?adrs?|decisions|decision(?=/)|decision[-_ ]?(?:records?|logs?)"
    r"|decisiones|decis[oõ]es)(?:[-_ ](?:records?|logs?|docs?))?/",
    re.IGNORECASE,
)
_LOG = re.compile(r"(?:^|[-_. ])(?:adrs?|decisions?(?:log)?)(?:[-_. ]|$)", re.IGNORECASE)
_LABELLED = re.compile(r"adr[-_ ]?\d", re.IGNORECASE)
_NUMBERED = re.compile(r"\d{3,4}[-_][^\W\d]")
_NEVER = re.compile(
    r"(?:^|/)(?:(?:(?:\w+[-_])?tests?|fixtures|testdata|_?templates?|_build|vendor|third.party|skills"
    r"|ISSUE_TEMPLATE|PULL_REQUEST_TEMPLATE)/|[^/]*\{\{)"
)
_LOG4BRAINS_FOLDER = re.compile(r"^\s*(?:- )?adrFolder:\s*['\"]?([^'\"#\r\n]+)", re.MULTILINE)


def record_places(files: FileSet, globs: tuple[str, ...]) -> dict[str, Place]:
    """`globs` are the user's own additions."""
    named = globs + named_folders(files)
    places = ((path, place_of(path, named)) for path in files.paths if is_document(path))
    return {path: place for path, place in places if place}


def is_document(path: str) -> bool:
    return _DOCUMENT.search(path) is not None


def place_of(path: str, globs: tuple[str, ...] = ()) -> Place | None:
    name = posixpath.basename(path)
    if matches(path, globs):
        return "folder"
    if _NEVER.search(path):
        return None
    if _FOLDER.search(path) or _LABELLED.match(name):
        return "folder"
    if _LOG.search(name):
        return "log"
    return "elsewhere" if _NUMBERED.match(name) else None


def named_folders(files: FileSet) -> tuple[str, ...]:
    """The folders that adr-tools and log4brains were told to use."""
    named = [files.read(".adr-dir").text] if ".adr-dir" in files else []
    if ".log4brains.yml" in files:
        named += _LOG4BRAINS_FOLDER.findall(files.read(".log4brains.yml").text)
    folders = (posixpath.normpath(folder.strip()) for folder in named)
    return tuple(
        folder for folder in folders if not folder.startswith(("..", "/")) and folder != "."
    )
