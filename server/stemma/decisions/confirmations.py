"""A person's word that some written context is still true."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from stemma.decisions.journal import Journal, Kind
from stemma.syntax.outline import Symbol

KIND: Kind = "confirmation"


class Pin(Struct, frozen=True, omit_defaults=True):
    """What was confirmed, by fingerprints and not by commits, so that it survives a squash."""

    target: str
    """A symbol as `PATH::QUALNAME`, or the file that holds a reference."""
    texts: tuple[str, ...] = ()
    """Its docstring and its records, or the lines with the references."""
    behaviour: str = ""
    code: str = ""
    """A digest of its text, which still holds if a later Stemma fingerprints behaviour better."""
    callees: tuple[str, ...] = ()
    """Both fingerprints of each function that it calls."""


class Confirmation(Struct, frozen=True, omit_defaults=True):
    at: str
    by: str
    pins: tuple[Pin, ...]
    note: str = ""


class Confirmations:
    """All that a journal holds. Never changes."""

    def __init__(self, journal: Journal) -> None:
        self.problems = list(journal.problems)
        self._pins: dict[str, list[tuple[Confirmation, Pin]]] = defaultdict(list)
        self._texts: set[str] = set()
        for confirmation in sorted(self._read(journal), key=lambda one: one.at, reverse=True):
            for pin in confirmation.pins:
                self._pins[pin.target].append((confirmation, pin))
                self._texts.update(pin.texts)

    def of(self, *names: Symbol) -> list[tuple[Confirmation, Pin]]:
        """Those of a symbol under any of the names that it has had."""
        return [pair for name in dict.fromkeys(names) for pair in self._pins.get(str(name), ())]

    def has_text(self, fingerprint: str) -> bool:
        return fingerprint in self._texts

    def _read(self, journal: Journal) -> Iterator[Confirmation]:
        for event in journal.events:
            try:
                if event.kind == KIND:
                    yield msgspec.convert(event.fields, Confirmation)
            except msgspec.ValidationError as error:
                self.problems.append(
                    f"{event.path} is no confirmation, so it is passed over: {error}."
                )


def text_fingerprint(text: str) -> str:
    """Of the words alone, so that it survives wrapping and other line ends."""
    return hashlib.sha256(" ".join(re.findall(r"\w+", text)).encode()).hexdigest()[:16]
