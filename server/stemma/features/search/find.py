"""The code and the decisions that best match a question, or a definition."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from stemma.core.errors import StemmaError, explain
from stemma.core.extras import has_extra
from stemma.core.job import Job
from stemma.core.text import counted
from stemma.decisions.records.model import Record
from stemma.features.records import catalog
from stemma.features.search import indexing
from stemma.features.snapshot import Snapshot
from stemma.search.entries import code_entries
from stemma.search.models import EmbeddingModel
from stemma.search.ranking import fuse, widen
from stemma.search.terms import terms_of
from stemma.store.words import Entry, Kind
from stemma.syntax.outline import Symbol, find_definition

_CANDIDATES = 60
_LONGEST_QUESTION = 2000
_EMBEDDED_ON_THE_WAY = 100
"""A search makes this many missing vectors itself. More would keep the user waiting."""
_TEST, _RETIRED_RECORD, _EACH_COMMIT = 0.75, 0.8, 0.85
_EXACT_NAME = 2.0


class Question(NamedTuple):
    text: str
    limit: int = 10
    kinds: Sequence[Kind] = indexing.EVERYTHING
    by: Literal["words", "vectors", "all"] = "all"
    """Only `all` is fused and widened."""
    without: Symbol | None = None


class Hit(NamedTuple):
    snapshot: Snapshot
    """Of the repository that it is in."""
    entry: Entry


class Match(NamedTuple):
    snapshot: Snapshot
    entry: Entry
    score: float
    via: str | None = None
    """As in "called by load", if the call graph brought it here."""
    record: Record | None = None


class Matches(NamedTuple):
    snapshot: Snapshot
    matches: list[Match]
    used_vectors: bool
    notices: list[str]


def search(
    snapshot: Snapshot, question: Question, job: Job, others: Sequence[Snapshot] = ()
) -> Matches:
    """Best first. Of other repositories, only the decisions are searched."""
    question = question._replace(text=question.text[:_LONGEST_QUESTION].strip())
    if not (terms := terms_of(question.text)):
        raise StemmaError("There is nothing to search for.", fix="Give some words or a name.")
    if is_widened := question.by == "all" and "code" in question.kinds:
        snapshot.start_graph()
    decisions = [kind for kind in question.kinds if kind != "code"]
    places = [(snapshot, question.kinds), *((other, decisions) for other in others)]
    words: dict[Hit, float] = {}
    for place, kinds in places:
        index = indexing.index_words(place, kinds, job)
        for kind in kinds if question.by != "vectors" else ():
            found = index.matching(terms, kind, _CANDIDATES + question.limit)
            words |= {Hit(place, entry): score for entry, score in found.items()}
    cosines, unembedded, notices = _by_meaning(snapshot, places, question, job)
    words, cosines = (
        {hit: score for hit, score in scores.items() if _symbol(hit.entry) != question.without}
        for scores in (words, cosines)
    )
    fused = fuse(words, cosines, lambda hit: hit.entry.digest not in unembedded)
    if re.fullmatch(r"[\w.-]+", question.text):  # A long class is far down by its words.
        for kind in set(question.kinds) - {"commit"}:
            for entry in indexing.word_index(snapshot).ending_in(kind, question.text, _CANDIDATES):
                fused.setdefault(Hit(snapshot, entry), 0)
    matches = [_weighed(hit, score, question, job) for hit, score in fused.items()]
    if is_widened:
        matches = _widened(snapshot, matches, question, job)
    return Matches(snapshot, _best(matches, question.limit), bool(cosines), notices)


def kinds_for(only: str | None) -> Sequence[Kind]:
    """Of "code", of "decisions", or of both."""
    return ["code"] if only == "code" else indexing.DECISIONS if only else indexing.EVERYTHING


def question_about(snapshot: Snapshot, symbol: Symbol) -> Question:
    """What finds the likes of a definition, as it is in its buffer."""
    entries = code_entries([(symbol.path, snapshot.files.read(symbol.path).text)])
    gists = (one.entry.gist for one in entries if one.entry.name == symbol.qualname)
    return Question(next(gists, symbol.name), without=symbol)


def _by_meaning(
    snapshot: Snapshot,
    places: Sequence[tuple[Snapshot, Sequence[Kind]]],
    question: Question,
    job: Job,
) -> tuple[dict[Hit, float], set[str], list[str]]:
    """The cosines, the digests that have no vector yet, and what the user should know."""
    settings = snapshot.settings.search
    model = EmbeddingModel(settings.model)
    is_wanted = settings.model or settings.chroma or has_extra("search")
    if question.by == "words" or not is_wanted:
        return {}, set(), []
    cosines: dict[Hit, float] = {}
    unembedded: set[str] = set()
    try:
        vector = model.load()([question.text])[0]
        for place, kinds in places:
            meaning = indexing.meaning_of(place, settings)
            waiting = indexing.unembedded(place, meaning, kinds, job)
            count = sum(len(digests) for _, digests in waiting)
            if not (
                0 < count <= _EMBEDDED_ON_THE_WAY and indexing.embed(place, meaning, kinds, job)
            ):
                unembedded.update(*(digests for _, digests in waiting))
            for kind in kinds:
                found = meaning.nearest(vector, kind, _CANDIDATES + question.limit)
                cosines |= {Hit(place, entry): cosine for entry, cosine in found.items()}
    except (StemmaError, OSError) as error:
        return {}, set(), [f"Searched by words alone. {explain(error)}"]
    notice = (
        f"{counted(len(unembedded), 'entry has', 'entries have')} no vector yet, so only words "
        "find them. The editor embeds them in the background, as does `stemma search --index`."
    )
    return cosines, unembedded, [notice] if unembedded else []


def _weighed(hit: Hit, score: float, question: Question, job: Job) -> Match:
    """What bears the very name comes first. Tests and retired records give way."""
    snapshot, entry = hit
    record = None
    if entry.kind == "record":
        namesakes = (r for r in catalog(snapshot, job).in_file(entry.unit) if r.id == entry.name)
        record = next(namesakes, None)
        score *= 1 if record and record.is_live else _RETIRED_RECORD
    if f".{entry.name}".endswith(f".{question.text}"):
        score += _EXACT_NAME
    if entry.kind == "code" and entry.unit in indexing.tests_of(snapshot, job):
        score *= _TEST
    return Match(snapshot, entry, score, record=record)


def _widened(snapshot: Snapshot, matches: list[Match], question: Question, job: Job) -> list[Match]:
    code = {_symbol(match.entry): match for match in matches if match.entry.kind == "code"}
    words, tests = indexing.word_index(snapshot), indexing.tests_of(snapshot, job)
    # A test lends nothing: most of what it calls only sets the scene.
    scores = {one: min(match.score, 1) for one, match in code.items() if one.path not in tests}
    for symbol, score, relation, seed in widen(scores, snapshot.graph(job)) if code else ():
        score *= _TEST if symbol.path in tests else 1
        is_better = symbol not in code or score > code[symbol].score
        if is_better and symbol != question.without and (entry := words.named("code", *symbol)):
            code[symbol] = Match(snapshot, entry, score, f"{relation} {seed.qualname}")
    return [*code.values(), *(match for match in matches if match.entry.kind != "code")]


def _best(matches: list[Match], limit: int) -> list[Match]:
    """Commits outnumber the rest, so each counts for less than the one before it."""
    kept: list[Match] = []
    commits = set()
    for match in sorted(matches, key=_rank):
        entry = match.entry
        if entry.kind != "commit":
            kept += filter(None, [_in_buffer(match)])
        elif entry.title.lower() not in commits:  # A merge or a backport repeats its commit.
            commits.add(entry.title.lower())
            kept.append(match._replace(score=match.score * _EACH_COMMIT ** len(commits)))
    return sorted(kept, key=_rank)[:limit]


def _in_buffer(match: Match) -> Match | None:
    """The index knows the saved file. In a buffer, a definition may have moved or gone."""
    entry = match.entry
    if entry.kind != "code" or not (buffer := match.snapshot.files.buffers.get(entry.unit)):
        return match
    found = find_definition(buffer, entry.name)
    return found and match._replace(entry=entry._replace(line=found.name_span.line))


def _rank(match: Match) -> tuple[float, Entry]:
    return -match.score, match.entry


def _symbol(entry: Entry) -> Symbol:
    return Symbol(entry.unit, entry.name)
