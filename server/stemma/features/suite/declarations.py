"""What the text of one file tells pytest."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from tree_sitter import Node

from stemma.core.job import Job
from stemma.core.workers import batched
from stemma.features.snapshot import Snapshot
from stemma.syntax.outline import definitions_in
from stemma.syntax.parse import parse_tolerantly, text_of
from stemma.syntax.source import Source

_SHELF = "test declarations"
_BATCH = 100

_FIXTURE = re.compile(r"@\s*(?:\w+\.)*(?:\w+_)?fixture\b")
_RENAMED = re.compile(r"""\bname\s*=\s*["'](\w+)["']""")
_AUTOUSE = re.compile(r"\bautouse\s*=\s*(?!False\b)\w")
_BY_NAME = re.compile(r"\b(?:usefixtures|getfixturevalue)\s*\(([^)]*)")
_QUOTED = re.compile(r"""["'](\w+)["']""")


class Declaration(msgspec.Struct, array_like=True):
    """A module, class or function, outside any function."""

    line: int = 0
    is_function: bool = False
    requests: tuple[str, ...] = ()
    """The fixtures that it asks for."""
    fixture: str | None = None
    """The name under which it is a fixture."""
    is_autouse: bool = False
    is_abstract: bool = False
    bases: tuple[str, ...] = ()
    """As dotted names."""
    assigns: dict[str, str] = {}
    """The start of each value that its body gives to a name."""
    members: list[str] = []


Declarations = dict[str, Declaration]
"""By qualified name."""


def declarations_of(snapshot: Snapshot, paths: Sequence[str], job: Job) -> dict[str, Declarations]:
    sources = {path: snapshot.files.read(path) for path in paths}
    stored = snapshot.cache.get_many(_SHELF, (source.digest for source in sources.values()))
    missing = list({s.digest: s for s in sources.values() if s.digest not in stored}.values())
    batches = batched(missing, _BATCH)
    is_much = len(batches) > 1
    for batch in (
        snapshot.workers.map(_encoded, batches, job) if is_much else map(_encoded, batches)
    ):
        snapshot.cache.put_many(_SHELF, batch)
        stored |= batch
        job.report("Reading the tests", len(stored), len(sources))
    decoder = msgspec.msgpack.Decoder(Declarations)
    return {path: decoder.decode(stored[source.digest]) for path, source in sources.items()}


def _encoded(sources: Sequence[Source]) -> dict[str, bytes]:
    return {source.digest: msgspec.msgpack.encode(_read(source)) for source in sources}


def _read(source: Source) -> Declarations:
    root = parse_tolerantly(source)
    found = {"": _scope(root, [])}
    for definition, whole in definitions_in(root):
        outer, _, name = definition.qualname.rpartition(".")
        if outer not in found or found[outer].is_function:
            continue
        node = whole.child_by_field_name("definition") or whole
        decorators = [text_of(child) for child in whole.children if child.type == "decorator"]
        if definition.kind == "class":
            declaration = _scope(node.child_by_field_name("body") or node, decorators)
            bases = node.child_by_field_name("superclasses")
            declaration.bases = tuple(map(_base_name, bases.named_children if bases else ()))
        else:
            declaration = _function(name, node, decorators)
        declaration.line = definition.name_span.line
        found[definition.qualname] = declaration
        found[outer].members.append(name)
    return found


def _base_name(base: Node) -> str:
    return text_of(base).partition("[")[0]


def _scope(body: Node, decorators: list[str]) -> Declaration:
    assigns = dict(_assignments(body))
    requests = _named_fixtures(" ".join([*decorators, assigns.get("pytestmark", "")]))
    return Declaration(requests=requests, assigns={n: value[:8] for n, value in assigns.items()})


def _function(name: str, node: Node, decorators: list[str]) -> Declaration:
    marker = next((text for text in decorators if _FIXTURE.match(text)), "")
    renamed = _RENAMED.search(marker)
    return Declaration(
        is_function=True,
        requests=(*_parameters(node), *_named_fixtures(" ".join([*decorators, text_of(node)]))),
        fixture=(renamed[1] if renamed else name) if marker else None,
        is_autouse=bool(_AUTOUSE.search(marker)),
        is_abstract=any(text.endswith("abstractmethod") for text in decorators),
    )


def _assignments(body: Node) -> Iterator[tuple[str, str]]:
    for statement in body.named_children:
        node = statement.named_children[0] if statement.type == "expression_statement" else None
        if node and node.type == "assignment":
            name, value = node.child_by_field_name("left"), node.child_by_field_name("right")
            if name and value:
                yield text_of(name), text_of(value)


def _parameters(function: Node) -> Iterator[str]:
    """Those without a default, which are the ones that pytest fills."""
    parameters = function.child_by_field_name("parameters")
    for parameter in parameters.named_children if parameters else ():
        name = parameter.named_children[0] if parameter.type == "typed_parameter" else parameter
        if name.type == "identifier" and text_of(name) not in ("self", "cls"):
            yield text_of(name)


def _named_fixtures(text: str) -> tuple[str, ...]:
    return tuple(name for call in _BY_NAME.findall(text) for name in _QUOTED.findall(call))
