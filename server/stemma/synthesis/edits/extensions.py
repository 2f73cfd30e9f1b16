"""Edits that add to a list of things: exceptions, types, elements or arguments."""

import ast
import builtins
import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence

from stemma.synthesis.code.kinds import dotted
from stemma.synthesis.code.module import Function, last_line, parameters
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits.habits import habitual_keywords
from stemma.synthesis.edits.writing import Change, Changes, insert_at, overwrite, replace
from stemma.verify.testing import Splice, Value

_WORDS_TRIED = 4
_PURE = ("lower", "upper", "casefold", "strip")


def wider_except(site: Site) -> Changes:
    statement, module = site.statement, site.module
    if not isinstance(statement, ast.Try):
        return
    lines = range(statement.lineno, last_line(statement.body[-1]) + 1)
    for failure in site.clues.failures:
        came_through = any(path == module.path and line in lines for path, line in failure.frames)
        if came_through and is_nameable(site, failure.error):
            for handler in statement.handlers:
                if handler.type:
                    yield Change(1, _one_more(site, handler.type, failure.error))


def more_elements(site: Site) -> Changes:
    module = site.module
    for node in site.expressions:
        match node:
            case ast.Call(func=ast.Name(id="isinstance"), args=[subject, types]):
                for name in dict.fromkeys(value.type for value in _values(site, subject)):
                    if is_nameable(site, name):
                        yield Change(2.5, _one_more(site, types, name))
            case ast.Compare(
                left=subject,
                ops=[ast.In() | ast.NotIn()],
                comparators=[ast.Tuple() | ast.List() | ast.Set() as options],
            ):
                seen = _literals(site, subject)
                for literal in list(dict.fromkeys([*seen, *site.clues.literals]))[:8]:
                    cost = 3 if literal in seen else 4.5
                    text = module.literal(literal)
                    caveat = _singling_out(literal, options.elts)
                    yield Change(cost, _one_more(site, options, text), caveat)
            case ast.Compare(
                left=subject,
                ops=[ast.Eq() | ast.NotEq() as op],
                comparators=[ast.Constant() as only],
            ):
                test = f"{module.text(subject)} {'in' if isinstance(op, ast.Eq) else 'not in'}"
                for literal in _literals(site, subject)[:4]:
                    if type(literal) is type(only.value):
                        text = f"{test} ({module.text(only)}, {module.literal(literal)})"
                        cost = 3.5 if isinstance(literal, str) else 6
                        caveat = _singling_out(literal, [only] * isinstance(literal, str))
                        yield Change(cost, replace(module, node, text), caveat)
            case ast.Dict(keys=keys, values=[*_, last]) if _are_words(keys):
                for word in _new_words(site, keys):
                    for value in _values_for(site, node, word):
                        entry = f"{module.literal(word)}: {value}"
                        yield Change(4, _after(site, last, entry, keys[-1]))
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items) if _are_words(
                items
            ):
                for word in _new_words(site, items):
                    yield Change(4, _one_more(site, node, module.literal(word)))
            case ast.List(elts=items) | ast.Tuple(elts=items) if node in site.operands:
                cost = 5 if items else 3.5
                for text in site.variables(node):
                    yield Change(cost, _one_more(site, node, text))


def more_arguments(site: Site) -> Changes:
    for call in (node for node in site.expressions if isinstance(node, ast.Call)):
        name = dotted(call.func).rpartition(".")[2] or getattr(call.func, "attr", "")
        variables = [*site.variables(call), *(n for n in site.bound if n.startswith("self."))]
        for text in habitual_keywords(site, call):
            yield Change(3.2, _one_more_argument(site, call, text))
        if callee := site.clues.signatures.get(name):
            for cost, text in _missing_arguments(site, call, callee, variables):
                yield Change(cost, _one_more_argument(site, call, text))
        elif name in ("sorted", "sort"):
            yield Change(3, _one_more_argument(site, call, "reverse=True"))
        elif not call.keywords:
            for text in ("1", "0", "None", *site.variables(call)):
                yield Change(5.5 - text.isdigit(), _one_more_argument(site, call, text))


def is_nameable(site: Site, name: str) -> bool:
    return hasattr(builtins, name) or name in site.module.global_names


