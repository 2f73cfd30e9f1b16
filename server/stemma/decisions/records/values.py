"""What the words in a record's fields mean."""

import calendar
import re

from stemma.decisions.records.markup import plain
from stemma.decisions.records.model import Status

_STATUS_WORDS: dict[Status, str] = {
    "superseded": r"superse+ded|superceded|replaced|obsoleted by|reemplazad\w|substitu[ií]d\w"
    r"|remplac[ée]e?|ersetzt",
    "deprecated": r"deprecated|obsoleted?|retired|outdated|archived|inactive|reverted|reversed"
    r"|revoked|no longer (?:valid|active|current|relevant|applie\w+|applicable)"
    r"|obsolet[oa]|veraltet|已废弃",
    "rejected": r"rejected|declined|abandoned|withdrawn|cancell?ed|dropped|won.?t (?:do|fix)"
    r"|not (?:accepted|approved|adopted)|rechazad\w|rejeitad\w|rejet[ée]e?|abgelehnt",
    "proposed": r"proposed|proposal|draft(?:ed)?|pending|in.progress|(?:in|under) (?:review"
    r"|discussion|consideration)|provisional|open|wip|rfc|planned|deferred|postponed|on hold"
    r"|not yet (?:accepted|approved|adopted|decided|implemented)|suggested"
    r"|propuest\w|propost\w|propos[ée]e?|vorgeschlagen|entwurf",
    "accepted": r"accepted|approved|adopted|(?<!not )implemented|decided|active|agreed|done"
    r"|final(?:i[sz]ed)?|completed?|ratified|amended|confirmed|locked|shipped|in effect|current"
    r"|valid|in force|effective|applied|established"
    r"|aceptad\w|aceit[oa]|accept[ée]e?|accettat\w|akzeptiert|angenommen|принято?|已接受|承認済?み?",
}
STATUS_WORD = re.compile(
    "|".join(
        rf"(?P<{status}>(?<![^\W_])(?:{words})(?![^\W_]))"
        for status, words in _STATUS_WORDS.items()
    ),
    re.IGNORECASE,
)
_STRUCK_OUT = re.compile(r"~~.*?~~|<(del|s)>.*?</\1>|^\W*\[ \].*", re.MULTILINE)
_BADGE = re.compile(r"shields\.io/badge/status-(\w+)", re.IGNORECASE)
_IN_PART = re.compile(r"\bpart(?:ial|ially|ly|s)?\b|§|\bsection\b", re.IGNORECASE)
_ENDED = re.compile(
    r"(?:^|[.,;:(→>—–-]|\bthen\b|\bnow\b|\blater\b)[\s*_]*(?:\d[\d/-]+\W*)?"
    r"(?:super[cs]eded|replaced by|deprecated)\b(?!\W*(?:by\W*)?(?:none|n/a|nothing|$))",
    re.IGNORECASE | re.MULTILINE,
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?,?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(?P<year>(?:19|20)\d\d)[-/.]?(?P<month>\d\d)[-/.]?(?P<day>\d\d)(?!\d)",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)?[ -]{_MONTH}[ -](?P<year>\d{{4}})",
        rf"\b{_MONTH} (?:(?P<day>\d\d?)(?:st|nd|rd|th)?,? )?(?P<year>\d{{4}})",
        r"\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"\b(?P<day>1[3-9]|[23]\d)[-/](?P<month>\d\d?)[-/](?P<year>\d{4})",
        r"\b(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d|(?P=month))[-/](?P<year>\d{4})",
        r"\b(?P<year>(?:19|20)\d\d)[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)",
        r"\b(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)\b",
    )
]


def status_in(value: str) -> Status:
    """The first status named, unless what follows says that the record has since ended."""
    if offers_choices(value):
        return "unknown"
    text = plain_lines(_STRUCK_OUT.sub("", _BADGE.sub(r") \1 (", value)))
    words = [word for word in STATUS_WORD.finditer(text) if not _is_partial(text, word.start())]
    if not words:
        return "accepted" if STATUS_WORD.search(text) else "unknown"
    ends = (
        end for end in _ENDED.finditer(text, words[0].end()) if not _is_partial(text, end.end())
    )
    if end := next(ends, None):
        return "deprecated" if "deprecated" in end[0].lower() else "superseded"
    return next(status for status in _STATUS_WORDS if words[0][status])


def offers_choices(value: str) -> bool:
    """Whether a status is a template's list of all that it could be."""
    first_line = plain(value.strip().split("\n")[0])
    named = {word.lastgroup for word in STATUS_WORD.finditer(first_line)}
    return len(named) > 2 and bool(re.search(r"[|/]|\bor\b", first_line))


def date_in(text: str) -> str | None:
    """The first date whose form leaves no doubt about the month, as ISO."""
    for pattern in _DATES:
        if found := pattern.search(text):
            parts = found.groupdict()
            month = int(parts.get("month") or _MONTHS.index(parts["name"].lower()) + 1)
            year, day = int(parts["year"]), int(parts.get("day") or 0)
            if year and 1 <= month <= 12 and day <= calendar.monthrange(year, month)[1]:
                return f"{year}-{month:02}" + (f"-{day:02}" if day else "")
    return None


def items_in(value: str) -> tuple[str, ...]:
    parts = re.split(r"[,;\n]| and ", value)
    return tuple(filter(None, (re.sub(r"^\s*[-*+]\s", "", part).strip() for part in parts)))


def plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))


def _is_partial(text: str, at: int) -> bool:
    """Whether the clause at this place replaces only a part of the record."""
    clause = re.split(r"[.;,\n]", text[:at])[-1] + re.split(r"[.;,\n]| by ", text[at:])[0]
    return bool(_IN_PART.search(clause) and re.search(r"(?i)super|replac|deprec", clause))
