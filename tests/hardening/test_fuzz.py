"""Seeded damage to the input of each parser that we wrote. STEMMA_FUZZ_ROUNDS runs it longer."""

import contextlib
import json
import os
import random
import subprocess

import pytest

from stemma.core.errors import StemmaError
from stemma.core.job import Job
from stemma.decisions import journal
from stemma.decisions.records.catalog import Catalog
from stemma.decisions.records.parse import parse_records
from stemma.features.targets import find_target
from stemma.merge import markers
from stemma.syntax.files import FileSet
from stemma.syntax.source import Source

ROUNDS = int(os.environ.get("STEMMA_FUZZ_ROUNDS", "200"))
SPLINTERS = [
    *"\0\x01\x1b\x1e\f\r\n\t :#*`[](){}<>|=-~./\\\"'%@&!0é😀\u2028\ufeff²٣",
    *("\r\n", "\n\n", "---\n", "```", "=======\n", "<<<<<<< ", "::", "../", "9" * 5000, "[" * 2000),
]
RECORDS = {
    "docs/adr/0002-tax.md": "---\nstatus: accepted\ndate: 2021-03-04\ndeciders: [A, B]\n---\n"
    "# 2. Tax\n\n| Status | Superseded by [ADR-3](0003-vat.md) |\n|---|---|\n\n"
    "## Decision\n\nUse `tax.rate()` in src/tax.py.\n",
    "docs/adr/0003-vat.rst": "3. VAT\n======\n\nStatus\n------\n\n**Accepted** 4 March 2021\n\n"
    ".. note::\n\n   See :func:`tax.rate` and ADR 2.\n",
    "DECISIONS.md": "## D-1 Tax\nStatus: accepted\nAffects: src/*.py\n\n"
    "## D-2 VAT\n- Date: 2021/3/4\n- Supersedes: D-1\n",
}


def damaged(text, rounds=ROUNDS):
    rng = random.Random(text)
    for _ in range(rounds):
        result = text
        for _ in range(rng.randint(1, 5)):
            at, other = rng.randint(0, len(result)), rng.randint(0, len(text))
            piece = rng.choice([rng.choice(SPLINTERS), text[other : other + 20], ""])
            result = result[:at] + piece + result[at + rng.choice([0, 0, 1, 8]) :]
        yield result


@pytest.mark.parametrize("path", RECORDS)
def test_records(path):
    found = 0
    for source in map(Source, damaged(RECORDS[path])):
        records = parse_records(path, source, "folder" if "adr" in path else "log")
        for record in records:
            found += 1
            Catalog(records).related(record)
            assert all(m.span.end <= source.position(len(source.data)) for m in record.mentions)
    assert found > ROUNDS / 2


def test_conflict_markers_lose_no_text():
    conflict = "a\n<<<<<<< ours\nb\n||||||| base\nc\n=======\nd\n>>>>>>> theirs\n"
    for text in damaged(conflict * 2):
        pieces = markers.parse(text)
        assert "".join(piece if isinstance(piece, str) else piece.text for piece in pieces) == text


@pytest.mark.parametrize(
    "target", ["a/b.py::C.m", "a/b.py:2", "a.b.C.m", "ucxl://any:any@any:any/a/b.py#C.m"]
)
def test_a_target_is_found_or_explained(project, target):
    snapshot = project.write("#- a/b.py\nclass C:\n    def m(self): ...\n").snapshot()
    for text in damaged(target):
        with contextlib.suppress(StemmaError):
            assert find_target(snapshot, text, Job()).path == "a/b.py"


def test_a_journal_event_is_read_whole_or_reported(project):
    content = {"version": 1, "kind": "confirmation", "note": "é", "pins": [{"texts": ["a"]}]}
    path = f"{journal.FOLDER}/{journal.event_id(content)}.json"
    for text in damaged(json.dumps(content, indent=2)):
        events, problems = journal.read_journal(FileSet(project.root, {}, {path: Source(text)}))
        assert [event.fields for event in events] == [content] or len(problems) == 1


def test_no_commit_message_or_file_name_confuses_the_log(project):
    project.commit("Start")
    posing = f"Fix it\n\n{'a' * 40} 1 A\n:100644 100644 {'b' * 40} {'c' * 40} M\nx.py\nSee: #1\n"
    messages = [text.replace("\0", "") for text in damaged(posing, ROUNDS // 4)]
    paths = ["".join(c for c in text[:30] if c not in "\0/.\\") + "x.py" for text in messages]
    stream = b""
    for number, (message, path) in enumerate(zip(messages, paths, strict=True)):
        quoted = b"".join(b"\\%03o" % byte for byte in path.encode())
        stream += b"commit refs/heads/fuzz\ncommitter A <a@example.invalid> %d +0000\n" % number
        stream += b"data %d\n%b\n" % (len(message.encode()), message.encode())
        stream += b'M 100644 inline "%b"\ndata 6\n%06d\n' % (quoted, number)
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, cwd=project.root, check=True)
    project.git("symbolic-ref", "HEAD", "refs/heads/fuzz")

    history = project.snapshot().history
    log = history.log(Job())
    for commit_id, message, path in zip(reversed(log.ids), messages, paths, strict=True):
        assert log.commit(commit_id).message.split() == message.split()
        assert [change.path for change in log.changes(commit_id)] == [path]
        assert history.story(log.commit(commit_id), Job()).summary is not None
