"""A language model's proposals, which enter the search like any other candidates."""

import ast
import difflib
import textwrap
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from stemma.core.job import Job
from stemma.core.text import counted
from stemma.syntax.source import Source
from stemma.synthesis.candidate import Candidate, Edit, trimmed
from stemma.synthesis.code.donors import Donor
from stemma.synthesis.code.module import Function, Module
from stemma.synthesis.edits.writing import indented, lines_of
from stemma.synthesis.localise import Suspect
from stemma.synthesis.models import Model, ModelError, Prompt, Reply
from stemma.verify.testing import Splice

_FUNCTIONS_SENT = 3
_DONORS_SENT = 2
_LONGEST_FUNCTION = 6000
_MOST_QUESTIONS = 3
_HUNK_COST = 4.0
_INSTRUCTIONS = (
    "You repair Python code so that its failing tests pass. Reply with each function that must "
    "change, whole, in a ```python block. Change as little as you can. Never change a test."
)


class Seeds:
    """Asks in the background, so that the search goes on meanwhile. Close it."""

    def __init__(
        self,
        model: Model,
        suspects: Sequence[Suspect],
        failures: Sequence[str],
        deadline: float,
        donors: Sequence[Donor] = (),
    ) -> None:
        self._model, self._deadline = model, deadline
        sendable = {
            suspect.owner: suspect
            for suspect in reversed(suspects)
            if suspect.reach and len(suspect.module.text(suspect.owner)) < _LONGEST_FUNCTION
        }
        self._suspects = sorted(sendable.values(), key=lambda s: s.cost)[:_FUNCTIONS_SENT]
        sent = {suspect.symbol for suspect in self._suspects}
        self._donors = [donor for donor in donors if donor.symbol not in sent][:_DONORS_SENT]
        self._failures = failures
        self._refutations: list[str] = []
        self._job, self._thread = Job(), ThreadPoolExecutor(1)
        self._reply: Future[Reply] | None = None
        self.notes: list[str] = []

    @property
    def notice(self) -> str:
        """What is about to leave this machine."""
        symbols = [*(s.symbol for s in self._suspects), *(d.symbol for d in self._donors)]
        names = ", ".join(map(str, symbols))
        return (
            f"Sending to {self._model.destination}: the source of {names}, and the source and "
            f"the message of {counted(len(self._failures), 'failing test')}."
        )

    @property
    def is_waiting(self) -> bool:
        return self._reply is not None

    def close(self) -> None:
        self._job.cancel()
        self._thread.shutdown(wait=False)
        if self._reply:
            self.notes.append("The model's answer was not waited for.")

    def ask(self, refutation: str | None = None) -> None:
        """Again, with the reason why its last proposal was wrong."""
        self._refutations += [refutation] if refutation else []
        if self._suspects and len(self._refutations) < _MOST_QUESTIONS:
            seconds = self._deadline - time.monotonic()
            self._reply = self._thread.submit(self._model.ask, self._prompt(), self._job, seconds)

    def take(self, patience: float = 0) -> list[Candidate]:
        """The proposals of a reply that has come in."""
        if self._reply is None or not wait([self._reply], patience).done:
            return []
        done, self._reply = self._reply, None
        try:
            reply = done.result()
        except ModelError as error:
            self.notes.append(f"The model gave no proposal. {error}")
            return []
        blocks = [tuple(self._edits_in(block)) for block in reply.code_blocks]
        # Several blocks may be alternatives, or the parts of one patch.
        proposals = [*blocks, sum(blocks, ())]
        found = [Candidate(edits, isolation="fork") for edits in dict.fromkeys(proposals) if edits]
        if not found:
            why = "was cut off" if reply.is_cut_off else "changed none of the functions sent"
            self.notes.append(f"The model's reply {why}.")
        return [candidate for candidate in found if candidate.is_coherent]

    def _prompt(self) -> Prompt:
        parts = [
            f"# {suspect.symbol}\n" + "\n".join(lines_of(suspect.module, suspect.owner))
            for suspect in self._suspects
        ]
        code = "```python\n" + "\n\n".join(parts) + "\n```"
        context = [
            f"For reference, {symbol} is similar:\n```python\n{module.text(function)}\n```"
            for symbol, module, function in self._donors
        ]
        text = "\n\n".join(
            [code, *context, "These tests fail:", *self._failures, *self._refutations]
        )
        return Prompt(_INSTRUCTIONS, text, max_tokens=2048)

    def _edits_in(self, block: str) -> Iterator[Edit]:
        """An edit for each hunk, so that the search can drop those that the tests do not need."""
        proposal = Module("", Source(textwrap.dedent(block)))
        for suspect in self._suspects:
            name = suspect.symbol.name
            for function in [f for f in proposal.functions if f.name == name][:1]:
                for splice in _hunks(suspect.module, suspect.owner, proposal, function):
                    if splices := trimmed(suspect.module.source, [splice]):
                        yield Edit(
                            "model", "results", suspect._replace(cost=0), _HUNK_COST, splices
                        )


def _hunks(module: Module, old: ast.stmt, proposal: Module, new: Function) -> Iterator[Splice]:
    before, after = lines_of(module, old), lines_of(proposal, new)
    for change, start, end, first, last in difflib.SequenceMatcher(
        None, before, after
    ).get_opcodes():
        if change != "equal":
            text = indented(module, after[first:last], module.indent(old) or "")
            span = module.line_start(old.lineno + start), module.line_start(old.lineno + end)
            yield Splice(module.path, *span, text)
