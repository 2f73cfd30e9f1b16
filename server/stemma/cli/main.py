"""The command line. It loads only the subcommand that runs, so that each starts quickly."""

import importlib
import io
import os
import sys
from typing import Any

import click

from stemma import __version__
from stemma.cli import commands
from stemma.core.errors import explain
from stemma.core.text import printable

ERROR_STATUS = 2
TOPICS = {
    "Why the code is as it is": "why check confirm decide records decisions search",
    "What it touches": "callers callees impact path map query",
    "Ways out of conflicts and failures": "install merge resolve fix verify mutants log undo",
    "Teams": "roles sealed",
    "Setting up": "doctor trust serve mcp",
}


class Commands(click.Group):
    """Loads subcommands from `stemma.cli.commands`, and turns their failures into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in TOPICS.values() for name in names.split()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """By topic, and each with its whole first sentence."""
        width = max(map(len, self.list_commands(ctx)))
        for topic, names in TOPICS.items():
            found = ((name, self.get_command(ctx, name)) for name in names.split())
            with formatter.section(topic):
                formatter.write_dl(
                    [(name.ljust(width), one.get_short_help_str(200)) for name, one in found if one]
                )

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
    if os.name == "nt" and isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # A code page and CRLF would spoil a diff or a page that is written to a file.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
