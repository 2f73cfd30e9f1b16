import json
import subprocess

import pytest

from tests.editors import shop
from tests.editors.workbench import open_workbench
from tests.support.programs import program

EXTENSION = shop.EDITORS / "vscode"

pytestmark = pytest.mark.xdist_group("vscode")


@pytest.fixture(scope="module")
def vsix():
    program("code-server")
    if not (EXTENSION / "node_modules").is_dir():
        subprocess.run([program("npm"), "ci"], cwd=EXTENSION, check=True)
    subprocess.run([program("npm"), "run", "package"], cwd=EXTENSION, check=True)
    return EXTENSION / "stemma.vsix"


def test_a_day_in_vscode(shop_project, vsix, tmp_path):
    with open_workbench(shop_project.root, vsix, tmp_path) as code:
        code.go("shop/prices.py", 11, 25)
        code.see(".squiggly-warning")
        shop.check_hover(code.hover("Never charge").inner_text())
        code.page.keyboard.press("Escape")

        code.go("shop/prices.py", 3)
        code.command("Focus on Decisions View")
        code.see(".tree-explorer-viewlet-tree-view .monaco-list-row", "Never charge less")

        code.command("Stemma: Show Why")
        code.webview().get_by_role("link", name="shop/prices.py:1").click()
        code.see(".statusbar-item", "Ln 1, ")
        code.command("View: Close All Editors")

        code.go("shop/prices.py", 14, 44)
        code.act("to_cents")
        code.see(".view-line", "through `to_cents` first")

        code.go("shop/cart.py", 2)
        code.act("Resolve all")
        code.see(".monaco-diff-editor .view-line", "import re")
        code.answer("Apply")
        code.see(".tab.dirty", "cart.py")

        code.go("tests/test_shipping.py", 4, 6)
        code.act("Synthesize a patch")
        code.answer("Run once")
        code.see(".tab", "patch")
        code.answer("Apply")
        code.see(".tab.dirty", "shipping.py")

        code.command("Notifications: Show Notifications")
        assert "is ignored" not in code.see(".notifications-center").inner_text()
        code.page.keyboard.press("Escape")

        code.command("File: Save All")
        code.page.locator(".tab.dirty").first.wait_for(state="detached")

        code.command("Stemma: Show Architecture Map")
        search = code.webview().locator("#search")
        search.fill("receipt")
        search.press("Enter")
        code.see(".statusbar-item", "Ln 10, ")
    shop.check_saved_files(shop_project)


def test_an_untrusted_workspace_runs_nothing_of_its_own(shop_project, vsix, tmp_path):
    planted, marker = shop_project.root / "planted", tmp_path / "started"
    planted.write_text(f"#!/bin/sh\ntouch {marker}\n")
    planted.chmod(0o755)
    settings = {"stemma.path": str(planted), "stemma.python": str(planted)}
    shop_project.write(f"#- .vscode/settings.json\n{json.dumps(settings)}")

    with open_workbench(shop_project.root, vsix, tmp_path, trusted=False) as code:
        code.go("shop/prices.py", 1, 6)
        code.hover("Never charge")
        code.page.keyboard.press("Escape")
        code.command("Stemma: Synthesize a Patch")
        code.see(".notification-toast", "Restricted Mode does not allow")
    assert not marker.exists()


def test_a_missing_server_is_explained(shop_project, vsix, tmp_path):
    settings = {"stemma.path": str(tmp_path / "absent")}
    with open_workbench(shop_project.root, vsix, tmp_path, settings) as code:
        code.see(".notification-toast", "must be the full path of the stemma program")
