"""Tables in Ladybug, for Cypher. Each state is a file that is loaded in bulk and never changed."""

import contextlib
import csv
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from stemma.core.errors import StemmaError
from stemma.core.extras import require_extra
from stemma.core.job import Job

if TYPE_CHECKING:
    from ladybug import Connection

_STATES_KEPT = 4
_ADDRESS_SPACE = 1 << 34  # The default of 8 TB fails under `ulimit -v`.
_QUOTED = re.compile(
    r"""'(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | `[^`]*` | //[^\r\n]* | /\*.*?\*/""", re.S | re.X
)
_READS = re.compile(r"\s*(?:(?:EXPLAIN|PROFILE)\s+)?(?:MATCH|OPTIONAL|RETURN|UNWIND|WITH)\b", re.I)
# A read-only database still reads files, and fetches extensions, for these.
_REACHES_OUT = re.compile(r"\bLOAD\s+(?:FROM|WITH)\b | \bCALL\s+\w*\s*\( | ;\s*\S", re.I | re.X)


class Table(NamedTuple):
    name: str
    columns: Mapping[str, str]
    """Names and types. A node's first is its key."""
    rows: Iterable[Sequence[object]]
    """A relationship's rows begin with the keys of its two ends."""
    ends: tuple[str, str] | None = None


class Answer(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]


def ask(
    folder: Path, state: str, tables: Callable[[], Iterable[Table]], query: str, job: Job
) -> Answer:
    """`state` names what `tables` would give, so they are made only when it is new."""
    require_extra("cypher")
    bare = _QUOTED.sub(" ", query)
    if not _READS.match(bare) or _REACHES_OUT.search(bare):
        raise _only_reading()
    file = folder / f"{state}.lbug"
    with contextlib.ExitStack() as cleanup:
        try:
            connection = cleanup.enter_context(_connect(file, read_only=True))
        except RuntimeError:  # Absent or damaged.
            _load(file, tables(), job)
            connection = cleanup.enter_context(_connect(file, read_only=True))
        return _answer(connection, query, job)


@contextlib.contextmanager
def _connect(file: Path, *, read_only: bool) -> Iterator["Connection"]:
    import ladybug

    with (
        ladybug.Database(file, read_only=read_only, max_db_size=_ADDRESS_SPACE) as database,
        ladybug.Connection(database) as connection,
    ):
        yield connection


def _answer(connection: "Connection", query: str, job: Job) -> Answer:
    with ThreadPoolExecutor(1) as thread:
        try:
            result: Any = job.wait(thread.submit(connection.execute, query))
        except RuntimeError as error:
            if "read-only" in str(error):
                raise _only_reading() from None
            raise StemmaError(str(error), fix="`stemma query --help` lists the tables.") from None
        except BaseException:
            connection.interrupt()
            raise
    return Answer(result.get_column_names(), result.get_all())


def _load(file: Path, tables: Iterable[Table], job: Job) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        made = Path(scratch, file.name)
        with _connect(made, read_only=False) as connection:
            for table in tables:
                job.report(f"Loading {table.name}")
                _copy(connection, table, Path(scratch, f"{table.name}.csv"))
        os.replace(made, file)
    with contextlib.suppress(OSError):  # Another process may be tidying up too.
        for old in sorted(file.parent.glob("*.lbug"), key=os.path.getmtime)[:-_STATES_KEPT]:
            old.unlink()


def _copy(connection: "Connection", table: Table, rows: Path) -> None:
    columns = [f"{name} {kind}" for name, kind in table.columns.items()]
    if table.ends:
        kind, columns = "REL", ["FROM {} TO {}".format(*table.ends), *columns]
    else:
        kind, columns[0] = "NODE", f"{columns[0]} PRIMARY KEY"
    connection.execute(f"CREATE {kind} TABLE {table.name}({', '.join(columns)})")
    with rows.open("w", encoding="utf-8", errors="backslashreplace", newline="") as output:
        csv.writer(output, lineterminator="\n").writerows(table.rows)
    if rows.stat().st_size:
        path = rows.as_posix().replace("\\", "\\\\").replace("'", "\\'")
        options = "HEADER=false, AUTO_DETECT=false, PARALLEL=false, ESCAPE='\"'"
        connection.execute(f"COPY {table.name} FROM '{path}' ({options})")


def _only_reading() -> StemmaError:
    return StemmaError(
        "A query may only read the graph, so this one was not run.",
        fix="Give one statement that begins with MATCH, WITH, UNWIND or RETURN, and neither "
        "writes nor has LOAD or CALL.",
    )
