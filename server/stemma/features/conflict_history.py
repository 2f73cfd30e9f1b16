"""The commits behind each side of a conflict, with the reasons that they give."""

from typing import NamedTuple

from stemma.core.text import counted, markdown_code, markdown_text, one_line
from stemma.decisions.stories.messages import read_message
from stemma.features.conflicts import Conflicts, deeds
from stemma.features.snapshot import Snapshot
from stemma.git.commit import Commit
from stemma.git.merging import Operation, operation, patches
from stemma.merge.marked import Site

_COMMITS_SHOWN = 2
_RATIONALE_WIDTH = 160


class Causes(NamedTuple):
    ours: list[Commit]
    theirs: list[Commit]


def causes(snapshot: Snapshot, path: str, site: Site) -> Causes:
    """Each side's commits that touched the lines in dispute, newest first."""
    repository = snapshot.repository
    if repository is None or site.texts is None or (current := operation(repository)) is None:
        return Causes([], [])
    base, *sides = ({line.strip() for line in text.split("\n")} for text in site.texts)
    found = []
    for revisions, lines in zip(_revisions(current), sides, strict=True):
        made = list(patches(repository, repository.path_from_top(path), *revisions))
        changed = {line for line in lines ^ base or lines if any(map(str.isalnum, line))}
        found.append([patch.commit for patch in made if patch.lines & changed or len(made) == 1])
    return Causes(*found)


def conflict_markdown(conflicts: Conflicts, site: Site, found: Causes) -> str:
    symbol = conflicts.symbol(site)
    blocks = [f"**Conflict** in {markdown_code(symbol)}" if symbol else "**Conflict**"]
    for sentence, commits in zip(deeds(site), found, strict=True):
        parts = enumerate(sentence.split("`"))
        words = (markdown_code(part) if i % 2 else _spaced(part) for i, part in parts)
        blocks.append("".join(words))
        lines = [_commit_line(commit) for commit in commits[:_COMMITS_SHOWN]]
        if hidden := len(commits[_COMMITS_SHOWN:]):
            lines.append(f"- {counted(hidden, 'earlier commit')}")
        blocks += ["\n".join(lines)] if lines else []
    return "\n\n".join(blocks)


def _revisions(current: Operation) -> tuple[list[str], list[str]]:
    ours = [current.ours, "--not", current.theirs]
    if current.kind == "merge":
        return ours, [current.theirs, "--not", current.ours]
    # One commit is replayed or undone. A stash is a merge, whose first parent is its base.
    commit = current.base if current.kind == "revert" and current.base else current.theirs
    parent = [f"^{current.base}"] if current.base else []
    return [current.ours, *parent], ["-m", "--first-parent", "--no-walk", commit]


def _spaced(text: str) -> str:
    return " " * text.startswith(" ") + markdown_text(text) + " " * text[1:].endswith(" ")


def _commit_line(commit: Commit) -> str:
    message = read_message(commit.message)
    facts = " · ".join(map(markdown_text, (commit.subject, commit.author, commit.short_id)))
    rationale = one_line(message.paragraphs[0], _RATIONALE_WIDTH) if message.paragraphs else ""
    return f"- {commit.month} {facts}" + (
        f'  \n  "{markdown_text(rationale)}"' if rationale else ""
    )
