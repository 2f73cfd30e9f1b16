import codecs
import json
import subprocess
import sys

import pytest

from stemma.merge import structural
from tests.support.merging import MIXED, SAFE, versions


def run(project, texts, *options, encode=str.encode):
    for side in ("base", "ours", "theirs"):
        (project.root / side).write_bytes(encode(texts[side]))
    command = ["git", "merge-file", "-p", "ours", "base", "theirs"]
    by_git = subprocess.run(command, cwd=project.root, capture_output=True).stdout
    result = project.stemma("merge", "base", "ours", "theirs", *options)
    return result, (project.root / "ours").read_bytes(), by_git


def test_a_resolution_is_written_to_ours_and_its_rule_is_printed(project):
    result, data, _ = run(project, texts := versions(SAFE), "--path", "pkg/app.py")
    assert (result.exit_code, data.decode()) == (0, texts["merged"])
    assert result.stderr == "stemma: pkg/app.py: merged the imports as sets [imports]\n"


def test_what_git_merges_stays_byte_for_byte_even_if_it_is_not_python(project):
    texts = {"base": "a (\n\n\nb", "ours": "A (\n\n\nb", "theirs": "a (\n\n\nB\r"}
    result, data, by_git = run(project, texts)
    assert (result.exit_code, result.stderr, data) == (0, "", by_git)


def test_markers_take_the_size_and_labels_given(project):
    options = "--marker-size", "9", "-L", "HEAD", "-L", "old", "-L", "topic"
    result, data, _ = run(project, versions(MIXED), *options)
    assert result.exit_code == 1
    assert b"<<<<<<<<< HEAD\n    return 20\n=========\n    return 16\n>>>>>>>>> topic\n" in data
    assert data.startswith(b"import os\nimport re\nimport sys\n")


def test_markers_follow_the_configured_style(project):
    project.git("config", "merge.conflictStyle", "diff3")
    assert b"||||||| base\n    return 19\n=======" in run(project, versions(MIXED))[1]


def test_the_report_has_the_texts_the_candidates_and_the_rules(project):
    result, data, _ = run(project, versions(MIXED), "--json", "--path", "app.py")
    assert json.loads(result.stdout) == {
        "path": "app.py",
        "clean": False,
        "fallback": None,
        "resolutions": [{"symbol": "", "rule": "imports"}],
        "conflicts": [
            {
                "line": 8,
                "symbol": "rate",
                "kind": "both-changed",
                "base": "    return 19\n",
                "ours": "    return 20\n",
                "theirs": "    return 16\n",
                "candidates": [
                    {"rule": "ours", "text": "    return 20\n"},
                    {"rule": "theirs", "text": "    return 16\n"},
                ],
            }
        ],
    }
    assert data.splitlines()[7] == b"<<<<<<< ours"


def test_guess_takes_the_first_candidate_and_says_so(project):
    texts = {"base": "x = a > 100\n", "ours": "x = a >= 100\n", "theirs": "x = a > 50\n"}
    assert run(project, texts)[0].exit_code == 1
    result, data, _ = run(project, texts, "--guess")
    assert (result.exit_code, data) == (0, b"x = a >= 50\n")
    assert "guessed" in result.stderr


def test_guess_passes_over_a_candidate_that_does_not_compile(project):
    texts = {"base": "f(a)\n", "ours": "f(a, k=1)\n", "theirs": "f(k=2, *a)\n"}
    result, data, _ = run(project, texts, "--guess")
    assert (result.exit_code, data) == (0, b"f(k=2, *a)\n")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
        lambda text: ("# coding: cp1252\r\n" + text).encode("cp1252"),
        lambda text: text.rstrip().encode(),
    ],
    ids=["crlf", "cr", "bom", "latin-1", "mixed-ends", "no-last-newline"],
)
def test_the_form_of_the_file_is_kept(project, encode):
    texts = {side: text + "x = 'café'\n" for side, text in versions(SAFE).items()}
    result, data, _ = run(project, texts, encode=encode)
    assert (result.exit_code, data) == (0, encode(texts["merged"]))


