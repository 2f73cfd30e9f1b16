"""One form for a string, however it is quoted, wrapped or filled in."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from stemma.syntax.parse import code_in, parts_of, text_of

_LITERALS = ("string", "concatenated_string")
_PERCENT_FIELD = re.compile(r"%(?:([srd])|%)|(%)")
_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{(\w*)((?:![rsa])?(?::[^{}]*)?)\}|([{}])")

Part = Node | str


def string_parts(node: Node) -> list[Part] | None:
    """The texts and values of a literal, of `literal % values` or of `literal.format(values)`.

    None if the node is none of these.
    """
    if node.type in _LITERALS:
        return _joined(_literal(node))
    first, last = node.children[0], node.children[-1]
    if node.type == "call" and first.type == "attribute" and text_of(first).endswith(".format"):
        parts = _with_braces(_template(first.children[0]), code_in(last))
    elif node.type == "binary_operator" and parts_of(node)[1].type == "%":
        parts = _with_percents(_template(first), code_in(last) if last.type == "tuple" else [last])
    else:
        return None
    return parts and _joined(parts)


def _literal(node: Node) -> list[Part]:
    parts: list[Part] = []
    for string in code_in(node) if node.type == "concatenated_string" else [node]:
        prefix = text_of(string.children[0]).lower() if string.children else ""
        for child in string.children[1:-1]:
            if child.type == "interpolation":
                value, *rest = child.children[1:-1] or [child]
                parts += ["{", value, "".join(map(text_of, rest)).replace("!s", "") + "}"]
                continue
            text = text_of(child)
            if "r" in prefix:
                text = text.replace("\\", "\\\\")
            else:
                text = re.sub(r"(\\\\)|\\(?=['\"])|\\\n", r"\1", text)
            parts.append(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text)
        if "b" in prefix and parts[:1] != ["\0bytes"]:
            parts.insert(0, "\0bytes")
    return parts


def _template(node: Node) -> str | None:
    while node.type == "parenthesized_expression" and len(inner := code_in(node)) == 1:
        node = inner[0]
    if node.type not in _LITERALS:
        return None
    parts = _literal(node)
    texts = [part for part in parts if isinstance(part, str)]
    return "".join(texts) if len(texts) == len(parts) else None


def _with_percents(template: str | None, values: list[Node]) -> list[Part] | None:
    if template is None:
        return None
    parts: list[Part] = []
    done = 0
    for field in _PERCENT_FIELD.finditer(template):
        if field[2] or (field[1] and not values):
            return None
        parts.append(template[done : field.start()])
        parts += ["{", values.pop(0), "!r}" if field[1] == "r" else "}"] if field[1] else ["%"]
        done = field.end()
    return None if values else [*parts, template[done:]]


def _with_braces(template: str | None, arguments: list[Node]) -> list[Part] | None:
    if template is None:
        return None
    values = {str(index): argument for index, argument in enumerate(arguments)}
    for argument in arguments:
        if argument.type == "keyword_argument":
            values[text_of(argument.children[0])] = argument.children[-1]
    parts: list[Part] = []
    done = unnamed = 0
    for field in _BRACE_FIELD.finditer(template):
        parts.append(template[done : field.start()])
        done = field.end()
        if field[0] in ("{{", "}}"):
            parts.append(field[0][0])
        elif not field[3] and (value := values.get(field[1] or str(unnamed))):
            parts += ["{", value, field[2].replace("!s", "") + "}"]
            unnamed += not field[1]
        else:
            return None
    return [*parts, template[done:]]


def _joined(parts: Iterable[Part]) -> list[Part]:
    """Texts start with a quote, so that none is taken for a name."""
    joined: list[Part] = ['"']
    for part in parts:
        if not isinstance(part, str):
            joined += [part, '"']
        else:
            joined[-1] = f"{joined[-1]}{part}"
    return joined
