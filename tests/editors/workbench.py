"""VS Code as code-server serves it on loopback, driven through Chromium by keyboard."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time

from playwright.sync_api import TimeoutError as WaitedInVain
from playwright.sync_api import sync_playwright

from tests.support.programs import program

PATIENCE_MS = 120_000
QUIET = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}


@contextlib.contextmanager
def open_workbench(folder, vsix, home, settings=None, *, trusted=True, **page_options):
    """`settings` are the user's own. Without `trusted`, the folder is in Restricted Mode."""
    user = QUIET | {"security.workspace.trust.startupPrompt": "never"} | (settings or {})
    for scope in ("User", "Machine"):
        (home / "data" / scope).mkdir(parents=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(user))
    with _serving(vsix, home, trusted) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"),
            args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
        )
        page = browser.new_page(**{"viewport": {"width": 1200, "height": 700}} | page_options)
        page.set_default_timeout(PATIENCE_MS)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.goto(f"{address}?folder={folder}")
        page.locator(".explorer-folders-view .monaco-list-row").first.wait_for()
        try:
            yield Workbench(page)
        except BaseException:
            page.screenshot(path=home / "failure.png")
            raise


@contextlib.contextmanager
def _serving(vsix, home, trusted):
    folders = "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"
    command = [program("code-server"), *folders]
    environment = os.environ | {"EXTENSIONS_GALLERY": "{}"}
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
    command += ["--disable-telemetry", "--disable-update-check"]
    command += ["--disable-workspace-trust"] if trusted else []
    log = home / "code-server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        while not (address := re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        yield address[0]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


class Workbench:
    def __init__(self, page):
        self.page = page

    def see(self, selector, text=None):
        found = self.page.locator(selector, has_text=text).locator("visible=true").first
        found.wait_for()
        return found

    def webview(self):
        return self.page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")

    def go(self, path, line=1, column=1):
        self._pick(f"{path}:{line}:{column}", path.rpartition("/")[2])
        self.see(".statusbar-item", f"Ln {line}, ")

    def command(self, title):
        self._pick(f">{title}", title)

    def hover(self, text):
        def show():
            self.page.keyboard.press("Control+k")
            self.page.keyboard.press("Control+i")

        return self._until_shown(show, ".monaco-hover", text)

    def actions(self, title):
        """Opens the light bulb, and returns the row with that title."""
        row = ".action-widget .monaco-list-row"
        return self._until_shown(lambda: self.page.keyboard.press("Control+."), row, title)

    def act(self, title):
        row = self.actions(title)
        while "focused" not in row.get_attribute("class"):
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")

    def answer(self, choice):
        self.see(".notification-toast .monaco-button", choice).click()

    def _pick(self, typed, label):
        def type_it():
            self.page.keyboard.press("Control+p")
            self.page.keyboard.insert_text(typed)

        self._until_shown(type_it, ".quick-input-list .monaco-list-row.focused", label)
        self.page.keyboard.press("Enter")

    def _until_shown(self, ask, selector, text):
        """A widget keeps what it got when it opened, so ask again if that was too early."""
        found = self.page.locator(selector, has_text=text).locator("visible=true").first
        for _ in range(PATIENCE_MS // 5000):
            ask()
            with contextlib.suppress(WaitedInVain):
                found.wait_for(timeout=5000)
                return found
            self.page.keyboard.press("Escape")
        raise AssertionError(f"{text!r} never showed in {selector}")