def _missing_arguments(
    site: Site, call: ast.Call, callee: Function, variables: list[str]
) -> Iterator[tuple[float, str]]:
    positional = [a.arg for a in callee.args.args if a.arg not in ("self", "cls")]
    given = {"self", "cls", *positional[: len(call.args)], *(k.arg for k in call.keywords)}
    for parameter in (name for name in parameters(callee) if name not in given):
        is_next = not call.keywords and positional[len(call.args) :][:1] == [parameter]
        if callee.args.kwarg and parameter == callee.args.kwarg.arg:
            prefix = "**"
        elif callee.args.vararg and parameter == callee.args.vararg.arg:
            prefix = "*"
        else:
            prefix = "" if is_next else f"{parameter}="
            yield from ((4.2, f"{parameter}={flag}") for flag in (True, False))
        for name in variables:
            if name.rpartition(".")[2].lstrip("_") == parameter:
                yield 2, prefix + name
            elif is_next and name in site.mentioned:
                yield 4.5 - (name in site.unread), name


def _one_more(site: Site, node: ast.expr, text: str) -> list[Splice]:
    """One more element. What is no collection yet becomes a tuple."""
    module = site.module
    if not isinstance(node, ast.Tuple | ast.List | ast.Set):
        return overwrite(module, node, f"({module.text(node)}, {text})")
    if not node.elts:
        return insert_at(module, module.end(node) - 1, text + "," * isinstance(node, ast.Tuple))
    return _after(site, node.elts[-1], text)


def _one_more_argument(site: Site, call: ast.Call, text: str) -> list[Splice]:
    given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    if not given:
        return insert_at(site.module, site.module.end(call) - 1, text)
    last = max(given, key=site.module.end)
    return [] if site.module.end(last) == site.module.end(call) else _after(site, last, text)


def _after(
    site: Site, last: ast.expr | ast.keyword, text: str, key: ast.expr | None = None
) -> list[Splice]:
    """On a line of its own, if that is how the last one stands."""
    module, first = site.module, key or last
    before = module.between(module.line_start(first.lineno), module.start(first))
    gap = module.source.newline + before if before.isspace() else " "
    return insert_at(module, module.end(last), f",{gap}{text}")


def _are_words(items: Sequence[ast.expr | None]) -> bool:
    return len(items) > 1 and all(isinstance(getattr(item, "value", 0), str) for item in items)


def _new_words(site: Site, items: Sequence[ast.expr | None]) -> list[str]:
    """The short strings of the failing tests that a table of such strings lacks."""
    known = {getattr(item, "value", "") for item in items}
    longest = 2 * max(map(len, known))
    words = (x for x in site.clues.literals if isinstance(x, str) and 0 < len(x) <= longest)
    return [word for word in words if word not in known][:_WORDS_TRIED]


def _values_for(site: Site, table: ast.Dict, word: str) -> list[str]:
    """The commonest in the table, or the word itself where keys stand for themselves."""
    module = site.module
    texts = Counter(
        module.literal(word) if key and module.text(key) == text else text
        for key, text in zip(table.keys, map(module.text, table.values), strict=True)
    )
    return [text for text, _ in texts.most_common(2) if "\n" not in text]


def _style(value: object) -> object:
    return (value.isalpha(), value.isupper()) if isinstance(value, str) else type(value)


def _singling_out(literal: object, others: Sequence[ast.expr]) -> str:
    """A caveat, unless it is like one of the values that it joins."""
    styles = [_style(getattr(other, "value", None)) for other in others]
    is_alike = literal is None or _style(literal) in styles
    return "" if is_alike else f"it singles out `{literal!r}`, a value from a test"


def _literals(site: Site, node: ast.expr) -> list[object]:
    """What it was in the failing tests: a variable, a part of a string, or one in another case."""
    found: list[object] = []
    match node:
        case ast.Subscript(value=owner, slice=key):
            for text in (text for text in _literals(site, owner) if isinstance(text, str)):
                with contextlib.suppress(ValueError, TypeError, IndexError):
                    found.append(text[_index(key)])
        case ast.Call(func=ast.Attribute(value=owner, attr=method), args=[]) if method in _PURE:
            found = [getattr(t, method)() for t in _literals(site, owner) if isinstance(t, str)]
        case _:
            # Only a plain value has a literal. That of any other is None, too.
            plain = (v for v in _values(site, node) if v.literal is not None or v.kind == "none")
            found = [value.literal for value in plain]
    return list(dict.fromkeys(found))


def _index(key: ast.expr) -> int | slice:
    """Raises ValueError unless it is made of literals."""
    if isinstance(key, ast.Slice):
        return slice(
            *(part and ast.literal_eval(part) for part in (key.lower, key.upper, key.step))
        )
    index: int = ast.literal_eval(key)
    return index


def _values(site: Site, node: ast.expr) -> list[Value]:
    seen = (visit.variables.get(dotted(node)) for visits in site.failing_visits for visit in visits)
    return [value for value in seen if value]
