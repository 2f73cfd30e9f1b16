"""From the way a user names code to the symbol that is meant."""

import difflib
import os
import re
from pathlib import Path
from urllib.parse import unquote

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.features.snapshot import Snapshot
from stemma.syntax.files import MAX_FILE_BYTES, FileSet, TooLarge, is_python, module_of
from stemma.syntax.outline import Symbol, outline, symbol_at

_ADDRESS = re.compile(r"ucxl://[^:@/]+:[^:@/]+@(?P<project>[^:@/]+):[^/]+/(?P<rest>.+)")
_RECORD_ID = re.compile(r"[A-Za-z]+-\d+")
_DEFINED_NAME = re.compile(rb"(?:def|class) +(\w+)[(:\[]")
_FORMS = "Give PATH::QUALNAME, PATH:LINE, a path, or a dotted or unique name."
_CHOICES_SHOWN = 10
_LONGEST_PATH = 4096


def find_target(snapshot: Snapshot, text: str, job: Job, cwd: Path | None = None) -> Symbol:
    """The one symbol that a target names. Paths may run from `cwd` or from the root."""
    files, text = snapshot.files, text.strip()
    if text.startswith("ucxl://"):
        text, cwd = _without_address(files, text), None
    here = cwd or files.root
    if "::" in text:
        path, _, qualname = text.partition("::")
        return _in_file(files, _python_file(files, path, cwd), qualname.replace("::", "."))
    if place := re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", text):
        return _at_line(files, _python_file(files, place[1], cwd), int(place[2]))
    if is_python(text) or _is_path(text) or ("." in text and os.path.isfile(here / text)):
        return Symbol(_python_file(files, text, cwd))
    return _by_name(snapshot, text, job)


def find_targets(snapshot: Snapshot, text: str, job: Job, cwd: Path | None = None) -> list[Symbol]:
    """As `find_target`, but a folder stands for every module in it."""
    files = snapshot.files
    if ":" not in text and (_is_path(text) or os.path.isdir((cwd or files.root) / text)):
        folder = f"{workspace_path(files, text, cwd)}/".lstrip("/")
        if modules := [Symbol(path) for path in files.python_paths if path.startswith(folder)]:
            return modules
    return [find_target(snapshot, text, job, cwd)]


def workspace_path(files: FileSet, text: str, cwd: Path | None = None) -> str:
    """A file or folder as a path from the root. The root itself is the empty path."""
    if "\0" in text or len(text) > _LONGEST_PATH:
        raise StemmaError(f"`{one_line(text, 60)}` cannot be a path.", fix=_FORMS)
    for base in (cwd or files.root, files.root):
        file = Path(os.path.realpath(base / text))
        if file.is_relative_to(files.root):
            path = "/".join(file.relative_to(files.root).parts)
            if path in files or os.path.isdir(file):
                return path
    if os.path.exists((cwd or files.root) / text):
        raise StemmaError(
            f"{text} is ignored, excluded or outside the workspace at {files.root}.",
            fix="Check .gitignore and the `exclude` setting, or run Stemma in that file's project.",
        )
    namesakes = [path for path in files.paths if path.endswith(f"/{Path(text).name}")]
    nearest = namesakes or difflib.get_close_matches(text, files.python_paths, n=3)
    raise StemmaError(f"There is no file {text}.", fix=_suggest(nearest) or _FORMS)


def _is_path(text: str) -> bool:
    return text in (".", "..") or "/" in text or os.sep in text


def _without_address(files: FileSet, text: str) -> str:
    address = _ADDRESS.fullmatch(text)
    if not address:
        raise StemmaError(
            f"{text} is not a whole address.",
            fix="Write ucxl://agent:role@project:task/path#name; `any` stands for any part.",
        )
    if unquote(address["project"]).lower() not in ("any", files.root.name.lower()):
        raise StemmaError(
            f"The address is for the project {address['project']}, and this is {files.root.name}.",
            fix="Run Stemma in that project, or write `any` for it.",
        )
    path, _, name = map(unquote, address["rest"].partition("#"))
    if path == "any":
        return name
    return f"{path}::{name}" if name else path


def _python_file(files: FileSet, text: str, cwd: Path | None) -> str:
    path = workspace_path(files, text, cwd)
    if (package := f"{path}/__init__.py".lstrip("/")) in files:
        return package
    if not is_python(path):
        raise StemmaError(f"{text} is not a Python file or package.", fix=_FORMS)
    if path in files.disk and files.disk[path][0] > MAX_FILE_BYTES:
        raise TooLarge(path)
    return path


