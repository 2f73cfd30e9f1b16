"""All that is known of one file, kept encoded so that a stored graph opens at once."""

from functools import lru_cache

from msgspec import Raw, Struct, msgpack

from stemma.graph.facts.model import Facts
from stemma.graph.inference.values import Values
from stemma.syntax.files import Stamp
from stemma.syntax.outline import Definition
from stemma.syntax.source import Span


class Extract(Struct, frozen=True, array_like=True, gc=False):
    """What follows from a file's text alone."""

    digest: str
    non_ascii_lines: frozenset[int]
    facts: bytes
    definitions: bytes
    failure: str = ""
    """Why there are no facts. A fault of ours in one file must not cost the whole graph."""


class Outcome(Struct, frozen=True, array_like=True, gc=False):
    """The result of one pass over a file: a table, with the packed keys that are in it."""

    table: bytes = msgpack.encode({})
    keys: bytes = b""
    reads: bytes = b""
    """The packed keys that the pass has read. It is repeated when one of them changes."""
    failure: str = ""


class Record(Struct, frozen=True, array_like=True, gc=False):
    stamp: Stamp | None
    """None if the text came from a buffer."""
    extract: Extract
    flows: Outcome = Outcome()
    calls: Outcome = Outcome()
    """By callee, written as `path::qualname`."""


class Calls(Struct, frozen=True, array_like=True, gc=False):
    """An edge, without the callee that it is filed under."""

    caller: str
    kind: str
    is_one_of_many: bool
    """Whether each of its sites has very many other targets."""
    sites: tuple[Span, ...]


_FACTS = msgpack.Decoder(Facts)
_DEFINITIONS = msgpack.Decoder(list[Definition])
_TABLE = msgpack.Decoder(dict[str, Raw])
VALUES = msgpack.Decoder(Values)
CALLS = msgpack.Decoder(list[Calls])


@lru_cache(maxsize=2048)
def decode_facts(data: bytes) -> Facts:
    return _FACTS.decode(data)


@lru_cache(maxsize=512)
def decode_definitions(data: bytes) -> dict[str, Definition]:
    """Of two definitions with one name the last counts, as among overloads."""
    return {definition.qualname: definition for definition in _DEFINITIONS.decode(data)}


@lru_cache(maxsize=2048)
def decode_table(data: bytes) -> dict[str, Raw]:
    return _TABLE.decode(data)
