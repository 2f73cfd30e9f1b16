"""`stemma trust`."""

from pathlib import Path

import click

from stemma.cli.output import json_option, say, say_json
from stemma.verify import trust
from stemma.workspace.scan import find_root


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@click.option("--revoke", is_flag=True, help="Take the trust back.")
@click.option("--list", "only_list", is_flag=True, help="Show what is trusted; change nothing.")
@json_option
def command(folder: Path, revoke: bool, only_list: bool, as_json: bool) -> None:
    """Let Stemma run the code and tests of the workspace around FOLDER."""
    if only_list:
        if revoke:
            raise click.UsageError("Give --list or --revoke, not both.")
        lines = [str(root) for root in trust.trusted_folders()] or ["No folder is trusted."]
    elif revoke:
        # A trusted folder may be gone, or no longer be the root of a workspace.
        is_root = trust.is_trusted(folder) or not folder.is_dir()
        trust.revoke(root := folder.resolve() if is_root else find_root(folder.resolve()))
        lines = [f"{root} is not trusted: Stemma will run none of its code."]
    elif folder.is_dir():
        trust.grant(root := find_root(folder.resolve()))
        lines = [f"{root} is trusted: Stemma runs its code and tests when you ask for that."]
    else:
        raise click.BadParameter(f"There is no folder {folder}.", param_hint="FOLDER")
    if as_json:
        say_json({"trusted": [str(root) for root in trust.trusted_folders()]})
    else:
        say("\n".join(lines))
