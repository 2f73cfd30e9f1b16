"""What a side did with the names that it no longer has: renamed, moved or removed them."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding, tokens_of
from stemma.syntax.outline import Symbol

_RENAMED = 0.65
_MOVED = 0.5
_UNCHANGED = 0.9
_MARGIN = 0.02
_LONGEST_COMPARED = 600
_PUNCTUATION = frozenset({*"()[],:.", "def"})


class Fate(NamedTuple):
    old: Binding
    new: Binding
    is_certain: bool
    """So little else changed that uses may simply follow it."""


class Fates:
    def __init__(self, base: Names, side: Names, paths: Sequence[str]) -> None:
        self._base, self._side, self._paths = base, side, paths
        self._known: dict[Symbol, Fate | None] = {}

    def of(self, symbol: Symbol) -> Fate | None:
        """Where a name of the base went. None if it stayed, or is simply gone."""
        if symbol not in self._known:
            old = self._base.binding(*symbol)
            is_gone = old and old.kind != "import" and not _defines(self._side, symbol)
            self._known[symbol] = self._follow(old) if old and is_gone else None
        return self._known[symbol]

    def now(self, symbol: Symbol) -> Symbol:
        fate = self.of(symbol)
        return symbol_of(fate.new) if fate else symbol

    def of_module(self, path: str) -> str | None:
        """The file that got all of a vanished module's definitions."""
        module = self._base.module(path)
        own = [b[-1] for b in module.bindings.values() if b[-1].kind != "import"] if module else []
        homes = {self.now(symbol_of(binding)).path for binding in own}
        return homes.pop() if len(homes) == 1 and path not in homes else None

    @cached_property
    def _arrivals(self) -> list[Binding]:
        modules = filter(None, map(self._side.module, self._paths))
        bindings = (b for module in modules for b in module.by_qualname.values())
        return [
            b for b in bindings if b.kind != "import" and not _defines(self._base, symbol_of(b))
        ]

    def _follow(self, old: Binding) -> Fate | None:
        home = Symbol(old.owner.path, old.owner.qualname)
        home = self.now(home) if home.qualname else home
        nearby = [b for b in self._arrivals if (b.owner.path, b.owner.qualname) == home]
        if along := next((b for b in nearby if b.name == old.name), None):
            return Fate(old, along, is_certain=True)
        elsewhere = [b for b in self._arrivals if b.owner.kind == old.owner.kind == "module"]
        return (
            _likeliest(old, (b for b in elsewhere if b.name == old.name), _MOVED)
            or _likeliest(old, nearby, _RENAMED)
            or _likeliest(old, elsewhere if old.body else (), _UNCHANGED)
        )


def symbol_of(binding: Binding) -> Symbol:
    return Symbol(binding.owner.path, binding.qualname)


def _defines(names: Names, symbol: Symbol) -> bool:
    binding = names.binding(*symbol)
    return binding is not None and binding.kind != "import"


def _likeliest(old: Binding, candidates: Iterable[Binding], least: float) -> Fate | None:
    scored = [(_likeness(old, new), new) for new in candidates if new.kind == old.kind]
    scored.sort(key=lambda pair: -pair[0])
    if not scored or scored[0][0] < least:
        return None
    if len(scored) > 1 and scored[0][0] - scored[1][0] < _MARGIN:
        return None
    return Fate(old, scored[0][1], is_certain=scored[0][0] >= _UNCHANGED)


def _likeness(old: Binding, new: Binding) -> float:
    if old.body:
        return _ratio(_anonymous(old), _anonymous(new))
    pairs = zip_longest(tokens_of(old.statement), tokens_of(new.statement))
    is_same = all(pair[0] == pair[1] or pair == (old.name, new.name) for pair in pairs)
    if old.name == new.name:
        return 1 if is_same else _MOVED
    # A variable says too little about itself, so it must also be used in the same way.
    uses = _neighbours(old)
    alike = len(uses & _neighbours(new)) / len(uses)
    return 0 if alike < 0.5 else (_UNCHANGED if is_same else 0.5) + alike / 10


def _anonymous(definition: Binding) -> list[str]:
    """Without punctuation, which would make any two short functions look alike."""
    tokens = tokens_of(definition.statement, only_behaviour=True)
    words = ["_" if t == definition.name else t for t in tokens if t not in _PUNCTUATION]
    return words[:_LONGEST_COMPARED]


def _ratio(one: Sequence[str], other: Sequence[str]) -> float:
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _MOVED else 0


def _neighbours(variable: Binding) -> set[tuple[int, str]]:
    tokens = ["", *tokens_of(variable.owner.node), ""]
    places = [index for index, token in enumerate(tokens) if token == variable.name]
    if variable.kind == "attribute":
        places = [index for index in places if tokens[index - 1] == "."]
    return {(step, tokens[index + step]) for index in places for step in (-1, 1)} or {(0, "")}
