"""The arguments that the project's own tests pass, which are the best examples there are."""

import contextlib
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from stemma.core.job import Job
from stemma.syntax.outline import Symbol, find_definition
from stemma.verify.sandbox import ChildDied, ChildTimedOut, Overlay, Sandbox

_MOST_CALLS = 60


class SeenCall(NamedTuple):
    arguments: tuple[tuple[str, str | None], ...]
    """Each parameter, `self` included, with its source. None if no source builds the value."""
    imports: Mapping[str, str]


Seen = Mapping[Symbol, Sequence[SeenCall]]


def calls_in_tests(
    sandbox: Sandbox,
    symbols: Iterable[Symbol],
    pytest_args: Sequence[str],
    job: Job,
    seconds: float = 5,
    overlay: Overlay | None = None,
) -> Seen:
    """Whatever is seen in time. Tests may fail, hang or not run at all."""
    deadline = time.monotonic() + seconds
    wanted = {
        (symbol.path, symbol.name, definition.span.line + 1): symbol
        for symbol in symbols
        if (definition := find_definition(sandbox.read(symbol.path, overlay), symbol.qualname))
    }
    calls: dict[Symbol, dict[object, SeenCall]] = {symbol: {} for symbol in wanted.values()}
    with sandbox.start("watch", overlay) as child, contextlib.suppress(ChildDied, ChildTimedOut):
        child.send({"functions": list(wanted), "arguments": list(pytest_args)})
        while any(len(known) < _MOST_CALLS for known in calls.values()):
            if not (message := child.receive(job, deadline - time.monotonic())):
                break
            arguments = tuple((name, source) for name, source in message["arguments"])
            known = calls[wanted[tuple(message["function"])]]
            known.setdefault(arguments, SeenCall(arguments, message["imports"]))
    return {symbol: list(known.values())[:_MOST_CALLS] for symbol, known in calls.items()}
