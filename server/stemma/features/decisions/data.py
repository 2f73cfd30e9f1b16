"""Answers as JSON. The keys are public."""

from typing import Any

from stemma.decisions.records.model import Record
from stemma.decisions.versions import Version
from stemma.features.decisions.model import Decision, Hop, Node, ranked
from stemma.features.decisions.review import Review
from stemma.features.decisions.similar import Alike
from stemma.features.decisions.survey import Patterns
from stemma.features.lineage import line_of
from stemma.features.records import record_json
from stemma.features.related import Related
from stemma.features.why import Why
from stemma.syntax.files import FileSet

Json = dict[str, Any]


def why_json(why: Why) -> Json:
    files, lineage, origin = why.snapshot.files, why.lineage, why.lineage.origin
    own = [
        *(Decision.of_link(link, why.symbol) for link in why.links),
        *(Decision(version, why.symbol, version.weight) for version in lineage.decisions),
    ]
    decisions = why.related.decisions if why.related else ranked(own)
    return {
        **node_json(files, why.symbol),
        "at": why.at and why.at.id,
        "origin": origin and origin.commit.id,
        "confidence": why.confidence,
        "versions": [version_json(version) for version in lineage.versions],
        "decisions": [decision_json(files, decision) for decision in decisions],
        "unexplored": why.related.unexplored if why.related else 0,
        "notices": list(why.notices),
    }


def related_json(files: FileSet, found: Related) -> Json:
    return {
        **node_json(files, found.target),
        "decisions": [decision_json(files, decision) for decision in found.decisions],
        "unexplored": found.unexplored,
    }


def path_json(files: FileSet, found: Related) -> Json:
    stops = [
        {**node_json(files, node), "relation": way[-1].relation if way else None}
        for node, way in found.ways.items()
    ]
    return related_json(files, found) | {"stops": stops}


def similar_json(files: FileSet, found: list[Alike]) -> Json:
    return {
        "similar": [
            {**node_json(files, symbol), "score": score, "shared_commits": shared}
            for symbol, score, shared, _ in found
        ]
    }


def patterns_json(found: Patterns) -> Json:
    return {
        "total": found.total,
        "makers": {name: dict(reasons.most_common()) for name, reasons in found.makers.items()},
        "reasons": dict(found.reasons.most_common()),
        "scopes": dict(found.scopes),
        "months": dict(found.months),
    }


def review_json(files: FileSet, found: Review) -> Json:
    return {
        "targets": list(map(str, found.symbols)),
        "reviewers": [
            {
                "name": reviewer.name,
                "email": reviewer.email,
                "share": reviewer.share,
                "decisions": reviewer.decisions,
                "last_active": reviewer.last_active,
            }
            for reviewer in found.reviewers
        ],
        "changes_with": [
            {
                **node_json(files, companion.symbol),
                "follows": str(companion.follows),
                "times": companion.times,
                "out_of": companion.out_of,
                "changed": companion.is_changed,
            }
            for companion in found.companions
        ],
    }


def node_json(files: FileSet, node: Node) -> Json:
    return {"target": _target(node), "path": node.path, "line": line_of(files, node)}


def decision_json(files: FileSet, decision: Decision) -> Json:
    source, subject = decision.source, decision.subject
    if isinstance(source, Record):
        told = {"kind": "record", **record_json(source), "makers": list(source.makers)}
    else:
        place = node_json(files, subject) if subject else {}
        told = {"kind": "commit", **place, **version_json(source)}
    return told | {
        "target": subject and str(subject),
        "hops": decision.hops,
        "via": [hop_json(hop) for hop in decision.via],
    }


def hop_json(hop: Hop) -> Json:
    return {"relation": hop.relation, "target": _target(hop.node)}


def version_json(version: Version) -> Json:
    commit, story = version.commit, version.story
    parent = version.number - 1 if version.is_decision else version.number
    return {
        "commit": commit.id,
        "change": version.change,
        "number": version.number if version.is_decision else None,
        "parent": parent or None,
        "date": commit.date,
        "maker": {"name": commit.author, "email": commit.email},
        "summary": story.summary,
        "rationale": story.rationale and story.rationale._asdict(),
        "reason": version.reason.value,
        "scope": version.scope,
        "confidence": version.confidence,
        "details": list(version.details),
        "references": [reference._asdict() for reference in story.references],
        "url": story.url,
        "name": str(version.symbol),
        "former_name": version.former and str(version.former),
        "reverts": version.reverts and version.reverts.id,
        "reverted_by": version.reverted_by and version.reverted_by.id,
    }


def _target(node: Node) -> str:
    return node.id if isinstance(node, Record) else str(node)
