"""The pytest fixture that a parameter of a test, or of another fixture, asks for."""

from stemma.graph.facts.model import is_test
from stemma.graph.inference import classes, names
from stemma.graph.inference.layout import parent_of
from stemma.graph.inference.members import functions_in
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import Function


def fixture_for(program: Program, path: str, function: str, name: str) -> Function | None:
    role = program.about(path, function).functions[function].role
    if role != "fixture" and not is_test(function):
        return None
    places: list[names.Origin | None] = []
    owner = function.rpartition(".")[0]
    if owner and owner in program.about(path, owner).classes:
        order = classes.lineage(program, path, owner).order
        places += [names.Binding(cls.path, f"{cls.qualname}.{name}") for cls in order]
    places.append(names.global_origin(program, path, name))
    folder = path
    while folder:
        folder = parent_of(folder)
        if conftest := names.submodule_file(program, folder, "conftest"):
            places.append(names.global_origin(program, conftest, name))
    for place in places:
        # A fixture that asks for its own name gets the one that it overrides.
        if isinstance(place, names.Binding) and place != names.Binding(path, function):
            found = program.about(place.path, place.qualname).functions.get(place.qualname)
            if found and found.role == "fixture":
                return Function(place.path, place.qualname, "fixture")
    return _offered(program, path, function, name)


def fixture_key(name: str) -> str:
    """Under it flow the fixtures that imports don't lead to: the renamed ones, and plugins'."""
    return f"fixture {name}"


def is_plugin(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not (name == "conftest.py" or name.startswith("test_") or name.endswith("_test.py"))


def _offered(program: Program, path: str, function: str, name: str) -> Function | None:
    """The nearest that pytest would see, or else the only one of any plugin."""
    offered = functions_in(program.contributed(fixture_key(name)))
    offered = [f for f in offered if (f.path, f.qualname) != (path, function)]
    near = [
        fixture
        for fixture in offered
        if fixture.path == path
        or (
            fixture.path.endswith("conftest.py")
            and path.startswith(fixture.path[: -len("conftest.py")])
        )
    ]
    if near:
        return max(near, key=lambda f: (f.path == path, len(f.path), f.qualname))
    plugins = [fixture for fixture in offered if is_plugin(fixture.path)]
    return plugins[0] if len(plugins) == 1 else None
