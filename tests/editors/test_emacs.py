import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.editors import shop
from tests.support.programs import program

PACKAGE = shop.EDITORS / "emacs"


def emacs(*words, cwd=None, companion=""):
    done = subprocess.run(
        [program("emacs"), "-Q", "--batch", *words],
        cwd=cwd,
        env=os.environ | {"COMPANION": companion},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(("companion", "encoding"), [("", "utf-32"), ("ty server", "utf-16")])
def test_a_day_in_emacs_alone_and_beside_ty(shop_project, companion, encoding):
    words = "-L", PACKAGE, "-l", Path(__file__).with_name("drive.el")
    seen = json.loads(emacs(*words, cwd=shop_project.root, companion=companion).stdout)

    assert seen["encoding"] == encoding
    shop.check_hover(seen["hover"])
    assert ("def total(" in seen["hover"]) == bool(companion), "ty's part of ElDoc"
    assert seen["stale"].strip("`") == "round_price"
    assert "shop/prices.py:11: receipt" in seen["callers"]
    assert seen["linked"].startswith("def total(")
    assert "import" in seen["conflict"]
    shop.check_saved_files(shop_project)


def test_the_package_compiles_and_passes_checkdoc_without_a_warning(tmp_path):
    shutil.copy(PACKAGE / "stemma.el", tmp_path)
    checkdoc = '(checkdoc-file "stemma.el")'
    done = emacs("--eval", checkdoc, "-f", "batch-byte-compile", "stemma.el", cwd=tmp_path)
    assert done.stderr == ""
    assert (tmp_path / "stemma.elc").exists()
