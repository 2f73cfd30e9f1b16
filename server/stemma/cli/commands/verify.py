"""`stemma verify`."""

import click

from stemma.cli.output import json_option, say, say_json
from stemma.cli.running import python_option, trust_option
from stemma.cli.session import open_session
from stemma.features.undo import apply_edits
from stemma.features.verify.insertion import edit_with_tests
from stemma.features.verify.model import DEFAULT_BUDGET, Options, verify
from stemma.features.verify.report import verification_json, verification_text
from stemma.verify.trust import require_trust


@click.command()
@click.argument("target")
@click.option("--against", metavar="REV", help="The version to compare with.  [default: HEAD]")
@click.option(
    "--budget",
    metavar="S",
    type=click.FloatRange(0, 86400, min_open=True),
    default=DEFAULT_BUDGET,
    show_default=True,
    help="The most seconds to spend.",
)
@click.option("--add-test", is_flag=True, help="Write each counterexample as a test.")
@click.option(
    "--reach",
    metavar="NAME",
    multiple=True,
    help="A function or address in a C library that must not be reached, in place of `abort` "
    "and failed assertions.",
)
@trust_option
@python_option
@json_option
def command(
    target: str,
    against: str | None,
    budget: float,
    add_test: bool,
    reach: tuple[str, ...],
    trust: bool,
    python: str | None,
    as_json: bool,
) -> None:
    """Check that a function behaves as it did, and that its assertions hold.

    For a class or module, it checks the functions that changed. Exit status 1 means that a
    claim was refuted, or that nothing could be found out.
    """
    with open_session() as session:
        snapshot, job = session
        symbol = session.target(target)
        leave = require_trust(snapshot.root, for_this_run=trust)
        found = verify(snapshot, symbol, leave, Options(against, python, budget, reach), job)
        edit = edit_with_tests(snapshot.files, found)
        if edit and add_test:
            apply_edits(snapshot, f"Add a test of {symbol}", [edit])
    if as_json:
        say_json(verification_json(found) | {"test": edit.path if edit and add_test else None})
    else:
        say(verification_text(found))
        if edit and add_test:
            say(f"Added to {edit.path} as a test. `stemma undo` takes that back.")
        elif edit:
            say(f"With --add-test, this becomes a test in {edit.path}.")
    raise click.exceptions.Exit(0 if found.is_fine else 1)
