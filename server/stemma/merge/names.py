"""The names in a text, and the variables of a merged function."""

import re
from collections import Counter
from collections.abc import Sequence

from tree_sitter import Node

from stemma.merge.phrases import descendants
from stemma.merge.statements import IMPORTS, Item
from stemma.syntax.parse import parse, text_of
from stemma.syntax.source import Source

STRING_OR_COMMENT = (
    r"""#.*|([bfruBFRU]{0,2}(?:('''|\"\"\")(?s:.*?)\2|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))"""
)
_TEXT_OR_WORD = re.compile(rf"{STRING_OR_COMMENT}|([^\W\d]\w*)")
_BINDERS = ("assignment", "for_statement", "for_in_clause", "named_expression")


def words_of(text: str) -> Counter[str]:
    """The names and keywords outside comments and the literal parts of strings."""
    found = _TEXT_OR_WORD.findall(text)
    words = Counter(word for _, _, word in found if word)
    for string, _, _ in found:
        if "{" in string and re.match("[rR]?[fF]", string):
            words += words_of(" ".join(re.findall(r"{([^{}!:]*)", string)))
    return words


def stale_locals(function: Sequence[Item], merged: str) -> dict[str, str | None]:
    """Variables in a merged function that one side no longer has, with their new names if any."""
    base, *sides = (words_of(item.text) for item in function)
    present, stale = words_of(merged), {}
    for item, words in zip(function[1:], sides, strict=True):
        gone = (base.keys() & present.keys()) - words.keys()
        for name in gone and gone & set(map(text_of, _targets(function[0].phrase.nodes))):
            fresh = [new for new in words if new not in base and not all(s[new] for s in sides)]
            stale[name] = _successor(name, function[0].text, item.text, fresh)
    return stale


def read_too_early(function: str) -> set[str]:
    """The variables that a function reads above the first line that binds them."""
    root = parse(Source(function))
    nodes = list(descendants([root]))
    imported = (
        name.child_by_field_name("alias") or name.children[0]
        for node in nodes
        if node.type in IMPORTS
        for name in node.children_by_field_name("name")
    )
    bindings = sorted((*_targets([root]), *imported), key=lambda node: -node.start_byte)
    first = {text_of(node): node.start_point[0] for node in bindings}
    reads = ((text_of(node), node.start_point[0]) for node in filter(is_variable, nodes))
    return {name for name, line in reads if line < first.get(name, 0)}


def renamed(function: str, names: dict[str, str | None]) -> str:
    """The function with its variables renamed. Attributes and keywords keep their names."""
    source = Source(function)
    data = source.data
    found = (n for n in descendants([parse(source)]) if text_of(n) in names and is_variable(n))
    for node in sorted(found, key=lambda node: -node.start_byte):
        new = names[text_of(node)] or text_of(node)
        data = data[: node.start_byte] + new.encode() + data[node.end_byte :]
    return data.decode("utf-8", "surrogatepass")


def _successor(name: str, base: str, side: str, fresh: Sequence[str]) -> str | None:
    """The new name that stands between the same words wherever the old one stood."""
    before, after = (re.findall(r"\w+|[^\w\s,()'\"]", text) for text in (base, side))

    def contexts(words: list[str], wanted: str) -> list[list[str]]:
        places = (i for i, word in enumerate(words) if word == wanted)
        return [
            [w for w in (*words[i - 1 : i], *words[i + 1 : i + 2]) if w not in blind]
            for i in places
        ]

    blind = {*fresh, *set(before).difference(after)}
    found = [new for new in fresh if contexts(after, new) == contexts(before, name)]
    return found[0] if len(found) == 1 and before.count(name) > 1 else None


def _targets(nodes: Sequence[Node]) -> list[Node]:
    """The identifiers that bind a variable."""
    targets = []
    for node in descendants(nodes):
        if node.type in _BINDERS or node.type == "as_pattern_target":
            targets += node.named_children[:1]
        elif node.type in ("parameters", "lambda_parameters"):
            targets += [(each.named_children or [each])[0] for each in node.named_children]
    return list(filter(_is_target, descendants(targets)))


def _is_target(node: Node) -> bool:
    parent = node.parent.type if node.parent else ""
    return node.type == "identifier" and parent not in ("attribute", "subscript")


def is_variable(node: Node) -> bool:
    parent = node.parent
    if node.type != "identifier" or parent is None:
        return False
    label = {"attribute": "attribute", "keyword_argument": "name"}.get(parent.type)
    return label is None or parent.child_by_field_name(label) != node
