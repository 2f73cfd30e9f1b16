"""Reading a SQLite file that another program wrote."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

SQLITE_HEADER = b"SQLite format 3\0"


def rows_of(file: Path, query: str) -> list[Any]:
    """Writes nothing, not even beside the file. Raises ValueError if it has no such rows."""
    try:
        uri = f"{file.resolve().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            return database.execute(query).fetchall()
    except sqlite3.Error as error:
        raise ValueError(error) from None
