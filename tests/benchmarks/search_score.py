"""How well and how quickly search finds a function from its docstring, which is held out.

    python tests/benchmarks/search_score.py PACKAGE... [--queries N] [--work FOLDER] [--words]

Each package is copied without its docstrings and indexed. The first paragraph of a function's
docstring is then a query, whose one right answer is that function. With the same --work folder,
a second run reuses the vectors. The model is downloaded if need be, unless --words is given.
"""

import argparse
import ast
import random
import statistics
import tempfile
import time
from pathlib import Path

from stemma.core.job import Job
from stemma.features.search.find import Question, search
from stemma.features.search.indexing import EVERYTHING, embed, meaning_of
from stemma.workspace.workspace import Workspace

FEWEST_WORDS = 4
DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+", type=Path)
    parser.add_argument("--queries", type=int, help="a seeded sample of this many")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--words", action="store_true", help="as without the extras")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for package in options.packages:
            root = (options.work or Path(scratch)).resolve() / package.name
            queries = copy_without_docstrings(package, root / package.name)
            random.Random(0).shuffle(queries)
            measure(root, queries[: options.queries], options.words)


def measure(root, queries, words_only):
    (root / "pyproject.toml").touch()
    workspace, job = Workspace(root), Job()
    workspace.refresh()
    snapshot = workspace.snapshot()
    try:
        if not words_only:
            meaning = meaning_of(snapshot, snapshot.settings.search)
            if not meaning.model.is_downloaded:
                meaning.model.download()
            began = time.process_time()
            count = embed(snapshot, meaning, EVERYTHING, job)
            print(f"{root.name}: embedded {count} in {time.process_time() - began:.0f} CPU s")
        for by in ("words",) if words_only else ("words", "vectors", "all"):
            found = search(snapshot, Question("warm up", by=by), job)
            assert by == "words" or (found.used_vectors and not found.notices), found.notices
            hits, times, cpu_times = 0, [], []
            for text, answer in queries:
                began, cpu = time.perf_counter(), time.process_time()
                matches = search(snapshot, Question(text, by=by), job).matches
                times.append(1000 * (time.perf_counter() - began))
                cpu_times.append(1000 * (time.process_time() - cpu))
                hits += answer in [(match.entry.unit, match.entry.name) for match in matches[:5]]
            print(
                f"{root.name}: {'default' if by == 'all' else by:8}"
                f"recall@5 {hits / len(queries):.3f} of {len(queries)}, "
                f"p95 {statistics.quantiles(times, n=20)[-1]:.0f} ms "
                f"({statistics.quantiles(cpu_times, n=20)[-1]:.0f} ms of CPU)"
            )
    finally:
        workspace.close()


def copy_without_docstrings(package, copy):
    """Returns each query with the path and the name of its function."""
    queries = []
    for file in sorted(package.rglob("*.py")):
        source = file.read_bytes()
        lines, target = source.splitlines(keepends=True), copy / file.relative_to(package)
        for name, node in definitions(ast.parse(source)):
            if (docstring := ast.get_docstring(node)) is None:
                continue
            string = node.body[0]
            first, last = string.lineno - 1, string.end_lineno
            emptied = lines[first][: string.col_offset] + b"...\n"
            lines[first:last] = [emptied, *[b""] * (last - first - 1)]
            words = docstring.split("\n\n")[0].split()
            if name and not isinstance(node, ast.ClassDef) and len(words) >= FEWEST_WORDS:
                queries.append(
                    (" ".join(words), (target.relative_to(copy.parent).as_posix(), name))
                )
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(b"".join(lines))
    return queries


def definitions(node, name=""):
    if isinstance(node, DEFINITIONS):
        name = f"{name}.{node.name}".lstrip(".")
    if isinstance(node, DEFINITIONS | ast.Module):
        yield name, node
    for child in ast.iter_child_nodes(node):
        yield from definitions(child, name)


if __name__ == "__main__":
    main()
