"""The three-way merge of a Python file on its syntax tree."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby

from stemma.merge.blocks import merge_blocks
from stemma.merge.checks import syntax_check
from stemma.merge.conventions import (
    stranded_modules,
    with_one_indentation,
    with_one_module_path,
    with_plain_line_ends,
)
from stemma.merge.disputes import with_candidates
from stemma.merge.lines import merge_lines
from stemma.merge.moves import follow_moves
from stemma.merge.result import (
    Candidate,
    Conflict,
    Merge,
    Piece,
    Resolution,
    Texts,
    settled_text,
)
from stemma.merge.review import Review
from stemma.merge.rules import DOUBTFUL
from stemma.merge.scope import Scope, squeezed
from stemma.merge.statements import Block, module_block
from stemma.syntax.parse import parse
from stemma.syntax.source import Source

MAX_BYTES = 2 * 1024 * 1024
SECONDS = 20.0
_VERSIONS_ONLY = {"higher-version"}
"""A merge by these rules changes no name."""


class _GiveUp(Exception):
    def __init__(self, reason: str, proposal: Candidate | None = None) -> None:
        self.reason, self.proposal = reason, proposal


def merge(
    base: Source,
    ours: Source,
    theirs: Source,
    lines: Sequence[str | Conflict] | None = None,
    disabled: Collection[str] = (),
) -> Merge:
    """Settle what is safe. `lines` is git's merge, which stands if it is clean or we fail."""
    like = theirs if (ours.encoding, ours.bom) == (base.encoding, base.bom) else ours
    if lines is None:
        lines = merge_lines(base.text, ours.text, theirs.text)
    if settled_text(lines) is not None:
        return _value(lines, like)
    try:
        result = _value(_on_the_tree([base, ours, theirs], lines, disabled), like)
        result.source(lambda conflict: conflict.ours + conflict.theirs).encode()
        return result
    except _GiveUp as failure:
        reason, proposal = failure.reason, failure.proposal
    except RecursionError:
        reason, proposal = "the file is nested too deeply", None
    except UnicodeEncodeError:
        reason, proposal = f"{like.encoding} cannot hold the merged text", None
    except Exception as error:  # Whatever goes wrong here, the user must still get a merge.
        reason, proposal = f"Stemma failed ({type(error).__name__}: {error})", None
    return only_lines(lines, like, reason, proposal)


def only_lines(
    lines: Sequence[str | Conflict], like: Source, reason: str, proposal: Candidate | None = None
) -> Merge:
    """The line merge as a value, where the tree is of no use."""
    return _value(with_candidates(lines, "", proposal), like)._replace(fallback=reason)


def _on_the_tree(
    sources: Sequence[Source], lines: Sequence[str | Conflict], disabled: Collection[str]
) -> list[Piece]:
    if any(len(source.data) > MAX_BYTES for source in sources):
        raise _GiveUp(f"the file is larger than {MAX_BYTES >> 20} MiB")
    plain, ends = with_plain_line_ends(Texts(*(source.text for source in sources)))
    if stranded := stranded_modules(plain):
        raise _GiveUp(f"one side seems to move the file, and the other imports `{min(stranded)}`")
    texts, notes = _in_one_convention(plain, disabled)
    blocks = [_read(name, text) for name, text in zip(Texts._fields, texts, strict=True)]
    scope = Scope(disabled, (), _deadline(), squeezed(lines))
    pieces = _pieces(blocks, texts, scope)
    review = Review(texts)
    if _rules(pieces) != _VERSIONS_ONLY and (in_use := review.undefined(_outcomes(pieces)[0])):
        scope = scope._replace(in_use=in_use)
        pieces = _pieces(blocks, texts, scope)
    pieces += notes
    outcomes = _outcomes(pieces)
    if not any(map(syntax_check(texts), outcomes)):
        raise _GiveUp("the structural merge would not compile")
    proposal = Candidate(_outcomes(ends.restore(pieces))[0], DOUBTFUL)
    if settled_text(pieces) is not None and not _rules(pieces):
        if "adjacent-edits" in disabled:
            raise _GiveUp("the rule adjacent-edits is switched off", proposal)
        pieces.append(Resolution("", "adjacent-edits"))
    if _rules(pieces) - _VERSIONS_ONLY and (objection := review.objection(outcomes, scope.in_use)):
        raise _GiveUp(objection, proposal)
    return ends.restore(pieces)


def _in_one_convention(texts: Texts, disabled: Collection[str]) -> tuple[Texts, list[Resolution]]:
    """The texts with what one side changed throughout the file changed in all of them."""
    notes = []
    for rule, convert in (("reindented", with_one_indentation), ("imports", with_one_module_path)):
        if rule not in disabled and (converted := convert(texts)) != texts:
            texts = converted
            notes.append(Resolution("", rule))
    return texts, notes


def _outcomes(pieces: Sequence[Piece]) -> list[str]:
    """The file with the first candidate for every conflict, with ours, and with theirs."""
    rows = [
        (piece,) * 3 if isinstance(piece, str) else (piece.candidates[0].text, *piece.texts[1:])
        for piece in pieces
        if not isinstance(piece, Resolution)
    ]
    return list(dict.fromkeys("".join(row[choice] for row in rows) for choice in range(3)))


def _pieces(blocks: Sequence[Block], texts: Texts, scope: Scope) -> list[Piece]:
    pieces = merge_blocks(blocks, scope)
    return pieces if "moved" in scope.disabled else follow_moves(pieces, texts)


def _read(name: str, text: str) -> Block:
    source = Source(text)
    root = parse(source)
    if root.has_error:
        raise _GiveUp(f"{name} does not parse")
    return module_block(source.data, root)


def _rules(pieces: Sequence[Piece]) -> set[str]:
    return {piece.rule for piece in pieces if isinstance(piece, Resolution)}


def _deadline() -> Callable[[], None]:
    end = time.monotonic() + SECONDS

    def checkpoint() -> None:
        if time.monotonic() > end:
            raise _GiveUp(f"the structural merge took more than {SECONDS:g} seconds")

    return checkpoint


def _value(pieces: Iterable[Piece], like: Source) -> Merge:
    pieces = list(pieces)
    resolutions = dict.fromkeys(piece for piece in pieces if isinstance(piece, Resolution))
    merged: list[str | Conflict] = []
    content = (piece for piece in pieces if piece and not isinstance(piece, Resolution))
    for is_text, run in groupby(content, lambda piece: isinstance(piece, str)):
        group = list(run)
        merged += [settled_text(group) or ""] if is_text else group
    return Merge(tuple(merged), tuple(resolutions), like.with_text(""))
