"""When the machine lets it down, Stemma rebuilds or degrades, and says so once."""

import os
import random
import resource
import subprocess
import sys

import pytest

from stemma.git import repository

TAX = "#- tax.py\ndef rate(): return 1\ndef price(): return rate()\n"
CALLER = "tax.py:2  price"


def stemma(project, *words, limits=()):
    """In a process of its own, under a cap on memory and processor time."""

    def cap():
        for limit, most in (resource.RLIMIT_DATA, 1 << 30), (resource.RLIMIT_CPU, 30), *limits:
            resource.setrlimit(limit, (most, most))

    command = [sys.executable, "-m", "stemma", *words]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True, preexec_fn=cap)


@pytest.mark.parametrize("damage", ["cut short", "garbled", "emptied"])
def test_a_damaged_cache_is_rebuilt(project, own_folders, damage):
    project.commit("Add tax", TAX)
    sound = stemma(project, "why", "rate", "--hops", "1").stdout
    for file in own_folders.rglob("cache.sqlite3*"):
        data = file.read_bytes()
        half = len(data) // 2
        noise = random.Random(1).randbytes(len(data) - half) if damage == "garbled" else b""
        file.write_bytes(b"" if damage == "emptied" else data[:half] + noise)
    first, second = (stemma(project, "why", "rate", "--hops", "1") for _ in range(2))
    assert "Add tax" in sound
    assert first.stdout == second.stdout == sound
    assert first.stderr.count("\n") <= 1
    assert second.stderr == ""


@pytest.mark.parametrize("fault", ["unwritable", "full"])
def test_a_cache_that_cannot_be_written_is_named_once(project, monkeypatch, fault):
    project.commit("Add tax", TAX)
    if fault == "unwritable":  # Below a file, since permissions do not stop root.
        monkeypatch.setenv("STEMMA_CACHE_DIR", str(project.root / "tax.py/cache"))
    limits = [(resource.RLIMIT_FSIZE, 2000)] if fault == "full" else []
    done = stemma(project, "why", "rate", "--hops", "1", limits=limits)
    assert "Add tax" in done.stdout
    assert done.stderr.count("\n") == done.stderr.count("STEMMA_CACHE_DIR") == 1


def test_without_git_the_calls_are_still_found(project, monkeypatch):
    project.commit("Add tax", TAX)
    monkeypatch.setenv("PATH", "")
    done = stemma(project, "callers", "rate")
    assert CALLER in done.stdout
    assert done.stderr == "Git was not found. Install git and put it on the PATH.\n"


def test_a_git_that_hangs_is_given_up(project, monkeypatch, tmp_path, caplog):
    project.commit("Add tax", TAX)
    (tmp_path / "git").write_text("#!/bin/sh\nexec sleep 600\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(repository, "PATIENCE_SECONDS", 0.1)
    assert CALLER in project.stemma("callers", "rate").stdout
    assert caplog.text.count("goes on without history") == 1


def test_what_is_over_a_limit_is_refused_and_the_rest_works(project):
    project.commit("Add tax", TAX)
    project.write("#- docs/adr/0001-huge.md\n# 1. Huge\n" + "[a](b) `c` " * 100_000)
    with (project.root / "huge.py").open("wb") as sparse:
        sparse.truncate(4 << 30)

    beside = stemma(project, "why", "rate", "--hops", "1")
    assert "Add tax" in beside.stdout
    assert "huge.py is larger than 8 MB" in beside.stderr
    assert "0001-huge.md is larger than 1 MB" in beside.stderr
    assert stemma(project, "why", "huge.py").returncode == 2
    assert "Give at most 20" in stemma(project, "why", "rate", "--hops", "1000000").stderr
