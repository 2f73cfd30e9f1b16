"""Starting angr, which pins another Z3 and so cannot live in Stemma's environment."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

from stemma.core.errors import StemmaError
from stemma.verify import worker
from stemma.verify.interpreter import find_interpreter
from stemma.verify.sandbox import Child, Sandbox

HOW_TO_GET_IT = (
    "install angr in an environment of its own, and name that, or `docker:IMAGE`, with `angr` "
    "in your own settings"
)

_DOCKER = "docker:"


def start_angr(sandbox: Sandbox, setting: str) -> Child:
    if not setting.startswith(_DOCKER):
        interpreter = find_interpreter(sandbox.trust, setting)
        return Sandbox(sandbox.trust, interpreter, isolation=sandbox.isolation).start("reach")
    if not (docker := shutil.which("docker")):
        raise StemmaError("Docker is not installed.")
    folder = Path(worker.__path__[0])
    command = [
        *(docker, "run", "--rm", "--interactive", "--init", "--network=none", "--pull=never"),
        *(f"--volume={folder}:/stemma:ro", "--workdir=/tmp", "--entrypoint=python3"),
        *("--", setting.removeprefix(_DOCKER), "/stemma/boot.py", "reach", "container"),
    ]
    child = Child(command, folder, os.environ, ExitStack())
    child.send({"root": "/tmp", "absent": []})
    return child
