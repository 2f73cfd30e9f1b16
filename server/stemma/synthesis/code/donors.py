"""Functions that search finds like a suspect one: material for edits, and context for a model."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import NamedTuple

from stemma.syntax.outline import Symbol
from stemma.synthesis.code.module import Function, Module

_FUNCTIONS_SEARCHED_FOR = 3
_DONORS_EACH = 3
_LONGEST_DONOR = 2000


class Donor(NamedTuple):
    symbol: Symbol
    module: Module
    function: Function


class Donors:
    """Only the first few functions that ask get any, and the most suspect ask first."""

    def __init__(
        self,
        likes: Callable[[Symbol], Iterable[Symbol]],
        module: Callable[[str], Module],
        paths: Collection[str],
    ) -> None:
        self._likes, self._module, self._paths = likes, module, paths
        self._found: dict[Symbol, list[Donor]] = {}

    def __call__(self, symbol: Symbol) -> list[Donor]:
        if symbol not in self._found and len(self._found) < _FUNCTIONS_SEARCHED_FOR:
            donors = (
                Donor(like, module, function)
                for like in self._likes(symbol)
                if like.path in self._paths
                for module in [self._module(like.path)]
                for function in module.functions
                if function.name == like.name
                and module.qualname(function) == like.qualname
                and len(module.text(function)) < _LONGEST_DONOR
            )
            self._found[symbol] = list(islice(donors, _DONORS_EACH))
        return self._found.get(symbol, [])
