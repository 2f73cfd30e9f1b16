"""The public contract, as lists of names. Run `python -m tests.contract.surface` to record more.

It only ever adds to contract.json, so that nothing leaves the contract unnoticed.
"""

import importlib
import inspect
import json
import os
import pkgutil
import re
import sys
import tempfile
import typing
from pathlib import Path

import click
import msgspec

import stemma
from stemma.cli.main import main
from stemma.core.settings import Section, Settings
from stemma.lsp import handlers
from stemma.lsp.server import Server
from stemma.mcp import serve as mcp
from tests.contract.answers import answers
from tests.support.project import Project

FROZEN = Path(__file__).with_name("contract.json")
KEYED_BY_DATA = re.compile(r"(patterns\.\w+(\.\*)?|\.(by_file|differences|tried))$")


def command_surface(command=main, path="stemma"):
    """Each command, with its arguments as one entry, and each option and choice."""
    arguments = [
        p.make_metavar(click.Context(command))
        for p in command.params
        if not p.opts[0].startswith("-")
    ]
    yield " ".join([path, *arguments])
    for option in (p for p in command.params if isinstance(p, click.Option)):
        for name in option.opts:
            choices = getattr(option.type, "choices", [""] if option.is_flag else ["VALUE"])
            yield from (f"{path} {name} {choice}".rstrip() for choice in choices)
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from command_surface(command.get_command(None, name), f"{path} {name}")


def setting_names(section=Settings):
    for field in msgspec.structs.fields(section):
        kinds = [k for k in (field.type, *typing.get_args(field.type)) if isinstance(k, type)]
        inner = [name for k in kinds if issubclass(k, Section) for name in setting_names(k)]
        yield from [f"{field.encode_name}.{name}" for name in inner] or [field.encode_name]


def lsp_surface():
    server = Server()
    for module in pkgutil.iter_modules(handlers.__path__):
        importlib.import_module(f"{handlers.__name__}.{module.name}").register(server)
    offered = server.protocol.fm
    return [*offered.commands, *(name for name in offered.features if name.startswith("stemma/"))]


def mcp_surface():
    for tool in (*mcp.READING, *mcp.ACTING):
        _, *arguments = inspect.signature(tool).parameters.values()
        required = [a.name for a in arguments if a.default is a.empty]
        yield f"{tool.__name__}({', '.join(required)})"
        yield from (f"{tool.__name__} {a.name}" for a in arguments if a.name not in required)


def json_keys(value, path):
    """The way to each value that is not null, and its type."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from json_keys(inner, f"{path}.{'*' if KEYED_BY_DATA.search(path) else key}")
    elif isinstance(value, list):
        for inner in value:
            yield from json_keys(inner, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def surface(project):
    found = {
        "python": stemma.__all__,
        "commands": command_surface(),
        "settings": setting_names(),
        "lsp": lsp_surface(),
        "mcp": mcp_surface(),
        "json": (key for name, answer in answers(project) for key in json_keys(answer, name)),
    }
    return {part: set(names) for part, names in found.items()}


def record():
    frozen = json.loads(FROZEN.read_text()) if FROZEN.exists() else {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in "STEMMA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME":
            os.environ[name] = f"{folder}/{name}"
        os.environ["VIRTUAL_ENV"] = sys.prefix
        present = surface(Project(Path(folder, "project").resolve()))
    both = {part: sorted({*names, *frozen.get(part, ())}) for part, names in present.items()}
    FROZEN.write_text(json.dumps(both, indent=1) + "\n")


if __name__ == "__main__":
    record()