def test_a_side_that_does_not_parse_gets_gits_merge_and_a_reason(project):
    texts = versions(SAFE) | {"theirs": "from os import (path, sep\n"}
    result, data, by_git = run(project, texts)
    assert (result.exit_code, data) == (1, by_git)
    assert "left to git: theirs does not parse" in result.stderr


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("MAX_BYTES", 10, "larger than"),
        ("SECONDS", -1, "took more than"),
        ("merge_blocks", None, "Stemma failed (TypeError"),
    ],
)
def test_trouble_inside_gets_gits_merge_and_a_reason(project, monkeypatch, name, value, reason):
    monkeypatch.setattr(structural, name, value)
    result, data, by_git = run(project, versions(MIXED))
    assert (result.exit_code, data) == (1, by_git)
    assert reason in result.stderr


def test_another_kind_of_file_is_left_to_git(project):
    result, data, by_git = run(project, versions(SAFE), "--path", "notes.txt")
    assert (result.exit_code, data) == (1, by_git)


def test_a_binary_file_stays_ours(project):
    result, data, _ = run(project, {"base": "\0a", "ours": "\0b", "theirs": "\0c"})
    assert (result.exit_code, data) == (1, b"\0b")
    assert "binary" in result.stderr


def test_a_missing_file_is_an_error_that_names_it(project):
    result = project.stemma("merge", "nowhere", "b", "c")
    assert result.exit_code == 2
    assert "nowhere" in result.stderr


def test_a_rule_that_is_switched_off_only_proposes(project):
    project.write('#- pyproject.toml\n[tool.stemma.merge]\ndisable = ["higher-version", "nope"]\n')
    texts = {
        "base": "version = '1.0'\n",
        "ours": "version = '1.1'\n",
        "theirs": "version = '2.0'\n",
    }
    result, _, _ = run(project, texts, "--json")
    first = json.loads(result.stdout)["conflicts"][0]["candidates"][0]
    assert first == {"rule": "higher-version", "text": "version = '2.0'\n"}
    assert "names no rule `nope`" in result.stderr


def test_the_driver_loads_nothing_heavy(project):
    run(project, texts := versions(SAFE))
    (project.root / "ours").write_text(texts["ours"])
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "stemma",
        "merge",
        "base",
        "ours",
        "theirs",
    ]
    log = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "tree_sitter" in loaded
    assert not loaded & {
        "click",
        "msgspec",
        "sqlite3",
        "pygls",
        "numpy",
        "stemma.features.snapshot",
    }


@pytest.mark.parametrize(
    "options",
    [
        ["--path=a.py", "--marker-size", "9", "-L", "x", "-Ly"],
        ["--guess"],
        ["--marker-size", "0"],
        ["-La", "-Lb", "-Lc", "-Ld"],
    ],
)
def test_a_process_of_its_own_answers_the_same(project, options):
    result, data, _ = run(project, texts := versions(MIXED), *options)
    (project.root / "ours").write_bytes(texts["ours"].encode())
    command = [sys.executable, "-m", "stemma", "merge", "base", "ours", "theirs", *options]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, (project.root / "ours").read_bytes()) == (result.exit_code, data)
    assert done.stderr.splitlines()[-1] == result.stderr.splitlines()[-1]


def test_a_rule_or_conflict_that_recurs_is_told_once(project):
    text = "def f():\n  g({0})\n\n\ndef h():\n  g({0})\n  i()\n  x = {1}\n  j()\n  y = {1}\n"
    edits = {"base": ("", 0), "ours": ("a=1", 1), "theirs": ("b=1", 2)}
    result, *_ = run(project, {side: text.format(*edit) for side, edit in edits.items()})
    assert result.stderr.splitlines() == [
        "stemma: ours: merged the entries of a list [lists] (2 places)",
        "stemma: ours::h: both changed, left in conflict (2 places)",
    ]
