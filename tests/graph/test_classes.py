from stemma.syntax.outline import Symbol
from stemma.syntax.source import Position
from tests.support.graphs import check_calls, graph_from


def test_a_diamond_is_searched_as_python_does():
    check_calls("""
        class Top:
            def __init__(self): ...
            def name(self): ...
        class Left(Top): ...
        class Right(Top):
            def name(self): ...
        class Bottom(Left, Right):
            def size(self):
                super().name()  #> Right.name
        made = Bottom()  #> Bottom:constructor Top.__init__:constructor
        made.name()  #> Right.name
    """)


def test_overrides_are_reached_unless_the_class_is_known_exactly():
    check_calls("""
        class Shape:
            def area(self): ...
            def show(self):
                self.area()  #> Shape.area Disc.area:override
        def measure(shape: Shape):
            shape.area()  #> Shape.area Disc.area:override
        plain = Shape()
        plain.area()  #> Shape.area
        #- disc.py
        from main import Shape as Base
        class Disc(Base):
            def area(self): ...
    """)


def test_a_mixin_reaches_the_classes_that_it_is_mixed_with():
    check_calls("""
        class Logged:
            def save(self):
                super().save()  #> Store.save:override
            def report(self):
                self.size()  #> Store.size:override
        class Store:
            def save(self): ...
            def size(self): ...
        class LoggedStore(Logged, Store): ...
    """)


def test_a_protocol_reaches_the_classes_that_have_all_of_its_methods():
    check_calls("""
        from typing import Protocol
        class Sink(Protocol):
            def push(self): ...
            def drain(self): ...
        class Pipe:
            def push(self): ...
            def drain(self): ...
        class Stack:
            def push(self): ...
        def feed(sink: Sink):
            sink.push()  #> Sink.push:abstract Pipe.push:protocol
    """)


def test_a_table_that_is_annotated_with_a_protocol_may_hold_functions():
    check_calls("""
        from typing import Protocol
        class Rule(Protocol):
            def __call__(self): ...
        def at_most():
            yield
        def check(rules: dict[str, Rule], name):
            errors = rules[name]()  #> Rule.__call__:abstract at_most:value
            return list(errors)  #> at_most:value
        check({"max": at_most}, "max")  #> check at_most:reference
    """)


def test_a_class_statement_calls_its_metaclass():
    check_calls("""
        class Meta(type):
            def __new__(cls, name, bases, members): ...
        class Model(metaclass=Meta): ...  #> Meta:constructor Meta.__new__:constructor
    """)


def test_properties_and_descriptors():
    check_calls("""
        class Checked:
            def __get__(self, owner, kind): ...
            def __set__(self, owner, value): ...
        class Engine:
            def start(self): ...
        class Car:
            speed = Checked()
            @property
            def engine(self):
                return Engine()
            @engine.setter
            def engine(self, value): ...
            def _colour(self): ...
            colour = property(_colour)
        car = Car()
        car.engine.start()  #> Car.engine:property Engine.start
        car.engine = None  #> Car.engine:property
        car.colour  #> Car._colour:property
        car.speed  #> Checked.__get__:property
        car.speed = 3  #> Checked.__set__:property
    """)


def test_getattr_runs_only_for_what_nobody_stores():
    check_calls("""
        class Request:
            def __getattr__(self, name): ...
        def make(text):
            request = Request()
            request.token = text.strip()
            return request
        make("").token  #> make
        make("").scope  #> make Request.__getattr__:property
    """)


def test_operators():
    check_calls("""
        class Money:
            def __add__(self, other):
                return self
            def __rmul__(self, other): ...
            def __neg__(self): ...
            def __lt__(self, other): ...
            def __len__(self): ...
            def __contains__(self, coin): ...
            def __getitem__(self, key): ...
            def __setitem__(self, key, value): ...
            def __repr__(self): ...
            def __call__(self): ...
            def round(self): ...
        def use(a: Money):
            (a + a).round()  #> Money.__add__:operator Money.round
            a += a  #> Money.__add__:operator
            2 * a  #> Money.__rmul__:operator
            -a < 1  #> Money.__neg__:operator
            a < 1  #> Money.__lt__:operator
            if a: pass  #> Money.__len__:operator
            len(a)  #> Money.__len__:operator
            1 not in a  #> Money.__contains__:operator
            a[0] = a[1]  #> Money.__getitem__:operator Money.__setitem__:operator
            f"{a}"  #> Money.__repr__:operator
            a()  #> Money.__call__
    """)


def test_with_and_iteration():
    check_calls("""
        import contextlib
        class Row:
            def show(self): ...
        class Table:
            def __enter__(self):
                return self
            def __exit__(self, *error): ...
            def __iter__(self):
                return self
            def __next__(self):
                return Row()
            async def __aiter__(self):
                yield Row()
        @contextlib.contextmanager
        def first():
            yield Row()
        async def read(source: Table):
            with source as table:  #> Table.__enter__:context Table.__exit__:context
                for row in table:  #> Table.__iter__:iteration Table.__next__:iteration
                    row.show()  #> Row.show
            async for later in source:  #> Table.__aiter__:iteration
                later.show()  #> Row.show
            with first() as one:  #> first
                one.show()  #> Row.show
    """)


