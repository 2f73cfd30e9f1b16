"""What a definition does, boiled down so that two versions can be compared."""

import hashlib
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from stemma.syntax.parse import parse, text_of
from stemma.syntax.pieces import Pieces
from stemma.syntax.source import Source
from stemma.syntax.spellings import CLOSE, OPEN
from stemma.syntax.tokens import Tokens


class Shape(NamedTuple):
    behaviour: str
    """Equal for versions that differ only cosmetically, or in their name."""
    own_behaviour: str
    """Of a class or module, without its members."""
    docstring: str
    """A fingerprint of its words. Empty without one."""
    parameters: Mapping[str, str]
    """Each with its default, or an empty text."""
    raises: frozenset[str]
    members: Mapping[str, str]
    """Of a class or module, with their behaviour."""
    names: frozenset[str]
    """The names that its own code uses."""
    code_pairs: frozenset[int]
    """Hashes of neighbouring tokens, to measure likeness."""
    prose_pairs: frozenset[int]


@lru_cache(maxsize=32)
def fingerprints(source: Source) -> Mapping[str, Shape]:
    """Of the module and each definition in it, by qualified name."""
    pieces, shapes = Pieces(source), dict[str, Shape]()
    for qualname in reversed(pieces.texts):  # Members first.
        shapes[qualname] = shape_of(pieces, qualname, shapes.__getitem__)
    return shapes


def shape_in(pieces: Pieces, qualname: str) -> Shape:
    """Quicker than `fingerprints` for one definition."""
    return shape_of(pieces, qualname, lambda member: shape_in(pieces, member))


def shape_of(pieces: Pieces, qualname: str, member_shape: Callable[[str], Shape]) -> Shape:
    if qualname not in pieces.containers:
        return _own_shape(pieces.texts[qualname], True, False)
    members = {
        name.rpartition(".")[2]: member_shape(name).behaviour for name in pieces.members(qualname)
    }
    # Imports serve other code, whose changes show by themselves, unless they are all there is.
    own = _own_shape(pieces.own_text(qualname), False, not qualname and not members)
    return own._replace(
        behaviour=_digest([own.behaviour, *map(" ".join, sorted(members.items()))]),
        members=members,
        code_pairs=own.code_pairs | _pairs(w for name in members for w in ("def", name, name)),
    )


def likeness(one: frozenset[int], other: frozenset[int]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0


@lru_cache(maxsize=2048)
def _own_shape(text: bytes, is_function: bool, imports_count: bool) -> Shape:
    root = parse(Source(text.decode("utf-8", "surrogatepass") + "\n"))
    tokens = Tokens(root, is_function)
    imports = sorted(tokens.imports) if imports_count else []
    behaviour = _digest([*tokens.with_locals_numbered(), *imports])
    prose = re.findall(r"\w+", " ".join(tokens.docstrings))
    words = [word for word in tokens.words if not word.startswith((OPEN, CLOSE))]
    return Shape(
        behaviour=behaviour,
        own_behaviour=behaviour,
        docstring=_digest(prose) if prose else "",
        parameters=_parameters(root) if is_function else {},
        raises=frozenset(tokens.raises),
        members={},
        names=frozenset(name for word in words if (name := word.strip('.="')).isidentifier()),
        code_pairs=_pairs(words),
        prose_pairs=_pairs(prose),
    )


def _parameters(root: Node) -> dict[str, str]:
    found: dict[str, str] = {}
    for node in root.named_children:
        function = node.child_by_field_name("definition") or node
        if listed := function.child_by_field_name("parameters"):
            found = {}  # The last definition is the one behind the overloads.
            for parameter in listed.named_children:
                if name := re.match(r"\**\w+", text_of(parameter)):
                    default = parameter.child_by_field_name("value")
                    found[name[0]] = _spelling(default) if default else ""
    return found


def _spelling(node: Node) -> str:
    return re.sub(r'\bu(?=")', "", " ".join(text_of(node).replace("'", '"').split()))


def _pairs(words: Iterable[str]) -> frozenset[int]:
    return frozenset(
        zlib.crc32(f"{one} {other}".encode(errors="replace")) for one, other in pairwise(words)
    )


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(words).encode(errors="replace")).hexdigest()[:16]
