"""The worker that watches a function call into C, and sets a trap there to replay a witness."""

from __future__ import annotations

import base64
import contextlib
import ctypes
import mmap
import os
import platform
import signal
import sys
from collections.abc import Callable
from typing import Any

from .channel import Channel, Message
from .guard import guard_for
from .loading import load, project_path

Report = Callable[[str, int, list[Any], list[Any]], None]

_SECONDS_A_CALL = 5
_MOST_REPORTS = 20
_BREAKPOINTS = {"x86_64": b"\xcc", "aarch64": b"\x00\x00\x20\xd4"}


def main(channel: Channel) -> None:
    if sys.platform != "linux":
        raise SystemExit("native code is checked on Linux only")
    guard, spy = guard_for(channel), _Spy(channel)
    for request in channel:
        if "read" in request:
            with open(request["read"], "rb") as library:
                channel.send({"content": base64.b64encode(library.read()).decode()})
            continue
        load(request["path"])
        spy.watch_cffi()
        if not (child := os.fork()):
            try:
                signal.alarm(_SECONDS_A_CALL)
                scope: dict[str, Any] = {}
                exec("\n".join(request["imports"]), scope)
                if request["trap"]:
                    _set_trap(**request["trap"])
                spy.reports_left = _MOST_REPORTS
                with guard:
                    exec(request["script"], scope)
            finally:
                os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        channel.send({"signal": signal.Signals(-status).name if status < 0 else None})


class _Place(ctypes.Structure):
    """What `dladdr` fills in."""

    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_void_p),
        ("symbol", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
    )


_lookup = ctypes.CDLL.__getitem__


class _Spy:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.reports_left = 0
        libraries: Any = ctypes.CDLL
        libraries.__getitem__ = lambda library, name: self._ctypes_function(library, name)

    def watch_cffi(self) -> None:
        """Its libraries cannot be patched, so the project's names for them are."""
        for module in list(sys.modules.values()):
            if project_path(getattr(module, "__file__", None) or "<none>"):
                for name, value in list(vars(module).items()):
                    if type(value).__name__.partition("_")[0] in ("FFILibrary", "Lib"):
                        setattr(module, name, _CffiLibrary(value, self._report))

    def _ctypes_function(self, library: Any, name: str) -> Any:
        """A real foreign function still, so that the project can cast it and set its types."""
        report = self._report

        class Watched(library._FuncPtr):  # type: ignore[misc]
            _flags_, _restype_ = library._FuncPtr._flags_, library._FuncPtr._restype_

            def __call__(self, *arguments: Any) -> Any:
                declared = [*(self.argtypes or ()), *[None] * len(arguments)]
                types = [_of_ctypes(kind, value) for kind, value in zip(declared, arguments)]
                values = [getattr(value, "value", value) for value in arguments]
                report(name, _address(self), types, values)
                return super().__call__(*arguments)

        function = Watched((name, library))
        function.__name__ = name
        return function

    def _report(self, name: str, address: int, types: list[Any], values: list[Any]) -> None:
        if self.reports_left > 0:
            self.reports_left -= 1
            place = _Place()
            _lookup(ctypes.CDLL(None), "dladdr")(ctypes.c_void_p(address), ctypes.byref(place))
            library, offset = os.path.realpath(os.fsdecode(place.file)), address - place.base
            function = {"name": name, "library": library, "offset": offset, "parameters": types}
            self._channel.send({"function": function, "values": list(map(_plain, values))})


class _CffiLibrary:
    def __init__(self, library: Any, report: Report) -> None:
        self._library, self._report = library, report

    def __getattr__(self, name: str) -> Any:
        if not callable(real := getattr(self._library, name)):
            return real
        ffi = sys.modules["_cffi_backend"].FFI()
        pointer = real if isinstance(real, ffi.CData) else ffi.addressof(self._library, name)

        def watched(*arguments: Any) -> Any:
            types = [_of_cffi(ffi, kind) for kind in ffi.typeof(pointer).args]
            self._report(name, int(ffi.cast("uintptr_t", pointer)), types, list(arguments))
            return real(*arguments)

        return watched


def _of_ctypes(kind: Any, value: Any) -> Message:
    """Without declared types, ctypes passes an int as a C int."""
    kind = kind or {int: ctypes.c_int, bool: ctypes.c_int}.get(type(value), type(value))
    if isinstance(value, bytes) and kind is not ctypes.c_char:
        return {"kind": "bytes"}
    if (code := getattr(kind, "_type_", None)) in tuple("bBhHiIlLqQ"):
        return {"kind": "int", "bits": 8 * ctypes.sizeof(kind), "is_signed": str(code).islower()}
    return {"kind": "int", "bits": 1} if code == "?" else {"kind": "other"}


def _of_cffi(ffi: Any, kind: Any) -> Message:
    if kind.kind == "pointer" and (
        kind.item.kind == "void" or kind.item.cname.endswith(("char", "int8_t"))
    ):
        return {"kind": "bytes"}
    if kind.kind not in ("primitive", "enum") or kind.cname.endswith(("float", "double")):
        return {"kind": "other"}
    bits = 1 if kind.cname == "_Bool" else 8 * ffi.sizeof(kind)
    return {"kind": "int", "bits": bits, "is_signed": int(ffi.cast(kind, -1)) < 0}


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return value if isinstance(value, int) else None


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _set_trap(library: str, name: str, offset: int | None) -> None:
    """A breakpoint in this process's copy of the code. No offset means an imported function."""
    loaded = ctypes.CDLL(library)
    address = _address(_lookup(loaded, name)) if offset is None else _base_of(library) + offset
    start, everything = address - address % mmap.PAGESIZE, 7
    protect = _lookup(ctypes.CDLL(None), "mprotect")
    if not protect(ctypes.c_void_p(start), ctypes.c_size_t(mmap.PAGESIZE), everything):
        with contextlib.suppress(KeyError):
            instruction = _BREAKPOINTS[platform.machine()]
            ctypes.memmove(address, instruction, len(instruction))


def _base_of(library: str) -> int:
    with open("/proc/self/maps") as maps:
        return min(int(line.split("-")[0], 16) for line in maps if line.rstrip().endswith(library))
