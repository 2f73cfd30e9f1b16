from tests.support.graphs import check_calls

# Three classes have `go`, so its name alone gives no guess.
THINGS = """
        #- things.py
        class A:
            def go(self): ...
        class B:
            def go(self): ...
        class C:
            def go(self): ...
"""


def check(archive):
    check_calls(f"\n        from things import A, B, C{archive.rstrip()}{THINGS}")


def test_annotations():
    check("""
        import typing as t
        from collections.abc import Callable
        Pair = tuple[A, B]
        def use(one: "t.Optional[A]", two: A | B, many: dict[str, list[B]], pair: Pair,
                make: Callable[[], C], kind: type[C], anything: t.Any):
            one.go()  #> A.go
            two.go()  #> A.go B.go
            for name, group in many.items():
                group[0].go()  #> B.go
            first, second = pair
            second.go()  #> B.go
            make().go()  #> C.go
            kind().go()  #> C:constructor C.go
            t.cast(A, anything).go()  #> A.go
            anything.go()  #>
    """)


def test_a_variable_holds_what_can_reach_it():
    check("""
        def use(flag, unknown):
            thing = A()
            thing = B()
            thing.go()  #> B.go
            if flag:
                thing = C()
            thing.go()  #> B.go C.go
            if unknown:
                thing = A()
                return
            [each.go() for each in [thing]]  #> B.go C.go
    """)


def test_narrowing():
    check("""
        def use(x, y):
            if isinstance(x, A):
                x.go()  #> A.go
            x.go()  #>
            if not isinstance(x, (B, C)):
                raise TypeError
            x.go()  #> B.go C.go
            match y:
                case A() as found:
                    found.go()  #> A.go
            try:
                pass
            except C as error:
                error.go()  #> C.go
    """)


def test_isinstance_rules_out_too():
    check("""
        class Bag:
            def __iter__(self): ...
        def use(x: A | B | C, given: Bag | dict):
            if isinstance(x, A):
                x.go()  #> A.go
            elif isinstance(x, B):
                x.go()  #> B.go
            else:
                x.go()  #> C.go
            x.go()  #> A.go B.go C.go
            if isinstance(x, C):
                return
            x.go()  #> A.go B.go
            if isinstance(given, dict):
                list(given)  #>
            list(given)  #> Bag.__iter__:iteration
    """)


def test_type_arguments():
    check("""
        from typing import Generic, Iterator, TypeVar
        T = TypeVar("T")
        class Shelf(Generic[T]):
            top: T
            def take(self) -> T: ...
            def all(self) -> Iterator[T]:
                yield
        class Rack(Shelf[C]): ...
        def use(shelf: Shelf[A], rack: Rack):
            shelf.top.go()  #> A.go
            [each.go() for each in shelf.all()]  #> Shelf.all A.go
            Shelf[B]().take().go()  #> Shelf:constructor Shelf.take B.go
            rack.take().go()  #> Shelf.take C.go
    """)


def test_a_parameter_that_takes_many_of_a_family_takes_their_base():
    family = "".join(f"\n        class S{n}(A): ...\n        use(S{n}(), S{n})" for n in range(20))
    made = " ".join(f"S{n}:constructor" for n in range(20))
    check(f"""
        def use(thing, kind):
            thing.go()  #> A.go
            kind()  #> {made}{family}
    """)


def test_what_is_handed_to_an_unknown_object_reaches_a_method_with_a_rare_name():
    check("""
        class Bus:
            def subscribe(self, topic, handler):
                handler()  #> on_order:value on_refund:value
        def on_order(): ...
        def on_refund(): ...
        def install(bus):
            bus.subscribe("order", on_order)
            bus.subscribe("refund", handler=on_refund)
    """)


def test_what_is_stored_in_an_unknown_object_reaches_the_only_field_of_that_name():
    check("""
        class Pipeline:
            def __init__(self):
                self.stages = []
            def run(self):
                for stage in self.stages:
                    stage.go()  #> A.go
        def install(pipeline):
            pipeline.stages.append(A())
    """)


