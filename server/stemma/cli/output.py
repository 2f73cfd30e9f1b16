"""Printing results. Kept light, since the merge driver uses it."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from stemma.core.text import one_line, printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def say(text: str = "", *, err: bool = False) -> None:
    """Print text that may come from commits, records or tests."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "replace").decode(encoding), err=err)


def say_json(value: Any) -> None:
    """Print dicts, lists and scalars. Callers spell them out, since the keys are public."""
    import json

    click.echo(json.dumps(value, indent=2))


def place_text(file: Path, line: int) -> str:
    """From the working folder, so that a terminal can open it. `line` counts from 0."""
    return f"{one_line(Path(os.path.relpath(file)).as_posix())}:{line + 1}"


def text_or_stdin(_ctx: click.Context, _option: object, text: str | None) -> str | None:
    """An option's text, or for `-` what is piped in, which no shell history keeps."""
    return sys.stdin.read() if text == "-" else text
