from stemma.syntax.outline import Symbol
from stemma.synthesis.beliefs import Beliefs, classify
from stemma.synthesis.genetic import fitness
from stemma.verify.testing import Outcome


def test_a_failure_retracts_the_weakest_belief_that_it_speaks_against():
    beliefs, suspect, bystander = Beliefs(), Symbol("a.py", "f"), Symbol("a.py", "g")
    beliefs.presume_sound(bystander, 4, "")
    beliefs.presume_sound(suspect, 0, "")

    beliefs.revise(classify(Outcome("failed", error="IndexError")), "out of range")
    assert beliefs.surcharge("guards", suspect) == 0
    assert beliefs.surcharge("guards", bystander) == beliefs.surcharge("results", suspect) > 0
    assert (beliefs.events[-1].failure, beliefs.events[-1].evidence) == (
        "precondition",
        "out of range",
    )

    beliefs.revise("precondition", "again")
    assert beliefs.surcharge("guards", bystander) == 0


def test_failures_are_classified_by_what_was_raised():
    raised = ("TypeError", "KeyError", "AssertionError")
    classes = [classify(Outcome("failed", error=error)) for error in raised]
    assert classes == ["type", "precondition", "postcondition"]


def test_size_never_outweighs_a_quarter_of_the_tests():
    assert fitness(1, 1, 10_000) > fitness(0.75, 1, 0)
    assert fitness(1, 1, 10) > fitness(1, 1, 20)
