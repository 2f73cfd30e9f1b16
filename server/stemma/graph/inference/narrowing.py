"""What `isinstance` says about a value, on either side of the test."""

from collections.abc import Callable

from stemma.graph.inference import classes, library
from stemma.graph.inference.arguments import concrete
from stemma.graph.inference.program import Program
from stemma.graph.inference.values import AnyValue, Class, Instance, Outside, Row, Values, union

_BUILT_IN_TYPES = library.words("bool bytearray bytes dict float frozenset int list set str tuple")
_INTERFACES = ("collections.abc.", "typing.Mapping", "typing.Mutable", "typing.Sequence")


def passing(program: Program, tested: Values, values: Values) -> Values:
    """What may pass a test for built-in types. The classes of ours in it speak for themselves."""
    kinds = _spread(tested)
    if not all(
        type(k) is Class or (type(k) is Outside and k.name in _BUILT_IN_TYPES) for k in kinds
    ):
        return values

    def fails(value: Instance) -> bool:
        lineage = classes.lineage(program, value.path, value.qualname)
        return all(name.startswith(_INTERFACES) for name in lineage.outside)

    return _without(program, values, fails)


def failing(program: Program, tested: Values, values: Values) -> Values:
    kinds = _spread(tested)

    def passes(value: Instance) -> bool:
        lineage = classes.lineage(program, value.path, value.qualname)
        return not kinds.isdisjoint([*lineage.order, *map(Outside, lineage.outside)])

    return _without(program, values, passes)


def _without(program: Program, values: Values, is_out: Callable[[Instance], bool]) -> Values:
    """Parameters stay as they are if nothing goes, so that each call still gets its own back."""
    whole = concrete(program, values)
    gone = [value for value in whole if type(value) is Instance and is_out(value)]
    if not gone:
        return values
    return (whole if program.has_flows else values).difference(gone)


def _spread(tested: Values) -> frozenset[AnyValue]:
    return union([_spread(union(v.items)) if type(v) is Row else (v,) for v in tested])
