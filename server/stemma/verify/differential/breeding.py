"""Getting past picky constructors and checks, by small changes to inputs that got past them."""

import ast
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace

from stemma.verify.differential.inputs import Input
from stemma.verify.differential.outcomes import Row

_UNCHANGED_EVERY = 3
_SHARE_TAKEN = 0.3
_TRIES = 4


class Breeding:
    def __init__(self) -> None:
        self._dice = random.Random(0)
        self._returned: dict[Input, bool] = {}
        self._parents: dict[object, list[Input]] = {}
        """By the lines that they ran, or else their result, so that rare ones get their turn."""

    def note(self, row: Row) -> None:
        if row.input not in self._returned:
            outcomes = row.outcomes.values()
            self._returned[row.input] = any(o.kind == "returned" and not o.error for o in outcomes)
            if self._returned[row.input]:
                kind = tuple(o.lines or o.ending.text for o in outcomes)
                self._parents.setdefault(kind, []).append(row.input)

    def bred(self, inputs: Iterable[Input]) -> Iterator[Input]:
        """The inputs themselves, as long as most of them give a result."""
        own: list[Input] = []
        known: set[Input] = set()
        for turn, given in enumerate(inputs):
            results = [self._returned[one] for one in own if one in self._returned]
            is_picky = 2 * sum(results) < len(results) and len(results) >= _UNCHANGED_EVERY
            is_bred = is_picky and self._parents and turn % _UNCHANGED_EVERY
            children = (self._child(given) for _ in range(_TRIES if is_bred else 0))
            chosen = next((child for child in children if child not in known), given)
            own += [given] * (chosen is given)
            known.add(chosen)
            yield chosen

    def _child(self, donor: Input) -> Input:
        """A parent with one argument of the donor, or some arguments of an object in it."""
        parent = self._dice.choice(self._dice.choice(list(self._parents.values())))
        *earlier, last = parent.steps
        offered = donor.steps[-1].arguments
        place = self._dice.randrange(len(offered) + bool(donor.receiver) or 1)
        if place < len(offered):
            gift = offered[place]
            given = {argument.parameter: argument for argument in last.arguments}
            if own := given.get(gift.parameter):
                gift = gift._replace(source=self._mixed(own.source, gift.source))
            given[gift.parameter] = gift
            arguments = tuple(given[p] for p in last.signature.parameters if p in given)
            return replace(parent, steps=(*earlier, last._replace(arguments=arguments)))
        if parent.receiver and donor.receiver:
            steps = (*donor.steps[:-1], last)
            return replace(
                parent, steps=steps, receiver=self._mixed(parent.receiver, donor.receiver)
            )
        return donor

    def _mixed(self, own: str, other: str) -> str:
        call, gift = (ast.parse(source, mode="eval").body for source in (own, other))
        if not (isinstance(call, ast.Call) and isinstance(gift, ast.Call)):
            return other
        if ast.dump(call.func) != ast.dump(gift.func):
            return other
        for place, argument in enumerate(gift.args[: len(call.args)]):
            call.args[place] = argument if self._dice.random() < _SHARE_TAKEN else call.args[place]
        theirs = {keyword.arg: keyword for keyword in gift.keywords}
        ours = {keyword.arg: keyword for keyword in call.keywords}
        picked = (
            (theirs if self._dice.random() < _SHARE_TAKEN else ours).get(n) for n in ours | theirs
        )
        call.keywords = [keyword for keyword in picked if keyword]
        return ast.unparse(call)
