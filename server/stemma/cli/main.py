"""The command line. It loads only the subcommand that runs, so that each starts quickly."""

import importlib
import os
import sys
from typing import Any

import click

from stemma import __version__
from stemma.cli import commands
from stemma.core.errors import explain
from stemma.core.text import printable

ERROR_STATUS = 2


class Commands(click.Group):
    """Finds subcommands in `stemma.cli.commands`, and turns their failures into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(commands.__path__[0])
        return sorted(file[:-3] for file in files if file.endswith(".py") and file[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            from difflib import get_close_matches

            for nearest in get_close_matches(args[0], names, n=1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {nearest!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            ctx.exit(130)
        except Exception as error:
            if os.environ.get("STEMMA_DEBUG"):
                sys.excepthook(type(error), error, error.__traceback__)
            problem = explain(error)
            click.echo(printable(f"Error: {problem.message}\n{problem.fix}".rstrip()), err=True)
            ctx.exit(ERROR_STATUS)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="stemma")
def main() -> None:
    """Why Python code is as it is, what it touches, and checked ways out of trouble.

    A TARGET is PATH::QUALNAME, PATH:LINE, a path, or a dotted or unique name.
    Exit status: 0 fine, 1 findings or nothing resolved, 2 error.
    """
