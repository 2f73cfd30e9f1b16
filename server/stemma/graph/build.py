"""From one graph to the next: read what changed, and resolve again whatever had read it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.facts.keys import changed_keys
from stemma.graph.facts.model import Facts
from stemma.graph.inference.layout import Layout
from stemma.graph.parallel import extract_files, run_pass
from stemma.graph.passes import Pass, changed_flows, find_calls, find_flows
from stemma.graph.postings import Postings
from stemma.graph.records import Outcome, Record, decode_facts
from stemma.store.cache import Cache
from stemma.syntax.files import FileSet, is_python

_SHARE_WORTH_TRACKING = 0.5


class Builder(NamedTuple):
    workers: Workers
    cache: Cache | None
    job: Job

    def advance(
        self,
        earlier: Mapping[str, Record],
        layout: Layout | None,
        files: FileSet,
        suspects: Iterable[str],
    ) -> tuple[dict[str, Record], Layout | None, set[str]]:
        """The new records and layout, and the files that were resolved again.

        `suspects` are all the paths that may have come, gone or changed. A layout is
        made only when it is needed.
        """
        records, changed = self._read(earlier, files, [p for p in suspects if is_python(p)])
        if not changed:
            return records, layout, set()
        layout, dirty = layout or Layout(earlier), set()
        if records.keys() != earlier.keys():
            layout, before = Layout(records), layout
            dirty = layout.changed_keys(before)
        is_rebuild = len(changed) > _SHARE_WORTH_TRACKING * len(records) + 10
        if not is_rebuild:
            for path in changed:
                self.job.checkpoint()
                dirty |= changed_keys(path, _facts(earlier.get(path)), _facts(records.get(path)))

        def stale(reads: Mapping[str, bytes]) -> list[str]:
            readers = Postings(reads).files_with_any(dirty) if dirty and not is_rebuild else ()
            return [path for path in records if is_rebuild or path in changed or path in readers]

        paths = stale({path: record.flows.reads for path, record in records.items()})
        for path, flows in self._run("Following values", find_flows, records, layout, paths):
            if not is_rebuild:
                dirty |= changed_flows(records[path].flows, flows)
            records[path] = replace(records[path], flows=flows)
        for path in changed - records.keys():
            dirty |= changed_flows(earlier[path].flows, Outcome())
        paths = stale({path: record.calls.reads for path, record in records.items()})
        for path, calls in self._run("Resolving calls", find_calls, records, layout, paths):
            records[path] = replace(records[path], calls=calls)
        return records, layout, changed.union(paths)

    def _read(
        self, earlier: Mapping[str, Record], files: FileSet, suspects: list[str]
    ) -> tuple[dict[str, Record], set[str]]:
        records = dict(earlier)
        changed = {path for path in suspects if path in earlier and path not in files}
        for path in changed:
            del records[path]
        known = {p: earlier[p].extract if p in earlier else None for p in suspects if p in files}
        for path, extract in extract_files(files, known, self.workers, self.cache, self.job):
            stamp, old = None if path in files.buffers else files.disk[path], earlier.get(path)
            records[path] = (
                replace(old, stamp=stamp, extract=extract) if old else Record(stamp, extract)
            )
            if not old or old.extract.digest != extract.digest:
                changed.add(path)
        if records.keys() != earlier.keys():
            records = dict(sorted(records.items()))
        return records, changed

    def _run(
        self, title: str, work: Pass, records: dict[str, Record], layout: Layout, paths: list[str]
    ) -> list[tuple[str, Outcome]]:
        outcomes = []
        for path, outcome in zip(
            paths, run_pass(work, records, layout, paths, self.workers, self.job), strict=True
        ):
            outcomes.append((path, outcome))
            self.job.report(title, len(outcomes), len(paths))
        return outcomes


def _facts(record: Record | None) -> Facts | None:
    return decode_facts(record.extract.facts) if record else None
