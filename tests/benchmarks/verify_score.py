"""What `stemma verify` says of small edits to sampled functions of a real project.

Each function gets two, in a copy. One changes an operator, and should be refuted. The other only
binds a new name, so any refutation is a false alarm.
"""

import argparse
import ast
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

OPPOSITES = [
    *[(ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn), (ast.And, ast.Or)],
    *[(ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Add, ast.Sub)],
]
SWAPS = dict(OPPOSITES) | {b: a for a, b in OPPOSITES}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="A project with its code in src/.")
    parser.add_argument("--python", required=True, help="One that can run the project's tests.")
    parser.add_argument("--tool", default="stemma")
    parser.add_argument("--count", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--budget", default="15")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(options.root, Path(scratch, "project"))
        for file in root.glob("src/**/*.py"):  # So that an edit is all that changes.
            file.write_text(ast.unparse(ast.parse(file.read_bytes())))
        author = "-c", "user.name=Author A", "-c", "user.email=a@example.com"
        for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
            subprocess.run(["git", *words], cwd=root, check=True)
        print(json.dumps(measure(root, options)))


def measure(root, options):
    dice, changed, harmless = random.Random(options.seed), Counter(), Counter()
    for file, qualname, tree, node in dice.sample(list(functions(root)), options.count):
        original, target = file.read_bytes(), f"{file.relative_to(root)}::{qualname}"
        swap(site := dice.choice(sites(node)))
        file.write_text(ast.unparse(tree))
        changed[verdict(root, target, options)] += 1
        swap(site)
        node.body.insert(bool(ast.get_docstring(node)), ast.parse("_unused = 0").body[0])
        file.write_text(ast.unparse(tree))
        harmless[verdict(root, target, options)] += 1
        del node.body[bool(ast.get_docstring(node))]
        file.write_bytes(original)
    return {"changed": changed, "harmless": harmless}


def verdict(root, target, options):
    command = [options.tool, "verify", target, "--trust", "--json", "--python", options.python]
    answer = subprocess.run([*command, "--budget", options.budget], cwd=root, capture_output=True)
    checks = [c for c in json.loads(answer.stdout)["checks"] if c["claim"] == "equivalence"]
    print(target, *(f"\n  {c['verdict']}: {c['reason']:.300}" for c in checks), file=sys.stderr)
    return checks[-1]["verdict"]


def functions(root):
    for file in sorted(root.glob("src/**/*.py")):
        tree = ast.parse(file.read_bytes())
        classes = [(f"{c.name}.", c) for c in tree.body if isinstance(c, ast.ClassDef)]
        for prefix, scope in [("", tree), *classes]:
            for node in scope.body:
                if isinstance(node, ast.FunctionDef) and sites(node):
                    yield file, prefix + node.name, tree, node


def sites(function):
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    return [node for node in nodes if type(operator_of(node)) in SWAPS]


def operator_of(node):
    return node.ops[0] if isinstance(node, ast.Compare) else getattr(node, "op", None)


def swap(node):
    other = SWAPS[type(operator_of(node))]()
    if isinstance(node, ast.Compare):
        node.ops[0] = other
    else:
        node.op = other


if __name__ == "__main__":
    main()
