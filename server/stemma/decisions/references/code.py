"""What the Python files of a workspace define, use and cite."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec

from stemma.decisions.references.citations import Citation, citations_in
from stemma.decisions.references.comments import comments_in, owner_of, words_in_code
from stemma.decisions.references.mentions import Mention, claims_in
from stemma.syntax.conventions import is_test_code
from stemma.syntax.files import FileSet, module_of
from stemma.syntax.outline import Symbol, outline
from stemma.syntax.source import Source

_CLAIMS = msgspec.msgpack.Decoder(list[list[Mention]])
_MIGRATION = re.compile(r"(?:^|/)(?:\w*migrations/\d|(?:alembic|migrations)/versions/)")
_ASIDE = re.compile(r"(?:^|/)(?:docs?|examples?|demos?|_?vendor(?:ed)?|third.party)/.*\.(?:py|js)$")


class FileNotes(NamedTuple):
    words: str
    """Those of its code, each between spaces. A string takes far less memory than a set."""
    qualnames: tuple[str, ...]
    """Without what is local to a function."""
    citations: tuple[tuple[str, Citation], ...]
    """Each with the qualname of the definition that makes it."""
    packed_claims: bytes

    @property
    def claims(self) -> list[list[Mention]]:
        """For each comment and docstring, the names and paths that it says exist."""
        return _CLAIMS.decode(self.packed_claims)


def notes_of(source: Source) -> FileNotes:
    functions = {d.qualname for d in outline(source) if d.kind != "class"}
    outer = (d.qualname for d in outline(source) if d.qualname.rpartition(".")[0] not in functions)
    citations = tuple(
        (owner_of(source, comment), citation)
        for comment in comments_in(source)
        for citation in citations_in(comment.passage)
    )
    words = " ".join(["", *sorted(words_in_code(source)), ""])
    prose = (comment.passage for comment in comments_in(source) if not comment.is_disabled_code)
    packed = msgspec.msgpack.encode(list(filter(None, map(claims_in, prose))))
    return FileNotes(words, tuple(dict.fromkeys(outer)), citations, packed)


def notes_of_batch(sources: Sequence[bytes]) -> list[FileNotes]:
    return [notes_of(Source(data.decode("utf-8", "surrogatepass"))) for data in sources]


def is_migration(path: str) -> bool:
    """A database migration tells of the past, in its code and in its comments."""
    return _MIGRATION.search(path) is not None


def is_aside(path: str, files: FileSet) -> bool:
    """Whether a file is no part of the product: a test, an example, or another project's code."""
    return is_test_code(path, files) or is_migration(path) or _ASIDE.search(path) is not None


class Code:
    """Never changes its answers. Threads may share it."""

    def __init__(self, notes: Mapping[str, FileNotes]) -> None:
        self.notes = notes

    def named(self, name: str) -> Sequence[Symbol]:
        return self._definitions.get(name, ())

    def uses(self, word: str, path: str | None = None) -> bool:
        """Whether the word is in a file's code, or else in any file's."""
        if path is not None:
            return (
                path in self.notes
                and not is_migration(path)
                and f" {word} " in self.notes[path].words
            )
        return word in self._definitions or word in self._all_words

    def modules(self, dotted: str) -> list[str]:
        """The files that a dotted name may mean."""
        files = self._modules.get(dotted.rpartition(".")[2], ())
        return [path for path in files if f".{module_of(path)}".endswith(f".{dotted}")]

    def import_name(self, path: str) -> str:
        """The dotted name of a module, from its outermost package."""
        folder = posixpath.dirname(path)
        while folder and f"{folder}/__init__.py" in self.notes:
            folder = posixpath.dirname(folder)
        return module_of(path.removeprefix(f"{folder}/"))

    @cached_property
    def _definitions(self) -> dict[str, list[Symbol]]:
        found = defaultdict(list)
        for path, notes in self.notes.items():
            for qualname in () if is_migration(path) else notes.qualnames:
                found[qualname.rpartition(".")[2]].append(Symbol(path, qualname))
        return found

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.notes:
            found[module_of(path).rpartition(".")[2]].append(path)
        return found

    @cached_property
    def _all_words(self) -> frozenset[str]:
        live = (notes for path, notes in self.notes.items() if not is_migration(path))
        return frozenset(word for notes in live for word in notes.words.split())
