"""Whether what a text mentions was once here and is gone, and where it went."""

import builtins
import keyword
import os
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from stemma.core.job import Job
from stemma.decisions.references.code import Code, is_aside
from stemma.decisions.references.mentions import Mention, looks_like_code
from stemma.decisions.references.past import Past, PathIndex
from stemma.decisions.references.removals import Removal
from stemma.git.commit import Commit
from stemma.syntax.files import FileSet, module_of
from stemma.syntax.outline import Symbol, find_definition
from stemma.syntax.shapes import fingerprints

_OF_PYTHON = frozenset([*dir(builtins), *keyword.kwlist, *sys.stdlib_module_names])
_IN_ANY_PROJECT = re.compile(
    r"(?:__\w+__|setup|conf|config|conftest|settings|manage|main|app|wsgi|models|views|urls|utils"
    r"|tests?|test_\w{0,6}|foo|bar|example|module|script)\.py"
)
_OTHER_CODE = re.compile(
    r"\.(?:pyi|pyx|pxd|c|cc|cpp|h|rs|go|[jt]sx?|sql|proto|toml|cfg|ini|ya?ml)$"
)
_SHORTEST_PLAIN_NAME = 4


class Gone(NamedTuple):
    former: Symbol
    """Without a qualname for a file or a folder."""
    before: str
    """A commit from just before it went."""
    commit: Commit | None
    """None if only the work tree lacks it."""
    successor: Symbol | None


