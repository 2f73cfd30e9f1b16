"""Each query as a Markdown document, for an editor that can ask only by offering choices."""

from collections.abc import Iterable

from stemma.core.job import Job
from stemma.core.text import one_line
from stemma.features import related
from stemma.features.decisions import survey
from stemma.features.decisions.pages import Pages
from stemma.features.decisions.review import Change, review
from stemma.features.decisions.similar import is_nested, similar
from stemma.features.decisions.style import Markdown, paragraphs
from stemma.features.lineage import history_notices, lineage_of, symbols_in
from stemma.features.snapshot import Snapshot
from stemma.features.why import why
from stemma.syntax.outline import Symbol


def page(
    snapshot: Snapshot, symbol: Symbol, view: str, argument: str | None, hops: int | None, job: Job
) -> str:
    """`argument` is one of the view's `choices`, or for "why" a revision or a date."""
    style = Markdown(snapshot.root)
    if view in ("why", "past"):
        answer = why(snapshot, symbol, job, hops or 0, argument)
        return Pages(style, answer.snapshot.files).why(answer)
    text = _query_page(snapshot, symbol, view, argument, hops, job)
    return paragraphs(text, *map(style.text, history_notices(snapshot)))


def _query_page(
    snapshot: Snapshot, symbol: Symbol, view: str, argument: str | None, hops: int | None, job: Job
) -> str:
    pages, file = Pages(Markdown(snapshot.root), snapshot.files), Symbol(symbol.path)
    match view:
        case "path":
            end = survey.find_node(snapshot, argument or "", job)
            return pages.path(related.decision_path(snapshot, symbol, end, job), end)
        case "reviewers":
            return pages.review(review(snapshot, Change([symbol]), job))
        case "similar":
            return pages.similar(symbol, similar(snapshot, symbol, job))
        case "timeline":
            title = f"Timeline of {symbol.qualname or symbol.path}"
            return pages.listing(title, survey.decisions_in(snapshot, symbol, job))
        case "maker":
            made = survey.made_by(survey.decisions_in(snapshot, file, job), argument or "")
            return pages.listing(f"Decisions in {file} by {argument}", made)
        case "patterns":
            return pages.patterns(survey.patterns(survey.decisions_in(snapshot, file, job)))
    walk = related.WALKS[view]
    return pages.walk(walk, walk.query(snapshot, symbol, job, walk.hops if hops is None else hops))


def choices(
    snapshot: Snapshot, symbol: Symbol, view: str, open_paths: Iterable[str], job: Job
) -> dict[str, str]:
    """Arguments for `page` by their labels, the likeliest first."""
    if view == "past":
        lineage = lineage_of(snapshot, symbol, job)
        return {
            one_line(f"{v.commit.date} {v.commit.short_id} {v.story.summary}", 70): v.commit.id
            for v in (lineage.decisions if lineage else ())
        }
    if view == "maker":
        makers = survey.patterns(survey.decisions_in(snapshot, Symbol(symbol.path), job)).makers
        return {one_line(name): name for name in makers}
    # The other end of a path is most likely in what the user has just opened.
    others = [path for path in open_paths if path != symbol.path][::-1]
    ends = symbols_in(snapshot.files, [*others, symbol.path])
    return {one_line(str(e)): str(e) for e in ends if e.qualname and not is_nested(e, symbol)}
