"""Where an expression needs parentheses to keep its meaning in a new place."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stemma.resolve.recombine.parts import Part

_LOOSEST_FIRST = (
    "expression_list yield",
    "named_expression",
    "lambda",
    "conditional_expression",
    "or",
    "and",
    "not_operator",
    "comparison_operator",
    "|",
    "^",
    "&",
    "<< >>",
    "+ -",
    "* / // % @",
    "unary_operator",
    "**",
    "await",
    "attribute call subscript",
)
_RANKS = {name: rank for rank, names in enumerate(_LOOSEST_FIRST) for name in names.split()}
_ATOM = len(_LOOSEST_FIRST)
_INFIX = ("binary_operator", "boolean_operator")
_COMMA_LISTS = ("argument_list", "keyword_argument", "list", "pair", "set", "tuple")


def needs_parentheses(parent: "Part", index: int) -> bool:
    return _rank(parent.parts[index]) < _least_rank(parent, index)


def _rank(part: "Part") -> int:
    if not part.parts:
        return _ATOM
    if part.type in _INFIX:
        return next((_RANKS[p.type] for p in part.parts if _is_operator(p)), _ATOM)
    return _RANKS.get(part.type, _ATOM)


def _is_operator(part: "Part") -> bool:
    return not part.parts and part.type in _RANKS


def _least_rank(parent: "Part", index: int) -> int:
    own, is_first = _rank(parent), index == 0
    match parent.type:
        case "binary_operator" if own == _RANKS["**"]:
            return own + 1 if is_first else _RANKS["unary_operator"]
        case "binary_operator":
            return own if is_first else own + 1
        case "boolean_operator" | "not_operator" | "unary_operator":
            return own
        case "comparison_operator" | "await":
            return own + 1
        case "conditional_expression":
            return _RANKS["lambda"] if index == len(parent.parts) - 1 else own + 1
        case "attribute" | "call" | "subscript":
            return own if is_first else 0
        case "for_in_clause" | "if_clause":
            return _RANKS["or"]
    return _RANKS["named_expression"] if parent.type in _COMMA_LISTS else 0
