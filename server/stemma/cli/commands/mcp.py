"""`stemma mcp`."""

from pathlib import Path

import click


@click.command()
@click.argument(
    "folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Serve a project to a coding agent, by MCP on standard input and output."""
    from stemma.mcp.serve import serve
    from stemma.workspace.scan import find_root
    from stemma.workspace.workspace import Workspace

    workspace = Workspace(find_root(folder))
    try:
        serve(workspace)
    finally:
        workspace.close()
