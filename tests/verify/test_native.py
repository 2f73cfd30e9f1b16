"""Real angr on a library that is compiled here. `.ci/install-angr` sets it up."""

import os
import subprocess

import pytest

from stemma.core.folders import config_folder
from tests.support.programs import program, require

PROJECT = """
    #- codec.c
    #include <assert.h>
    #include <stdlib.h>
    int wipe(void) { return -1; }
    int scale(int a, short b) { if (b == -7 && a / 3 == 41152) abort(); return a; }
    int halve(int a) { int half = a / 2; if (a > 0 && half < 0) abort(); return half; }
    int share(int a) { return a ? a : *(volatile int *)0; }
    int parse(const char *data, size_t size) {
        if (size > 2 && data[0] == 'G' && data[2] == '!') return wipe();
        return 0;
    }
    #- codec.py
    import ctypes, os, cffi

    FILE = os.path.join(os.path.dirname(__file__), "libcodec.so")
    library = ctypes.CDLL(FILE)
    library.scale.argtypes = ctypes.c_int, ctypes.c_short
    ffi = cffi.FFI()
    ffi.cdef("int parse(const char *, size_t);")
    parser = ffi.dlopen(FILE)

    def scale(factor: int, value: int):
        return library.scale(value, factor)
    def guarded(factor: int, value: int):
        return library.scale(value, factor) if 0 <= factor < 100 else 0
    def halve(value: int):
        return library.halve(value)
    def parse(text: str):
        return parser.parse(text.encode(), len(text.encode()))
    def share(value: int):
        return library.share(value)
    def plain(value: int):
        return value
"""


@pytest.fixture
def codec(project):
    project.write(PROJECT)
    compile_it = [program("cc"), "-shared", "-fPIC", "-o", "libcodec.so", "codec.c"]
    subprocess.run(compile_it, cwd=project.root, check=True)
    return project


@pytest.fixture
def angr():
    environment = os.environ.get("STEMMA_TEST_ANGR")
    require(environment, "the angr that `.ci/install-angr` installs, named by STEMMA_TEST_ANGR")
    use_angr(environment)


def use_angr(setting):
    config_folder().mkdir(parents=True)
    (config_folder() / "config.toml").write_text(f"angr = '{setting}'\n")


def checks(project, *arguments):
    report = project.stemma_json("verify", *arguments, "--trust", "--budget", "1000")
    return {c["target"].partition("::")[2]: (c["verdict"], c["reason"]) for c in report["checks"]}


def test_abort_is_reached_or_shown_to_be_out_of_reach(codec, angr):
    found = checks(codec, "codec.py")
    assert found.keys() == {"scale", "guarded", "halve", "parse", "share"}
    assert found["share"] == ("unknown", "`share(0)` ends the process with SIGSEGV")
    assert found["scale"] == ("refuted", "scale(-7, 123456)")
    assert found["halve"] == (
        "bounded",
        "no first call of `halve` reaches `abort` or a failed assertion",
    )
    assert found["guarded"][0] == "unknown"
    assert "`scale(123456, -7)` may reach `abort`" in found["guarded"][1]


def test_a_named_function_or_address_is_reached_through_cffi(codec, angr):
    symbols = subprocess.check_output([program("nm"), "libcodec.so"], cwd=codec.root, text=True)
    address = next(line.split()[0] for line in symbols.splitlines() if line.endswith(" wipe"))
    for goal in ("wipe", f"0x{address}"):
        verdict, call = checks(codec, "parse", "--reach", goal)["parse"]
        assert (verdict, call[:8], call[-3:]) == ("refuted", "parse('G", "!')")


def test_without_angr_it_says_how_to_get_it(codec):
    verdict, reason = checks(codec, "halve")["halve"]
    assert verdict == "unknown"
    assert "calls `halve` in C; install angr" in reason
