"""Whether everything that Stemma leans on is in order, and what to do where it is not."""

import re
import tempfile
from collections.abc import Iterator
from importlib.machinery import PathFinder
from typing import Literal, NamedTuple

from stemma.core.config import load_config
from stemma.core.errors import StemmaError, explain
from stemma.core.extras import EXTRAS, has_extra, how_to_install
from stemma.core.folders import cache_folder
from stemma.core.text import counted
from stemma.features.snapshot import Snapshot
from stemma.git import driver
from stemma.git.run import GitError, MissingObject, run_git
from stemma.verify.interpreter import find_interpreter
from stemma.verify.sandbox import bubblewrap
from stemma.verify.trust import is_trusted, require_trust

_OLDEST_GIT = (2, 31)


class Check(NamedTuple):
    name: str
    status: Literal["ok", "note", "problem"]
    """A note is something optional that is absent."""
    detail: str
    remedy: str = ""


def examine(snapshot: Snapshot, trust_this_run: bool, python: str | None) -> list[Check]:
    return [
        _git(snapshot),
        _history(snapshot),
        *_driver(snapshot),
        *_settings(snapshot),
        _cache(),
        _trust(snapshot),
        _interpreter(snapshot, trust_this_run, python),
        _sandbox(),
        *map(_extra, EXTRAS),
    ]


def _git(snapshot: Snapshot) -> Check:
    try:
        version = run_git(snapshot.root, "version").decode(errors="replace").strip()
    except GitError as error:
        return Check("git", "problem", error.message, error.fix)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        remedy = "Install git {}.{} or newer.".format(*_OLDEST_GIT)
        return Check("git", "problem", f"{version} is too old.", remedy)
    return Check("git", "ok", version)


def _history(snapshot: Snapshot) -> Check:
    if isinstance(snapshot.history, StemmaError):
        return Check("history", "problem", snapshot.history.message, snapshot.history.fix)
    repository = snapshot.history.repository
    if repository.run("rev-parse", "--is-shallow-repository").strip() == b"true":
        detail = "This clone is shallow, so its history is cut."
        return Check("history", "problem", detail, "Run `git fetch --unshallow`.")
    is_partial = repository.run("config", "--get-regexp", r"^remote\..*\.promisor$", ok=(0, 1))
    if is_partial and repository.run("rev-list", "--objects", "--quiet", "--missing=print", "HEAD"):
        missing = MissingObject()
        return Check("history", "problem", missing.message, missing.fix)
    commits = int(repository.run("rev-list", "--count", snapshot.history.head))
    return Check("history", "ok", f"{counted(commits, 'commit')} in {repository.top}")


def _driver(snapshot: Snapshot) -> Iterator[Check]:
    if snapshot.repository is None:
        return
    if trouble := driver.staleness(snapshot.repository):
        yield Check("merge driver", "note", trouble, "Run `stemma install`.")
    elif driver.is_installed(snapshot.repository):
        yield Check("merge driver", "ok", "git merges Python files with Stemma")
    else:
        yield Check("merge driver", "note", "Not installed in this clone.", "Run `stemma install`.")


def _settings(snapshot: Snapshot) -> Iterator[Check]:
    problems = load_config(snapshot.root).problems
    yield from (Check("settings", "problem", problem) for problem in problems)
    if not problems:
        yield Check("settings", "ok", "all understood")


def _cache() -> Check:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(bytes(1 << 16))
        size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    except OSError as error:
        remedy = "Set STEMMA_CACHE_DIR to a writable folder with free space."
        return Check("cache", "problem", explain(error).message, remedy)
    return Check("cache", "ok", f"{size / 1e6:.0f} MB in {folder}, safe to delete")


def _trust(snapshot: Snapshot) -> Check:
    if is_trusted(snapshot.root):
        return Check("trust", "ok", f"{snapshot.root} is trusted")
    detail = f"{snapshot.root} is not trusted, so none of its code runs."
    return Check("trust", "note", detail, "For `fix`, `verify` and `resolve`, run `stemma trust`.")


def _interpreter(snapshot: Snapshot, trust_this_run: bool, python: str | None) -> Check:
    if not (trust_this_run or is_trusted(snapshot.root)):
        detail = "Not looked at, since starting it can run the project's code."
        return Check("interpreter", "note", detail, "Run `stemma doctor --trust`.")
    try:
        trust = require_trust(snapshot.root, for_this_run=True)
        found = find_interpreter(trust, python or snapshot.settings.python)
    except StemmaError as error:
        return Check("interpreter", "problem", error.message, error.fix)
    if PathFinder.find_spec("pytest", [str(folder) for folder in found.import_folders]) is None:
        remedy = "Install the project's test dependencies there, or name another with --python."
        return Check("interpreter", "problem", f"{found} has no pytest.", remedy)
    return Check("interpreter", "ok", f"{found}, with pytest")


def _sandbox() -> Check:
    if bubblewrap.works():
        return Check("sandbox", "ok", "bubblewrap: no network, and no writes outside a copy")
    detail = "Project code runs in a temporary copy, with the network and your files in reach."
    return Check(
        "sandbox", "note", detail, "On Linux, install bubblewrap and allow user namespaces."
    )


def _extra(name: str) -> Check:
    adds = EXTRAS[name].adds
    if has_extra(name):
        return Check(f"extra {name}", "ok", adds)
    return Check(f"extra {name}", "note", f"Not installed. It adds {adds}.", how_to_install(name))
