"""Putting generated tests together as one module."""

import re
from collections import Counter
from collections.abc import Iterable

from stemma.verify.differential.regression import RegressionTest


def as_module(tests: Iterable[RegressionTest], docstring: str) -> str:
    distinct = list({test.text: test for test in tests}.values())
    lines = {line for test in distinct for line in test.imports}
    imports = "\n".join(sorted(lines, key=lambda line: (line.startswith("from"), line)))
    taken: Counter[str] = Counter()

    def numbered(header: re.Match[str]) -> str:
        taken[header[1]] += 1
        return header[0] if taken[header[1]] == 1 else f"def {header[1]}_{taken[header[1]]}("

    bodies = [re.sub(r"(?m)^def (test\w*)\(", numbered, test.text) for test in distinct]
    return "\n\n".join([f'"""{docstring}"""\n\n{imports}\n', *bodies])