class Departures:
    """Compares one state of the files with their past."""

    def __init__(self, files: FileSet, code: Code, past: Past) -> None:
        self._files, self._code, self._past = files, code, past

    def of(self, mention: Mention, origin: str, job: Job) -> Gone | None:
        """For a mention in the file `origin`. None unless it is surely ours and surely gone."""
        if mention.kind == "path":
            return self._path(mention, origin, job)
        parts = mention.text.split(".")
        if parts[0] in sys.stdlib_module_names and not self._code.modules(parts[0]):
            return None
        for index, name in enumerate(parts):
            gone = self._module(parts[: index + 1], job) or self._name(
                name, parts[:index], mention, origin, job
            )
            if gone:
                return gone
        return None

    def _path(self, mention: Mention, origin: str, job: Job) -> Gone | None:
        written = mention.path.rstrip("/")
        ending = re.sub(r"^(?:\.{0,2}/)+", "", written)
        ever = self._past.paths(job)
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(origin), written))
        if mention.project:
            written = written.removeprefix(self._past.history.repository.prefix)
            formers = [written] if "/" in written and written in ever.paths else []
        elif self._present.ending(ending) or beside in self._present.paths:
            return None
        elif beside in ever.paths and (written != ending or mention.is_link):
            formers = [beside]
        elif "/" in ending or (ending.endswith(".py") and not _IN_ANY_PROJECT.fullmatch(ending)):
            formers = [p for p in ever.ending(ending) if p == ending or self._is_near(p, origin)]
        else:
            return None
        return max(self._deleted(formers, job), key=_recency, default=None)

    def _module(self, parts: list[str], job: Job) -> Gone | None:
        """A dotted name that starts at our top-level package, or is too long to be by chance."""
        if len(parts) < 2 or self._code.modules(".".join(parts)):
            return None
        if any(self._may_export(p, parts[-1]) for p in self._code.modules(".".join(parts[:-1]))):
            return None
        ever, ending = self._past.paths(job), "/".join(parts)
        formers = [
            path
            for file in (f"{ending}.py", f"{ending}/__init__.py")
            for path in ever.ending(file)
            if (len(parts) > 2 or f"{path.removesuffix(file)}__init__.py" not in ever.paths)
            and not is_aside(path, self._files)
        ]
        return max(self._deleted(formers, job), key=_recency, default=None)

    def _deleted(self, paths: list[str], job: Job) -> Iterator[Gone]:
        history = self._past.history
        if any(self._is_there(path) for path in paths):
            return
        for path in paths:
            if fate := history.path_fate(path, job):
                before = fate.commit.parents[0] if fate.commit.parents else fate.commit.id
                yield Gone(Symbol(path), before, fate.commit, fate.successor)
            elif path in self._committed.paths:
                yield Gone(Symbol(path), history.head, None, self._moved_file(path))

    def _name(
        self, name: str, qualifiers: list[str], mention: Mention, origin: str, job: Job
    ) -> Gone | None:
        if name.startswith("__") or (name in _OF_PYTHON and not qualifiers):
            return None
        removals = self._past.removals(name, job)
        if not removals or (not qualifiers and self._code.uses(name, removals[0].path)):
            return None
        if homes := self._homes(name, qualifiers):
            removals = [removal for removal in removals if removal.path in homes]
        elif self._code.uses(name):
            return None
        for removal in sorted(removals, key=lambda removal: removal.path != origin):
            is_unread = removal.path not in self._files and self._is_there(removal.path)
            if removal.after is None and is_unread:
                return None
            for qualname, kind in self._past.names_at(removal.before, removal.path).items():
                former = Symbol(removal.path, qualname)
                if (
                    qualname.rpartition(".")[2] == name
                    and self._is_near(removal.path, origin)
                    and _is_meant(former, kind, qualifiers, mention)
                    and (homes or not self._is_in_other_code(name))
                ):
                    return self._gone(former, removal, job)
        return None

    def _homes(self, name: str, qualifiers: list[str]) -> list[str]:
        """The file of the module or class that the text names, if that surely lacks the name."""
        if not qualifiers:
            return []
        owners = self._code.named(qualifiers[-1])
        if len(owners) == 1 and not self._inherits(owners[0]):
            return [] if self._code.uses(name, owners[0].path) else [owners[0].path]
        modules = self._code.modules(".".join(qualifiers))
        is_absent = len(modules) == 1 and not self._may_export(modules[0], name)
        is_module = is_absent and self._code.import_name(modules[0]) == ".".join(qualifiers)
        return (
            modules if is_module and not self._code.modules(".".join([*qualifiers, name])) else []
        )

    def _may_export(self, path: str, name: str) -> bool:
        if self._code.uses(name, path) or "__getattr__" in self._code.notes[path].qualnames:
            return True
        return b"import *" in self._files.read(path).data

    def _inherits(self, owner: Symbol) -> bool:
        source = self._files.read(owner.path)
        found = find_definition(source, owner.qualname)
        return not found or not re.match(
            rb"(?:\((?:object)?\))?:", source.data[source.offset(found.name_span.end) :]
        )

    def _gone(self, former: Symbol, removal: Removal, job: Job) -> Gone:
        if fate := self._past.fate(former, removal, job):
            return Gone(former, removal.before, fate.commit, fate.successor)
        return Gone(former, removal.before, None, self._moved_symbol(former))

    def _moved_symbol(self, former: Symbol) -> Symbol | None:
        """Where the work tree has it: the same code under a new name, or the name elsewhere."""
        history = self._past.history
        source = history.source_at(history.head, former.path)
        then = fingerprints(source) if source else {}
        now = fingerprints(self._files.read(former.path))
        behaviour = then[former.qualname].behaviour if former.qualname in then else None
        renamed = [q for q in now.keys() - then.keys() if now[q].behaviour == behaviour]
        found = [Symbol(former.path, q) for q in renamed] or [
            symbol
            for symbol in self._code.named(former.name)
            if symbol.qualname not in self._past.names_at(history.head, symbol.path)
        ]
        return found[0] if len(found) == 1 else None

    def _moved_file(self, path: str) -> Symbol | None:
        history = self._past.history
        then = history.source_at(history.head, path)
        new = [file for file in self._files.paths if file not in self._committed.paths]
        same = [
            file
            for file in new
            if then and self._files.read(file).data.split() == then.data.split()
        ]
        found = same or [file for file in new if file.endswith(f"/{posixpath.basename(path)}")]
        return Symbol(found[0]) if len(found) == 1 else None

    def _is_near(self, former: str, origin: str) -> bool:
        """Tests and examples use any name, so theirs count only for the texts beside them."""
        is_beside = posixpath.dirname(former) == posixpath.dirname(origin)
        return is_beside or not is_aside(former, self._files)

    def _is_there(self, path: str) -> bool:
        """Also what Stemma does not read, because it is ignored, excluded or not checked out."""
        return (
            path in self._present.paths
            or os.path.islink(file := self._files.root / path)
            or os.path.isfile(file)
            or any(f.suffix != ".pyc" and f.is_file() for f in file.rglob("*"))
            or path in self._past.not_checked_out.paths
        )

    def _is_in_other_code(self, name: str) -> bool:
        word = re.compile(rb"\b%b\b" % name.encode())
        texts = (self._files.read(path).data for path in self._other_code)
        return any(name.encode() in text and word.search(text) for text in texts)

    @cached_property
    def _other_code(self) -> list[str]:
        return [
            p for p in self._files.paths if _OTHER_CODE.search(p) and not is_aside(p, self._files)
        ]

    @cached_property
    def _present(self) -> PathIndex:
        return PathIndex(self._files.paths)

    @cached_property
    def _committed(self) -> PathIndex:
        return PathIndex(self._past.history.paths_at(self._past.history.head))


def _is_meant(former: Symbol, kind: str, qualifiers: list[str], mention: Mention) -> bool:
    """Whether the words can only mean this definition, and not a namesake of someone else's."""
    owners = former.qualname.split(".")[:-1]
    qualifiers = [part for part in qualifiers if part not in ("self", "cls")]
    if qualifiers and set(qualifiers) <= {*module_of(former.path).split("."), *owners}:
        return True
    if qualifiers:
        is_instance = kind == "method" and len(qualifiers) == 1 and qualifiers[0].islower()
        return is_instance and looks_like_code(former.name)
    if kind == "variable":
        return looks_like_code(former.name) and (former.name.isupper() or mention.is_marked)
    is_outermost = not owners and len(former.name) >= _SHORTEST_PLAIN_NAME
    return looks_like_code(former.name) or (mention.is_marked and is_outermost)


def _recency(gone: Gone) -> float:
    return gone.commit.time if gone.commit else float("inf")
