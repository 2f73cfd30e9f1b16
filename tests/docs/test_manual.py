"""The manual's examples run, its links lead somewhere, and its references are complete."""

import re
import shlex
import sys
import tomllib
from pathlib import Path

import click
import msgspec
import pytest

from stemma.cli.main import main
from stemma.core.settings import Settings
from tests.contract.surface import lsp_surface, setting_names

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a key, an id, a tool or a project of the reader's own, so they are only parsed.
ELSEWHERE = re.compile(r"…|\bS-\w{8}|--seal|\b(roles|sealed|mcp)\b|--run|--index|Flask\.")
SHOP = """
    #- pyproject.toml
    [tool.pytest.ini_options]
    pythonpath = ["."]
    #- shop/tax.py
    def rate(): return 19
    class Reduced:
        def rate(self): return 7
    #- shop/pay.py
    def to_cents(amount):
        '''Rounds.'''
        return round(amount, 2)
    def ships_free(total: int): return total > 50
    #- shop/cart.py
    from shop.tax import Reduced
    def total(): return Reduced().rate()
    #- src/app/config.py
    def load_settings(): return {}
    #- tests/test_shop.py
    from shop.pay import ships_free
    def test_fifty(): assert ships_free(50) and not ships_free(49)
    #- docs/adr/0002-decimals.md
    # 2. Decimals

    Status: accepted

    ## Decision

    `to_cents` rounds, in shop/money.py.
"""


def blocks(page, *languages):
    pattern = rf"^```(?:{'|'.join(languages)})\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    text = "".join(blocks(page, "sh", "console"))
    return re.findall(r"^(?:\$ )?stemma (?!.*:$)(.*)", text, re.MULTILINE)


def parse(words):
    """Raises for a command or an option that does not exist."""
    command = main
    while isinstance(command, click.Group):
        command, words = command.get_command(None, words[0]), words[1:]
    command.make_parser(click.Context(command)).parse_args(words)


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_the_commands_of_a_page_run(project, page, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    project.write("#- shop/money.py\nCENT = 0.01\n").commit("Start", SHOP)
    (project.root / "shop/money.py").unlink()
    project.commit("Drop the money module")
    project.stemma("trust")
    for line in commands(page):
        words = shlex.split(re.split(r" [<>|] ", line)[0], comments=True)
        if ELSEWHERE.search(line):
            parse(words)
        elif words[0] == "resolve":
            assert "No merge" in project.stemma(*words).stderr
        else:
            result = project.stemma(*words)
            assert result.exit_code in (0, 1), f"{line}: {result.stderr}"


def test_each_example_of_settings_is_understood():
    examples = [tomllib.loads(block) for page in PAGES for block in blocks(page, "toml")]
    for example in examples:
        assert (
            msgspec.convert(example.get("tool", {}).get("stemma", example), Settings) != Settings()
        )
    assert examples


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_references_leave_nothing_out():
    for page, names in {
        "docs/commands.md": main.list_commands(None),
        "docs/settings.md": [name for name in setting_names() if not name.startswith("model.")],
        "docs/protocol.md": lsp_surface(),
        "README.md": [f"docs/{page.name}" for page in PAGES[1:]],
    }.items():
        text = (ROOT / page).read_text(encoding="utf-8").replace("stemma/", "stemma.")
        assert [name for name in names if name.replace("stemma/", "stemma.") not in text] == []
