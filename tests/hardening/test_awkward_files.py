"""Files as people really have them give the answers of the clean case."""

import codecs
import os

import pytest

PRICES = """\
RATE = "é"
{above}

def total(prices):
    return {result}


def {rounding}(amount):
    return round(amount, 2)


def receipt(prices):
    # Amounts go through `round_price` first.
    return total(prices)
{below}
"""
CONFLICT = "<<<<<<< ours\nLIMIT = 1\n=======\nLIMIT = 2\n>>>>>>> theirs"
CLEAN = {
    "versions": [("behaviour", "Never charge less than nothing"), ("created", "Add prices")],
    "callers": [("receipt", "return total(prices)")],
    "findings": [("stale-reference", "# Amounts go through `round_price` first.")],
}


def build(project, encode=str.encode, path="prices.py", above="", below=""):
    (project.root / path).parent.mkdir(exist_ok=True)
    for message, result, rounding in [
        ("Add prices", "sum(prices)", "round_price"),
        ("Never charge less than nothing", "max(sum(prices), 0)", "round_price"),
        ("Call it to_cents", "max(sum(prices), 0)", "to_cents"),
    ]:
        text = PRICES.format(result=result, rounding=rounding, above=above, below=below)
        (project.root / path).write_bytes(encode(text))
        project.commit(message)


def answers(project, path="prices.py"):
    def line(place):
        return (project.root / place["path"]).read_bytes().splitlines()[place["line"] - 1]

    why = project.stemma_json("why", f"{path}::total")
    callers = project.stemma_json("callers", "total")["callers"]
    findings = project.stemma_json("check")["findings"]
    return {
        "versions": [(version["change"], version["summary"]) for version in why["versions"]],
        "callers": [
            (caller["target"].removeprefix(f"{path}::"), line(caller["sites"][0]).decode().strip())
            for caller in callers
        ],
        "findings": [(finding["rule"], line(finding).decode().strip()) for finding in findings],
    }


SAVED_AS = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "lone cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
}
BESIDE = {
    "form feed": "\f\nA = 1",
    "line separator": "A = '\u2028\x85\x1c'",
    "newer syntax": "type Pair[T = int] = tuple[T, T]\nA = t'{RATE}' + f'{RATE + 'x'}'",
    "unclosed bracket": "A = print(1, [2,",
    "conflict markers": CONFLICT,
    "long expression": "A = " + " + ".join(["len(RATE)"] * 20_000),
    "deep nesting": "A = " + "[" * 3000 + "]" * 3000,
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_however_a_file_is_saved(project, how):
    build(project, SAVED_AS[how])
    assert answers(project) == CLEAN


@pytest.mark.parametrize("what", BESIDE)
def test_whatever_stands_above(project, what):
    build(project, above=BESIDE[what])
    assert answers(project) == CLEAN


@pytest.mark.parametrize("what", ["unclosed bracket", "conflict markers"])
def test_whatever_stands_below(project, what):
    build(project, below=BESIDE[what])
    assert answers(project) == CLEAN


def test_spaces_and_accents_in_a_path(project):
    build(project, path=(path := "le marché/prix d'été [2].py"))
    assert answers(project, path) == CLEAN


@pytest.mark.parametrize("has_ignore_file", [True, False])
def test_whatever_else_lies_in_the_tree(project, has_ignore_file):
    build(project)
    decoy = "def total(): ...\nimport prices\nprices.total([])\n"
    project.write(f"#- sandpit/pyvenv.cfg\n#- sandpit/lib/decoy.py\n{decoy}")
    project.write(f"#- mutants/mutmut-stats.json\n#- mutants/prices.py\n{decoy}")
    if has_ignore_file:
        project.write(f"#- .gitignore\nbuild/\n#- build/lib/decoy.py\n{decoy}")
    else:
        project.write(f'#- pyproject.toml\n[tool.stemma]\nexclude = ["gen"]\n#- gen/d.py\n{decoy}')
    (project.root / "binary.py").write_bytes(bytes(range(256)) * 100)
    (project.root / "folder.py").mkdir()
    os.symlink(".", project.root / "cycle")
    os.symlink("self.py", project.root / "self.py")
    os.symlink("nowhere.py", project.root / "dangling.py")
    os.mkfifo(project.root / "pipe.py")
    assert answers(project) == CLEAN
