"""Objects whose class no code in the workspace gives away."""

from tests.support.graphs import check_calls


def test_a_rare_method_name_is_a_guess():
    check_calls("""
        class Ledger:
            def reconcile(self):
                self.inner.reconcile()  #>
            def append(self): ...
            def close_day(self): ...
            def match(self): ...
        class Till:
            def close_day(self): ...
        class Shop:
            def close_day(self): ...
        import os
        def use(unknown):
            unknown.reconcile()  #> Ledger.reconcile:guess
            unknown.match()  #> Ledger.match:guess
            unknown.append()  #>
            unknown.close_day()  #>
            os.environ.reconcile()  #>
        #- patterns.py
        import re
        def use(unknown):
            unknown.match()  #>
    """)


def test_a_name_of_several_words_that_is_always_a_property_is_a_guess():
    check_calls("""
        class Order:
            @property
            def is_paid(self): ...
            @property
            def net_price(self): ...
            @property
            def total(self): ...
        class Offer:
            net_price = 1
        def use(unknown):
            unknown.is_paid  #> Order.is_paid:guess
            unknown.net_price  #>
            unknown.total  #>
    """)


def test_a_package_that_is_asked_about_a_class_answers_with_its_objects():
    check_calls("""
        import orm
        class Customer(orm.Model):
            def save(self): ...
        class Order(orm.Model):
            customer = orm.ForeignKey(Customer)
            def save(self): ...
            @property
            def total(self): ...
        class Refund(orm.Model):
            def save(self): ...
        def use():
            for order in Order.objects.filter(paid=True):
                order.save()  #> Order.save:guess
                order.total  #> Order.total:guess
                order.customer.save()  #> Customer.save:guess
            orm.get_or_fail(Refund).save()  #> Refund.save:guess
    """)


def test_what_another_package_returns_is_guessed_by_names_of_several_words():
    check_calls("""
        import factories, pathlib
        class Order:
            def mark_paid(self): ...
            def cancel(self): ...
        class OrderFactory(factories.Factory):
            def build(self):
                self.mark_paid()  #>
        OrderFactory().mark_paid()  #> OrderFactory:constructor Order.mark_paid:guess
        factories.make().mark_paid()  #> Order.mark_paid:guess
        factories.make().cancel()  #>
        factories.Registry().mark_paid()  #>
        pathlib.Path().mark_paid()  #>
    """)


def test_a_task_that_is_queued_is_a_callback():
    check_calls("""
        import queues
        @queues.task
        def remind(): ...
        remind.delay(1)  #> remind:callback
        remind.cache_clear()  #>
    """)


def test_a_visitor_that_hands_itself_to_an_unknown_node_is_called_back():
    check_calls("""
        class Node:
            def accept(self, visitor):
                getattr(visitor, "visit_" + self.kind)(self)  #> Printer.visit_text:dispatch
        class Printer:
            def show(self, unknown):
                unknown.accept(self)
            def visit_text(self, node): ...
    """)
