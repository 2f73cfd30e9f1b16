"""Replay real merges that git made without conflict, and count what `stemma resolve` objects to.

Of each repository it takes the newest clean merges in which both sides changed Python files.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, help="full clones")
    parser.add_argument("--python", required=True, help="has pytest and their dependencies")
    parser.add_argument("--count", type=int, default=20, help="merges of each repository")
    parser.add_argument("--skip", type=int, default=0, help="leave out the newest so many")
    parser.add_argument("--budget", default="60", help="seconds for each merge")
    parser.add_argument("--keep", type=Path, help="a folder for each merge's JSON report")
    options = parser.parse_args()
    totals, seconds = Counter(), []
    for repository in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            git(folder, "clone", "--quiet", "--shared", str(repository.resolve()), ".")
            for commit in clean_merges(folder, options.skip + options.count)[options.skip :]:
                report, took = replay(folder, commit, options.python, options.budget)
                counts = tally(report)
                print(commit[:10], f"{took:4.0f} s", json.dumps(counts), flush=True)
                totals.update(counts)
                seconds.append(round(took))
                if options.keep:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    (options.keep / f"{commit[:10]}.json").write_text(json.dumps(report, indent=1))
    seconds.sort()
    times = {"median_seconds": seconds[len(seconds) // 2], "most_seconds": seconds[-1]}
    print(json.dumps({"merges": len(seconds), **totals, **times}))


def git(folder, *arguments, check=True):
    identity = "-c", "user.name=replay", "-c", "user.email=replay@example.invalid"
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=check)


def clean_merges(folder, count):
    found = []
    listing = git(folder, "rev-list", "--all", "--min-parents=2", "--max-parents=2", "--parents")
    for line in listing.stdout.splitlines():
        commit, *parents = line.split()
        changes = (
            git(folder, "diff", "--name-only", "...".join(order), "--", "*.py", check=False).stdout
            for order in (parents, parents[::-1])
        )
        if all(changes) and not git(folder, "merge-tree", *parents, check=False).returncode:
            found.append(commit)
        if len(found) == count:
            break
    return found


def replay(folder, commit, python, budget):
    git(folder, "checkout", "--quiet", "--force", f"{commit}^1")
    git(folder, "clean", "-fdxq")
    git(folder, "merge", "--no-commit", "--no-ff", f"{commit}^2")
    command = [sys.executable, "-m", "stemma", "resolve", "--trust", "--json", "--python", python]
    command += ["--budget", budget]
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    report = json.loads(done.stdout) if done.stdout else {"error": done.stderr}
    return report | {"status": done.returncode}, time.monotonic() - began


def tally(report):
    if "error" in report:
        return {"errors": 1}
    counts = Counter(function["status"] for function in report["functions"])
    counts["out_of_time"] = sum(f["note"] == "the time ran out" for f in report["functions"])
    counts["inputs"] = sum(function["inputs"] for function in report["functions"])
    counts["alarms"] = report["status"]
    counts["merges_with_tests_run"] = bool(report["tests"]["passed"])
    return dict(+counts)


if __name__ == "__main__":
    main()
