"""Answers in full, for the terminal and for documents in the editor."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from stemma.core.text import counted
from stemma.decisions.records.model import Record
from stemma.decisions.versions import Version
from stemma.features.decisions import phrases
from stemma.features.decisions.model import Decision, Hop, Node
from stemma.features.decisions.review import Review
from stemma.features.decisions.similar import Alike
from stemma.features.decisions.style import Plain, dotted, paragraphs
from stemma.features.decisions.survey import Patterns
from stemma.features.lineage import line_of
from stemma.features.related import Related, Walk
from stemma.features.why import Why
from stemma.syntax.files import FileSet
from stemma.syntax.outline import Symbol

_SHOWN_PER_HOP = 25
_MAKERS = 15


class Pages:
    def __init__(self, style: Plain, files: FileSet) -> None:
        self.style = style
        self._files = files

    def why(self, why: Why) -> str:
        style, lineage = self.style, why.lineage
        records = [
            style.item(phrases.record_line(style, link.record), self._summary(link.record))
            for link in why.links
        ]
        versions = [self._version(v) for v in lineage.versions if v.change != "cosmetic"]
        further = [d for d in why.related.decisions if d.hops] if why.related else []
        return paragraphs(
            self.title("Why", why.symbol),
            dotted(
                self._address(why.symbol),
                why.at and f"as it was at {why.at.short_id} ({why.at.date})",
                None if why.confidence is None else f"confidence {why.confidence:.2f}",
            ),
            "\n".join(records),
            "\n".join(versions),
            style.lines([phrases.hidden_changes(lineage), *map(style.text, why.notices)]),
            self._by_hops(further),
            why.related and self._unexplored(why.related),
        )

    def walk(self, walk: Walk, found: Related) -> str:
        body = (self.decisions if walk.is_by_date else self._by_hops)(found.decisions)
        title = self.title(walk.title, found.target)
        return paragraphs(title, body or "No decisions are known.", self._unexplored(found))

    def path(self, found: Related, end: Node) -> str:
        title = self.title(f"Decision path from {self.name(found.target)} to", end)
        if not found.ways:
            return paragraphs(title, "None was found within these hops.", self._unexplored(found))
        at_stop = {decision.hops: decision for decision in found.decisions}
        stops = [
            self.style.item(
                self._hop(way[-1]) if way else self.name(node),
                self._headline(at_stop[len(way)].source) if len(way) in at_stop else "",
            )
            for node, way in found.ways.items()
        ]
        return paragraphs(title, "\n".join(stops))

    def listing(self, title: str, decisions: list[Decision], limit: int | None = None) -> str:
        rest = len(decisions) - len(decisions[:limit])
        with_subject = len({decision.subject for decision in decisions} - {None}) > 1
        return paragraphs(
            self.style.heading(self.style.text(title), 1),
            self.decisions(decisions[:limit], with_subject) or "No decisions are known.",
            f"And {counted(rest, 'older decision')}." if rest else "",
        )

    def similar(self, symbol: Symbol, found: list[Alike]) -> str:
        items = (
            self.style.item(
                dotted(
                    f"{alike.score:.2f} {self.name(alike.symbol)}",
                    self._address(alike.symbol),
                    f"{alike.shared_commits} of its {counted(alike.decisions, 'decision')} shared",
                )
            )
            for alike in found
        )
        return paragraphs(
            self.title("Evolved like", symbol), "\n".join(items) or "No other code did."
        )

    def patterns(self, found: Patterns) -> str:
        style, years = self.style, defaultdict(list)
        for month, count in found.months.items():
            years[month[:4]].append(f"{month} {count}")
        makers = [
            f"{style.text(name)} {reasons.total()}: {_tally(reasons.most_common(3))}"
            for name, reasons in list(found.makers.items())[:_MAKERS]
        ]
        others = len(found.makers) - len(makers)
        return paragraphs(
            style.heading(f"Patterns in {counted(found.total, 'decision')}", 1),
            self._section("By maker", [*makers, *([f"and {others} more"] if others else [])]),
            self._section("By reason", [_tally([pair]) for pair in found.reasons.most_common()]),
            self._section("By scope", [_tally([pair]) for pair in found.scopes.items()]),
            self._section("By month", [", ".join(months) for months in years.values()]),
        )

    def review(self, found: Review) -> str:
        style = self.style
        reviewers = [
            style.item(
                dotted(
                    f"{reviewer.share:.0%} {style.text(reviewer.name)}",
                    style.code(reviewer.email),
                    counted(reviewer.decisions, "decision"),
                    f"last active {reviewer.last_active[:7]}",
                ),
                self._headline(reviewer.weightiest),
            )
            for reviewer in found.reviewers
        ]
        companions = [
            dotted(
                style.place(style.code(str(other)), other.path, line_of(self._files, other)),
                f"in {times} of {out_of} changes of {style.code(follows.name)}",
                "changed too" if is_changed else None,
            )
            for other, follows, times, out_of, is_changed in found.companions
        ]
        names = ", ".join(style.code(phrases.name_of(symbol)) for symbol in found.symbols[:3])
        rest = len(found.symbols[3:])
        return paragraphs(
            style.heading(f"Reviewers for {names}" + (f" and {rest} more" if rest else ""), 1),
            "\n".join(reviewers) or "Nobody else has decided anything about this code.",
            self._section("Usually changes with it", companions),
        )

    def _section(self, title: str, items: list[str]) -> str:
        body = "\n".join(map(self.style.item, items))
        return body and paragraphs(self.style.heading(title, 2), body)

    def decisions(self, decisions: Iterable[Decision], with_subject: bool = False) -> str:
        return "\n".join(self._decision(decision, with_subject) for decision in decisions)

    def title(self, words: str, node: Node) -> str:
        return self.style.heading(f"{words} {self.style.code(phrases.name_of(node))}", 1)

    def name(self, node: Node) -> str:
        line = line_of(self._files, node)
        return self.style.place(self.style.code(phrases.name_of(node)), node.path, line)

    def _address(self, node: Node) -> str:
        line = line_of(self._files, node)
        return self.style.place(self.style.text(f"{node.path}:{line}"), node.path, line)

    def _by_hops(self, decisions: Iterable[Decision]) -> str:
        sections = []
        for hops, group in groupby(decisions, key=lambda decision: decision.hops):
            level = list(group)
            shown = level[:_SHOWN_PER_HOP] if hops else level
            rest = len(level) - len(shown)
            sections += [
                self.style.heading(counted(hops, "hop") if hops else "Its own decisions", 2),
                self.decisions(shown),
                f"And {counted(rest, 'lighter decision')}, which the JSON lists." if rest else "",
            ]
        return paragraphs(*sections)

    def _decision(self, decision: Decision, with_subject: bool) -> str:
        source, subject = decision.source, decision.subject
        way = ", ".join(map(self._hop, decision.via))
        if with_subject and subject:
            way = f"in {self.name(subject)}"
        if isinstance(source, Record):
            return self.style.item(self._headline(source), way, self._summary(source))
        if way:
            return self.style.item(
                self._headline(source), way, phrases.quotation(self.style, source)
            )
        return self._version(source)

    def _hop(self, hop: Hop) -> str:
        return f"{hop.relation.replace('-', ' ')} {self.name(hop.node)}"

    def _headline(self, source: Version | Record) -> str:
        style = self.style
        if isinstance(source, Record):
            return phrases.record_line(style, source)
        commit, story = source.commit, source.story
        start = (
            f"{commit.date} {style.link(commit.short_id, story.url)} {style.text(story.summary)}"
        )
        return dotted(start, phrases.references(style, source), style.text(commit.author))

    def _version(self, version: Version) -> str:
        style, former = self.style, version.former
        was = former and f"until then {phrases.former_place(style, former, version.symbol)}"
        if not version.is_decision:
            return style.item(self._headline(version), f"moved; {was}")
        facts = dotted(
            f"v{version.number} {version.reason.replace('-', ' ')}",
            style.code(str(version.symbol))
            if version.change == "created"
            else f"{version.scope} scope",
            style.text("; ".join(version.details)),
            was,
            version.reverts and style.strong(f"undoes {version.reverts.short_id}"),
            version.reverted_by and style.strong(f"undone by {version.reverted_by.short_id}"),
        )
        return style.item(self._headline(version), facts, phrases.quotation(style, version))

    def _summary(self, record: Record) -> str:
        summary = phrases.shortened(record.summary, 300)
        return f"“{self.style.text(summary)}”" if summary not in ("", record.title) else ""

    def _unexplored(self, found: Related) -> str:
        left_out = counted(found.unexplored, "weakly related definition")
        return f"Left out: {left_out}." if found.unexplored else ""


def _tally(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name.replace('-', ' ')} {count}" for name, count in counts)
