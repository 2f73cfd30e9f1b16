"""Conditions that tell the failing tests' visits of a statement from the passing tests'."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from stemma.synthesis.code.kinds import COLLECTIONS, NUMBERS, dotted
from stemma.synthesis.code.module import nodes, parameters
from stemma.synthesis.code.precedence import Level, operand
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.extensions import is_nameable
from stemma.verify.testing import Value, Visit

State = Mapping[str, Value]
Runs = Sequence[Sequence[Visit]]
"""The visits of each of some tests."""

_SUBJECTS_TRIED = 16
_EQUIVALENTS_KEPT = 2
_ODD_FORM, _FAR_FETCHED = 1.4, 2.2
"""The costs from which a predicate is arbitrary: of its form, and with its subjects' distance."""
_COMPARISONS = {
    ("==", "!="): operator.eq,
    ("<", ">="): operator.lt,
    (">", "<="): operator.gt,
}


class Predicate(NamedTuple):
    cost: float
    text: str
    opposite: str
    holds: Callable[[State], bool]
    """Raises LookupError or TypeError where the real condition would raise too."""

    is_arbitrary: bool = False
    """Whether only the values in the tests speak for it, and nothing in the code."""
    is_the_usual_case: bool = False

    @property
    def caveat(self) -> str:
        return f"`{self.text}` may tell the tests apart only by accident" * self.is_arbitrary

    def with_negation(self, distance: float) -> "tuple[Predicate, Predicate]":
        """`distance` is how little its subjects have to do with the statement."""
        cost = self.cost + distance
        is_arbitrary = self.cost >= _ODD_FORM or cost >= _FAR_FETCHED
        return self._replace(cost=cost, is_arbitrary=is_arbitrary), Predicate(
            cost + 0.1, self.opposite, self.text, lambda s: not self.holds(s), is_arbitrary, True
        )


def telling(site: Site, failing: Runs, passing: Runs, most: int) -> list[Predicate]:
    """The simplest that hold at some visit of the failing tests, and seldom in the passing."""
    every = [v.variables for run in (*site.failing_visits, *site.passing_visits) for v in run]
    groups: dict[object, list[Predicate]] = {}
    for predicate in sorted(_predicates(site), key=lambda p: p.cost) if failing else ():
        try:
            hits = tuple(tuple(predicate.holds(v.variables) for v in run) for run in failing)
            if not any(map(any, hits)):
                continue
            misses = tuple(any(predicate.holds(v.variables) for v in run) for run in passing)
            is_ever_false = not all(predicate.holds(state) for state in every)
        except (LookupError, TypeError):
            continue
        cost = predicate.cost + 3 * (1 - sum(map(any, hits)) / len(hits))
        cost += (0.8 + 2 * sum(misses) / len(misses)) if any(misses) else 0
        # Such a one would only switch the code off, in disguise.
        is_always_true = not is_ever_false and (len(every) > 1 or predicate.is_the_usual_case)
        cost += 2.5 * is_always_true
        is_arbitrary = predicate.is_arbitrary or (is_always_true and predicate.is_the_usual_case)
        predicate = predicate._replace(cost=cost, is_arbitrary=is_arbitrary)
        groups.setdefault((hits, misses), []).append(predicate)
    kept = [predicate for group in groups.values() for predicate in group[:_EQUIVALENTS_KEPT]]
    spare = [p._replace(cost=p.cost + 1) for g in groups.values() for p in g[_EQUIVALENTS_KEPT:]]
    certain = _averting_the_error(site) if failing else ()
    return sorted([*certain, *kept, *spare], key=lambda predicate: predicate.cost)[:most]


def _averting_the_error(site: Site) -> Iterator[Predicate]:
    """For a key or an attribute that is missing here. They hold by the failure's own word."""
    module = site.module
    for node in site.expressions:
        match node:
            case ast.Subscript(value=table, slice=key) if site.raises("KeyError") and dotted(table):
                item, owner = operand(module.text(key), Level.BIT_OR), module.text(table)
                yield Predicate(0.2, f"{item} not in {owner}", f"{item} in {owner}", bool)
            case ast.Attribute(value=subject, attr=name) if site.raises("AttributeError"):
                if site.kind(subject) != "none" and dotted(subject):
                    asking = f"hasattr({module.text(subject)}, {module.literal(name)})"
                    yield Predicate(1, f"not {asking}", asking, bool)


