"""Turning what no rule settles into conflicts: as few lines as possible, with candidates."""

from collections.abc import Sequence

from stemma.merge.candidates import candidates_for
from stemma.merge.diff import changes
from stemma.merge.lines import shared_ends, split_lines
from stemma.merge.result import Candidate, Conflict, Texts
from stemma.merge.rules import RULES


def dispute_twins(ours: str, theirs: str, symbol: str) -> list[str | Conflict]:
    """Of one thing that both sides added, only the lines that differ are in dispute."""
    left, right = split_lines(ours), split_lines(theirs)
    pieces: list[str | Conflict] = []
    done = 0
    for start, end, new_start, new_end in changes(left, right):
        texts = "".join(left[start:end]), "".join(right[new_start:new_end])
        sides = sorted(map(Candidate, texts, ("ours", "theirs")), key=lambda side: not side.text)
        pieces += ["".join(left[done:start]), Conflict("", *texts, symbol, tuple(sides))]
        done = end
    return [*pieces, "".join(left[done:])]


def with_candidates(
    pieces: Sequence[str | Conflict], symbol: str, proposal: Candidate | None = None
) -> list[str | Conflict]:
    """The same merge with its conflicts cut down. A proposal is for the whole of it."""
    shares = _shares(pieces, proposal.text) if proposal else {}
    result: list[str | Conflict] = []
    for place, piece in enumerate(pieces):
        if isinstance(piece, str):
            result.append(piece)
        else:
            share = proposal._replace(text=shares[place]) if proposal and place in shares else None
            result += _trimmed(piece.texts, symbol, candidates_for(piece.texts, share))
    return result


def _shares(pieces: Sequence[str | Conflict], text: str) -> dict[int, str]:
    """What the text has at the place of each conflict, if it agrees with the rest."""
    shares: dict[int, str] = {}
    done, waiting = 0, None
    for place, piece in enumerate(pieces):
        if isinstance(piece, Conflict):
            waiting = place
            continue
        found = text.rfind(piece) if place == len(pieces) - 1 else text.find(piece, done)
        if found < done or (waiting is None and found != done):
            return {}
        if waiting is not None:
            shares[waiting] = text[done:found]
        done, waiting = found + len(piece), None
    if waiting is not None:
        shares[waiting] = text[done:]
    elif done < len(text):
        return {}
    return shares if all(share[-1:] in "\n" for share in shares.values()) else {}


def _trimmed(texts: Texts, symbol: str, candidates: list[Candidate]) -> list[str | Conflict]:
    head, tail = shared_ends([texts.ours, texts.theirs, *(c.text for c in candidates)])

    def cut(text: str) -> str:
        return text.removeprefix(head).removesuffix(tail)

    distinct: dict[str, Candidate] = {}
    for text, rule in candidates:
        if rule not in RULES and text in texts[1:]:
            rule = "ours" if text == texts.ours else "theirs"
        distinct.setdefault(text, Candidate(cut(text), rule))
    base, ours, theirs = map(cut, texts)
    return [head, Conflict(base, ours, theirs, symbol, tuple(distinct.values())), tail]
