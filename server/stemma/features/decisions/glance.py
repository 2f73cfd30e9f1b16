"""The hover: the little that a long-time maintainer would tell you first."""

from collections.abc import Iterator

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.decisions.records.model import Record
from stemma.decisions.versions import Lineage, Reason, Version
from stemma.features.contexts import is_function
from stemma.features.decisions import phrases
from stemma.features.decisions.model import NOTABLE, Decision
from stemma.features.decisions.neighbours import SURE_CALL, Neighbours
from stemma.features.decisions.style import Markdown, Plain, dotted, paragraphs
from stemma.features.snapshot import Snapshot
from stemma.features.why import Why
from stemma.graph.model import CallGraph
from stemma.syntax.outline import Symbol

_LINES = 8
"""For records and commits. The box is shared with another server."""
_RECORDS = 2
_COMMITS = 4
_SUMMARY = 80
_QUOTE = 160
_NOTABLE_NEARBY = 0.4
_CALLEES_READ = 20
_FELT_BY_CALLERS = Reason.BUG_DISCOVERY, Reason.SECURITY_REVIEW, Reason.DESIGN_DECISION


def glance_text(
    why: Why, callers: int | None = None, nearby: Decision | None = None, style: Plain | None = None
) -> str:
    style = style or Markdown(why.snapshot.root)
    title = dotted(
        style.strong(f"Why {style.code(phrases.short_name(why.symbol))}"),
        None if why.confidence is None else f"confidence {why.confidence:.2f}",
        # A class is used in many other ways than by calling it.
        counted(callers, "caller")
        if callers and is_function(why.snapshot.files, why.symbol)
        else None,
    )
    records = [style.item(phrases.record_line(style, link.record)) for link in why.links[:_RECORDS]]
    shown, quoted = _chosen(why.lineage, _LINES - len(records))
    commits = [_entry(style, why, version, version in quoted) for version in shown]
    told = {version.commit.id for version in shown} | {v.reverts.id for v in shown if v.reverts}
    more = len(why.lineage.decisions) - len(told) + len(why.links[_RECORDS:])
    footer = [
        nearby and _nearby_line(style, nearby),
        dotted(
            counted(more, "more decision") if more else None, phrases.hidden_changes(why.lineage)
        ),
        *map(style.text, why.notices),
    ]
    return paragraphs(title, "\n".join([*records, *commits]), style.lines(filter(None, footer)))


def count_callers(graph: CallGraph, symbol: Symbol) -> int:
    return sum(edge.confidence >= SURE_CALL for edge in graph.callers(symbol))


def nearby_decision(snapshot: Snapshot, symbol: Symbol, job: Job) -> Decision | None:
    """A record one hop away, or the weightiest change in a callee since the symbol last changed."""
    neighbours = Neighbours(snapshot, job)
    own = neighbours.records(symbol)
    hops = [hop for record in own for hop in neighbours.related_records(record)]
    hops = [hop for hop in hops if hop.relation == "superseded-by"]
    hops += neighbours.callees(symbol)[:_CALLEES_READ]
    neighbours.read(hop.node for hop in hops)
    lineage = neighbours.lineage(symbol)
    last = max((v.commit.time for v in lineage.decisions), default=0) if lineage else 0

    def is_news(decision: Decision) -> bool:
        if isinstance(source := decision.source, Record):
            return source.is_live and source not in own
        is_own_doing = source.change == "behaviour" and not source.only_members
        is_felt = bool(source.details) or source.reason in _FELT_BY_CALLERS
        is_notable = decision.weight >= _NOTABLE_NEARBY
        return is_own_doing and is_felt and is_notable and source.commit.time > last

    found = (d for hop in hops for d in neighbours.decisions(hop.node, (hop,)))
    return max(filter(is_news, found), key=lambda decision: decision.weight, default=None)


def _chosen(lineage: Lineage, lines: int) -> tuple[list[Version], list[Version]]:
    """The versions to show, newest first, and those of them whose rationale has room too."""
    by_request: dict[str, Version] = {}
    for version in _by_importance(lineage):
        request = None if version.reverts else version.story.merge
        by_request.setdefault(request or version.commit.id, version)
    shown = list(by_request.values())[:_COMMITS]
    quoted: dict[str, Version] = {}
    for version in sorted(shown, key=lambda version: version.change == "created"):
        rationale = version.story.rationale
        is_aside = version.reason == Reason.REFACTORING and version.weight < NOTABLE
        if rationale and not is_aside and len(shown) + len(quoted) < lines:
            quoted.setdefault(rationale.text, version)
    return [version for version in lineage.decisions if version in shown], list(quoted.values())


def _by_importance(lineage: Lineage) -> Iterator[Version]:
    if lineage.origin:
        yield lineage.origin
    yield from (revert.undone for revert in lineage.reverts[:1])
    standing = [v for v in lineage.decisions if v.change == "behaviour" and not v.reverted_by]
    meant = [version for version in standing if version.reason != Reason.REFACTORING]
    weighty = sorted((v for v in standing if v.weight >= NOTABLE), key=lambda v: -v.weight)
    latest_weighty = [version for version in meant if version.weight >= NOTABLE][:1]
    yield from (*weighty[:1], *latest_weighty, *weighty, *meant[:1])


def _entry(style: Plain, why: Why, version: Version, is_quoted: bool) -> str:
    summary = style.text(phrases.shortened(version.story.summary, _SUMMARY))
    if version.change == "created":
        # The folders above a file tell little, and change with every new layout.
        first, last = (s._replace(path=phrases.file_name(s)) for s in (version.symbol, why.symbol))
        place = phrases.former_place(style, first, last)
        source = f"({style.text(version.details[0])})" if version.details else ""
        summary = " ".join(filter(None, ["Introduced", place, source])) + f": {summary}"
    elif version.reverts:
        tried = next(r.tried for r in why.lineage.reverts if r.undone is version)
        attempt = style.text(phrases.shortened(tried.story.summary, _SUMMARY))
        # The subject of a revert often only repeats what it undoes.
        sequel = "" if tried.story.summary[:30] in version.story.summary else f" → {summary}"
        summary = f"{style.strong('Tried and undone:')} {attempt}{sequel}"
    elif version.details:
        summary += f" ({style.text(version.details[0])})"
    facts = dotted(
        summary, phrases.references(style, version, 2), style.text(version.commit.author)
    )
    quotation = phrases.quotation(style, version, _QUOTE) if is_quoted else ""
    return style.item(f"{style.link(version.commit.month, version.story.url)} {facts}", quotation)


def _nearby_line(style: Plain, decision: Decision) -> str:
    source, subject = decision.source, decision.subject
    way = (
        f"1 hop, via {style.code(phrases.short_name(subject))}"
        if subject
        else "1 hop, superseded by"
    )
    if isinstance(source, Record):
        return f"{way}: {phrases.record_line(style, source)}"
    summary = style.text(phrases.shortened(source.story.summary, _SUMMARY))
    return f"{way}: {summary} ({style.link(source.commit.month, source.story.url)})"
