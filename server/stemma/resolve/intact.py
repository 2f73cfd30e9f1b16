"""A merged file compiles, and has the names and parameters that its sides agree on."""

from collections.abc import Iterator

from stemma.merge.checks import syntax_check
from stemma.resolve.checks.evidence import Objection
from stemma.resolve.sides import SIDES
from stemma.resolve.static import Parents
from stemma.resolve.static.fates import symbol_of
from stemma.resolve.static.names import Names
from stemma.resolve.static.scopes import Binding


def syntax_errors(parents: Parents, merged: Names, path: str) -> Iterator[Objection]:
    sources = (parents.sides.source(side, path) for side in SIDES)
    texts = [source.text for source in sources if source]
    text = merged.files.read(path).text
    if text not in texts and not syntax_check(texts)(text):
        yield Objection(path, "Both sides compile, but the merge does not", frozenset({path}))


def lost_names(parents: Parents, merged: Names, path: str) -> Iterator[Objection]:
    """Those that both sides kept, or that one added."""
    modules = [parents.names[side].module(path) for side in SIDES]
    for binding in (b for module in modules if module for b in module.by_qualname.values()):
        symbol = symbol_of(binding)
        is_kept = all(module and binding.qualname in module.by_qualname for module in modules)
        is_due = is_kept or not parents.names["base"].binding(*symbol)
        if is_due and _is_public_face(binding) and not _is_somewhere(parents, merged, binding):
            reason = f"The merge lacks the {binding.kind} `{binding.qualname}`"
            yield Objection(path, reason, frozenset({path}))


def _is_public_face(binding: Binding) -> bool:
    return binding.kind in ("class", "function", "parameter")


def _is_somewhere(parents: Parents, merged: Names, binding: Binding) -> bool:
    """It may have gone along with a definition around it that the other side renamed."""
    symbol = symbol_of(binding)
    names = symbol.qualname.split(".")
    for length in range(len(names), 0, -1):
        outer = parents.in_merge(symbol._replace(qualname=".".join(names[:length])))
        if merged.binding(outer.path, ".".join([outer.qualname, *names[length:]])):
            return True
    return False
