"""The worker that runs in angr's interpreter, and searches one C function for a way to a goal."""

from __future__ import annotations

import base64
import io
import logging
import time
from collections.abc import Iterator
from typing import Any

import angr
import claripy
from angr.sim_type import SimTypeChar, SimTypeFunction, SimTypeLongLong, SimTypePointer

from .channel import Channel, Message

_MOST_STATES = 500
_MOST_FOUND = 3


def main(channel: Channel) -> None:
    logging.disable(logging.CRITICAL)
    for request in channel:
        try:
            channel.send(_search(request))
        except Exception as error:
            problem = f"angr failed with {type(error).__name__}: {error}"
            channel.send({"witnesses": [], "problem": problem})


def _search(request: Message) -> Message:
    if any(kind["kind"] == "other" for kind in request["parameters"]):
        return {"witnesses": [], "problem": "a parameter is neither an integer nor a buffer"}
    project = angr.Project(io.BytesIO(base64.b64decode(request["content"])), auto_load_libs=False)
    base = project.loader.main_object.mapped_base
    places = {name: _goal(project, name) for name in request["goals"]}
    goals = dict(filter(None, places.values()))
    arguments = _Arguments(request)
    manager = project.factory.simgr(arguments.state(project, base + request["offset"]))
    problem = ""
    while manager.active and len(manager.stashes["found"]) < _MOST_FOUND:
        if time.time() > request["until"] or len(manager.active) > _MOST_STATES:
            problem = "there are more paths than there was time for"
            break
        manager.explore(find=list(goals), n=1, num_find=_MOST_FOUND)
    if manager.errored or manager.unconstrained:
        problem = "angr could not follow every path"
    elif unknown := _unknown_callees(project, manager.deadended):
        problem = f"`{unknown[0]}` of another library is called, which angr has no model of"
    return {
        "witnesses": [
            (goals[state.addr], witness)
            for state in manager.stashes["found"]
            for witness in arguments.witnesses(state)
        ],
        "absent": [name for name, place in places.items() if not place],
        "problem": problem,
    }


def _goal(project: Any, name: str) -> tuple[int, Message] | None:
    """Its address here, and how to find it in a real process. An address is as `nm` shows it."""
    library = project.loader.main_object
    if name.lower().startswith("0x"):
        address = int(name, 16) - library.linked_base + library.mapped_base
        if not library.contains_addr(address):
            return None
    elif symbol := project.loader.find_symbol(name):
        address = symbol.rebased_addr
    else:
        return None
    offset = address - library.mapped_base if library.contains_addr(address) else None
    return address, {"name": name, "offset": offset}


def _unknown_callees(project: Any, states: list[Any]) -> list[str]:
    hooks = {
        project.hooked_by(a) for s in states for a in s.history.bbl_addrs if project.is_hooked(a)
    }
    return sorted(hook.display_name for hook in hooks if hook.is_stub)


class _Arguments:
    def __init__(self, request: Message) -> None:
        self._kinds, self._longest = request["parameters"], request["longest"]
        self._lengths, self._constants = dict(request["lengths"]), dict(request["constants"])
        self._values = [
            claripy.BVS(f"argument{place}", kind["bits"] or 8 * self._longest)
            for place, kind in enumerate(self._kinds)
        ]

    def state(self, project: Any, address: int) -> Any:
        passed, types = [], []
        for kind, value in zip(self._kinds, self._values):
            if kind["kind"] == "bytes":
                ended = claripy.Concat(value, claripy.BVV(0, 8))
                passed.append(angr.PointerWrapper(ended, buffer=True))
                types.append(SimTypePointer(SimTypeChar()))
            else:
                widen = value.sign_extend if kind["is_signed"] else value.zero_extend
                passed.append(widen(64 - kind["bits"]))
                types.append(SimTypeLongLong())
        prototype = SimTypeFunction(types, SimTypeLongLong())
        state = project.factory.call_state(address, *passed, prototype=prototype)
        for place in self._lengths:
            state.add_constraints(self._values[place].ULE(self._longest))
        return state

    def witnesses(self, state: Any) -> Iterator[list[Any]]:
        """Several, since Python may refuse some before it calls: small ones, positive ones, any."""
        kept = [self._values[place] == number for place, number in self._constants.items()]
        numbers = [v for v, kind in zip(self._values, self._kinds) if kind["bits"] > 1]
        small = [number.ULE(min(1000, 2 ** (number.size() - 1) - 1)) for number in numbers]
        positive = [number.SGE(0) for number in numbers]
        ascii_text = [
            byte.ULT(128)
            for value, kind in zip(self._values, self._kinds)
            if kind["kind"] == "bytes"
            for byte in value.chop(8)
        ]
        for wishes in (kept + small + ascii_text, kept + positive + ascii_text, kept, []):
            if state.solver.satisfiable(extra_constraints=wishes):
                chosen = state.copy()
                chosen.add_constraints(*wishes)
                yield self._concrete(chosen)

    def _concrete(self, state: Any) -> list[Any]:
        witness: list[Any] = []
        for kind, value in zip(self._kinds, self._values):
            is_bytes = kind["kind"] == "bytes"
            number = state.solver.eval(value) if is_bytes else state.solver.min(value)
            state.add_constraints(value == number)
            if is_bytes:
                witness.append(number.to_bytes(self._longest, "big").decode("latin-1"))
            else:
                is_negative = kind["is_signed"] and number >> (kind["bits"] - 1)
                witness.append(number - (1 << kind["bits"]) if is_negative else number)
        sizes = {buffer: witness[place] for place, buffer in self._lengths.items()}
        return [
            value[: sizes.get(place, len(value.rstrip("\0")))] if isinstance(value, str) else value
            for place, value in enumerate(witness)
        ]
