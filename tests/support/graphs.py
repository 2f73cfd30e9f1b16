"""Call graphs of projects that exist only as one string."""

import re
import textwrap
from pathlib import Path

from stemma.core.job import Job
from stemma.syntax.files import FileSet
from stemma.syntax.source import Source
from tests.support.fresh_graph import graph_of


def files_of(texts):
    return FileSet(Path("project"), {}, {path: Source(text) for path, text in texts.items()})


def graph_from(archive):
    """`#- path` starts a file. Text before the first one is `main.py`."""
    first, *parts = re.split(r"^#- (.+)\n", textwrap.dedent(archive), flags=re.MULTILINE)
    texts = {"main.py": first} | dict(zip(parts[::2], parts[1::2], strict=True))
    return graph_of(files_of(texts), Job())


def check_calls(archive):
    """A comment `#> callee:kind …` lists all that its line reaches. The kind `call` is implied.

    Lines without such a comment are not checked. Write `path::name` for a name that is not unique.
    """
    graph, checked = graph_from(archive), 0
    path, start = "main.py", 0
    for number, line in enumerate(textwrap.dedent(archive).splitlines()):
        if line.startswith("#- "):
            path, start = line[3:], number + 1
        elif "#>" in line:
            expected = sorted(line.partition("#>")[2].split())
            found = [
                _spelled(edge, with_path="::" in line)
                for edge in graph.edges()
                if edge.caller.path == path and any(s.line == number - start for s in edge.sites)
            ]
            assert sorted(found) == expected, f"{line.strip()}\nfound: {' '.join(sorted(found))}"
            checked += 1
    assert checked


def _spelled(edge, with_path):
    name = str(edge.callee) if with_path else edge.callee.qualname
    return name if edge.kind == "call" else f"{name}:{edge.kind}"
