"""`stemma search`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from stemma.cli.output import json_option, say, say_json
from stemma.core.text import counted

if TYPE_CHECKING:
    from stemma.core.job import Job
    from stemma.features.snapshot import Snapshot


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1)
@click.option("--only", type=click.Choice(["code", "decisions"]), help="Leave out the other.")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True, metavar="N")
@click.option(
    "--repo",
    "folders",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Search the decisions of this repository too.",
)
@click.option(
    "--index", is_flag=True, help="Download the model if need be, and embed all that is new."
)
@json_option
def command(
    words: tuple[str, ...],
    only: str | None,
    limit: int,
    folders: tuple[Path, ...],
    index: bool,
    as_json: bool,
) -> None:
    """Find functions, decision records and commits by words and by meaning."""
    from stemma.cli.session import open_session
    from stemma.features.search.find import Question, kinds_for, search
    from stemma.features.search.report import matches_json, matches_text
    from stemma.workspace.others import other_repositories

    if not (words or index):
        raise click.UsageError("Give some TEXT to search for, or --index.")
    question = Question(" ".join(words), limit, kinds_for(only))
    with open_session() as (snapshot, job), other_repositories(snapshot, folders) as others:
        embedded = _index(snapshot, others, job) if index else 0
        found = search(snapshot, question, job, others) if words else None
    if found is None and as_json:
        say_json({"embedded": embedded})
    elif found is None:
        say(f"Embedded {counted(embedded, 'entry', 'entries')}. The index is up to date.")
    elif as_json:
        say_json(matches_json(found))
    else:
        say(matches_text(found))
        for notice in found.notices:
            say(notice, err=True)


def _index(snapshot: "Snapshot", others: list["Snapshot"], job: "Job") -> int:
    from stemma.features.search.indexing import DECISIONS, EVERYTHING, embed, meaning_of
    from stemma.search.models import EmbeddingModel

    settings = snapshot.settings.search
    model = EmbeddingModel(settings.model)
    model.require_extras()
    if not model.is_downloaded:
        say(f"Fetching {model.label} into {model.folder.parent}.", err=True)
        model.download()
    places = [(snapshot, EVERYTHING), *((other, DECISIONS) for other in others)]
    return sum(embed(place, meaning_of(place, settings), kinds, job) for place, kinds in places)
