"""A commit's story, from its message, its changelog lines and the merge that brought it in."""

import contextlib
import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import get_args

from stemma.core.text import one_line
from stemma.decisions.lineage.archive import Archive
from stemma.decisions.stories.changelog import Entry, added_entries, without_markup
from stemma.decisions.stories.messages import Message, read_message, references_in, without_tickets
from stemma.decisions.stories.reasons import reason_of, stated_reason
from stemma.decisions.versions import Rationale, Reason, Reference, Scope, Story
from stemma.git.commit import Commit
from stemma.git.forge import Forge
from stemma.git.run import MissingObject

_NO_MESSAGE = "(no message)"
_LONGEST_QUOTE = 400
_LONGEST_BRANCH = 30
_SHORT_BRANCH = 3
"""What is said of a branch this short is said of each of its commits."""
_PULL_REQUEST = re.compile(r"pull request #\d|merge request \S*!\d|\(#\d+\)$|Merged PR \d", re.M)
_MERGE_SUBJECT = re.compile(r"Merged? (pull request|branch|in |remote)")
_EXPLAINS = re.compile(
    r"\b(because|since|so that|otherwise|in order to|avoid|prevent|caus(e|ing)|previously"
    r"|no longer|instead|allows?|needed|the (problem|reason)|due to|breaks?|broke|fail)",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"also\b|(?:add|updat)\w* (?:\w+ ){0,2}(?:test|doc|comment|changelog)", re.I)
_CHORE = re.compile(r"\b(?:mypy|pyright|lint(?:er|ing)?|flake8|ruff|test coverage|typos?)\b", re.I)
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "the and for that this with from not now are was has have when use used add added adds fix "
        "fixed fixes more some minor small few wip update updated updates change changed changes "
        "review comments feedback address addressed apply suggestions code tests test cleanup "
        "fixup tweak tweaks again self none true false bug issue",
    )
)

Words = frozenset[str]


def story_of(
    archive: Archive,
    commit: Commit,
    forge: Forge | None,
    name: str = "",
    names: Collection[str] = (),
) -> Story:
    """Of several passages it quotes the one about a definition, or the names in it."""
    message = read_message(commit.message)
    merge, branch = _pull_request(archive, commit)
    request = _request_message(merge or commit)
    summary = message.summary
    if request and (not merge or not _words(summary)):
        summary = request.summary
    topic = _words(" ".join([name, *names]))
    entry = _entry(archive, commit, branch, _words(summary), topic)
    entry_text = without_tickets(without_markup(entry.text))
    stated = message.trailers.get("rationale")
    if not stated and not stated_reason(message):
        stated = message.trailers.get("reason")
    request_texts = _paragraphs(request, name) if request else []
    if request and len(branch) <= _SHORT_BRANCH:
        request_texts.append(request.summary)
    quotes = [
        Rationale(stated or "", "trailer"),
        Rationale(_passage(_paragraphs(message, name), summary, name, topic), "commit"),
        Rationale(_passage([entry_text], summary, name, topic), "changelog"),
        Rationale(_passage(request_texts, summary, name, topic), "merge"),
    ]
    cited = [commit.message, merge.message if merge else "", entry.text]
    return Story(
        summary=_shown(summary) or _NO_MESSAGE,
        rationale=next(
            (Rationale(_shown(text), source) for text, source in quotes if text),
            None,
        ),
        reason=reason_of(commit, entry.text, entry.section),
        references=_references("\n".join(cited), forge),
        url=forge and forge.commit_url(commit.id),
        scope=_stated_scope(message),
        confidence=_stated_confidence(message),
        merge=merge and merge.id,
    )


@lru_cache(maxsize=4096)
def brief_story(commit: Commit, forge: Forge | None) -> Story:
    """From its message alone, which is enough for a commit that decides nothing."""
    message = read_message(commit.message)
    return Story(
        summary=_shown(message.summary) or _NO_MESSAGE,
        rationale=None,
        reason=stated_reason(message) or Reason.REFACTORING,
        references=_references(commit.message, forge),
        url=forge and forge.commit_url(commit.id),
    )