def test_dispatch_by_a_name_that_is_put_together():
    check_calls("""
        class Visitor:
            def find(self, kind):
                return getattr(self, f"visit_{kind}", None)
            def by_sum(self, kind):
                getattr(self, "visit_" + kind)()  #> Printer.visit_name:dispatch
            def by_variable(self, kind):
                name = "visit_%s" % kind
                getattr(self, name.lower())()  #> Printer.visit_name:dispatch
            def by_result(self, kind):
                self.find(kind)()  #> Visitor.find Printer.visit_name:dispatch
            def by_literal(self):
                getattr(self, "find")(1)  #> Visitor.find
        class Printer(Visitor):
            def visit_name(self): ...
            def leave_name(self): ...
    """)


def test_a_bare_raise_and_a_class_method_construct():
    check_calls("""
        class Failure(Exception):
            def __init__(self): ...
            @classmethod
            def make(cls):
                return cls()
        class Timeout(Failure):
            def retry(self): ...
        Timeout.make().retry()  #> Failure.make Timeout.retry
        raise Timeout  #> Timeout:constructor Failure.__init__:constructor
    """)


def test_super_reaches_a_class_that_a_subclass_puts_in_between():
    check_calls("""
        class Base:
            def save(self): ...
        class Logged(Base):
            def save(self):
                super().save()  #> Base.save Cached.save:override
        class Cached(Base):
            def save(self): ...
        class Unrelated:
            def save(self): ...
        class Both(Logged, Cached, Unrelated): ...
    """)


def test_a_method_reaches_only_the_overrides_of_classes_that_run_it():
    check_calls("""
        class Report:
            def title(self): ...
            def show(self):
                self.title()  #> Report.title Kept.title:override Extended.title:override
            def store(self):
                self.title()  #> Report.title Replaced.title:override Named.title:override
        class Kept(Report):
            def title(self): ...
            def store(self): ...
        class Extended(Report):
            def title(self): ...
            def show(self): super().show()
            def store(self): ...
        class Replaced(Report):
            def title(self): ...
            def show(self): ...
        class Named(Report):
            def title(self): ...
            def show(self): ...
            def store(self): Report.store(self)
    """)


def test_an_abstract_method_gives_way_to_its_overrides():
    check_calls("""
        from abc import abstractmethod
        class Shape:
            @abstractmethod
            def area(self): ...
            def edge(self):
                "Its length."
                raise NotImplementedError
            def draw(self):
                raise NotImplementedError
        class Disc(Shape):
            def area(self): ...
            def edge(self): ...
        def use(shape: Shape):
            shape.area()  #> Shape.area:abstract Disc.area:override
            shape.edge()  #> Shape.edge:abstract Disc.edge:override
            shape.draw()  #> Shape.draw
    """)


def test_a_loop_over_an_overriding_generator_is_no_surer_than_the_override():
    check_calls("""
        class Table:
            def rows(self): yield
        class View(Table):
            def rows(self): yield
        def rows_of(table: Table):
            return table.rows()
        def use(table):
            rows = rows_of(table)
            for row in rows: pass  #> Table.rows:iteration View.rows:override
            "".join(rows)  #> Table.rows:iteration View.rows:override
            rows.send(1)  #> Table.rows:iteration View.rows:override
    """)


NODES = "class Node:\n def run(self): ...\n" + "".join(
    f"class N{n}(Node):\n def run(self): ...\n" for n in range(12)
)


def confidences(text):
    graph = graph_from(f"{NODES}def walk(node: Node): node.run()\n{text}")
    callers = graph.callers(Symbol("main.py", "N3.run"))
    assert all(edge in graph.callees(edge.caller) for edge in callers)
    return {edge.caller.qualname: edge.confidence for edge in callers}


def test_one_of_many_overrides_is_likely_if_no_other_caller_picks_it():
    assert confidences("") == {"walk": 0.7}
    assert confidences("def again(node: Node): node.run()") == {"walk": 0.3, "again": 0.3}


def test_one_of_many_overrides_is_likely_on_self():
    starter = "class Node:\n def start(self): self.run()\n"
    assert confidences(starter) == {"walk": 0.3, "Node.start": 0.7}


def test_the_method_that_a_call_names_is_meant_first_even_if_abstract():
    graph = graph_from(
        "def use(shape: 'Shape'): shape.area()\n"
        "class Shape:\n def area(self): raise NotImplementedError\n"
        "class Disc(Shape):\n def area(self): ...\n"
    )
    meant = graph.called_at("main.py", Position(0, 32))
    assert [symbol.qualname for symbol in meant] == ["Shape.area", "Disc.area"]
