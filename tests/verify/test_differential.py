from itertools import combinations, product

import pytest

from stemma.core.job import Job
from stemma.syntax.outline import Symbol
from stemma.verify.differential import CannotRun, calls_in_tests, regression_test
from stemma.verify.differential.boundaries import pairwise


def difference(function, count=60):
    return function.find(lambda row: not row.agrees, count, seconds=60)


def differing(row):
    return {field.expression: tuple(field.values.values()) for field in row.differences}


def test_the_smallest_input_that_tells_two_versions_apart(versions_of):
    text = """
        LIMIT = 4711
        def ships_free(total: int, express: bool = False):
            return total {} LIMIT
        def count(items: list[int]):
            return len({}(items))
        def is_positive(n: int):
            return {}(n > 0)
    """
    function = versions_of(
        old=text.format(">", "list", "bool"), new=text.format(">=", "set", "int")
    )
    row = difference(function("ships_free")).row
    assert (str(row.input), differing(row)) == ("ships_free(4711)", {"result": ("False", "True")})
    assert row.input.imports == ("from shop import ships_free",)
    assert str(difference(function("count")).row.input) == "items = [1, 1]; count(items)"
    assert differing(difference(function("is_positive")).row) == {"result": ("False", "0")}


def test_outcomes_are_compared_field_by_field(versions_of):
    text = """
        def order(notes: list[str], tags: set[int]):
            {}
            return {{"kept": 1, "price": [2, {}]}}
    """
    function = versions_of(old=text.format("pass", 3), new=text.format("notes.append('x')", 4))
    (row,) = (order := function("order")).run(order.inputs(1), seconds=60)
    assert {field.expression: tuple(field.values.values()) for field in row.fields} == {
        "result['kept']": ("1", "1"),
        "result['price'][0]": ("2", "2"),
        "result['price'][1]": ("3", "4"),
        "notes": ("[]", "['x']"),
    }


def test_only_messages_that_the_project_wrote_count(versions_of):
    text = """
        def ratio(n: int):
            return 1 {} n and 0
        def check(n: int):
            raise ValueError({!r})
    """
    function = versions_of(old=text.format("//", "low"), new=text.format("%", "too low"))
    assert difference(function("ratio"), 10).row is None
    assert differing(difference(function("check")).row) == {
        "result": ("raises ValueError('low')", "raises ValueError('too low')")
    }


def test_a_call_sequence_reaches_a_state_that_no_constructor_does(versions_of):
    text = """
        class Basket:
            def __init__(self):
                self.{0} = []
            def add(self, price: int):
                self.{0}.append(price)
            @property
            def total(self):
                return sum(self.{0}{1})
    """
    function = versions_of(old=text.format("_items", ""), new=text.format("_prices", "[:1]"))
    assert difference(function("Basket.add"), 20).row is None
    row = difference(function("Basket.total")).row
    assert str(row.input) == "basket = Basket(); basket.add(0); basket.add(1); basket.total"


def test_inputs_follow_annotations(versions_of):
    function = versions_of(
        only="""
        from __future__ import annotations
        import enum, typing
        from dataclasses import dataclass
        from datetime import date
        from decimal import Decimal

        class Size(enum.Enum):
            SMALL = 1
            LARGE = 2
        class Address(typing.TypedDict):
            city: str
        @dataclass
        class Parcel:
            size: Size
            inner: Parcel | None = None

        async def send(
            parcel: Parcel, to: Address, fee: Decimal, *days: date,
            mode: typing.Literal["air", "sea"], counts: dict[str, tuple[int, float]],
        ):
            assert type(parcel.size) is Size and type(parcel.inner) in (Parcel, type(None))
            assert type(to["city"]) is str and type(fee) is Decimal
            assert all(type(day) is date for day in days)
            assert all(list(map(type, pair)) == [int, float] for pair in counts.values())
            return mode, parcel.inner is None
        """
    )
    send = function("send")
    rows = send.run(send.inputs(40), seconds=60)
    assert {str(row.outcomes["only"]) for row in rows} == {
        f"returns {result}" for result in product(["air", "sea"], [False, True])
    }


def test_types_without_annotations_are_found_by_trial(versions_of):
    function = versions_of(
        only="""
        PRICES = {"mug": 8}
        def cost(item, counts):
            return PRICES[item] * (sum(counts) + len(counts))
        def labels(order):
            tip = order.get("tip") - 1
            return [(line.name.upper(), line.count - tip) for line in order["lines"]]
        def mailable(user):
            return 1 if user["active"] and not user["bounced"] else 0
        """
    )
    (user,) = function("mailable").plan.called.parameters
    assert [field.shape.kind for field in user.shape.parameters] == ["bool", "bool"]
    assert function("cost").guesses == {"item": "str", "counts": "list[int]"}
    assert function("labels").guesses == {
        "order['lines'][].name": "str",
        "order['lines'][].count": "int",
        "order['tip']": "int",
    }


