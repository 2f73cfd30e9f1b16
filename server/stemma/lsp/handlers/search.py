"""Search: a query, an action on a definition, and embedding in the background."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from stemma.core.errors import StemmaError
from stemma.core.job import Cancelled, Job
from stemma.features.findings import Finding
from stemma.features.snapshot import Snapshot
from stemma.lsp.document import Document
from stemma.lsp.progress import Status, progress
from stemma.lsp.providers import Action, Invocation
from stemma.lsp.server import Call, Server
from stemma.lsp.threads import reporting_failure
from stemma.search.models import EmbeddingModel
from stemma.syntax.files import is_python
from stemma.syntax.outline import Symbol, definition_at
from stemma.syntax.source import Position
from stemma.workspace.others import other_repositories

if TYPE_CHECKING:
    from stemma.features.search.find import Matches, Question

_SHOW = "stemma.showSearch"
_MOST_MATCHES = 20
_SETTLING_SECONDS = 1
_QUIET_SECONDS = 2
_WORTH_A_BAR = 50


def register(server: Server) -> None:
    embedder = Embedder(server)
    server.providers.actions.append(actions)
    server.providers.openings.append(lambda _: embedder.wake())
    server.folders.listeners.append(embedder.wake)
    server.on_command(_SHOW, show)
    server.on_query("stemma.search", query)


def actions(
    document: Document, position: Position, _findings: Sequence[Finding], _job: Job
) -> Iterator[Action]:
    definition = is_python(document.path) and definition_at(document.source, position)
    if definition and definition.name_span.line == position.line:
        yield Action(Invocation("Find related code and decisions", _SHOW))


async def show(server: Server, call: Call) -> None:
    def write(job: Job) -> str:
        from stemma.features.search.report import matches_markdown

        about = (question := _question(call)).without
        heading = f"Related to {about.qualname}" if about else question.text
        return matches_markdown(heading, find(call, job))

    page = await server.run_visibly("Searching", write)
    await server.editor.show_page(call.document, "search.md", page)


def query(call: Call, job: Job) -> dict[str, Any]:
    from stemma.features.search.report import matches_json

    return matches_json(find(call, job))


def find(call: Call, job: Job) -> "Matches":
    from stemma.features.search.find import search

    snapshot, question = call.document.snapshot, _question(call)._replace(limit=_MOST_MATCHES)
    with other_repositories(snapshot) as others:
        return search(snapshot, question, job, others)


def _question(call: Call) -> "Question":
    """The text that was given, or else the definition at the position."""
    from stemma.features.search.find import Question, question_about

    document, text = call.document, call.options.get("text")
    if isinstance(text, str) and text:
        return Question(text)
    if is_python(document.path) and (definition := definition_at(document.source, call.position)):
        return question_about(document.snapshot, Symbol(document.path, definition.qualname))
    raise StemmaError("There is nothing to search for.", fix="Give a text, or ask in a definition.")


class Embedder:
    """Embeds what is new, once the user has fetched the model. Cancelling it lasts a session."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._is_due = False
        self._is_stopped = False
        self._task: asyncio.Task[None] | None = None

    def wake(self) -> None:
        self._is_due = True
        if not self._is_stopped and (self._task is None or self._task.done()):
            self._task = self._server.threads.spawn(self._catch_up())

    async def _catch_up(self) -> None:
        while self._is_due and not self._is_stopped:
            await asyncio.sleep(_SETTLING_SECONDS)
            self._is_due = False
            for snapshot in self._server.folders.snapshots():
                if EmbeddingModel(snapshot.settings.search.model).is_downloaded:
                    await self._embed(snapshot)

    async def _embed(self, snapshot: Snapshot) -> None:
        job = Job(status := Status())
        try:
            with reporting_failure():
                missing = await self._server.threads.run(partial(_count_missing, snapshot))
                delay = _QUIET_SECONDS if missing < _WORTH_A_BAR else 0
                async with progress(self._server, "Embedding", status, job, delay):
                    await self._server.threads.run(partial(_embed, snapshot), job)
        except Cancelled:
            self._is_stopped = True


def _count_missing(snapshot: Snapshot, job: Job) -> int:
    from stemma.features.search.indexing import EVERYTHING, index_words, meaning_of, unembedded

    meaning = meaning_of(snapshot, snapshot.settings.search)
    meaning.model.require_extras()
    index_words(snapshot, EVERYTHING, job)
    return sum(len(digests) for _, digests in unembedded(snapshot, meaning, EVERYTHING, job))


def _embed(snapshot: Snapshot, job: Job) -> None:
    from stemma.features.search.indexing import EVERYTHING, embed, meaning_of

    embed(snapshot, meaning_of(snapshot, snapshot.settings.search), EVERYTHING, job)
