"""What a name means in one version of a project, as far as that is certain."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from stemma.resolve.static.scopes import Binding, Scope, read_scopes
from stemma.syntax.files import FileSet
from stemma.syntax.parse import text_of

_DEEPEST = 12
_PLAIN_BASES = frozenset({"ABC", "Enum", "Generic", "IntEnum", "NamedTuple", "Protocol", "object"})


class Value(NamedTuple):
    """A module, a class or one of its instances: something that has members."""

    scope: Scope
    is_instance: bool = False


Meaning = Binding | Scope
"""A scope stands for a module."""


class Names:
    def __init__(self, files: FileSet) -> None:
        self.files = files
        self._modules: dict[str, Scope] = {}

    def module(self, path: str) -> Scope | None:
        if path not in self._modules and path in self.files:
            self._modules[path] = read_scopes(path, self.files.read(path).data)
        return self._modules.get(path)

    def binding(self, path: str, qualname: str) -> Binding | None:
        module = self.module(path)
        return module.by_qualname.get(qualname) if module else None

    def module_name(self, path: str) -> str:
        """The name under which other code would import a file."""
        *folders, stem = path.removesuffix(".py").split("/")
        packages = (n for n in range(len(folders)) if self._is_package(folders[: n + 1]))
        first = next(packages, 1 if folders[:1] == ["src"] else 0)
        return ".".join([*folders[first:], stem]).removesuffix(".__init__")

    def imported_module(self, name: str, importer: str) -> Scope | None:
        words = name.lstrip(".")
        level, folders = len(name) - len(words), importer.split("/")[:-1]
        if level or not self._is_package(folders):
            start = folders[: max(0, len(folders) + 1 - max(level, 1))]
            stem = "/".join([*start, *filter(None, words.split("."))])
            found = self.module(f"{stem}/__init__.py".lstrip("/")) or self.module(f"{stem}.py")
            if found or level:
                return found
        return self.module(self._paths_by_name.get(words, ""))

    def lookup(self, scope: Scope, name: str) -> Meaning | None:
        """What a bare name refers to in a scope."""
        outer = scope
        while outer.parent:
            is_visible = outer is scope or outer.kind != "class"
            found = [b for b in outer.bindings.get(name, ()) if b.kind != "attribute"]
            if is_visible and found:
                return found[-1]
            outer = outer.parent
        return self._global(outer, name, 0)

    def member(self, holder: Scope, name: str, depth: int = 0) -> Meaning | None:
        if holder.kind == "class":
            return next((c.bindings[name][0] for c in self.mro(holder) if name in c.bindings), None)
        found = self._global(holder, name, depth)
        is_own_import = (
            isinstance(found, Binding) and found.imported and found.imported.module == "."
        )
        if holder.path.endswith("__init__.py") and (found is None or is_own_import):
            return self.imported_module(f".{name}", holder.path) or found
        return found

    def meaning(self, scope: Scope, node: Node, depth: int = 0) -> Meaning | None:
        """Of a name or an attribute, behind any imports."""
        if node.type == "identifier":
            return self.origin(self.lookup(scope, text_of(node)), depth)
        if node.type == "attribute" and (holder := self.value(scope, node.children[0], depth + 1)):
            return self.origin(self.member(holder.scope, text_of(node.children[-1])), depth)
        return None

    def origin(self, meaning: Meaning | None, depth: int = 0) -> Meaning | None:
        """Follow imports. One that leads out of the project stays as it is."""
        while isinstance(meaning, Binding) and meaning.imported and depth < _DEEPEST:
            target = self.import_target(meaning)
            if target is None:
                break
            meaning, depth = target, depth + 1
        return meaning

    def import_target(self, binding: Binding) -> Meaning | None:
        assert binding.imported
        (module, name, dotted), path = binding.imported, binding.owner.path
        if name is None:
            is_aliased = binding.node.parent != dotted
            return self.imported_module(module if is_aliased else binding.name, path)
        holder = self.imported_module(module, path)
        submodule = f"{module}{name}" if module.endswith(".") else f"{module}.{name}"
        return self.member(holder, name) if holder else self.imported_module(submodule, path)

    def value(self, scope: Scope, node: Node, depth: int = 0) -> Value | None:
        if depth > _DEEPEST:
            return None
        if node.type == "call":
            return self._result(scope, node.children[0], depth + 1)
        meaning = self.meaning(scope, node, depth)
        if not isinstance(meaning, Binding):
            return Value(meaning) if meaning else None
        if meaning.body:
            return Value(meaning.body) if meaning.kind == "class" else None
        return self._held_by(meaning, depth + 1)

    def mro(self, start: Scope) -> list[Scope]:
        found, stack = [], [start]
        while stack:
            if (current := stack.pop()) not in found:
                found.append(current)
                stack += reversed([base for _, base in self._bases(current) if base])
        return found

    def is_open(self, holder: Scope) -> bool:
        """Whether it may have members that we cannot see."""
        if holder.kind == "module":
            stars = (self.imported_module(name, holder.path) for name in holder.star_imports)
            return "__getattr__" in holder.bindings or not all(stars)
        return any(
            "__getattr__" in scope.bindings
            or any(not base and name not in _PLAIN_BASES for name, base in self._bases(scope))
            for scope in self.mro(holder)
        )

    def _bases(self, scope: Scope) -> Iterator[tuple[str, Scope | None]]:
        bases = scope.node.child_by_field_name("superclasses")
        for node in bases.named_children if bases else ():
            if node.type not in ("keyword_argument", "comment") and scope.parent:
                node = node.children[0] if node.type == "subscript" else node
                # Through a module only: a base that is a class's member could lead in a circle.
                base = self._class_named(scope.parent, text_of(node))
                yield text_of(node).rpartition(".")[2], None if base is scope else base

    def _class_named(self, scope: Scope, dotted: str) -> Scope | None:
        first, *rest = dotted.split(".")
        meaning = self.origin(self.lookup(scope, first))
        for name in rest:
            meaning = (
                self.origin(self.member(meaning, name)) if isinstance(meaning, Scope) else None
            )
        return meaning.body if isinstance(meaning, Binding) and meaning.kind == "class" else None

    def _instance(self, scope: Scope, annotation: Node | None) -> Value | None:
        text = text_of(annotation).strip("'\"").removesuffix(" | None") if annotation else ""
        found = self._class_named(scope, text)
        return Value(found, is_instance=True) if found else None

    def _result(self, scope: Scope, callee: Node, depth: int) -> Value | None:
        if text_of(callee) == "super" and scope.parent and scope.parent.kind == "class":
            bases = [base for _, base in self._bases(scope.parent)]
            return Value(bases[0], is_instance=True) if len(bases) == 1 and bases[0] else None
        called = self.meaning(scope, callee, depth)
        if not (isinstance(called, Binding) and called.body):
            return None
        if called.kind == "class":
            return Value(called.body, is_instance=True)
        return self._instance(called.owner, called.body.node.child_by_field_name("return_type"))

    def _held_by(self, variable: Binding, depth: int) -> Value | None:
        scope, statement = variable.owner, variable.statement
        if variable.name == scope.receiver and scope.parent:
            method = scope.parent.bindings[scope.qualname.rpartition(".")[2]][-1]
            if "staticmethod" not in method.decorators:
                return Value(scope.parent, is_instance="classmethod" not in method.decorators)
        if annotation := statement.child_by_field_name("type"):
            return self._instance(scope, annotation)
        value = statement.child_by_field_name("right")
        is_only = statement.type == "assignment" and len(scope.bindings[variable.name]) == 1
        if value and is_only and variable.node.parent == statement:
            return self.value(scope, value, depth)
        if value and is_only and variable.kind == "attribute":
            inside = (s for s in scope.children if s.node.end_byte >= statement.end_byte)
            return self.value(next(inside, scope), value, depth)
        return None

    def _global(self, module: Scope, name: str, depth: int) -> Meaning | None:
        if name in module.bindings:
            return module.bindings[name][-1]
        stars = (self.imported_module(star, module.path) for star in module.star_imports)
        found = (self._global(star, name, depth + 4) for star in stars if star and depth < _DEEPEST)
        return next(filter(None, found), None)

    def _is_package(self, folders: list[str]) -> bool:
        return "/".join([*folders, "__init__.py"]) in self.files

    @cached_property
    def _paths_by_name(self) -> dict[str, str]:
        paths = sorted(self.files.python_paths, key=len, reverse=True)
        from_root = {p[:-3].replace("/", ".").removesuffix(".__init__"): p for p in paths}
        return {self.module_name(path): path for path in paths} | from_root