def test_the_tests_own_arguments_are_inputs(project, sandbox, versions_of):
    text = """
        class Client:
            def __init__(self, code, level=0):
                self.code = code
        def greet(client, words):
            return client.code == words["secret"][::-1] == "x7" + "q"{}
    """
    project.write(f"#- shop.py\n{text.format('')}".replace("\n        ", "\n"))
    project.write("""
        #- test_shop.py
        from shop import Client, greet
        def test_hangs():
            greet(Client("n"), {"secret": "y"})
            while True: pass
        def test_greet():
            assert greet(Client("x7q"), {"secret": "q7x"})
    """)
    seen = calls_in_tests(sandbox, [Symbol("shop.py", "greet")], [], Job(), seconds=60)
    function = versions_of(old=text.format(""), new=text.format(" and False"))
    assert str(difference(function("greet", seen=seen)).row.input) == (
        "client = Client('x7q'); words = {'secret': 'q7x'}; greet(client, words)"
    )


def test_an_input_may_use_a_helper_of_the_tests(project, sandbox, versions_of):
    project.write("""
        #- shop.py
        def apply(f): return f(1)
        #- checks/test_shop.py
        from shop import apply
        def double(n): return 2 * n
        def test_apply(): assert apply(double)
    """)
    seen = calls_in_tests(sandbox, [Symbol("shop.py", "apply")], [], Job(), seconds=60)
    function = versions_of(only="def apply(f): return f(4)")("apply", seen=seen)
    (row,) = function.run(function.inputs(1), seconds=60)
    assert str(row.outcomes["only"]) == "returns 8"


def test_chance_the_clock_and_the_process_are_not_blamed(versions_of):
    text = """
        import os, random, time
        STARTED = os.urandom(8)
        def ticket():
            {}
            return {{"coin": random.random() < 0.5, "at": time.time(), "process": STARTED, "n": {}}}
    """
    base = text.format("pass", 1)
    function = versions_of(old=base, new=text.format("random.random(); random.random()", 1))
    found = difference(function("ticket"))
    assert found.row is None
    assert found.unstable == {"result['at']", "result['coin']", "result['process']"}
    function = versions_of(old=base, new=text.format("pass", 2))
    assert differing(difference(function("ticket")).row) == {"result['n']": ("1", "2")}


def test_versions_that_lack_the_function_or_hold_it_elsewhere(versions_of):
    function = versions_of(
        renamed="def twice(n: int): return n + n",
        broken="import no_such_module",
        new="import socket\ndef double(n: int): return 2 * n\ndef send(to: socket.socket): ...",
    )
    assert function("double").missing == {
        "renamed": "shop has no double",
        "broken": "importing shop raises ModuleNotFoundError: No module named 'no_such_module'",
    }
    assert difference(function("double"), 5).ran == 0
    found = difference(function("double", moved={"renamed": Symbol("shop.py", "twice")}), 5)
    assert (found.row, found.ran) == (None, 5)
    with pytest.raises(CannotRun, match="no value can be built for `to`"):
        function("send")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return n", "return float(n)"),
        ("return {'a': [n]}", "return {'a': [n], 'b': 1}"),
        ("return Box(n)", "return Box(n + 1)"),
        ("box.size += 1", "pass"),
        ("raise KeyError('a')", "raise KeyError('b')"),
        ("yield n", "yield from ()"),
        ("return {1}", "return {1, 2}"),
    ],
)
def test_a_regression_test_passes_on_its_version_only(versions_of, old, new):
    text = "from dataclasses import dataclass\n@dataclass\nclass Box:\n size: int\n"
    text += "def pack(n: int, box: Box): "
    pack = versions_of(old=text + old, new=text + new)("pack")
    (row,) = pack.run(pack.inputs(1), seconds=60)
    test = regression_test(row, "old", "test_pack")
    assert "from shop import pack" in test.imports
    exec(f"{text}{old}\n{test.text}test_pack()", {"pytest": pytest, "__name__": "builtins"})
    with pytest.raises(AssertionError):
        exec(f"{text}{new}\n{test.text}test_pack()", {"pytest": pytest, "__name__": "builtins"})


def test_pairwise_rows_hold_every_pair_and_are_few():
    columns = [range(4), range(3), range(5), range(2), range(4), range(3)]
    rows = list(pairwise(columns))
    for i, j in combinations(range(len(columns)), 2):
        assert {(row[i], row[j]) for row in rows} == set(product(columns[i], columns[j]))
    assert len(rows) < 2 * 5 * 4


def test_inputs_that_a_picky_constructor_takes_are_varied(versions_of):
    function = versions_of(
        only="""
        class Range:
            def __init__(self, low: int, high: int, step: int, name: str):
                assert step == 1 and low < 50
        def scaled(span: Range, factor: int): ...
        """
    )
    assert function("scaled").find(lambda row: False, 40, seconds=60).ran >= 10


def test_a_guess_also_suits_the_methods_that_are_called_first(versions_of):
    function = versions_of(
        only="""
        class Stock:
            def __init__(self): self.names = set()
            def add(self, name): self.names.add(name.lower())
            def has(self, name): return name in self.names
        """
    )
    assert function("Stock.has").guesses == {"name": "str"}
