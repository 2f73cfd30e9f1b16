"""The calls in LPython's abstract semantic representation (ASR) of a file that it compiles."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stemma.graph.overlays import Sighting
from stemma.syntax.source import Span

Json = dict[str, Any]

_SECONDS = 10
_CALLEE_FIELDS = {"FunctionCall": "name", "SubroutineCall": "name", "StructConstructor": "dt_sym"}


def ask_lpython(program: str, file: Path) -> list[Sighting]:
    """Nothing if LPython refuses the file, or prints what we cannot read."""
    # Without the dot it would not find the file's neighbours.
    command = [program, "--show-asr", "--json", "--no-color", f"./{file.name}"]
    try:
        done = subprocess.run(
            command,
            cwd=file.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
        return list(_sightings(json.loads(done.stdout), file.parent))
    except (OSError, subprocess.SubprocessError):
        return []
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _sightings(asr: Json, folder: Path) -> Iterator[Sighting]:
    symbols = {
        f"{name} ({node['node']})": symbol
        for node in _nodes(asr)
        if node["node"].startswith("SymbolTable")
        for name, symbol in node["fields"].items()
    }
    for node in _nodes(asr["fields"]["symtab"]["fields"]["__main__"]):
        if field := _CALLEE_FIELDS.get(node["node"]):
            callee = symbols.get(node["fields"][field])
            if callee and callee["node"] == "ExternalSymbol":
                callee = symbols.get(callee["fields"]["external"])
            if callee and callee["node"] in ("Function", "Struct"):
                at, home = node["loc"], callee["loc"]
                start = at["first_line"] - 1, at["first_column"] - 1
                site = Span(*start, at["last_line"] - 1, at["last_column"])
                file = (folder / home["first_filename"]).resolve()
                yield Sighting(site, file, home["first_line"] - 1)


def _nodes(root: Json) -> Iterator[Json]:
    pending: list[Any] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict) and "node" in item:
            yield item
            pending += item["fields"].values()
