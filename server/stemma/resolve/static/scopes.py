"""What each scope of a file binds, and where it refers to names."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from tree_sitter import Node

from stemma.syntax.parse import parse_tolerantly, text_of
from stemma.syntax.source import Source

_TARGET_FIELDS = {
    "assignment": "left",
    "for_in_clause": "left",
    "for_statement": "left",
    "named_expression": "name",
}
_PATTERNS = frozenset(
    {
        "as_pattern_target",
        "dictionary_splat_pattern",
        "list",
        "list_pattern",
        "list_splat_pattern",
        "parenthesized_expression",
        "pattern_list",
        "tuple",
        "tuple_pattern",
    }
)


class Imported(NamedTuple):
    module: str
    """With its leading dots."""
    name: str | None
    """None where the module itself is imported."""
    node: Node
    """The dotted name that follows `import`."""


@dataclass(eq=False)
class Binding:
    name: str
    kind: Literal["function", "class", "import", "variable", "parameter", "attribute"]
    owner: "Scope"
    node: Node
    """The name, where it is bound."""
    statement: Node
    body: "Scope | None" = None
    imported: Imported | None = None

    @property
    def qualname(self) -> str:
        return f"{self.owner.qualname}.{self.name}".lstrip(".")

    @property
    def decorators(self) -> list[str]:
        """The last name of each, as `cache` for `@functools.cache`."""
        nodes = [node for node in self.statement.children if node.type == "decorator"]
        return [text_of(node)[1:].partition("(")[0].rpartition(".")[2].strip() for node in nodes]

    @property
    def is_property(self) -> bool:
        return any(name.endswith("property") for name in self.decorators)


@dataclass(eq=False)
class Scope:
    """Comprehensions and lambdas count as part of the scope around them."""

    kind: Literal["module", "class", "function"]
    path: str
    qualname: str
    node: Node
    parent: "Scope | None" = None
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    """A class also holds the attributes that its methods give to `self`."""
    star_imports: list[str] = field(default_factory=list)
    names: list[Node] = field(default_factory=list)
    attributes: list[Node] = field(default_factory=list)
    calls: list[Node] = field(default_factory=list)
    dictionaries: list[Node] = field(default_factory=list)
    choices: list[Node] = field(default_factory=list)
    """Its `if` and `match` statements."""
    children: list["Scope"] = field(default_factory=list)

    def walk(self) -> Iterator["Scope"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def all_bindings(self) -> Iterator[Binding]:
        """Those of the scopes inside it too."""
        return (one for scope in self.walk() for each in scope.bindings.values() for one in each)

    @cached_property
    def by_qualname(self) -> dict[str, Binding]:
        return {binding.qualname: binding for binding in self.all_bindings()}

    @property
    def module(self) -> "Scope":
        return self.parent.module if self.parent else self

    @property
    def receiver(self) -> str | None:
        """The name of `self` or `cls`, in a method."""
        first = next(iter(self.bindings.values()), None)
        is_method = self.kind == "function" and self.parent and self.parent.kind == "class"
        return first[0].name if is_method and first and first[0].kind == "parameter" else None


@lru_cache(maxsize=512)
def read_scopes(path: str, data: bytes) -> Scope:
    root = parse_tolerantly(Source(data.decode("utf-8", "surrogatepass")))
    module = Scope("module", path, "", root)
    stack = [(root, module)]
    while stack:
        node, scope = stack.pop()
        stack += reversed(_visit(node, scope))
    return module


def tokens_of(node: Node, *, only_behaviour: bool = False) -> list[str]:
    """What the code says, without layout, comments and choice of quotes, or even docstrings."""
    found, stack = [], [node]
    while stack:
        node = stack.pop()
        if node.child_count and node.type not in ("string_content", "format_specifier"):
            inside = [child for child in node.children if child.type != "comment"]
            if only_behaviour:
                inside = [child for child in inside if not _is_documentation(child)]
            found += [f"<{len(inside)}>"] if node.type == "block" else []
            stack += reversed(inside)
        elif node.type != "line_continuation":
            is_quote = node.type in ("string_start", "string_end")
            found.append(text_of(node).replace("'", '"') if is_quote else text_of(node))
    return found


def _is_documentation(node: Node) -> bool:
    is_annotation = node.type in ("type", "->") or (
        node.type == ":" and node.next_sibling is not None and node.next_sibling.type == "type"
    )
    is_lone_string = node.type == "expression_statement" and node.children[0].type == "string"
    return is_lone_string or is_annotation


def parameter_name(parameter: Node) -> Node | None:
    while parameter.type != "identifier" and parameter.named_children:
        parameter = parameter.named_children[0]
    return parameter if parameter.type == "identifier" else None


def _visit(node: Node, scope: Scope) -> list[tuple[Node, Scope]]:
    """Note what a node binds or uses, and return what is still to be read in it."""
    inside = node.named_children
    match node.type:
        case "identifier":
            scope.names.append(node)
        case "function_definition" | "class_definition":
            return _definition(node, scope)
        case "import_statement" | "import_from_statement":
            _import(node, scope)
            inside = []
        case "attribute":
            scope.attributes.append(node)
            inside = inside[:1]
        case "keyword_argument":
            inside = inside[1:]
        case "call":
            scope.calls.append(node)
        case "dictionary":
            scope.dictionaries.append(node)
        case "if_statement" | "match_statement":
            scope.choices.append(node)
        case "as_pattern_target":
            inside = _bind_target(node, node, scope)
        case "lambda_parameters":
            inside = _bind_parameters(node, scope)
        case "dotted_name" if len(inside) == 1:  # In a `case`, where it captures.
            inside = _bind_target(inside[0], node, scope) if _captures(node) else inside
        case "dotted_name":
            inside = inside[:1]
        case kind if kind in _TARGET_FIELDS:
            target = node.child_by_field_name(_TARGET_FIELDS[kind])
            rest = [child for child in inside if child != target]
            inside = [*_bind_target(target, node, scope), *rest] if target else rest
    return [(child, scope) for child in inside]


def _captures(name: Node) -> bool:
    return name.parent is not None and name.parent.type != "class_pattern"


def _bind(binding: Binding) -> None:
    binding.owner.bindings.setdefault(binding.name, []).append(binding)


def _bind_target(target: Node, statement: Node, scope: Scope) -> list[Node]:
    if target.type == "identifier":
        _bind(Binding(text_of(target), "variable", scope, target, statement))
        return []
    if target.type in _PATTERNS:
        return [n for part in target.named_children for n in _bind_target(part, statement, scope)]
    if target.type == "attribute" and scope.parent:
        holder, name = target.named_children[0], target.named_children[-1]
        if text_of(holder) == scope.receiver:
            _bind(Binding(text_of(name), "attribute", scope.parent, name, statement))
            return [holder]
    return [target]


def _bind_parameters(parameters: Node, scope: Scope) -> list[Node]:
    """Returns their annotations and defaults."""
    for parameter in parameters.named_children:
        if name := parameter_name(parameter):
            _bind(Binding(text_of(name), "parameter", scope, name, parameter))
    return [
        part for parameter in parameters.named_children for part in parameter.named_children[1:]
    ]


def _definition(node: Node, scope: Scope) -> list[tuple[Node, Scope]]:
    name, block = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or block is None:
        return []
    kind: Literal["class", "function"] = "class" if node.type == "class_definition" else "function"
    body = Scope(kind, scope.path, f"{scope.qualname}.{text_of(name)}".lstrip("."), node, scope)
    whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
    scope.children.append(body)
    _bind(Binding(text_of(name), kind, scope, name, whole, body))
    outside = [n for n in node.named_children if n not in (name, block) and n.type != "parameters"]
    if parameters := node.child_by_field_name("parameters"):
        outside += _bind_parameters(parameters, body)
    return [*((part, scope) for part in outside), (block, body)]


def _import(statement: Node, scope: Scope) -> None:
    origin = statement.child_by_field_name("module_name")
    module = "".join(text_of(origin).split()) if origin else ""
    if any(child.type == "wildcard_import" for child in statement.children):
        scope.star_imports.append(module)
    for item in statement.children_by_field_name("name"):
        dotted, alias = item.child_by_field_name("name") or item, item.child_by_field_name("alias")
        name, words = alias or dotted.named_children[0], text_of(dotted)
        imported = Imported(module, words, dotted) if origin else Imported(words, None, dotted)
        _bind(Binding(text_of(name), "import", scope, name, statement, imported=imported))
