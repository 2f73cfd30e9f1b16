from stemma.verify.provers.ladder import most_telling
from stemma.verify.provers.verdict import Verdict


def test_only_a_proof_or_a_counterexample_outweighs_a_suspicion():
    suspicion = Verdict("unknown", "`f(1)` may refute it", is_suspicion=True)
    later = ["tested", "bounded", "proved", "refuted"]
    found = [most_telling([suspicion, Verdict(status, "")]).status for status in later]
    assert found == ["unknown", "unknown", "proved", "refuted"]
    assert most_telling([Verdict("unknown", ""), Verdict("tested", "")]).status == "tested"
