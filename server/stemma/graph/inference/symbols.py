"""From names and imports, as a person would write them, to definitions and files."""

from stemma.graph.facts import model
from stemma.graph.inference import names
from stemma.graph.inference.layout import parent_of
from stemma.graph.inference.members import members
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import Class, Function, Getter, Module, Values, union
from stemma.syntax.outline import Symbol


def symbols_named(program: Program, path: str, dotted: str) -> list[Symbol]:
    first, *rest = dotted.split(".")
    origin = names.global_origin(program, path, first) if path else None
    origin = origin or names.import_origin(program, parent_of(path), model.Import(first))
    values = names.values_of(program, origin)
    for name in rest:
        values = union([members(program, owner, name) for owner in values])
    return sorted(set(_symbols(program, values)))


def imported_files(program: Program, path: str) -> list[str]:
    imports = [node for node in program.nodes(path) if isinstance(node, model.Import)]
    imports += map(model.Import, program.about(path, "").stars)
    files = set()
    for node in imports:
        location = names.locate(program, parent_of(path), node.module)
        if location is not None:
            files.add(program.layout.file(location, program.note))
            files.add(names.submodule_file(program, location, node.name))
    return sorted(file for file in files if file and file != path)


def _symbols(program: Program, values: Values) -> list[Symbol]:
    found = []
    for value in values:
        value = value.function if isinstance(value, Getter) else value
        if isinstance(value, Class) or (isinstance(value, Function) and value.via != "wrapper"):
            found.append(Symbol(value.path, value.qualname))
        elif isinstance(value, Module) and (
            file := program.layout.file(value.location, program.note)
        ):
            found.append(Symbol(file))
    return found
