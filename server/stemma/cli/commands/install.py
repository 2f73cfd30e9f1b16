"""`stemma install`."""

from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.git import driver
from stemma.git.repository import find_repository


@click.command()
@click.option("--remove", is_flag=True, help="Take the merge driver out again.")
@json_option
def command(remove: bool, as_json: bool) -> None:
    """Have git merge this clone's Python files with Stemma. No tracked file changes."""
    repository = find_repository(Path.cwd())
    if remove:
        driver.uninstall(repository)
    else:
        driver.install(repository)
    if as_json:
        say_json({"installed": driver.is_installed(repository), "root": str(repository.top)})
    elif remove:
        say(f"Git merges the Python files of {repository.top} by itself.")
    else:
        say(f"Git now merges the Python files of {repository.top} with Stemma.")
        say("`stemma install --remove` takes that back.")
