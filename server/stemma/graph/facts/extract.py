"""Reading a file's definitions and imports, and with them all of its facts."""

import re
from array import array
from collections import deque

from tree_sitter import Node

from stemma.graph.facts import model
from stemma.graph.facts.model import NOTHING, Body, ClassFacts, Facts, FunctionFacts, Ref, Role
from stemma.graph.facts.reader import parts_of
from stemma.graph.facts.scope import Scope
from stemma.graph.facts.statements import Statements
from stemma.syntax.outline import Definition, Kind
from stemma.syntax.parse import parse_tolerantly, span_of
from stemma.syntax.source import Source

_ALL = re.compile(rb"^__all__\b.*", re.MULTILINE)
_PLAIN_ALL = re.compile(rb"^__all__[^=\n]*=\s*[\[(]([^][()*]*)[\])][ \t]*\r?$", re.MULTILINE)
_QUOTED_NAME = re.compile(rb"""["'](\w+)["']""")
_BARE_PARAMETERS = ("identifier", "list_splat_pattern", "dictionary_splat_pattern")
_FIXTURE_NAME = re.compile(r"""\bname\s*=\s*["'](\w+)""")
_ACCESSORS = ("setter", "getter", "deleter")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def extract(source: Source) -> tuple[Facts, list[Definition]]:
    """Whatever can be read of any text."""
    reader = _Definitions(source.data)
    reader.read_file(parse_tolerantly(source))
    either = reader.either
    for name in reader.module.values.keys() | reader.global_stores.keys():
        reader.bindings[name] = reader.module.values.get(name, NOTHING)
    for name, stored in reader.global_stores.items():
        reader.bindings[name] = either([reader.bindings[name], *stored])
    for field in sorted(reader.fields):
        owner, _, name = field.rpartition(".")
        reader.classes[owner].fields += (name,)
    facts = Facts(
        nodes=reader.table.nodes,
        bindings=dict(sorted(reader.bindings.items())),
        fields={name: either(stored) for name, stored in reader.fields.items()},
        functions=reader.functions,
        classes=reader.classes,
        stars=reader.stars,
        exported=_exported(source.data),
        imported=sorted(reader.imported),
        sites={
            owner: array("I", sites).tobytes() for owner, sites in reader.sites.items() if sites
        },
    )
    return facts, reader.definitions


def _exported(data: bytes) -> list[str] | None:
    plain = _PLAIN_ALL.search(data) if b"__all__" in data else None
    if plain is None or len(_ALL.findall(data)) > 1:
        return None
    return [name.decode() for name in _QUOTED_NAME.findall(plain[1])]


