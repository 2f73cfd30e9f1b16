"""Why a change was made, as one of twelve reasons, from the words that describe it."""

import re
from functools import lru_cache

from stemma.decisions.stories.messages import Message, read_message
from stemma.decisions.versions import Reason
from stemma.git.commit import Commit

# The first that fits wins.
_CUES = {
    Reason.SECURITY_REVIEW: (
        r"cve-\d|ghsa-|security(?! context)|vulnerab|xss|csrf attack|redos|insecure|timing attack"
        r"|(?:sql|shell|header|command|code) injection|(?:path|directory) traversal"
        r"|^merge commit from fork"  # What GitHub calls the fix of an advisory.
    ),
    Reason.LEARNING: (
        r"^revert|^back(?:ed)? ?out|turn(?:s|ed) out|(?:we|i) (?:learn|reali[sz]ed)"
        r"|in hindsight|second thought"
    ),
    Reason.PERFORMANCE_INSIGHT: (
        r"perf\b|performance|speed(?:s|ed)?[ -]?up|faster|optimi[sz]|slow(?:er|ness|down)?\b"
        r"|quadratic|memory (?:use|usage|footprint)"
    ),
    Reason.TEAM_INPUT: (
        r"review(?:er)?(?:'?s)? (?:comment|feedback|suggestion|remark)|code review|after review"
        r"|(?:address|appl|incorporat|per|from)\w* (?:\w+ )?(?:review|feedback|suggestions)"
        r"|suggested by|as (?:discussed|suggested|agreed)"
    ),
    Reason.BUG_DISCOVERY: (
        r"(?:hot|bug)?fix(?:e[sd]|ing)?\b(?!\W*(?:\w+ ){0,2}?(?:typo|typing|lint"
        r"|type (?:hint|ann|check|errors)|types?\)|pyright|mypy|black\b|ruff|flake|pep ?8"
        r"|style|doc(?!k)|test|comment|format|spelling|merge|imports?\b|coverage|ci\b))"
        r"|bugs?\b|regression|crash|incorrect|wrong|broken|race condition|deadlock|leak"
        r"|infinite (?:loop|recursion)"
    ),
    Reason.ARCHITECTURE_CHANGE: (
        r"architectur|redesign|rewr[io]te|restructur|overhaul|breaking change|^\w+(?:\(.*\))?!:"
        r"|split\w* .* into|decoupl"
    ),
    Reason.REQUIREMENTS_CHANGE: (
        r"(?:drop|remov)\w* (?:\w+ ){0,2}(?:support|python ?\d|py\d)|deprecat|compatib|compat\b"
        r"|(?:support|for|with|on|to) (?:python|py) ?\d|rfc[ -]?\d|requirements? (?!file)"
        r"|compl(?:y|ian)"
    ),
    Reason.RETRIEVAL_ENHANCEMENT: (
        r"(?:according to|as per|per) the \w* ?(?:doc|spec|manual|standard)|as documented"
        r"|stackoverflow\.com/"
    ),
    Reason.REFACTORING: (
        r"refactor|clean(?:ed|s|ing)?[ -]?up|simplif|renam|extract|inline|dedup|tidy|reorgani[sz]"
        r"|^move[sd]?\b|unused|dead code|pyupgrade|lint|flake8|ruff|mypy|typing|type (?:hint|ann)"
        r"|type (?:check|errors)|types?\)|pyright|fix\w* black"
        r"|^bump|pep ?8|^style\b|(?:cod(?:e|ing)|fix\w*) style|style (?:fix|issue|change)|reformat"
        r"|moderni[sz]|(?:us(?:e|ing)|to|more) f-?strings\b|typos?\b|mis+pel|spelling|grammar"
    ),
    Reason.DESIGN_DECISION: (
        r"adr[- ]?\d|design|decid|decision|instead of|rather than|in favou?r of|by default"
        r"|trade-?off|prefer"
    ),
}
_PATTERNS = {reason: re.compile(rf"\b(?:{cue})", re.IGNORECASE) for reason, cue in _CUES.items()}
# A body mentions bugs and clean-ups in passing, but these only when they are the point.
_TOLD_BY_BODY = (
    Reason.LEARNING,
    Reason.TEAM_INPUT,
    Reason.RETRIEVAL_ENHANCEMENT,
    Reason.DESIGN_DECISION,
)
_CLOSES_TICKET = re.compile(r"(?<=.)\bfix(?:e[sd])?:? (?:issue )?#\d+", re.IGNORECASE)
_TYPED = re.compile(r"\W*(feat|chore|build|ci|docs|style|refactor|test)(?:\(.*?\))?!?:", re.I)
"""The types of Conventional Commits that say that this is no bug fix."""
_FEATURE = re.compile(r"\bfeat|^add(?:ed)?$|enhancement|improvement", re.IGNORECASE)


@lru_cache(maxsize=4096)
def reason_of(commit: Commit, entry: str, section: str) -> Reason:
    """`entry` is the commit's line in the changelog, under the heading `section`."""
    message = read_message(commit.message)
    if stated := stated_reason(message):
        return stated
    if _PATTERNS[Reason.SECURITY_REVIEW].search(commit.message):
        return Reason.SECURITY_REVIEW
    if commit.author.endswith("[bot]"):
        return Reason.REFACTORING
    if "suggested-by" in message.trailers:
        return Reason.TEAM_INPUT
    kind = typed[1].lower() if (typed := _TYPED.match(commit.subject)) else ""
    # A feature request is closed with "fixes" too.
    headlines = _CLOSES_TICKET.sub("", commit.subject), section, entry
    for reason, pattern in _PATTERNS.items():
        is_ruled_out = reason is Reason.BUG_DISCOVERY and (kind or _FEATURE.search(section))
        if not is_ruled_out and any(map(pattern.search, headlines)):
            return reason
    if kind and kind != "feat":
        return Reason.REFACTORING
    body = " ".join(p for p in message.paragraphs if not (message.is_squash and p in message.items))
    return next((r for r in _TOLD_BY_BODY if _PATTERNS[r].search(body)), Reason.CODE_CHANGE)


def stated_reason(message: Message) -> Reason | None:
    """A trailer gives a reason in full or by its first word, as in `Reason: security`."""
    words = re.sub(r"[\s_]+", "-", message.trailers.get("reason", "").lower())
    return next((r for r in Reason if words in (r, r.partition("-")[0])), None)