def _in_file(files: FileSet, path: str, qualname: str) -> Symbol:
    names = list(dict.fromkeys(d.qualname for d in outline(files.read(path))))
    if not qualname or qualname in names:
        return Symbol(path, qualname)
    if found := [Symbol(path, name) for name in names if name.endswith(f".{qualname}")]:
        return _only(qualname, found)
    raise StemmaError(
        f"{path} defines no `{qualname}`.",
        fix=_suggest(difflib.get_close_matches(qualname, names, n=3))
        or "Check the name, and that the file has no syntax error near it.",
    )


def _at_line(files: FileSet, path: str, line: int) -> Symbol:
    source = files.read(path)
    last = max(len(source.data.splitlines()), 1)
    if not 1 <= line <= last:
        raise StemmaError(f"{path} has no line {line}.", fix=f"Give a line from 1 to {last}.")
    return symbol_at(path, source, line - 1)


def _by_name(snapshot: Snapshot, dotted: str, job: Job) -> Symbol:
    files = snapshot.files
    if _RECORD_ID.fullmatch(dotted):
        raise StemmaError(
            f"`{dotted}` looks like a record, and this takes code.",
            fix=f"For a record, try `stemma decisions list {dotted}`.",
        )
    if not all(part.isidentifier() for part in dotted.split(".")):
        raise StemmaError(f"`{dotted}` is not a target.", fix=_FORMS)
    if found := _defined(files, dotted, job):
        return _only(dotted, found)
    owner, _, name = dotted.rpartition(".")
    if owner and (found := _reached(snapshot, owner, name, job)):
        return _only(dotted, found)
    where = f" in `{owner}`" if owner else ""
    raise StemmaError(
        f"No function, class or module{where} is named `{name}`.",
        fix=_instead_of(files, name, job) or _FORMS,
    )


def _defined(files: FileSet, dotted: str, job: Job) -> list[Symbol]:
    defines_name = re.compile(rb"(?:def|class)\s+%b\b" % dotted.rpartition(".")[2].encode())
    exact, exported, modules = [], [], []
    for path in files.python_paths:
        job.checkpoint()
        module = f".{module_of(path)}"
        if module.endswith(f".{dotted}"):
            modules.append(Symbol(path))
        if defines_name.search((source := files.read(path)).data):
            for qualname in dict.fromkeys(d.qualname for d in outline(source)):
                if f"{module}.{qualname}".endswith(f".{dotted}"):
                    exact.append(Symbol(path, qualname))
                # As in `flask.Flask.run`, where a package exports what a module defines.
                elif dotted.endswith(f".{qualname}") and f".{dotted[: -len(qualname)]}" in module:
                    exported.append(Symbol(path, qualname))
    return exact or modules or exported


def _reached(snapshot: Snapshot, owner: str, name: str, job: Job) -> list[Symbol]:
    """What only the graph knows: an export under another name, or an inherited method."""
    graph = snapshot.graph(job)
    found = graph.resolve("", f"{owner}.{name}") or [
        member
        for heir in _defined(snapshot.files, owner, job)
        if heir.qualname
        for member in graph.resolve(heir.path, f"{heir.qualname}.{name}")
    ]
    return list(dict.fromkeys(found))


def _instead_of(files: FileSet, name: str, job: Job) -> str:
    if namesakes := _defined(files, name, job):
        return _suggest([str(symbol) for symbol in namesakes])
    assigns_name = re.compile(rb"^%b *[:=]" % name.encode(), re.MULTILINE)
    defined: set[bytes] = set()
    for path in files.python_paths:
        job.checkpoint()
        data = files.read(path).data
        if assigns_name.search(data):
            return f"It is a variable of {path}: give that path."
        defined.update(_DEFINED_NAME.findall(data))
    others = sorted(map(bytes.decode, defined - {name.encode()}))
    return _suggest(difflib.get_close_matches(name, others, n=3))


def _only(text: str, symbols: list[Symbol]) -> Symbol:
    if len(symbols) == 1:
        return symbols[0]
    choices = [str(symbol) for symbol in symbols[:_CHOICES_SHOWN]]
    if len(symbols) > _CHOICES_SHOWN:
        choices.append(f"and {len(symbols) - _CHOICES_SHOWN} more")
    raise StemmaError(
        f"`{text}` is ambiguous.", fix="Name one of these:\n  " + "\n  ".join(choices)
    )


def _suggest(names: list[str]) -> str:
    return f"Did you mean {' or '.join(names[:3])}?" if names else ""
