"""Descending through blocks, definitions and clauses to what both sides changed."""

from collections.abc import Sequence, Set

from stemma.merge.expressions import merge_phrases
from stemma.merge.lines import merge_lines, merge_neighbouring_lines
from stemma.merge.matching import likeness, token_counts
from stemma.merge.names import read_too_early, renamed, stale_locals
from stemma.merge.neighbours import Part, joined
from stemma.merge.phrases import Phrase
from stemma.merge.result import Piece, Resolution, Texts, settled_text
from stemma.merge.rows import RowMerge
from stemma.merge.rules import DOUBTFUL
from stemma.merge.scope import Scope
from stemma.merge.statements import Block, Item, Suite, has_code, stripped_lines

_SAME_HEADER = 0.5


def merge_blocks(blocks: Sequence[Block], scope: Scope) -> list[Piece]:
    texts = Texts(*(block.text for block in blocks))
    if (agreed := texts.agreed()) is not None and not scope.in_use:
        return [agreed]
    if len({block.indent for block in blocks} - {None}) > 1:
        return scope.by_lines(texts)
    return RowMerge(blocks, scope, _merge_items).pieces()


def _merge_items(base: Item, ours: Item, theirs: Item, scope: Scope) -> list[Piece]:
    items = base, ours, theirs
    texts = Texts(*(item.text for item in items))
    if (agreed := texts.agreed()) is not None:
        return [agreed]
    scope = scope.inside(ours if ours.name != base.name else theirs)
    if base.kind == "comment" and (prose := merge_neighbouring_lines(texts)) is not None:
        return _unless_lines_merge(texts, prose, {"prose"}, scope)
    if len(clauses := [block for item in items if (block := item.clauses())]) == 3:
        if any(_is_rebuilt(clauses[0], side) for side in clauses[1:]):
            return scope.by_lines(texts)
        return merge_blocks(clauses, scope)
    if len(suites := [suite for item in items if (suite := item.suite())]) == 3:
        if _edits_what_was_replaced(items, suites):
            return scope.by_lines(texts)
        pieces = _merge_suites(suites, scope)
        is_function = base.kind == "function_definition"
        return _with_sound_variables(items, pieces, scope) if is_function else pieces
    return _merge_statement([item.phrase for item in items], scope)


def _with_sound_variables(
    function: Sequence[Item], pieces: list[Piece], scope: Scope
) -> list[Piece]:
    """Where a rule merged a function, one side's new code must fit the other's variables."""
    notes: list[Piece] = [piece for piece in pieces if isinstance(piece, Resolution)]
    if not notes or (text := settled_text(pieces)) is None:
        return pieces
    texts = Texts(*(item.text for item in function))
    if (early := read_too_early(text)) and early.difference(*map(read_too_early, texts[1:])):
        return scope.settle(texts, pieces, {DOUBTFUL}, insist=True)
    if not (names := stale_locals(function, text)):
        return pieces
    rule = "renamed" if all(names.values()) else DOUBTFUL
    return scope.settle(texts, [*notes, renamed(text, names)], {rule})


def _merge_suites(suites: Sequence[Suite], scope: Scope) -> list[Piece]:
    decorators, bodies = [s.decorators for s in suites], [s.body for s in suites]
    headers = [suite.header for suite in suites]
    body, texts = merge_blocks(bodies, scope), Texts(*(block.text for block in bodies))
    if texts.agreed() is None and (text := settled_text(body)) is not None and not has_code(text):
        body = scope.dispute(texts, insist=True)
    parts = [
        Part(Texts(*(block.text for block in decorators)), merge_blocks(decorators, scope)),
        Part(Texts(*(header.text for header in headers)), _merge_statement(headers, scope)),
        Part(texts, body),
    ]
    return joined(parts, scope)


def _merge_statement(phrases: Sequence[Phrase], scope: Scope) -> list[Piece]:
    texts = Texts(*(phrase.text for phrase in phrases))
    if (agreed := texts.agreed()) is not None:
        return [agreed]
    if (merged := merge_phrases(*phrases)) is None:
        return scope.dispute(texts)
    text, rules = merged
    return _unless_lines_merge(texts, text, rules or {"separate-parts"}, scope)


def _unless_lines_merge(texts: Texts, text: str, rules: set[str], scope: Scope) -> list[Piece]:
    by_lines = settled_text(merge_lines(*texts))
    if by_lines and scope.is_gits(by_lines) and (by_lines == text or "added-twice" not in rules):
        return [by_lines]
    return scope.settle(texts, [text], rules)


def _is_rebuilt(base: Block, side: Block) -> bool:
    """Whether the clauses of a statement are no longer those of the base, with edits."""
    old, new = ([stripped_lines(item.text) for item in block.items] for block in (base, side))
    (header, *body), (new_header, *new_body) = old[0], new[0]
    if new_body.count(header) > (body.count(header) if header == new_header else 0):
        return True  # A new statement of the same kind is around it.
    if token_counts(header) == token_counts(new_header):
        return False
    if any(
        f"el{first}" == later[0]
        for first, row in ((header, new), (new_header, old))
        for later in row
    ):
        return True  # An `if` became an `elif`, or the reverse.
    has_left = set(body).difference(new_body, *old[1:], [""])
    is_swapped = any(not has_left.isdisjoint(clause) for clause in new[1:])
    return is_swapped or (bool(has_left) and likeness(header, new_header) < _SAME_HEADER)


def _edits_what_was_replaced(items: Sequence[Item], suites: Sequence[Suite]) -> bool:
    def content(side: int) -> list[tuple[str, ...]]:
        suite = suites[side]
        return [item.phrase.meaning for item in (*suite.decorators.items, *suite.body.items)]

    return any(
        _is_another(suites[0], suites[side]) and content(other) not in (content(0), content(side))
        for side, other in ((1, 2), (2, 1))
        if not (items[side].is_definition and items[side].name == items[0].name)
    )


def _is_another(base: Suite, side: Suite) -> bool:
    """With a new header and at most half of the old body, it may only look like the old one."""
    if base.header.meaning == side.header.meaning or not base.body.items:
        return False
    bodies = base.body, side.body
    statements = [{item.phrase.meaning for item in body.items} for body in bodies]
    lines = [set(stripped_lines(body.text)) - {""} for body in bodies]
    return _is_mostly_gone(*statements) and _is_mostly_gone(*lines)


def _is_mostly_gone(old: Set[object], new: Set[object]) -> bool:
    return len(old & new) * 2 <= len(old)