class _Definitions(Statements):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.bindings: dict[str, Ref] = {}
        self.functions: dict[str, FunctionFacts] = {}
        self.classes: dict[str, ClassFacts] = {}
        self.stars: list[str] = []
        self.imported: set[str] = set()
        self.sites: dict[str, list[int]] = {"": self.module.sites}
        self.definitions: list[Definition] = []
        self._bodies: deque[tuple[Scope, Node]] = deque()

    def read_file(self, root: Node) -> None:
        """A function is read after the code around it, whose names are all known by then."""
        self.read_whole(self.module, root)
        while self._bodies:
            scope, body = self._bodies.popleft()
            self.read_whole(scope, body)
            function = self.functions[scope.qualname]
            function.returns = self.either([function.returns, *scope.returns])
            if scope.yields:
                function.yields = self.either([function.yields or NOTHING, *scope.yields])

    def on_import_statement(self, node: Node) -> None:
        for part in node.children_by_field_name("name"):
            module, alias = self._aliased(part)
            top = module.partition(".")[0]
            self.imported.add(top)
            whole = self.add(model.Import(module))
            self.bind(alias or top, whole if alias else self.add(model.Import(top)))

    def on_import_from_statement(self, node: Node) -> None:
        module = "".join(self.text(node.child_by_field_name("module_name")).split())
        self.imported.add(module.partition(".")[0])
        names = node.children_by_field_name("name")
        for part in names:
            name, alias = self._aliased(part)
            self.bind(alias or name, self.add(model.Import(module, name)))
        if not names:
            self.stars.append(module)

    def on_decorated_definition(self, node: Node) -> None:
        decorators = [
            expression
            for part in node.named_children
            if part.type == "decorator"
            for expression in parts_of(part)[:1]
        ]
        if (definition := node.child_by_field_name("definition")) is not None:
            self._define(definition, node, decorators)

    def on_function_definition(self, node: Node) -> None:
        self._define(node, node, [])

    on_class_definition = on_function_definition

    def _define(self, node: Node, whole: Node, decorators: list[Node]) -> None:
        name_node, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name_node is None or body is None:
            return
        name, outer = self.text(name_node) or "?", self.scope
        is_class = node.type == "class_definition"
        inner = Scope(self.table, "class" if is_class else "function", outer.qualify(name), outer)
        inner.sites = self.sites.setdefault(inner.qualname, [])
        kind: Kind = "method" if outer.kind == "class" and not is_class else inner.kind
        self.definitions.append(
            Definition(inner.qualname, kind, span_of(whole), span_of(name_node))
        )
        applied = [(self.read(d), _callee_name(d)) for d in decorators]
        if is_class:
            self._class(node, body, inner)
        else:
            labels = [self.text(where) for _, where in applied]
            self._function(node, inner, _role(name, kind, labels))
            if kind == "method":
                is_marked = "abstractmethod" in labels
                self.functions[inner.qualname].body = "abstract" if is_marked else self._body(body)
            if "fixture" in labels:
                named = _FIXTURE_NAME.search(self.text(decorators[labels.index("fixture")]))
                self.functions[inner.qualname].alias = named[1] if named else ""
            self._bodies.append((inner, body))
        value = self.add(model.Defined(inner.qualname))
        for decorator, where in reversed(applied):
            if self.text(where) not in _ACCESSORS:
                decorated = self.add(model.Decorate(decorator, value), decorator, value)
                value = self.site(decorated, where) or value
        self.bind(name, value)

    def _class(self, node: Node, body: Node, inner: Scope) -> None:
        parts = parts_of(node.child_by_field_name("superclasses"))
        given = [(part.type, self.read(part)) for part in parts]
        facts = ClassFacts(tuple(ref for kind, ref in given if kind != "keyword_argument"))
        outer, self.scope = self.scope, inner
        for part, (kind, ref) in zip(parts, given, strict=True):
            if kind == "keyword_argument" and self.text(part.child(0)) == "metaclass":
                self.site(self.add(model.Call(ref), ref), part.child_by_field_name("value"))
        self.read(body)
        self.scope = outer
        for name, value in inner.values.items():
            key = inner.qualify(name)
            self.bindings[key] = self.either([self.bindings.get(key, NOTHING), value])
        earlier = self.classes.get(inner.qualname)
        facts.members = tuple(dict.fromkeys([*(earlier.members if earlier else ()), *inner.values]))
        facts.annotated = tuple(inner.annotated)
        self.classes[inner.qualname] = facts

    def _function(self, node: Node, inner: Scope, role: Role) -> None:
        positional: list[str] = []
        keyword_only: list[str] = []
        names = positional
        inner.receiver = self.scope.receiver
        for part in parts_of(node.child_by_field_name("parameters")):
            where = part if part.type in _BARE_PARAMETERS else part.child(0) or part
            spelled = self.text(where)
            name = spelled.lstrip("*")
            stars = spelled[: len(spelled) - len(name)]
            if stars:
                names = keyword_only
            if not name.isidentifier():
                continue
            names.append(stars or name)
            if len(positional) == 1 and not keyword_only and self._takes_receiver(role):
                receiver = model.Receiver(self.scope.qualname, role == "classmethod")
                inner.receiver = value = self.add(receiver)
            else:
                parameter = model.Parameter(inner.qualname, stars or name)
                value = self._parameter(part, parameter)
                takes_fixtures = role == "fixture" or model.is_test(inner.qualname)
                if takes_fixtures and "default" not in part.type:
                    inner.sites += (self.add(parameter), *span_of(where))
            inner.bind(name, value)
        annotation = self.annotation(node.child_by_field_name("return_type"))
        facts = FunctionFacts(role, tuple(positional), tuple(keyword_only), annotation)
        if earlier := self.functions.get(inner.qualname):
            facts.annotation = self.either([earlier.annotation, annotation])
            if earlier.role == "property":
                facts.role = "property"
        self.functions[inner.qualname] = facts

    def _body(self, body: Node) -> Body:
        if body.named_child_count > 2:
            return "code"
        match [self.text(part) for part in parts_of(body) if not _is_docstring(part)]:
            case [] | ["..." | "pass"]:
                return "empty"
            case [only] if only.startswith("raise NotImplementedError"):
                return "abstract"
        return "code"

    def _takes_receiver(self, role: Role) -> bool:
        return self.scope.kind == "class" and role != "function"

    def _parameter(self, part: Node, parameter: model.Parameter) -> Ref:
        value = self.add(parameter)
        if part.type != "identifier":
            value = self.either([value, self.read_field(part, "value")])
            value = self.declare(self.annotation(part.child_by_field_name("type")), value)
        if parameter.name[0] == "*":
            return self.display(value, model.LITERAL if parameter.name == "**" else None)
        return value

    def _aliased(self, part: Node) -> tuple[str, str]:
        if part.type != "aliased_import":
            return self.text(part), ""
        return self.text(part.child(0)), self.text(part.child_by_field_name("alias"))


def _is_docstring(statement: Node) -> bool:
    return (first := statement.child(0)) is not None and first.type == "string"


def _callee_name(decorator: Node) -> Node:
    """The `c` of `@a.b.c(…)`."""
    node = (decorator.child(0) if decorator.type == "call" else None) or decorator
    return node.child_by_field_name("attribute") or node


def _role(name: str, kind: Kind, decorators: list[str]) -> Role:
    if "fixture" in decorators:
        return "fixture"
    if kind != "method" or "staticmethod" in decorators:
        return "function"
    if any(label.lower().endswith("property") or label in _ACCESSORS for label in decorators):
        return "property"
    if "classmethod" in decorators or name in _IMPLICIT_CLASS_METHODS:
        return "classmethod"
    return "method"
