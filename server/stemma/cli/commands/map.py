"""`stemma map`."""

import json
from pathlib import Path

import click

from stemma.cli.output import json_option, say
from stemma.cli.session import open_session
from stemma.features.map.data import map_json, staleness_of
from stemma.features.map.diagrams import dot, mermaid
from stemma.features.map.model import map_of
from stemma.features.map.page import html_page
from stemma.features.map.text import text_tree
from stemma.features.targets import workspace_path

_FORMATS = ("text", "json", "dot", "mermaid", "html")
_SUFFIXES = {".json": "json", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid", ".html": "html"}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="As the name of the output ends, or else text.",
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write here.")
@click.option("--part", metavar="ID", default="", help="Show the inside of this part, as in 2.1.")
@click.option("--no-history", is_flag=True, help="Leave out staleness, which can take long.")
@json_option
def command(
    paths: tuple[str, ...],
    form: str | None,
    output: Path | None,
    part: str,
    no_history: bool,
    as_json: bool,
) -> None:
    """Split the code into parts by its calls, and show how they depend on each other.

    Tests, examples and other code beside the product are left out, unless you name them.
    With `--output map.html` you get a page to explore, which works offline.
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"Give --json or --format {form}, not both.")
    form = "json" if as_json else form or _SUFFIXES.get(output.suffix.lower() if output else "")
    with open_session() as (snapshot, job):
        within = [workspace_path(snapshot.files, path, Path.cwd()) for path in paths]
        code = map_of(snapshot, job, within)
        top = code.part(part)
        if form in ("json", "html"):
            data = map_json(code, top, None if no_history else staleness_of(snapshot, code, job))
            text = html_page(data, snapshot.settings) if form == "html" else json.dumps(data)
        else:
            text = {"dot": dot, "mermaid": mermaid}.get(form or "", text_tree)(code, top)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(f"{text}\n".encode(errors="replace"))  # It may be a pipe or a device.
        say(f"Wrote {output}", err=True)
    elif form == "html":
        click.echo(text.encode())  # Its policy holds hashes of exactly these bytes.
    else:
        say(text)
