"""What `stemma merge` does to its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stemma.core.atomic import write_atomically
from stemma.core.errors import StemmaError
from stemma.features.merge import disabled_rules, merge_paths
from stemma.git.line_merge import line_merge
from stemma.merge.rules import RULES

if TYPE_CHECKING:
    from stemma.merge.result import Conflict, Merge

DEFAULT_MARKER_SIZE, MARKER_SIZES = 7, range(1, 1000)
_DEFAULT_LABELS = ("ours", "base", "theirs")
_BINARY_PROBE = 8000  # Git looks this far for a null byte.


class Outcome(NamedTuple):
    is_clean: bool
    merge: "Merge | None" = None
    """None if git's merge was clean, or impossible."""
    fallback: str = ""
    problems: Sequence[str] = ()
    lines: Sequence[int | None] = ()
    """Where each conflict's markers start in the written file, from 1."""

    def warnings(self, name: str) -> list[str]:
        fallback = [f"left to git: {self.fallback}"] if self.fallback else []
        return [f"stemma: {name}: {warning}" for warning in (*self.problems, *fallback)]

    def told(self, name: str) -> Iterator[str]:
        """The warnings, then a line for each rule applied and each definition in conflict."""

        def line(symbols: Sequence[str], words: str) -> str:
            shared = symbols[0] if len(set(symbols)) == 1 else ""
            times = f" ({len(symbols)} places)" if symbols[1:] else ""
            return f"stemma: {name}{shared and '::'}{shared}: {words}{times}"

        yield from self.warnings(name)
        if self.merge is None:
            return
        resolutions = self.merge.resolutions
        for rule in dict.fromkeys(each.rule for each in resolutions):
            symbols = [each.symbol for each in resolutions if each.rule == rule]
            yield line(symbols, f"{RULES[rule]} [{rule}]")
        left = Counter((each.symbol, self._fate(each)) for each in self.merge.conflicts)
        for (symbol, fate), count in left.items():
            yield line([symbol] * count, fate)

    def _fate(self, conflict: "Conflict") -> str:
        fate = f"guessed [{conflict.candidates[0].rule}]" if self.is_clean else "left in conflict"
        return f"{conflict.kind.replace('-', ' ')}, {fate}"


def run_driver(
    files: Sequence[Path],
    path: str | None,
    marker_size: int,
    labels: Sequence[str],
    *,
    guesses: bool,
    reports: bool,
) -> Outcome:
    """Replace the second of base, ours and theirs with their merge, as the last thing it does.

    The labels are in git's order: ours, base, theirs.
    """
    if len(labels) > len(_DEFAULT_LABELS):
        raise StemmaError(
            "There are more than three labels.", fix="Give -L for ours, base, theirs."
        )
    our_label, base_label, their_label = (*labels, *_DEFAULT_LABELS[len(labels) :])
    versions = base, ours, theirs = [file.read_bytes() for file in files]
    if any(b"\0" in data[:_BINARY_PROBE] for data in versions):
        if base == ours:
            write_atomically(files[1], theirs)
        if base in (ours, theirs) or ours == theirs:
            return Outcome(True)
        return Outcome(False, fallback="the file is binary, so ours stays as it is")
    by_lines = line_merge(files, marker_size, (base_label, our_label, their_label))
    if by_lines.is_clean:
        write_atomically(files[1], by_lines.data)
        return Outcome(True)

    from stemma.merge import guess, markers
    from stemma.syntax.source import Source

    disabled, problems = disabled_rules(Path(path or files[1].name))
    is_python = path is None or Path(path).suffix in (".py", ".pyi", ".pyw", "")
    merge = merge_paths(files, disabled, "" if is_python else "it is not a Python file")
    if merge.conflicts and (guesses or reports):
        texts = [Source.decode(data).text for data in versions] if is_python else []
        merge, has_guess = guess.ranked(merge, texts)
        if guesses and not has_guess:
            problems.append("no choice of candidates compiles, so nothing was guessed")
        guesses &= has_guess
    is_clean, lines = guesses or not merge.conflicts, None
    if is_clean:
        data = merge.source(lambda conflict: conflict.candidates[0].text).encode()
    elif merge.fallback:
        data = by_lines.data
    else:
        shows_base = b"\n" + b"|" * marker_size in by_lines.data
        style = markers.Markers(marker_size, our_label, base_label, their_label, shows_base)
        marked, lines = markers.write(merge, style)
        data = marked.encode()
    write_atomically(files[1], data)
    return Outcome(is_clean, merge, merge.fallback, problems, lines or ())
