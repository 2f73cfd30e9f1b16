"""The options of every command that runs the project's code."""

import os

import click


def _from_working_folder(_ctx: click.Context, _option: object, name: str | None) -> str | None:
    # Not resolved: a virtual environment's python is a link to another one.
    return os.path.abspath(name) if name and (os.sep in name or os.path.isdir(name)) else name


trust_option = click.option(
    "--trust", is_flag=True, help="Run the project's code this once, even if it is not trusted."
)
python_option = click.option(
    "--python",
    metavar="PY",
    callback=_from_working_folder,
    help="The project's interpreter or virtual environment. Found by itself if not given.",
)
