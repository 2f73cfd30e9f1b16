import random
from itertools import combinations, product

import networkx as nx

from stemma.core.job import Job
from stemma.graph.partitions.parts import partition
from stemma.graph.partitions.ties import Call
from stemma.syntax.outline import Symbol


def functions(path, count):
    return [Symbol(path, f"f{number}") for number in range(count)]


def sure(pairs):
    return [Call(caller, callee, 1) for caller, callee in pairs]


def random_code(seed, size=90):
    chance = random.Random(seed)
    symbols = sorted(Symbol(f"app/m{chance.randrange(6)}.py", f"f{n}") for n in range(size))
    pairs = {tuple(chance.sample(range(size), 2)) for _ in range(size)}
    return symbols, sure(sorted(pairs))


def test_two_clusters_become_two_parts_named_after_their_modules():
    symbols = functions("shop/cart.py", 7) + functions("shop/tax.py", 6)
    calls = sure([*combinations(range(7), 2), *combinations(range(7, 13), 2), (0, 7)])
    cart, tax = partition("shop", symbols, calls, Job()).parts
    assert (cart.name, sorted(cart.members)) == ("cart", [*range(7)])
    assert (tax.name, sorted(tax.members)) == ("tax", [*range(7, 13)])
    assert (cart.calls, cart.reaches, tax.calls, tax.reaches) == ({"2": 1}, ["2"], {}, [])


def test_calls_count_for_more_than_the_file():
    symbols = functions("all.py", 16)
    calls = sure([*combinations(range(0, 16, 2), 2), *combinations(range(1, 16, 2), 2)])
    parts = partition("all", symbols, calls, Job()).parts
    assert [sorted(part.members) for part in parts] == [[*range(0, 16, 2)], [*range(1, 16, 2)]]


def test_a_cycle_stays_in_one_part():
    symbols = functions("a.py", 12) + functions("b.py", 12)
    calls = sure([*combinations(range(12), 2), *combinations(range(13, 24), 2), (11, 12), (12, 11)])
    cycles = [part.cycles for part in partition("", symbols, calls, Job()).walk() if part.cycles]
    assert cycles == [[[11, 12]]]


def test_a_helper_that_one_part_calls_much_stays_with_its_small_file():
    symbols = functions("a.py", 30) + functions("b/main.py", 30) + functions("b/tools.py", 4)
    calls = sure([(caller, 60) for caller in range(30)] + [(30, n) for n in range(31, 64)])
    parts = partition("", symbols, calls, Job()).parts
    assert any({60, 61, 62, 63} <= {*part.members} for part in parts)


def test_a_part_has_a_tangle_or_else_labels():
    calls = sure(product(range(3), range(3, 6)))
    tangled = partition("", functions("a.py", 6), calls, Job())
    assert (tangled.is_planar, tangled.tangle.kind, tangled.labels) == (False, "K3,3", None)
    chain = partition("", functions("a.py", 3), sure([(0, 1), (1, 2)]), Job())
    assert (chain.is_planar, chain.tangle) == (True, None)
    assert chain.labels[0] < chain.labels[1] < chain.labels[2]


def test_parts_cover_the_code_once_under_distinct_names_and_never_vary():
    for seed in range(3):
        whole = partition("app", *random_code(seed), Job())
        leaves = [part for part in whole.walk() if not part.parts]
        assert sorted(member for part in leaves for member in part.members) == [*range(90)]
        names = [part.name for part in whole.walk()][1:]
        assert len(set(names)) == len(names) > 1
        assert whole == partition("app", *random_code(seed), Job())


def test_what_a_part_reaches_agrees_with_plain_search():
    for seed in range(3):
        symbols, calls = random_code(seed)
        graph = nx.DiGraph(call[:2] for call in calls)
        for outer in partition("app", symbols, calls, Job()).walk():
            for part in outer.parts:
                beyond = {n for m in part.members if m in graph for n in nx.descendants(graph, m)}
                others = [other for other in outer.parts if other is not part]
                assert part.reaches == [o.id for o in others if beyond & {*o.members}], seed
