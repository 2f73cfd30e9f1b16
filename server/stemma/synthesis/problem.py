"""What a search is given."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from stemma.syntax.outline import Symbol
from stemma.syntax.source import Source
from stemma.synthesis.code.module import Module
from stemma.synthesis.models import Model
from stemma.verify.sandbox import Sandbox
from stemma.verify.testing import Selection


@dataclass(frozen=True)
class Problem:
    sandbox: Sandbox
    selection: Selection
    read: Callable[[str], Source]
    editable: Collection[str]
    """The paths that a patch may change. Tests and their helpers are not among them."""
    changed_lines: Callable[[str], Collection[int]]
    """A file's lines that are not committed yet."""
    other_tests: Callable[[Sequence[Symbol]], Sequence[str]]
    """The test files that a change of these functions could break, the likeliest first."""
    focus: Symbol | None = None
    """The function that the user suspects."""
    model: Model | None = None
    weak_lines: Callable[[str], Collection[int]] = lambda _: ()
    """A file's lines on which mutants are known to survive the tests."""
    likes: Callable[[Symbol], Sequence[Symbol]] = lambda _: ()
    """The definitions that search finds like one, the likest first."""
    _modules: dict[str, Module] = field(default_factory=dict, init=False, repr=False)

    def module(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(path, self.read(path))
        return self._modules[path]
