"""Making a reference follow what it refers to."""

from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.imports import (
    adding_import,
    import_of,
    module_seen_from,
    replacing_import,
)
from stemma.resolve.static.meeting import Repair, Splice, replacing
from stemma.resolve.static.names import Meaning, Names
from stemma.resolve.static.references import Reference, references
from stemma.resolve.static.scopes import Binding


def following(names: Names, reference: Reference, new: Binding) -> Repair | None:
    """Refer to `new`. None where its name is taken by something else."""
    scope, node, binding = reference
    title = f"Use `{new.name}`"
    if binding:
        return _importing(names, reference, binding, new)
    if node.type == "attribute":
        holder = names.value(scope, node.children[0])
        if holder is None or names.origin(names.member(holder.scope, new.name)) is new:
            return Repair(title, (replacing(reference.name_node, new.name),))
    renaming = replacing(node, new.name)
    if visible := names.lookup(scope, new.name):
        return Repair(title, (renaming,)) if names.origin(visible) is new else None
    if new.owner.kind != "module":
        return None
    relative = any(b.imported and b.imported.module[0] == "." for b in scope.module.all_bindings())
    module = module_seen_from(names, new.owner.path, scope.path, relative=relative)
    addition = adding_import(scope.module, f"from {module} import {new.name}")
    return Repair(f"Import `{new.name}` from {module}", (renaming, addition))


def following_module(names: Names, reference: Reference, path: str) -> Repair | None:
    binding = reference.binding
    if binding is None or binding.imported is None:
        return None
    if binding.node.parent == reference.node and reference.node.named_child_count > 1:
        return None  # After `import a.b`, every use spells the old place.
    package, _, stem = names.module_name(path).rpartition(".")
    statement = f"from {package} import {stem}" if package else f"import {stem}"
    statement += f" as {binding.name}" if stem != binding.name else ""
    return Repair(f"Import {names.module_name(path)}", replacing_import(binding, statement))


def restoring_import(
    names: Names, reference: Reference, removed: Binding, origin: Meaning | None
) -> Repair | None:
    """None if what it imported is gone too, or if it stood under a condition."""
    if (
        isinstance(origin, Binding)
        and not origin.imported
        and not names.binding(*symbol_of(origin))
    ):
        return None
    if removed.statement.parent != removed.owner.module.node:
        return None
    statement = import_of(removed)
    return Repair(f"Restore `{statement}`", (adding_import(reference.scope.module, statement),))


def _importing(names: Names, reference: Reference, binding: Binding, new: Binding) -> Repair | None:
    assert binding.imported
    is_aliased = binding.node.parent != reference.node
    uses: list[Splice] = []
    if not is_aliased and new.name != binding.name:
        if names.lookup(reference.scope, new.name):
            return None
        uses = [
            replacing(node, new.name)
            for scope, node, _ in references(reference.scope.module, {binding.name})
            if node.type == "identifier" and names.lookup(scope, binding.name) is binding
        ]
    holder = names.imported_module(binding.imported.module, reference.scope.path)
    if holder and names.origin(names.member(holder, new.name)) is new:
        return Repair(f"Use `{new.name}`", (replacing(reference.node, new.name), *uses))
    relative = binding.imported.module.startswith(".")
    module = module_seen_from(names, new.owner.path, reference.scope.path, relative=relative)
    statement = f"from {module} import {new.name}" + (f" as {binding.name}" if is_aliased else "")
    title = f"Import `{new.name}` from {module}"
    return Repair(title, (*replacing_import(binding, statement), *uses))
