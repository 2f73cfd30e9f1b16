"""What a function or class takes, and how a call's arguments fall on that."""

from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, Scope, parameter_name
from stemma.syntax.parse import text_of

_KEEP_THE_SIGNATURE = frozenset(
    {
        "abstractmethod",
        "asynccontextmanager",
        "cache",
        "classmethod",
        "contextmanager",
        "final",
        "lru_cache",
        "override",
        "staticmethod",
    }
)


class Signature(NamedTuple):
    positional: tuple[str, ...]
    keywords: frozenset[str]
    required: tuple[str, ...]
    takes_more: bool = False
    takes_other_keywords: bool = False
    is_async: bool = False

    @property
    def names(self) -> frozenset[str]:
        return self.keywords.union(self.positional)


class Arguments(NamedTuple):
    positional: list[Node]
    keywords: dict[str, Node]
    """The node of each name."""
    has_splat: bool


def signature_of(names: Names, callee: Binding, *, is_bound: bool) -> Signature | None:
    """None where decorators, overloads or unknown bases hide it."""
    if callee.body is None or len(callee.owner.bindings[callee.name]) > 1:
        return None
    if callee.kind == "class":
        return _constructor(names, callee.body)
    if not _KEEP_THE_SIGNATURE.issuperset(callee.decorators):
        return None
    is_bound = (is_bound or "classmethod" in callee.decorators) and callee.owner.kind == "class"
    return _declared(callee.body.node, is_bound and "staticmethod" not in callee.decorators)


def arguments_of(call: Node) -> Arguments:
    given = call.children[-1]
    nodes = given.named_children if given.type == "argument_list" else [given]
    named = [node.children[0] for node in nodes if node.type == "keyword_argument"]
    plain = [n for n in nodes if n.type not in ("keyword_argument", "comment")]
    positional = [node for node in plain if not node.type.endswith("_splat")]
    return Arguments(positional, {text_of(name): name for name in named}, plain != positional)


def misfit(signature: Signature, arguments: Arguments) -> str | None:
    """Why Python would refuse the call."""
    taken = signature.positional[: len(arguments.positional)]
    if len(taken) < len(arguments.positional) and not signature.takes_more:
        return "passes too many positional arguments"
    for name in arguments.keywords:
        if name in taken and name in signature.keywords:
            return f"passes `{name}` twice"
        if name not in signature.keywords and not signature.takes_other_keywords:
            return f"passes `{name}`, which it no longer takes"
    absent = [name for name in signature.required if name not in (*taken, *arguments.keywords)]
    return f"does not pass `{absent[0]}`" if absent and not arguments.has_splat else None


def _declared(definition: Node, is_bound: bool) -> Signature:
    positional: list[str] = []
    keywords: set[str] = set()
    required, stars = [], set()
    parameters = definition.child_by_field_name("parameters")
    nodes = [n for n in parameters.named_children if n.type != "comment"] if parameters else []
    for node in nodes[1:] if is_bound and nodes and text_of(nodes[0])[0] != "*" else nodes:
        text, name = text_of(node), parameter_name(node)
        if text == "/":
            keywords.clear()
        elif text.startswith("*"):
            stars.add("**" if text.startswith("**") else "*args" if name else "*")
        elif name:
            keywords.add(text_of(name))
            positional += [] if stars else [text_of(name)]
            required += [] if node.child_by_field_name("value") else [text_of(name)]
    is_async = definition.children[0].type == "async"
    takes = "*args" in stars, "**" in stars
    return Signature(tuple(positional), frozenset(keywords), tuple(required), *takes, is_async)


def _constructor(names: Names, start: Scope) -> Signature | None:
    fields: dict[str, bool] = {}
    classes = names.mro(start)
    if any("__new__" in scope.bindings for scope in classes):
        return None
    if not _is_record(start):
        for scope in classes:
            if "__init__" in scope.bindings:
                return signature_of(names, scope.bindings["__init__"][0], is_bound=True)
            if _is_record(scope):
                return _constructor(names, scope)
        return None
    for scope in filter(_is_record, reversed(classes)):
        for first, *_ in scope.bindings.values():
            text = "".join(text_of(first.statement).split())
            if first.name == "__init__" or "KW_ONLY" in text or "kw_only" in text:
                return None
            is_field = first.kind == "variable" and first.statement.child_by_field_name("type")
            if is_field and "ClassVar" not in text and "init=False" not in text:
                has_value = first.statement.child_by_field_name("right") is not None
                fields[first.name] = not has_value or ("field(" in text and "default" not in text)
    required = tuple(name for name, is_required in fields.items() if is_required)
    return None if names.is_open(start) else Signature(tuple(fields), frozenset(fields), required)


def _is_record(scope: Scope) -> bool:
    bases, whole = scope.node.child_by_field_name("superclasses"), scope.node.parent
    decorators = [text_of(n) for n in whole.children if n.type == "decorator"] if whole else []
    is_dataclass = any("dataclass" in text for text in decorators)
    return is_dataclass or bool(bases and text_of(bases).endswith("NamedTuple)"))
