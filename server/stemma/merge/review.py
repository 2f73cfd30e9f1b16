"""The last look at a merged file as a whole, for what no rule sees at its own place."""

from collections.abc import Collection, Sequence

from stemma.merge.calls import misfit_calls
from stemma.merge.checks import newly_undefined
from stemma.merge.flaws import new_flaws
from stemma.merge.result import Texts
from stemma.merge.retired import retired_attributes, retired_idioms, retired_names


class Review:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._undefined: dict[str, set[str]] = {}

    def undefined(self, merged: str) -> set[str]:
        if merged not in self._undefined:
            self._undefined[merged] = newly_undefined(merged, *self._texts[1:])
        return self._undefined[merged]

    def objection(self, outcomes: Sequence[str], kept: Collection[str]) -> str | None:
        """What would be wrong however the conflicts were settled. `kept` are revived imports."""
        found = self._objections(outcomes[0], kept)
        for merged in outcomes[1:]:
            found = found and found & self._objections(merged, kept)
        return min(found, default=None)

    def _objections(self, merged: str, kept: Collection[str]) -> set[str]:
        texts = self._texts
        retired = retired_names(texts, merged, kept) | retired_attributes(texts, merged)
        retired = retired or retired_idioms(texts, merged)
        misfits = misfit_calls(merged, texts.ours, texts.theirs)
        return {
            *(f"`{name}` would be undefined" for name in self.undefined(merged)),
            *(f"one side removed every `{name}`, and the other adds a use" for name in retired),
            *(f"a call of `{name}` would not fit its new parameters" for name in misfits),
            *new_flaws(merged, texts.ours, texts.theirs),
        }
