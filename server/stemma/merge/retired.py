"""What one side removed from the whole file while the other went on using it."""

import builtins
import keyword
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import pairwise

from stemma.merge.names import STRING_OR_COMMENT, words_of
from stemma.merge.result import Texts
from stemma.merge.statements import stripped_lines

_TEXT_OR_CHAIN = re.compile(rf"{STRING_OR_COMMENT}|(?:from|import) [\w.]+|([^\W\d][\w.]*)")
_WORD, _ATTRIBUTE = re.compile(r"\w+"), re.compile(r"\b(?=(\w+\.\w+))")
_ESTABLISHED = 3
"""A name with fewer uses may vanish by chance, unless the file defines it."""
_DEFINED = re.compile(r"\b(?:def|class) (\w+)|\bself\.(\w+) =")
_RUN = re.compile(r"(?=\S)(?=((?:\s*(?:\b\w+\b|[^\w\s])){3}))")
_SWEEP = 4
"""Fewer removals of one run of tokens are mostly chance."""


def retired_names(texts: Texts, merged: str, kept: Collection[str]) -> set[str]:
    """Names in the merge that one side had removed from the whole file."""
    suspects = _contested(texts, _WORD).difference(kept, keyword.kwlist, dir(builtins), ["self"])
    if not (gone := _gone(suspects, words_of, texts, merged)):
        return gone
    uses = words_of(texts.base)
    defined = {"".join(groups) for groups in _DEFINED.findall(texts.base)}
    return {name for name in gone if uses[name] >= _ESTABLISHED or name in defined}


def retired_attributes(texts: Texts, merged: str) -> set[str]:
    """Each `owner.name` in the merge that one side had removed from the whole file."""
    pairs = _contested(texts, _ATTRIBUTE)
    # No side can have renamed what belongs to the standard library.
    suspects = {pair for pair in pairs if pair.partition(".")[0] not in sys.stdlib_module_names}
    gone = _gone(suspects, _attributes, texts, merged)
    return gone and gone & _attributes(texts.base)


def retired_idioms(texts: Texts, merged: str) -> set[str]:
    """Runs of three tokens that one side removed throughout the file, and the other writes anew.

    Such a sweep, as from `yield from` to `await`, has missed the other side's new code.
    """
    base, ours, theirs = _line_counts(texts)
    found = set()
    for text, own, other in ((texts.ours, ours, theirs), (texts.theirs, theirs, ours)):
        swept = {run for run, count in _runs(base - own).items() if count >= _SWEEP}
        if swept := swept and swept.intersection(_runs(other - base) - _runs(base - other)):
            side, result = _squeezed(text), _squeezed(merged)
            found |= {
                run for run in swept if _squeezed(run) in result and _squeezed(run) not in side
            }
    return found


@lru_cache(maxsize=1)
def _line_counts(texts: Texts) -> tuple[Counter[str], ...]:
    """Each of the three checks needs them, for every result that is reviewed."""
    return tuple(Counter(stripped_lines(text)) for text in texts)


def _runs(lines: Counter[str]) -> Counter[str]:
    code = (_plain(line) for line in lines.elements() if not line.startswith("#"))
    return Counter(run for line in code for run in _RUN.findall(line) if re.search("[A-Za-z]", run))


def _plain(text: str) -> str:
    return re.sub(r'\bu"', '"', text.replace("'", '"'))


def _squeezed(text: str) -> str:
    return "".join(_plain(text).split())


def _contested(texts: Texts, pattern: re.Pattern[str]) -> set[str]:
    """What stands both in lines that one side removed and in lines that the other added."""
    base, ours, theirs = _line_counts(texts)

    def found(lines: Counter[str]) -> set[str]:
        return set(pattern.findall("\n".join(lines)))

    return found(base - ours) & found(theirs - base) | found(base - theirs) & found(ours - base)


def _gone(
    suspects: set[str], read: Callable[[str], Collection[str]], texts: Texts, merged: str
) -> set[str]:
    """Those that the merge has and a side lacks. Reading is slow, and mostly not needed."""
    gone = suspects and suspects - (set(read(texts.ours)) & set(read(texts.theirs)))
    return gone and gone.intersection(read(merged))


def _attributes(text: str) -> set[str]:
    chains = (chain.split(".") for chain in {found[-1] for found in _TEXT_OR_CHAIN.findall(text)})
    return {".".join(pair) for chain in chains for pair in pairwise(chain)}
