"""What can be claimed of a function, and what contradicts each claim."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from stemma.syntax.outline import definitions_in
from stemma.syntax.parse import parse_tolerantly
from stemma.syntax.source import Source
from stemma.verify.differential import Field, Function, Row
from stemma.verify.differential.outcomes import Frame

Same = Callable[[str, str], bool]
"""Whether two versions give one value for the field in question."""

_COLLECTION = re.compile(r"[\[({]|(?:set|frozenset|deque|defaultdict|OrderedDict|Counter)\(")


@dataclass(frozen=True)
class Comparison(ABC):
    """A rule that the versions keep, for every input and in every field of their outcomes."""

    function: Function

    @property
    @abstractmethod
    def versions(self) -> tuple[str, ...]:
        """The last is judged. An input counts only if the others can be run on it."""

    @abstractmethod
    def is_broken(self, same: Same) -> bool: ...

    def is_refuted_by(self, row: Row) -> bool:
        *others, judged = (row.outcomes[name] for name in self.versions)
        if any(other.kind == "unfit" or other.is_exhausted for other in others):
            return False
        if self.function.guesses and any(other.is_misuse for other in others):
            return False
        if judged.kind == "unfit":
            return judged.is_unbound  # Or else other code failed, in building the input.
        compared = Row(row.input, {name: row.outcomes[name] for name in self.versions}, row.masked)
        return any(self.is_broken(f.same) for f in compared.fields if not _is_rearranged(f))


@dataclass(frozen=True)
class Equivalent(Comparison):
    old: str
    new: str

    @property
    def versions(self) -> tuple[str, ...]:
        return self.old, self.new

    def is_broken(self, same: Same) -> bool:
        return not same(self.old, self.new)


@dataclass(frozen=True)
class MergeHolds(Comparison):
    """What one side changed, or both alike, the merge has. Where changes meet, it is free."""

    base: str
    ours: str
    theirs: str
    merge: str

    @property
    def versions(self) -> tuple[str, ...]:
        return self.base, self.ours, self.theirs, self.merge

    def is_broken(self, same: Same) -> bool:
        changed = [side for side in (self.ours, self.theirs) if not same(self.base, side)]
        is_agreed = len(changed) == 1 or (len(changed) == 2 and same(self.ours, self.theirs))
        return is_agreed and not same(changed[0], self.merge)


@dataclass(frozen=True)
class AssertionsHold:
    """No assertion fails, in the function or below it. Those that open it are preconditions."""

    function: Function
    version: str

    @property
    def versions(self) -> tuple[str, ...]:
        return (self.version,)

    def is_refuted_by(self, row: Row) -> bool:
        outcome = row.outcomes[self.version]
        is_failure = outcome.kind != "unfit" and outcome.error == "AssertionError"
        return is_failure and bool(outcome.trace) and not self.is_precondition(outcome.trace)

    def is_precondition(self, trace: Sequence[Frame]) -> bool:
        """In a recursive call it is not ours to meet, but the function's."""
        own = [frame for frame in trace if (frame.path, frame.function) == self._place]
        return own == [trace[-1]] and own[0].line in self.precondition_lines

    @cached_property
    def precondition_lines(self) -> frozenset[int]:
        symbol = self.function.symbols[self.version]
        return precondition_lines(self.function.source(self.version), symbol.qualname)

    @property
    def _place(self) -> tuple[str, str]:
        symbol = self.function.symbols[self.version]
        return symbol.path, symbol.name


Claim = Comparison | AssertionsHold


def _is_rearranged(field: Field) -> bool:
    """A private attribute that is another kind of collection now, which is the class's affair."""
    openings = {(m := _COLLECTION.match(text or "")) and m[0] for text in field.values.values()}
    is_private = re.search(r"\._\w+$", field.expression)
    return bool(is_private) and len(openings) > 1 and None not in openings


def precondition_lines(source: Source, qualname: str) -> frozenset[int]:
    """Counted from 1."""
    nodes = [node for d, node in definitions_in(parse_tolerantly(source)) if d.qualname == qualname]
    definition = nodes and (nodes[-1].child_by_field_name("definition") or nodes[-1])
    if not (body := definition and definition.child_by_field_name("body")):
        return frozenset()
    statements = (
        statement
        for statement in body.named_children
        if statement.type != "comment" and statement.children[0].type != "string"
    )
    opening = takewhile(lambda statement: statement.type == "assert_statement", statements)
    return frozenset(
        line + 1 for node in opening for line in range(node.start_point[0], node.end_point[0] + 1)
    )
