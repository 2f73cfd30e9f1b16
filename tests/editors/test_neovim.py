import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.editors import shop
from tests.support.programs import program

PLUGIN = shop.EDITORS / "neovim"


def neovim(*words, cwd=None):
    done = subprocess.run(
        [program("nvim"), "--clean", "-n", "--headless", *words],
        cwd=cwd,
        env=os.environ | {"PLUGIN": str(PLUGIN)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done


def test_a_day_in_neovim_beside_ty(shop_project):
    driver = Path(__file__).with_name("drive.lua")
    seen = json.loads(neovim("-l", driver, cwd=shop_project.root).stdout)

    assert seen["encoding"] == "utf-8"
    shop.check_hover(seen["hover"])
    assert "def total(" in seen["hover"], "ty's part of the hover"
    assert seen["stale"].strip("`") == "round_price"
    assert "receipt" in seen["callers"]
    assert seen["linked"].startswith("def total(")
    assert "import" in seen["conflict"]
    assert "weight <= 2" in seen["report"], "the diff is shown before the question"
    shop.check_saved_files(shop_project)
    assert seen["completion"] == ["callees", "callers"]
    assert "The server is running" in seen["health"]


def test_the_help_has_tags_and_every_subcommand(tmp_path):
    doc = shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    names = "table.concat(require('stemma.commands').names(''), ' ')"
    commands = f"set rtp+={PLUGIN}", f"helptags {doc}", f"lua io.stdout:write({names})", "quit"
    subcommands = neovim(*(f"+{command}" for command in commands)).stdout.split()

    # Shipped, since nothing makes them for a plugin that is a local folder.
    assert (doc / "tags").read_text() == (PLUGIN / "doc/tags").read_text()
    documented = re.findall(r"^:Stemma (\w+)", (doc / "stemma.txt").read_text(), re.MULTILINE)
    assert sorted(documented) == subcommands
