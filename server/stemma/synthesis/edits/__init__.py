"""The families of edits. Each proposes changes of one statement, with a cost for each."""

from collections.abc import Callable
from typing import NamedTuple

from stemma.synthesis.beliefs import Aspect
from stemma.synthesis.code.site import Site
from stemma.synthesis.edits import (
    borrowing,
    conditions,
    constants,
    extensions,
    habits,
    names,
    operators,
    solving,
    statements,
    wrapping,
)
from stemma.synthesis.edits.writing import Changes


class Family(NamedTuple):
    name: str
    floor: float
    """About its cheapest change. It is not asked before the search has come that far."""
    doubts: Aspect
    propose: Callable[[Site], Changes]


FAMILIES = (
    Family("operator", 1, "results", operators.other_operator),
    Family("wider except clause", 1, "guards", extensions.wider_except),
    Family("f-string", 1.5, "results", constants.format_string),
    Family("initial value", 2, "guards", statements.initialise),
    Family("keyword", 2, "results", operators.other_keyword),
    Family("negation", 2, "results", operators.negation),
    Family("None test", 2, "results", operators.none_test),
    Family("operand order", 2, "results", operators.other_order),
    Family("constant", 2, "results", constants.other_constant),
    Family("variable", 2, "results", names.other_variable),
    Family("name", 2, "results", names.other_name),
    Family("extra argument", 2, "results", extensions.more_arguments),
    Family("extra condition", 2.5, "guards", conditions.extra_condition),
    Family("unwrap", 2.5, "results", wrapping.unwrap),
    Family("extra element", 2.5, "results", extensions.more_elements),
    Family("off by one", 3, "results", constants.off_by_one),
    Family("grouping", 3, "results", operators.other_grouping),
    Family("conversion", 3, "types", wrapping.convert),
    Family("moved statement", 3.5, "results", statements.move),
    Family("inserted statement", 3.5, "results", statements.insert),
    Family("habit", 3.8, "results", habits.habitual_operation),
    Family("solved threshold", 3.8, "results", solving.solved_threshold),
    Family("guard", 3, "guards", conditions.guard),
    Family("expression", 4, "results", names.other_expression),
    Family("wrap", 2.5, "results", wrapping.wrap),
    Family("clamp", 4, "results", wrapping.clamp),
    Family("rebinding", 4, "results", statements.rebind),
    Family("deleted statement", 4.5, "results", statements.delete),
    Family("extra operand", 4.8, "results", wrapping.grow),
    Family("borrowed code", 5, "results", borrowing.borrow),
    Family("solved condition", 6, "guards", solving.solved_condition),
)
