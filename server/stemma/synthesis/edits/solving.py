"""Constants and conditions that no list of likely ones holds, found by Z3."""

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from stemma.synthesis.code.kinds import COLLECTIONS, NUMBERS
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.conditions import extra_condition, guard
from stemma.synthesis.edits.predicates import Predicate, Runs, State
from stemma.synthesis.edits.writing import Change, Changes, replace
from stemma.verify.testing import Splice

Measure = Callable[[Sequence[Splice]], float | None]
"""By how much a failing assertion is off under an edit."""

_EFFORT = 400_000  # In Z3's own units, so that the answer does not depend on the load.
_TERMS_TRIED = 6
_ORDERINGS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def solved_constant(site: Site, measure: Measure) -> Changes:
    """Measure the error at three values of a number, and solve for the value that has none."""
    for node in site.operands:
        value = node.value if isinstance(node, ast.Constant) else None
        if not isinstance(value, int | float) or isinstance(value, bool):
            continue
        if isinstance(site.module.parent(node), ast.Compare | ast.Subscript | ast.Slice):
            continue
        points = []
        for tried in (value, value * 2 + 1, value * 4 + 3):
            if (gap := measure(replace(site.module, node, repr(tried)))) is None:
                break
            points.append((tried, gap))
        if len({gap for _, gap in points}) == 3:
            for root in _roots(points):
                for digits in (0, 1, 2, 4, 6):
                    number = round(root, digits)
                    is_whole = isinstance(value, int) and number == int(number)
                    text = repr(int(number) if is_whole else number)
                    yield Change(3.5 + digits / 4, replace(site.module, node, text))


def solved_threshold(site: Site) -> Changes:
    """A bound at which a comparison turns out otherwise in each failing test, and in no other."""
    for node in site.operands:
        match node:
            case ast.Compare(
                left=left, ops=[op], comparators=[ast.Constant(value=int(old)) as bound]
            ) if type(op) in _ORDERINGS:
                term = site.module.text(left)
                failing = _readings(site.failing_visits, term)
                passing = _readings(site.passing_visits, term)
                if failing and all(failing):
                    for new in _thresholds(_ORDERINGS[type(op)], old, failing, passing):
                        yield Change(3.8, replace(site.module, bound, str(new)))


def solved_condition(site: Site) -> Changes:
    yield from extra_condition(site, _separating)
    yield from guard(site, _separating)


def _roots(points: list[tuple[float, float]]) -> Iterator[float]:
    """Where the error is zero, if the number is a term or factor, or else a divisor."""
    import z3

    def exact(number: float) -> Any:
        return z3.RealVal(str(Fraction(number)))

    slope, offset, root = z3.Reals("slope offset root")
    slack = exact(0.01 * (max(gap for _, gap in points) - min(gap for _, gap in points)))
    for is_divisor in (False, True) if all(tried for tried, _ in points) else (False,):
        errors = [
            slope * exact(1 / tried if is_divisor else tried) + offset - exact(gap)
            for tried, gap in points
        ]
        solver = _limited(z3.Solver())
        solver.add(errors[0] == 0, errors[2] == 0, z3.Abs(errors[1]) <= slack)
        solver.add(slope * root + offset == 0)
        if solver.check() == z3.sat:
            found = float(solver.model().eval(root, model_completion=True).as_fraction())
            if found or not is_divisor:
                yield 1 / found if is_divisor else found


def _thresholds(
    compare: Callable[[Any, Any], Any],
    old: int,
    failing: list[list[float]],
    passing: list[list[float]],
) -> Iterator[int]:
    """The roundest that fit, and among those the nearest to the old one."""
    import z3

    new = z3.Int("new")

    def turns(reading: float) -> Any:
        return compare(z3.RealVal(str(Fraction(reading))), new) != compare(reading, old)

    for step in (100, 10, 1):
        solver = _limited(z3.Optimize())
        solver.add(new % step == 0, *(z3.Or([turns(x) for x in run]) for run in failing))
        solver.add(*(z3.Not(turns(x)) for run in passing for x in run))
        solver.minimize(z3.Abs(new - old))
        if solver.check() == z3.sat:
            yield solver.model().eval(new, model_completion=True).as_long()


def _separating(site: Site, failing: Runs, passing: Runs, _most: int) -> list[Predicate]:
    """A bound on a variable, a sum or a difference, which only the failing tests reach."""
    states = [visit.variables for run in (*failing, *passing) for visit in run]
    terms = [
        name if kind in NUMBERS else f"len({name})"
        for name, kind in site.variables().items()
        if kind in NUMBERS | COLLECTIONS
    ]
    terms = [t for t in terms if all(isinstance(_read(s, t), int) for s in states)][:_TERMS_TRIED]
    if not (terms and failing and sum(map(bool, passing)) >= 2):
        return []
    import z3

    signs, bound = z3.Ints([f"sign{index}" for index in range(len(terms))]), z3.Int("bound")
    used = z3.Sum([z3.If(sign == 0, 0, 1) for sign in signs])

    def reaches(state: State) -> Any:
        return z3.Sum([s * _read(state, t) for s, t in zip(signs, terms, strict=True)]) >= bound

    solver = _limited(z3.Optimize())
    solver.add(used >= 1, used <= 2, *(z3.And(sign >= -1, sign <= 1) for sign in signs))
    solver.add(*(z3.Or([reaches(visit.variables) for visit in run]) for run in failing))
    solver.add(*(z3.Not(reaches(visit.variables)) for run in passing for visit in run))
    solver.minimize(used)
    solver.maximize(bound)  # The narrowest condition changes the least.
    if solver.check() != z3.sat:
        return []
    *chosen, limit = (solver.model().eval(x, True).as_long() for x in (*signs, bound))
    return [_inequality(site, dict(zip(terms, chosen, strict=True)), limit)]


def _inequality(site: Site, signs: dict[str, int], bound: int) -> Predicate:
    added = [term for term, sign in signs.items() if sign > 0]
    taken = [term for term, sign in signs.items() if sign < 0]
    left = " - ".join([" + ".join(added), *taken]) if added else " + ".join(taken)
    holds, fails, shown = (">=", "<", bound) if added else ("<=", ">", -bound)

    def reaches(state: State) -> bool:
        return sum(sign * (_read(state, term) or 0) for term, sign in signs.items()) >= bound

    # A number that no test names is likelier an accident of the inputs.
    cost = 1.5 + len(added + taken) + (shown not in site.clues.literals)
    return Predicate(cost, f"{left} {holds} {shown}", f"{left} {fails} {shown}", reaches, True)


def _readings(runs: Runs, term: str) -> list[list[float]]:
    found = ([_read(visit.variables, term) for visit in run] for run in runs)
    return [[reading for reading in run if reading is not None] for run in found]


def _read(state: State, term: str) -> float | None:
    if term.startswith("len(") and (sized := state.get(term[4:-1])):
        return sized.size
    value = state.get(term)
    return value.literal if value and isinstance(value.literal, int | float) else None


def _limited(solver: Any) -> Any:
    solver.set("rlimit", _EFFORT)
    return solver
