"""How the time and memory of a cold index grow, from one copy of a package to ten.

    call_graph_scaling.py PACKAGE_DIR

Each copy gets a name of its own, in its imports too. Time is the CPU time of all processes, and
memory is the peak of the largest one. Needs POSIX.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

COPIES = 10


def measure(package: Path, copies: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "tree")
        own_name = re.compile(rb"\b%b\b" % package.name.encode())
        for file in package.rglob("*.py"):
            for number in range(copies):
                name = f"{package.name}{number}"
                copy = root / name / file.relative_to(package)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(own_name.sub(name.encode(), file.read_bytes()))
        command = [sys.executable, "-m", "stemma", "callees", f"{package.name}0/__init__.py"]
        environment = os.environ | {"STEMMA_CACHE_DIR": f"{scratch}/cache"}
        child = subprocess.Popen(command, cwd=root, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("stemma failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return {"cpu_s": round(usage.ru_utime + usage.ru_stime, 1), "peak_mb": round(kilobytes / 1024)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    package = parser.parse_args().package.resolve()
    one, many = measure(package, 1), measure(package, COPIES)
    growth = {key: round(many[key] / one[key], 1) for key in one}
    print(json.dumps({"one": one, "ten": many, "growth": growth}))


if __name__ == "__main__":
    main()