@lru_cache(maxsize=4096)
def _references(text: str, forge: Forge | None) -> tuple[Reference, ...]:
    found = {reference.label: reference for reference in references_in(text, forge)}
    # Without a known forge, a link to the project's own issue looks like another project's.
    doubles = {label for label in found if re.sub(r"^.+#", "#", label) in found.keys() - {label}}
    return tuple(reference for label, reference in found.items() if forge or label not in doubles)


def _shown(text: str) -> str:
    return one_line(text.replace("``", "`"), _LONGEST_QUOTE)


def _pull_request(archive: Archive, commit: Commit) -> tuple[Commit | None, list[str]]:
    """Merges between long-lived branches say nothing about a commit."""
    if found := archive.log.merge_of(commit.id):
        merge, branch = archive.log.commit(found[0]), found[1]
        if _PULL_REQUEST.search(merge.message) and len(branch) <= _LONGEST_BRANCH:
            return merge, branch
    return None, []


def _request_message(merge: Commit) -> Message | None:
    """The title and description of a pull request, without the forge's own first line."""
    if len(merge.parents) < 2:
        return None
    text = (
        merge.message.partition("\n")[2] if _MERGE_SUBJECT.match(merge.message) else merge.message
    )
    message = read_message(text.strip())
    return message if message.summary else None


def _entry(
    archive: Archive, commit: Commit, branch: list[str], summary: Words, topic: Words
) -> Entry:
    def fit(entry: Entry) -> int:
        words = _words(entry.text)
        return 2 * len(words & topic) + len(words & summary)

    with contextlib.suppress(MissingObject):
        entries, needed = added_entries(archive, commit.id), 0
        if not entries:
            log = archive.log
            others = (other for other in branch if len(log.parents[log.positions[other]]) == 1)
            entries = tuple(entry for other in others for entry in added_entries(archive, other))
            needed = 0 if len(branch) <= _SHORT_BRANCH else 3
        if entries and fit(best := max(entries, key=fit)) >= needed + (len(entries) > 1):
            return best
    return Entry("", "")


def _paragraphs(message: Message, name: str) -> list[str]:
    """The list that a squashed branch leaves is mostly about other code, or says only what."""
    is_long = len(message.items) > _SHORT_BRANCH

    def is_aside(item: str) -> bool:
        return is_long or (message.is_squash and not _EXPLAINS.search(item))

    return [
        p
        for p in message.paragraphs
        if p not in message.items or ((_names(p, name) or not is_aside(p)) and not _CHORE.search(p))
    ]


def _passage(paragraphs: Sequence[str], summary: str, name: str, topic: Words) -> str:
    """The paragraph that best says why, among those that say more than the summary."""
    known = _words(summary)
    telling = [p for p in paragraphs if len(_words(p) - known) >= 3 and _is_prose(p)]
    telling = [p for p in telling if not _ASIDE.match(p) or _names(p, name) or _EXPLAINS.search(p)]

    def merit(paragraph: str) -> int:
        # Further down, a long message explains its details.
        explains = paragraph in telling[:2] and bool(_EXPLAINS.search(paragraph))
        return 3 * _names(paragraph, name) + 2 * explains + (len(_words(paragraph) & topic) >= 2)

    return max(telling, key=merit, default="")


def _names(paragraph: str, name: str) -> bool:
    return len(name) > 3 and name in re.findall(r"\w+", paragraph)


def _is_prose(paragraph: str) -> bool:
    words = paragraph.split()
    if paragraph.endswith(":") and len(words) < 12:  # It only leads up to something.
        return False
    return 2 * sum(word.strip(".,;:()").isalpha() for word in words) >= len(words) >= 4


@lru_cache(maxsize=4096)
def _words(text: str) -> Words:
    """Cut short, so that the forms of a word are equal."""
    found: Iterable[str] = re.findall(r"[^\W\d_]{3,}", text.lower())
    return frozenset(word[:6].removesuffix("s") for word in found if word not in _FILLER)


def _stated_scope(message: Message) -> Scope | None:
    stated = message.trailers.get("scope", "").lower()
    return next((scope for scope in get_args(Scope) if scope == stated), None)


def _stated_confidence(message: Message) -> float | None:
    stated = re.fullmatch(r"(\d*\.?\d+)\s*(%?)", message.trailers.get("confidence", ""), re.ASCII)
    figure = stated and float(stated[1]) / (100 if stated[2] else 1)
    return figure if figure is not None and figure <= 1 else None
