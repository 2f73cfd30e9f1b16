"""The facts of a file: a table of expressions, and the definitions and sites that point into it.

Local variables are gone by now: a use points straight at the expressions that can reach it.
"""

import struct
from collections.abc import Iterator
from itertools import count
from typing import Literal as OneOf

from msgspec import Struct

Ref = int
"""A place in `Facts.nodes`. Every integer in a node is one, and points at an earlier node."""

_TAGS = count()


class Node(Struct, frozen=True, array_like=True, gc=False, tag=lambda _: next(_TAGS)):
    """An expression. Equal expressions of a file are one node."""


class Nothing(Node, frozen=True):
    """`None`, or what we cannot follow."""


class Literal(Node, frozen=True):
    """A string, number or truth value."""


class Number(Node, frozen=True):
    """A whole number that picks from a tuple."""

    text: str


class Pattern(Node, frozen=True):
    """A string that is put together at run time, from a known start or end."""

    prefix: str
    suffix: str


class Global(Node, frozen=True):
    name: str


class Import(Node, frozen=True):
    module: str
    """With the dots of a relative import."""
    name: str = ""


class Defined(Node, frozen=True):
    qualname: str


class Parameter(Node, frozen=True):
    function: str
    name: str


class Receiver(Node, frozen=True):
    """`self` or `cls`."""

    owner: str
    is_class: bool


class Super(Node, frozen=True):
    receiver: Ref


class Attribute(Node, frozen=True):
    owner: Ref
    name: str


class Store(Node, frozen=True):
    owner: Ref
    name: str
    value: Ref


class Dispatch(Node, frozen=True):
    """`getattr` with a name that is not spelled out."""

    owner: Ref
    name: Ref


class Call(Node, frozen=True):
    callee: Ref
    arguments: tuple[Ref, ...] = ()
    """The positional ones, up to the first `*`."""
    keywords: tuple[tuple[str, Ref], ...] = ()
    """`*` and `**` stand for what is unpacked."""


class Decorate(Node, frozen=True):
    decorator: Ref
    target: Ref


class Index(Node, frozen=True):
    owner: Ref
    index: Ref


class Operation(Node, frozen=True):
    """Syntax that calls a special method of its operand."""

    method: str
    operand: Ref
    other: Ref = 0


class Element(Node, frozen=True):
    iterable: Ref
    is_async: bool = False


class Entered(Node, frozen=True):
    manager: Ref
    is_async: bool


class Either(Node, frozen=True):
    options: tuple[Ref, ...]


class Display(Node, frozen=True):
    """A list, set or dictionary."""

    items: Ref
    keys: Ref | None = None


class Tuple(Node, frozen=True):
    items: tuple[Ref, ...]


class Lambda(Node, frozen=True):
    result: Ref


class Declared(Node, frozen=True):
    """A value with an annotation."""

    annotation: Ref
    value: Ref = 0


class Narrowed(Node, frozen=True):
    """A value for which `isinstance` holds, or does not."""

    classes: Ref
    value: Ref
    holds: bool


AnyNode = (
    Nothing | Literal | Number | Pattern | Global | Import | Defined | Parameter | Receiver | Super
    | Attribute | Store | Dispatch | Call | Decorate | Index | Operation | Element | Entered
    | Either | Display | Tuple | Lambda | Declared | Narrowed
)  # fmt: skip

NAMES = frozenset({Global, Import, Defined, Decorate})
"""The nodes that name a definition, as against those that only hold one."""

NOTHING: Ref = 0
LITERAL: Ref = 1

Role = OneOf["function", "method", "classmethod", "property", "fixture"]
Body = OneOf["code", "empty", "abstract"]
"""Only a method's is ever other than code."""


class FunctionFacts(Struct, array_like=True, gc=False):
    role: Role
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    annotation: Ref = NOTHING
    returns: Ref = NOTHING
    yields: Ref | None = None
    body: Body = "code"
    alias: str = ""
    """The name that a fixture is given in place of its own."""


class ClassFacts(Struct, array_like=True, gc=False):
    bases: tuple[Ref, ...]
    members: tuple[str, ...] = ()
    """The names that its body binds."""
    annotated: tuple[str, ...] = ()
    """In order, since a dataclass takes them as arguments."""
    fields: tuple[str, ...] = ()
    """The names that its methods store on `self`."""


class Facts(Struct, array_like=True, gc=False):
    nodes: list[AnyNode]
    bindings: dict[str, Ref]
    """The names of the module and of its classes, by qualified name."""
    fields: dict[str, Ref]
    """What methods store on `self`, by `Class.name`."""
    functions: dict[str, FunctionFacts]
    classes: dict[str, ClassFacts]
    stars: list[str]
    """The modules of `from … import *`."""
    exported: list[str] | None
    """`__all__`, if it is a plain list."""
    imported: list[str]
    """The top-level packages that it imports."""
    sites: dict[str, bytes]
    """By the definition that holds them, five numbers each: a node and a span."""

    def sites_in(self, owner: str) -> Iterator[tuple[Ref, int, int, int, int]]:
        return struct.iter_unpack("5I", self.sites.get(owner, b""))


def is_test(qualname: str) -> bool:
    return qualname.rpartition(".")[2].startswith("test")
