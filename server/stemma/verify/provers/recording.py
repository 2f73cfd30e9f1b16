"""The prover for functions that need what only the project's tests can build."""

from collections.abc import Sequence

from stemma.core.text import counted
from stemma.verify.differential.focus import gaps
from stemma.verify.differential.recorded import Recorder
from stemma.verify.provers.verdict import Verdict

NAME = "pytest"


def compare_in_tests(recorder: Recorder, tests: Sequence[str], seconds: float) -> Verdict:
    """The last of the two versions is judged."""
    found, judged = recorder.compare(tests, seconds), list(recorder.versions)[-1]
    if found.differing:
        call, row = found.differing
        reason = f"call {call.number + 1} of {call.function} in {call.test}"
        return Verdict("refuted", reason, prover=NAME, evidence=row)
    if found.unconfirmed:
        reason = f"a call in {found.unconfirmed.test} ends in another way, maybe for another cause"
        return Verdict("unknown", reason, prover=NAME, is_suspicion=True)
    if changed := [test for test, endings in found.endings.items() if len(endings) > 1]:
        reason = f"{changed[0]} calls it, and passes in only one version"
        return Verdict("unknown", reason, prover=NAME, is_suspicion=True)
    if not found.alike:
        reason = "no test made a call that could be compared, in the time that there was"
        reason = f"the tests do not run ({found.obstacle})" if found.obstacle else reason
        return Verdict("unknown", reason, prover=NAME, is_blind=True)
    callers = {call.test for call in found.alike}
    calls = f"{counted(len(found.alike), 'call')} in {counted(len(callers), 'test')}"
    missed, is_blind = gaps(recorder.focus, found.lines, judged)
    if is_blind:
        return Verdict("unknown", f"none of {calls} ran {missed}", prover=NAME, is_blind=True)
    return Verdict("tested", f"on {calls}" + f"; none ran {missed}" * bool(missed), prover=NAME)
