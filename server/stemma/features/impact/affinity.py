"""How much the words of a test have in common with the names of some code.

Most tests enter a project through the same few functions, from where everything can be reached.
So the calls do not tell which of them run `parse_with`, but that one is named `test_with` does.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from stemma.core.job import Job
from stemma.features.snapshot import Snapshot
from stemma.features.suite.collect import collect
from stemma.syntax.files import module_of
from stemma.syntax.outline import Symbol

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]+")
_MOST_TERMS = 40
_IN_THE_ID = 2  # As against a term in the body.


def affinities(snapshot: Snapshot, symbols: Iterable[Symbol], job: Job) -> list[float]:
    """For each test that `collect` lists. The fewer tests have a term, the more it counts."""
    texts = snapshot.derived(_texts, job)
    scores = [0.0] * len(texts)
    terms = Counter(term for symbol in sorted(symbols) for term in dict.fromkeys(_terms(symbol)))
    for term, _ in terms.most_common(_MOST_TERMS):
        job.checkpoint()
        found = [n for n, (name, body) in enumerate(texts) if term in name or term in body]
        rarity = math.log(len(texts) / len(found)) if found else 0
        for number in found:
            scores[number] += rarity * (_IN_THE_ID if term in texts[number][0] else 1)
    return scores


def _terms(symbol: Symbol) -> Iterator[str]:
    names = [name for name in symbol.qualname.split(".") if not name.endswith("__")]
    words = [word for name in names for word in _WORD.findall(name)]
    for spelled in (*names, *words, module_of(symbol.path).rpartition(".")[2]):
        if len(term := spelled.strip("_").lower()) > 2:
            yield term.removesuffix("s") if len(term) > 4 else term


def _texts(snapshot: Snapshot, job: Job) -> list[tuple[str, str]]:
    """The id and the code of each test, in lower case."""
    graph, texts = snapshot.graph(job), []
    for case in snapshot.derived(collect, job):
        definition = graph.definition(case.function)
        code = snapshot.files.read(case.function.path).slice(definition.span) if definition else ""
        texts.append((case.id.lower(), code.lower()))
    return texts
