import random
from itertools import combinations, product

import networkx as nx

from stemma.graph.condensation import components_of
from stemma.graph.partitions.planarity import find_tangle, kameda_labels


def test_a_tangle_is_cut_out_of_what_surrounds_it():
    crossing = [arc for arc in product((0, 1, 2), (3, 4, 5)) if arc != (0, 3)] + [(0, 6), (6, 3)]
    tangle = find_tangle([*crossing, (7, 0), (5, 8), (4, 4)])
    assert tangle == ("K3,3", (0, 1, 2, 3, 4, 5), tuple(crossing))


def test_five_that_all_call_each_other_are_a_tangle_until_one_call_goes():
    arcs = list(combinations(range(5), 2))
    assert find_tangle(arcs).kind == "K5"
    assert find_tangle(arcs[1:]) is None


def test_a_tangle_is_found_exactly_where_networkx_finds_one_and_needs_each_of_its_calls():
    chance, tangles = random.Random(0), 0
    for _ in range(40):
        arcs = chance.sample(list(product(range(10), repeat=2)), chance.randint(15, 30))
        tangle = find_tangle(arcs)
        assert (tangle is None) == nx.is_planar(nx.Graph(arcs))
        if tangle:
            tangles += 1
            graph = nx.Graph(tangle.arcs)
            assert not nx.is_planar(graph)
            assert nx.is_planar(nx.restricted_view(graph, [], [chance.choice(tangle.arcs)]))
            assert len(tangle.corners) == {"K5": 5, "K3,3": 6}[tangle.kind]
    assert 5 < tangles < 35


def test_labels_agree_with_plain_search():
    qualified = 0
    for seed in range(200):
        chance = random.Random(seed)
        nodes = chance.sample(range(100), chance.randint(1, 14))
        count = chance.randint(0, 2 * len(nodes))
        arcs = [(chance.choice(nodes), chance.choice(nodes)) for _ in range(count)]
        if (labels := kameda_labels(nodes, components_of(nodes, arcs))) is None:
            continue
        qualified += 1
        graph = nx.DiGraph(arcs)
        graph.add_nodes_from(nodes)
        for source, (left, right) in labels.items():
            below = {
                node for node, label in labels.items() if left <= label[0] and right <= label[1]
            }
            assert below == nx.descendants(graph, source) | {source}, seed
    assert 150 < qualified < 200


def test_a_planar_graph_has_no_labels_if_its_entries_and_exits_must_alternate():
    crown = [(0, 3), (0, 4), (1, 4), (1, 5), (2, 5), (2, 3)]
    assert find_tangle(crown) is None
    assert kameda_labels(range(6), components_of(range(6), crown)) is None