def _predicates(site: Site) -> Iterator[Predicate]:
    here = {name.id for node in site.expressions for name in nodes(node, ast.Name)}
    here |= site.unread
    inputs = {*(parameters(site.function) if site.function else ())}
    inputs |= {dotted(node) for node in site.expressions}
    distance = {
        name: 0 if name in here else 0.4 if name in inputs else 1 if name in site.mentioned else 1.4
        for name in site.bound
        if name not in ("self", "cls", "_") and name in site.seen.values
    }
    subjects = sorted(distance, key=distance.__getitem__)[:_SUBJECTS_TRIED]
    for name in subjects:
        for found in _about_one(site, name):
            yield from found.with_negation(distance[name])
    for one, other in combinations(subjects, 2):
        for found in _about_two(site, one, other):
            yield from found.with_negation((distance[one] + distance[other]) / 2)


def _about_one(site: Site, name: str) -> Iterator[Predicate]:
    kind = site.seen.values[name].kind
    values = [v.variables[name] for run in site.failing_visits for v in run if name in v.variables]
    yield Predicate(0, f"{name} is None", f"{name} is not None", lambda s: s[name].kind == "none")
    if kind in COLLECTIONS or kind == "bool":
        yield Predicate(0.1, f"not {name}", name, lambda s: not (s[name].size or s[name].literal))
    if kind in COLLECTIONS - {"str", "bytes"}:
        yield from _comparisons(1.5, f"len({name})", "1", lambda s: (s[name].size, 1))
    if kind in NUMBERS:
        yield from _comparisons(0.4, name, "0", lambda s: (s[name].literal, 0))
        yield from _comparisons(1.4, name, "1", lambda s: (s[name].literal, 1))
    usual = [v.variables[name] for run in site.passing_visits for v in run if name in v.variables]
    for cls in dict.fromkeys(value.type for value in (*values, *usual)):
        if is_nameable(site, cls):
            yield _asking(1.2, f"isinstance({name}, {cls})", lambda s, c=cls: s[name].type == c)
    texts = dict.fromkeys(value.literal for value in values if isinstance(value.literal, str))
    for text in list(texts)[:6]:
        yield from _about_text(site, name, text)


def _about_text(site: Site, name: str, text: str) -> Iterator[Predicate]:
    """How a string starts and ends, and its odd characters. Never the whole of a test's input."""
    code, literal = site.module.text(site.function or site.statement), site.module.literal
    for method, pieces in (
        ("startswith", (text[:1], text[:2])),
        ("endswith", (text[-1:], text[-2:])),
    ):
        is_habit = f"{name}.{method}(" in code
        for piece in (piece for piece in pieces if piece and piece != text):
            cost = 0.8 + 0.2 * len(piece) + (0 if is_habit else 0.7 + 2 * piece.isalnum())
            yield _asking(
                cost,
                f"{name}.{method}({literal(piece)})",
                lambda s, m=method, p=piece: getattr(str, m)(s[name].literal, p),
            )
    for odd in list(dict.fromkeys(c for c in text if not c.isalnum()))[:5]:
        yield Predicate(
            1 if f'" in {name}' in code.replace("'", '"') else 2,
            f"{literal(odd)} in {name}",
            f"{literal(odd)} not in {name}",
            lambda s, c=odd: str.__contains__(s[name].literal, c),  # type: ignore[misc]
        )


def _about_two(site: Site, one: str, other: str) -> Iterator[Predicate]:
    kinds = site.seen.values[one].kind, site.seen.values[other].kind
    if set(kinds) <= NUMBERS:
        yield from _comparisons(1.2, one, other, lambda s: (s[one].literal, s[other].literal))
    elif kinds == ("str", "str"):
        texts = f"{one} == {other}", f"{one} != {other}"
        yield Predicate(1.5, *texts, lambda s: s[one].literal == s[other].literal)
    elif kinds[0] == kinds[1] and kinds[0] not in ("none", "bool"):
        texts = f"{one} is {other}", f"{one} is not {other}"
        yield Predicate(1.2, *texts, lambda s: s[one].identity == s[other].identity)
    elif "int" in kinds and set(kinds) & COLLECTIONS:
        index, items = (one, other) if kinds[0] == "int" else (other, one)
        yield from _comparisons(
            1.35, index, f"len({items})", lambda s: (s[index].literal, s[items].size)
        )


def _comparisons(
    cost: float, left: str, right: str, read: Callable[[State], tuple[object, object]]
) -> Iterator[Predicate]:
    for (symbol, opposite), compare in _COMPARISONS.items():

        def holds(state: State, compare: Callable[..., bool] = compare) -> bool:
            return compare(*read(state))

        own = cost + 0.15 * (symbol != "==")
        yield Predicate(own, f"{left} {symbol} {right}", f"{left} {opposite} {right}", holds)


def _asking(cost: float, call: str, holds: Callable[..., bool]) -> Predicate:
    return Predicate(cost, call, f"not {call}", holds)