def test_a_field_that_a_class_leaves_empty_holds_what_its_subclasses_store():
    check("""
        class Base:
            def __init__(self):
                self.engine = None
            def run(self):
                self.engine.go()  #> B.go
        class Filled(Base):
            def __init__(self):
                self.engine = B()
    """)


def test_an_argument_that_only_holds_a_function_is_no_reference():
    check("""
        def add(): ...
        def describe(action): ...
        ACTIONS = {"+": add}
        def use(sign):
            describe(ACTIONS[sign] or None or sign)  #> describe
            describe(sign or add)  #> describe add:reference
    """)


def test_parameters_shadow_and_closures_see():
    check("""
        def helper(): ...
        def outer(helper):
            def inner():
                later.go()  #> A.go
            later = A()
            helper()  #>
        class Holder:
            helper = None
            def method(self):
                helper()  #> helper
    """)


def test_arguments_flow_into_attributes_and_out_of_returns():
    check("""
        from dataclasses import dataclass
        class Holder:
            def __init__(self, thing):
                self.thing = thing
                self.others = []
            def add(self, other):
                self.others.append(other)
            def use(self):
                self.thing.go()  #> A.go
                self.others[0].go()  #> B.go
                self.extra.go()  #> C.go
        @dataclass
        class Box:
            content: object
        def same(x):
            return x
        def forward(thing):
            return Holder(thing)
        holder = forward(A())
        holder.add(other=B())
        holder.extra = C()
        box, b, c = Box(B()), same(B()), same(C())
        box.content.go()  #> B.go
        c.go()  #> C.go
    """)


def test_functions_as_values():
    check("""
        import functools, threading
        def add(): ...
        def remove(): ...
        def done(): ...
        def work(): ...
        def scale(factor, thing):
            thing.go()  #> A.go
        ACTIONS = {"+": add, "-": remove}
        def act(sign, then):
            ACTIONS[sign]()  #> add:value remove:value
            then()  #> done:value
        def start():
            act("+", done)  #> act done:reference
            threading.Thread(target=work)  #> work:callback
            double = functools.partial(scale, 2)
            a = A()
            double(a)  #> scale:partial
    """)


def test_a_key_function_is_called_back_wherever_it_came_from():
    check("""
        def by(field):
            def read(item): ...
            return read
        def use(items):
            key = by("price")
            sorted(items, key=key)  #> by.read:callback
            map(key, items)  #> by.read:callback
            print(key)  #>
    """)


def test_decorators_wrap_and_register():
    check("""
        HANDLERS = {}
        def timed(function):
            def wrapper(*args):
                return function(*args)  #> make:value
            return wrapper
        def handles(name):
            def register(function):
                HANDLERS[name] = function
                return function
            return register
        @timed  #> timed:decorator
        def make():
            return A()
        @handles("x")  #> handles handles.register:decorator
        def on_x(): ...
        def run(name):
            make().go()  #> make timed.wrapper:wrapper A.go
            HANDLERS.get(name)()  #> on_x:value
    """)


def test_a_test_gets_the_nearest_fixture():
    check("""
        #- conftest.py
        import pytest, things
        @pytest.fixture
        def thing():
            return things.A()
        #- tests/conftest.py
        import pytest, things
        @pytest.fixture(scope="module")
        def thing(thing):  #> conftest.py::thing:fixture
            yield things.B()
        #- tests/test_it.py
        def test_it(thing):  #> tests/conftest.py::thing:fixture
            thing.go()  #> B.go
    """)


def test_a_fixture_may_be_renamed_or_come_from_a_plugin():
    check("""
        #- tests/helpers/stock.py
        import pytest, things
        @pytest.fixture
        def stock():
            return things.A()
        #- other/conftest.py
        import pytest
        @pytest.fixture(name="cart")
        def elsewhere(): ...
        #- tests/conftest.py
        import pytest, things
        @pytest.fixture(name="cart")
        def make_cart():
            return things.B()
        #- tests/test_it.py
        def test_it(stock, cart):  #> stock:fixture make_cart:fixture
            stock.go()  #> A.go
            cart.go()  #> B.go
    """)
