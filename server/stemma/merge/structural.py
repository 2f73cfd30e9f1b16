"""The three-way merge of a Python file on its syntax tree."""

import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby

from stemma.merge.blocks import Scope, merge_blocks
from stemma.merge.checks import newly_undefined, syntax_check
from stemma.merge.disputes import with_candidates
from stemma.merge.lines import merge_lines
from stemma.merge.result import (
    Candidate,
    Conflict,
    Merge,
    Piece,
    Resolution,
    Texts,
    settled_text,
)
from stemma.merge.rules import DOUBTFUL
from stemma.merge.statements import Block, module_block
from stemma.syntax.parse import parse
from stemma.syntax.source import Source

MAX_BYTES = 2 * 1024 * 1024
SECONDS = 20.0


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
        result = _value(_on_the_tree([base, ours, theirs], disabled), like)
        result.source(lambda conflict: conflict.ours + conflict.theirs).encode()
        return result
    except _GiveUp as failure:
        reason, proposal = failure.reason, failure.proposal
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


def _on_the_tree(sources: Sequence[Source], disabled: Collection[str]) -> list[Piece]:
    if any(len(source.data) > MAX_BYTES for source in sources):
        raise _GiveUp(f"the file is larger than {MAX_BYTES >> 20} MiB")
    texts, restore = _with_plain_line_ends(Texts(*(source.text for source in sources)))
    blocks = [_read(name, text) for name, text in zip(Texts._fields, texts, strict=True)]
    scope = Scope(disabled, (), _deadline())
    pieces = merge_blocks(blocks, scope)
    if undefined := _undefined(pieces, texts):
        pieces = merge_blocks(blocks, scope._replace(in_use=undefined))
        undefined = _undefined(pieces, texts)
    if (text := settled_text(pieces)) is not None:
        if not syntax_check(texts)(text):
            raise _GiveUp("the structural merge would not compile")
        if undefined:
            reason = f"`{min(undefined)}` would be undefined after the structural merge"
            raise _GiveUp(reason, Candidate(settled_text(restore(pieces)) or "", DOUBTFUL))
        if not any(isinstance(piece, Resolution) for piece in pieces):
            return scope.settle(texts, restore(pieces), {"adjacent-edits"})
    return restore(pieces)


def _read(name: str, text: str) -> Block:
    source = Source(text)
    root = parse(source)
    if root.has_error:
        raise _GiveUp(f"{name} does not parse")
    return module_block(source.data, root)


def _undefined(pieces: Sequence[Piece], texts: Texts) -> set[str]:
    rules = {piece.rule for piece in pieces if isinstance(piece, Resolution)}
    is_open = settled_text(pieces) is None
    if rules == {"higher-version"} or (is_open and "imports" not in rules):
        return set()
    likeliest = (p.candidates[0].text if isinstance(p, Conflict) else p for p in pieces)
    return newly_undefined(settled_text(likeliest) or "", texts.ours, texts.theirs)


def _deadline() -> Callable[[], None]:
    end = time.monotonic() + SECONDS

    def checkpoint() -> None:
        if time.monotonic() > end:
            raise _GiveUp(f"the structural merge took more than {SECONDS:g} seconds")

    return checkpoint


def _with_plain_line_ends(texts: Texts) -> tuple[Texts, Callable[[list[Piece]], list[Piece]]]:
    """The texts with every line ended by a line feed, and the way back for their merge."""
    kinds = [set(re.findall(r"\r\n|\r|\n", text)) if "\r" in text else {"\n"} for text in texts]
    newline = "\n"
    if all(len(kind) == 1 for kind in kinds):
        ends = Texts(*(kind.pop() for kind in kinds))
        newline = ends.preferring_ours()
        texts = Texts(*(text.replace(end, "\n") for text, end in zip(texts, ends, strict=True)))
    missing = Texts(*("\n" if text[-1:] not in "\n" else "" for text in texts))

    def convert(text: str) -> str:
        return text.replace("\n", newline)

    def restore(pieces: list[Piece]) -> list[Piece]:
        pieces = [piece for piece in pieces if piece]
        last = max((i for i, p in enumerate(pieces) if not isinstance(p, Resolution)), default=None)
        if missing.preferring_ours() and last is not None and isinstance(end := pieces[last], str):
            pieces[last] = end.removesuffix("\n")
        return [_converted(piece, convert) for piece in pieces]

    return Texts(*(text + end for text, end in zip(texts, missing, strict=True))), restore


def _converted(piece: Piece, convert: Callable[[str], str]) -> Piece:
    if isinstance(piece, Conflict):
        base, ours, theirs = map(convert, piece.texts)
        candidates = tuple(Candidate(convert(text), rule) for text, rule in piece.candidates)
        return Conflict(base, ours, theirs, piece.symbol, candidates)
    return convert(piece) if isinstance(piece, str) else piece


def _value(pieces: Iterable[Piece], like: Source) -> Merge:
    pieces = list(pieces)
    resolutions = dict.fromkeys(piece for piece in pieces if isinstance(piece, Resolution))
    merged: list[str | Conflict] = []
    content = (piece for piece in pieces if piece and not isinstance(piece, Resolution))
    for is_text, run in groupby(content, lambda piece: isinstance(piece, str)):
        group = list(run)
        merged += [settled_text(group) or ""] if is_text else group
    return Merge(tuple(merged), tuple(resolutions), like.with_text(""))
