"""Runs a mutation tool on this copy of the project, and sends back the files of its report."""

from __future__ import annotations

import base64
import glob
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator

from .channel import Channel

_OUT = "stemma-mutation"
_PYTEST = [sys.executable, "-m", "pytest", "-x", "-q", "-p", "no:cacheprovider"]


class _Stop(Exception):
    """Holds the last message."""


def main(channel: Channel) -> None:
    order = channel.receive()
    tools = _Tools(channel, order["paths"])
    try:
        reports = list(getattr(tools, order["tool"].replace("-", "_"))())
        channel.send({"reports": reports})
    except _Stop as stop:
        channel.send(stop.args[0])


class _Tools:
    def __init__(self, channel: Channel, paths: list[str]) -> None:
        self._channel, self._paths = channel, paths
        os.makedirs(_OUT, exist_ok=True)

    def mutmut(self) -> Iterator[dict[str, str]]:
        mutmut = _program("mutmut")
        self._test_seconds()
        shutil.rmtree("mutants", ignore_errors=True)
        if not any("mutmut]" in _text(name) for name in ("pyproject.toml", "setup.cfg")):
            tops = sorted({path.split("/")[0] for path in self._paths})
            lists = {"source_paths": tops, "only_mutate": self._paths}
            with open("setup.cfg", "a", encoding="utf-8") as config:
                config.write("\n[mutmut]\n")
                config.writelines(f"{k} =\n " + "\n ".join(v) + "\n" for k, v in lists.items())
        self._run(mutmut, "run")
        endings = "", ".meta", ".spans"
        yield _packed([f"mutants/{path}{ending}" for path in self._paths for ending in endings])

    def cosmic_ray(self) -> Iterator[dict[str, str]]:
        cosmic_ray = _program("cosmic-ray")
        config, session = f"{_OUT}/config.toml", f"{_OUT}/session.sqlite"
        with open(config, "w", encoding="utf-8") as file:
            file.write(
                f"[cosmic-ray]\nmodule-path = {json.dumps(self._paths, ensure_ascii=False)}\n"
                f"timeout = {self._test_seconds()}\n"
                f"test-command = {json.dumps(shlex.join(_PYTEST))}\n"
                '[cosmic-ray.distributor]\nname = "local"\n'
            )
        self._run(cosmic_ray, "init", config, session)
        self._run(cosmic_ray, "exec", config, session)
        yield _packed([session], _OUT)

    def poodle(self) -> Iterator[dict[str, str]]:
        poodle, report = _program("poodle"), f"{_OUT}/report.json"
        self._test_seconds()
        folders = sorted({"src" if path.startswith("src/") else "." for path in self._paths})
        only = [word for path in self._paths for word in ("--only", path.removeprefix("src/"))]
        self._run(poodle, "--json", report, *only, *folders)
        yield _packed([report], _OUT)

    def universalmutator(self) -> Iterator[dict[str, str]]:
        mutate, analyze = _program("mutate"), _program("analyze_mutants")
        seconds, folder = str(self._test_seconds()), f"{_OUT}-files"
        for path in self._paths:
            os.makedirs(folder)
            self._run(mutate, path, "--mutantDir", folder)
            options = "--mutantDir", folder, "--timeout", seconds
            self._run(analyze, path, shlex.join(_PYTEST), *options)
            yield _packed(["killed.txt", "notkilled.txt", *glob.glob(f"{folder}/*")])
            shutil.rmtree(folder)

    def _test_seconds(self) -> float:
        """Checks that the tests pass, and gives a generous limit for one run of them."""
        began = time.monotonic()
        self._run(*_PYTEST)
        return 10 + 5 * (time.monotonic() - began)

    def _run(self, *words: str) -> None:
        name = "pytest" if "pytest" in words else os.path.basename(words[0])
        self._channel.send({"step": f"Running {name}"})
        # This copy comes before an editable install, and no stale bytecode hides a mutant.
        folders = ["src", ".", os.environ.get("PYTHONPATH", "")]
        environment = {
            **os.environ,
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
            "PYTHONPATH": os.pathsep.join(filter(None, folders)),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        done = subprocess.run(
            words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )
        if done.returncode:
            ending = done.stdout.decode(errors="replace").strip().splitlines()[-12:]
            raise _Stop({"failed": name, "output": "\n".join(ending)})


def _program(name: str) -> str:
    if (found := shutil.which(name, path=sysconfig.get_path("scripts"))) is None:
        raise _Stop({"missing": name})
    return found


def _text(name: str) -> str:
    return _bytes(name).decode(errors="replace") if os.path.isfile(name) else ""


def _bytes(name: str) -> bytes:
    with open(name, "rb") as file:
        return file.read()


def _packed(names: list[str], start: str = ".") -> dict[str, str]:
    return {
        os.path.relpath(name, start): base64.b64encode(_bytes(name)).decode()
        for name in names
        if os.path.isfile(name)
    }
