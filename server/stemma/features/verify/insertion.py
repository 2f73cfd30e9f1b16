"""Counterexamples as tests, in the file where a maintainer would look for them."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath

from stemma.features.verify.earlier import BEFORE
from stemma.features.verify.model import Verification
from stemma.syntax.conventions import collected_files, conventions_of
from stemma.syntax.edits import FileEdit
from stemma.syntax.files import FileSet, read_source
from stemma.syntax.outline import Symbol
from stemma.syntax.parse import parse, text_of
from stemma.syntax.source import Source
from stemma.verify.differential import Row, regression_test
from stemma.verify.differential.regression import RegressionTest

_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")


def edit_with_tests(files: FileSet, verification: Verification) -> FileEdit | None:
    """The tests fail now. Native code gets none, since it would end the whole test run."""
    rows = [
        (symbol, "behaves_as_before", row, BEFORE)
        if claim == "equivalence"
        else (symbol, "keeps_its_assertions", row, None)
        for symbol, claim, verdict, _ in verification.refuted
        if (row := verdict.counterexample) and claim != "native"
    ]
    return edit_with_rows(files, verification.target.path, rows)


def edit_with_rows(
    files: FileSet, module: str, rows: Iterable[tuple[Symbol, str, Row, str | None]]
) -> FileEdit | None:
    """A row comes with the end of its test's name, and the version whose outcome is expected."""
    path = _test_file(files, module)
    exists = path in files or (files.root / path).exists()
    before = (files.buffers.get(path) or read_source(files.root / path)) if exists else None
    after = before or Source("")
    for symbol, ending, row, version in rows:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[._]+", "_", symbol.qualname).strip("_").lower()
        wish = f"test_{words}_{ending}"
        names = (f"{wish}_{n}" if n > 1 else wish for n in count(1))
        name = next(name for name in names if not re.search(rf"\b{name}\b", after.text))
        after = _with_test(after, regression_test(row, version, name))
    return FileEdit(path, before, after) if after.data != (before.data if before else b"") else None


def _test_file(files: FileSet, path: str) -> str:
    module, conventions = PurePosixPath(path), conventions_of(files)
    stem = (module.parent.name if module.stem == "__init__" else module.stem).strip("_") or "module"
    tests = [PurePosixPath(test) for test in collected_files(files, conventions)]
    if namesakes := [t for t in tests if t.stem in (f"test_{stem}", f"{stem}_test")]:
        return str(max(namesakes, key=lambda test: len({*test.parts} & {*module.parts})))
    folders = Counter(test.parent for test in tests).most_common(1)
    pattern = next((p for p in conventions.python_files if p.count("*") == 1), "test_*.py")
    name = PurePosixPath(pattern).name.replace("*", stem)
    return str((folders[0][0] if folders else PurePosixPath("tests")) / name)


def _with_test(source: Source, test: RegressionTest) -> Source:
    imports = [node for node in parse(source).children if node.type in _IMPORTS]
    missing = [line for line in test.imports if not any(_has(text_of(n), line) for n in imports)]
    # At the top, an import could change what a name means to the tests that are there.
    local = [line for line in missing if re.search(rf"\b{line.split()[-1]}\b", source.text)]
    heading, _, body = test.text.partition("\n")
    indented = textwrap.indent("".join(f"{line}\n" for line in local), "    ")
    top = sorted(set(missing) - set(local), key=lambda line: (line.startswith("from"), line))
    below = imports[-1].end_point[0] + 1 if imports else _end_of_heading(source)
    lines = [
        line.decode("utf-8", "surrogatepass")
        for line in source.data.rstrip().splitlines(keepends=True)
    ]
    if lines:
        lines[-1] += source.newline
    lines[below:below] = [line + source.newline for line in top]
    added = "\n\n" * bool(lines) + f"{heading}\n{indented}{body}"
    return source.with_text("".join(lines) + added.replace("\n", source.newline))


def _has(statement: str, line: str) -> bool:
    """Whether an import statement does what a one-name import does."""
    start, _, name = line.partition("import ")
    given_start, _, names = " ".join(statement.split()).partition("import ")
    return start == given_start and name in (n.strip(" ()") for n in names.split(","))


def _end_of_heading(source: Source) -> int:
    """The line after the opening comments and the docstring."""
    end = 0
    for node in parse(source).children:
        if node.type != "comment" and node.children[0].type != "string":
            break
        end = node.end_point[0] + 1
    return end
