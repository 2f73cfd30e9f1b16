"""What the test runner is asked, and what it answers."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from stemma.core.text import one_line
from stemma.syntax.source import Source

Status = Literal["passed", "failed", "skipped", "timeout", "crashed", "invalid", "unswappable"]
"""The last two are about a trial's edit: it does not compile, or it needs a fresh process."""


class Test(Struct, frozen=True):
    id: str
    """Pytest's node id, with the path from the workspace root."""
    path: str
    line: int
    """From 1, as are all lines here."""


class Splice(NamedTuple):
    """Other text for a range of a file's `Source.data`."""

    path: str
    start: int
    end: int
    text: str


class Watch(Struct, frozen=True):
    """What to trace: the lines run in `paths`, or else the values at `statements` of one path."""

    paths: tuple[str, ...] | None = None
    statements: tuple[tuple[int, int], ...] = ()
    """The first and the last line of each."""


class Probe(Struct, frozen=True):
    """A function whose first few calls are to be described, without the recursive ones."""

    path: str
    name: str
    line: int
    change: tuple[int, str, str] | None = None
    """The number of a call, one of its parameters, and a literal for it. The test ends there."""


class Trial(NamedTuple):
    steps: Sequence[tuple[str, float]]
    """Each test to run, with the processor seconds that it may take."""
    splices: Sequence[Splice] = ()
    watch: Watch | Probe | None = None
    stops_early: bool = True
    """Whether to stop at the first test that does not pass. A time-out or crash always does."""
    is_fresh: bool = False
    """Whether to run in a new process, in which the edited files are imported anew."""
    seconds: float | None = None
    """After this long by the clock, no further step starts."""
    hang_seconds: float | None = None
    """The processor time after which a test that is still in one call of the product hangs."""


class Value(Struct, frozen=True):
    kind: str
    type: str
    identity: int
    literal: bool | int | float | str | None = None
    size: int | None = None
    item: str | None = None
    """The kind of its first element."""


class Visit(Struct, frozen=True):
    """The moment before a statement runs."""

    variables: dict[str, Value]
    is_inner: bool
    """Whether these are the variables of a comprehension or a lambda in the statement."""
    next_line: int = 0


class Call(Struct, frozen=True):
    arguments: dict[str, str | None]
    """As literals, where they are plain data."""
    before: int
    """A digest of the arguments."""
    after: int | None = None
    """The same when it ended, if it did."""
    within: int | None = None
    """A digest of its variables then."""
    result: str = ""
    error: str = ""
    is_deliberate: bool = False
    """Whether the error came from a `raise`."""


class Outcome(Struct, frozen=True):
    status: Status
    seconds: float = 0
    """Processor time."""
    error: str = ""
    """The name of the exception's class."""
    message: str = ""
    frames: tuple[tuple[str, int], ...] = ()
    """The traceback within the project, outermost first."""
    gap: float | None = None
    """Left minus right, where the assertion that failed compared numbers."""
    texts: tuple[str, ...] = ()
    """Left and right, where it compared strings."""
    lines: dict[str, frozenset[int]] = {}
    visits: dict[int, list[Visit]] = {}
    """The first few at each watched statement."""
    members: dict[str, list[str]] = {}
    """The attribute names of the types and global modules seen."""
    calls: list[Call] = []
    hangs_in: str = ""
    """The function, after a time-out that `Trial.hang_seconds` caused."""

    @property
    def has_passed(self) -> bool:
        return self.status == "passed"

    @property
    def has_failed(self) -> bool:
        return self.status not in ("passed", "skipped")

    def __str__(self) -> str:
        if self.hangs_in:
            return f"seems to hang in `{self.hangs_in}`"
        if self.status == "timeout":
            return self.message or f"did not finish in {self.seconds:.2g} s"
        named = self.error if not self.message.startswith("assert ") else ""
        return one_line(": ".join(filter(None, (named, self.message))), 200) or self.status


def spliced(source: Source, splices: Iterable[Splice]) -> Source:
    """The source with the splices, which must not overlap."""
    pieces, position = [], 0
    for _, start, end, text in sorted(splices):
        pieces += [source.data[position:start], text.encode()]
        position = end
    data = b"".join([*pieces, source.data[position:]])
    return source.with_data(data)
