"""From one graph to the next: read what changed, and resolve again whatever had read it."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.facts.keys import changed_keys
from stemma.graph.facts.model import Facts
from stemma.graph.inference.layout import Layout
from stemma.graph.inference.program import Answers
from stemma.graph.parallel import extract_files, run_pass
from stemma.graph.passes import Pass, changed_flows, find_calls, find_flows
from stemma.graph.postings import Postings
from stemma.graph.records import Outcome, Record, decode_facts
from stemma.syntax.files import FileSet, is_python

_SHARE_WORTH_TRACKING = 0.5
_MOST_ANSWERS_KEPT = 40_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_TITLES: dict[Pass, str] = {find_flows: "Following values", find_calls: "Resolving calls"}


class Step(NamedTuple):
    records: dict[str, Record]
    layout: Layout | None
    """Made only when it is needed."""
    resolved: set[str]


class Builder:
    """Belongs to one thread. It keeps what it has inferred, for the step after its last one."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._answers: dict[Pass, Answers] = {}
        self._answers_are_about: Mapping[str, Record] | None = None

    def advance(
        self,
        earlier: Mapping[str, Record],
        layout: Layout | None,
        files: FileSet,
        suspects: Iterable[str],
        job: Job,
    ) -> Step:
        """`suspects` are all the paths that may have come, gone or changed."""
        is_current, self._answers_are_about = self._answers_are_about is earlier, None
        if not is_current or sum(map(len, self._answers.values())) > _MOST_ANSWERS_KEPT:
            self._answers = {work: Answers() for work in _TITLES}
        records, changed = self._read(earlier, files, list(filter(_is_module, suspects)), job)
        step = Step(records, layout, set())
        if len(changed) > _SHARE_WORTH_TRACKING * len(records) + 10:
            return self._resolve_all(records, job)
        if changed:
            step = self._resolve_readers(earlier, layout or Layout(earlier), records, changed, job)
        self._answers_are_about = records
        return step

    def _read(
        self, earlier: Mapping[str, Record], files: FileSet, suspects: list[str], job: Job
    ) -> tuple[dict[str, Record], set[str]]:
        records = dict(earlier)
        changed = {path for path in suspects if path in earlier and path not in files}
        for path in changed:
            del records[path]
        digests = {
            path: earlier[path].extract.digest if path in earlier else ""
            for path in suspects
            if path in files
        }
        for done, (path, extract) in enumerate(extract_files(files, digests, self._workers, job)):
            job.report("Reading files", done, len(digests))
            stamp = None if path in files.buffers else files.disk[path]
            if extract is None:
                records[path] = replace(earlier[path], stamp=stamp)
            else:
                old = earlier.get(path) or Record(stamp, extract)
                records[path] = replace(old, stamp=stamp, extract=extract)
                changed.add(path)
        if "" in digests.values():
            records = dict(sorted(records.items()))
        return records, changed

    def _resolve_all(self, records: dict[str, Record], job: Job) -> Step:
        layout, paths = Layout(records), list(records)
        for path, flows in self._run(find_flows, records, layout, paths, Answers(), job):
            records[path] = replace(records[path], flows=flows)
        for path, calls in self._run(find_calls, records, layout, paths, Answers(), job):
            records[path] = replace(records[path], calls=calls)
        return Step(records, layout, set(paths))

    def _resolve_readers(
        self,
        earlier: Mapping[str, Record],
        layout: Layout,
        records: dict[str, Record],
        changed: set[str],
        job: Job,
    ) -> Step:
        dirty: set[str] = set()
        if any(path not in earlier or path not in records for path in changed):
            layout, before = Layout(records), layout
            dirty = layout.changed_keys(before)
        for path in changed:
            job.checkpoint()
            dirty |= changed_keys(path, _facts(earlier.get(path)), _facts(records.get(path)))

        def again(work: Pass, reads: Mapping[str, bytes]) -> list[tuple[str, Outcome]]:
            self._answers[work].forget(dirty)
            paths = sorted(Postings(reads).files_with_any(dirty) | (changed & records.keys()))
            return self._run(work, records, layout, paths, self._answers[work], job)

        for path, flows in again(find_flows, {p: r.flows.reads for p, r in records.items()}):
            dirty |= changed_flows(records[path].flows, flows)
            records[path] = replace(records[path], flows=flows)
        for path in changed - records.keys():
            dirty |= changed_flows(earlier[path].flows, Outcome())
        resolved = again(find_calls, {p: r.calls.reads for p, r in records.items()})
        for path, calls in resolved:
            records[path] = replace(records[path], calls=calls)
        return Step(records, layout, changed.union(path for path, _ in resolved))

    def _run(
        self,
        work: Pass,
        records: dict[str, Record],
        layout: Layout,
        paths: list[str],
        answers: Answers,
        job: Job,
    ) -> list[tuple[str, Outcome]]:
        outcomes = []
        for outcome in run_pass(work, records, layout, paths, answers, self._workers, job):
            outcomes.append(outcome)
            job.report(_TITLES[work], len(outcomes), len(paths))
        return outcomes


def _is_module(path: str) -> bool:
    """A name that is not valid text can be neither imported nor stored."""
    return is_python(path) and not _SURROGATE.search(path)


def _facts(record: Record | None) -> Facts | None:
    return decode_facts(record.extract.facts) if record else None
