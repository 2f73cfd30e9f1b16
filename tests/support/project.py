"""A real project in a temporary folder, written from one string."""

import contextlib
import json
import os
import re
import subprocess
import textwrap
from datetime import UTC, datetime, timedelta

from click.testing import CliRunner

from stemma.cli.main import main
from stemma.syntax.source import Source
from stemma.workspace.workspace import Workspace

FIRST_COMMIT = datetime(2020, 1, 15, 12, tzinfo=UTC)


class Project:
    """`#- path` starts a file in an archive, and `$0` marks the cursor."""

    def __init__(self, root):
        self.root = root
        self.cursor = None
        self._commits = 0
        self._workspace = None
        root.mkdir(parents=True, exist_ok=True)

    def write(self, archive):
        _, *parts = re.split(r"^#- (.+)\n", textwrap.dedent(archive), flags=re.MULTILINE)
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            if "$0" in text:
                offset = len(text[: text.index("$0")].encode())
                text = text.replace("$0", "")
                self.cursor = path, Source(text).position(offset)
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def uri(self, path):
        return (self.root / path).as_uri()

    def git(self, *args, check=True, env=None):
        if not (self.root / ".git").exists() and args[0] != "init":
            self.git("init", "-q", "-b", "main")
        done = subprocess.run(
            ["git", *args], cwd=self.root, env=os.environ | (env or {}), capture_output=True
        )
        assert not (check and done.returncode), done.stderr.decode()
        return done.stdout.decode().strip()

    def commit(self, message, archive="", *, author=None):
        """Write the archive and commit everything, 30 days after the last commit."""
        self.write(archive)
        date = (FIRST_COMMIT + timedelta(days=30 * self._commits)).isoformat()
        self._commits += 1
        env = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        if author:
            env |= {"GIT_AUTHOR_NAME": author, "GIT_AUTHOR_EMAIL": f"{author}@example.invalid"}
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", textwrap.dedent(message).strip(), env=env)
        return self.git("rev-parse", "HEAD")

    @property
    def workspace(self):
        self._workspace = self._workspace or Workspace(self.root)
        return self._workspace

    def snapshot(self):
        """The project as it is on disk now."""
        self.workspace.refresh()
        return self.workspace.snapshot()

    def stemma(self, *args, cwd="."):
        """Run the command in this process. The result has exit_code, stdout and stderr."""
        with contextlib.chdir(self.root / cwd):
            return CliRunner().invoke(main, args, catch_exceptions=False)

    def stemma_json(self, *args, after=1):
        """`after` is the number of words that name the command."""
        result = self.stemma(*args[:after], "--json", *args[after:])
        assert result.exit_code in (0, 1), result.stderr
        return json.loads(result.stdout)

    def close(self):
        if self._workspace:
            self._workspace.close()
