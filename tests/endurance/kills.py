"""Kill Stemma with SIGKILL at random moments of indexing, confirming, merging and applying.

Afterwards each file must be as it was or as a whole run leaves it, each acknowledged event must be
in the journal, each edit must be undoable, and the next run must give the right result.
Run as `python -m tests.endurance.kills [KILLS]`. It needs fork.
"""

import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from stemma.decisions.journal import read_journal
from tests.support.project import Project

MODULES = 12


def module(number, imported="", result="1"):
    calls = "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(40))
    rate = f'def rate():\n    """The rate."""\n    return {result}\n'
    return f"#- m{number}.py\nimport os\n{imported}\nimport m0\n{calls}{rate}m0.rate()\n"


def build(project):
    """A merge that has stopped at a conflict in the imports of every module."""

    def commit(message, **change):
        project.commit(message, "".join(module(n, **change) for n in range(MODULES)))

    commit("Start")
    commit("Double the rate", result="2")
    project.git("switch", "-qc", "topic")
    commit("Use re", imported="import re", result="2")
    project.git("switch", "-q", "main")
    commit("Use sys", imported="import sys", result="2")
    project.git("merge", "topic", check=False)
    for stage, name in enumerate(["base", "ours", "theirs"], 1):
        (project.root / f"{name}.txt").write_text(project.git("show", f":{stage}:m0.py") + "\n")


class Trials:
    def __init__(self, folder):
        self.project, self.cache = Project(folder / "project"), folder / "cache"
        self.acknowledged = set()
        os.environ["STEMMA_CACHE_DIR"] = str(self.cache)
        build(self.project)
        self.before = self.files()

    def files(self):
        return {p: p.read_bytes() for p in self.project.root.glob("[!.]*.*") if p.is_file()}

    def reset(self, cold):
        for path, data in self.before.items():
            path.write_bytes(data)
        if cold:
            shutil.rmtree(self.cache, ignore_errors=True)

    def run(self, words, kill_after=None):
        """The output of a command that came to its end, or None if it was killed."""
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:  # Forked, so that no kill is wasted on Python's start.
            try:
                os.write(writer, self.project.stemma(*words).stdout.encode() + b"\0")
            finally:
                os._exit(0)
        os.close(writer)
        if kill_after is not None:
            time.sleep(kill_after)
            os.kill(child, signal.SIGKILL)
        with os.fdopen(reader, "rb") as pipe:
            output = pipe.read().decode()
        os.waitpid(child, 0)
        if not output.endswith("\0"):
            return None
        self.acknowledged.update(w for w in output[:-1].split() if w.startswith(".stemma/"))
        return output

    def check_journal(self):
        events, problems = read_journal(self.project.snapshot().files)
        assert not problems, problems
        assert self.acknowledged <= {event.path for event in events}

    def torment(self, name, words, kills, rng):
        """How many kills left the files as before, as after, or some of each."""
        is_cold = name == "indexing"
        self.project.stemma(*words(0))  # Loads the modules.
        self.reset(is_cold)
        began, expected = time.monotonic(), self.run(words(1))
        seconds, after, outcomes = time.monotonic() - began, self.files(), Counter()
        while outcomes.total() < kills:
            self.reset(is_cold)
            # Writing comes last, so more of the kills aim at the end.
            if self.run(words(rng.random()), seconds * rng.random() ** 0.5) is not None:
                seconds *= 0.97
                continue
            now = self.files()
            assert all(now.get(p) in (self.before[p], after[p]) for p in after), "a torn file"
            outcomes["before" if now == self.before else "after" if now == after else "some"] += 1
            if name == "applying" and now != self.before:
                self.project.stemma("undo")
                assert self.files() == self.before, "an edit that cannot be undone"
            if name == "merging":  # Its input is its output.
                self.reset(cold=False)
            output = self.run(words(rng.random()))
            assert self.files() == after, "the next run went wrong"
            assert output == expected or not is_cold, output
            self.check_journal()
        return dict(outcomes)


ACTIVITIES = {
    "indexing": lambda _: ["impact", "m0.py::rate", "--json"],
    "confirming": lambda note: ["confirm", "m0.py::rate", "m1.py::rate", "--note", str(note)],
    "merging": lambda _: ["merge", "base.txt", "ours.txt", "theirs.txt", "--path", "m0.py"],
    "applying": lambda _: ["resolve", "--apply"],
}


def main(kills):
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(Path(folder).resolve())
        for name, words in ACTIVITIES.items():
            print(name, trials.torment(name, words, kills // len(ACTIVITIES), rng), flush=True)
        print(f"{len(trials.acknowledged)} acknowledged events, none lost")
        trials.project.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
