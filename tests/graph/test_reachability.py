import random
import tracemalloc

import networkx as nx
import pytest

from stemma.graph import reachability
from stemma.graph.reachability import Reachability


@pytest.mark.parametrize("memory", [0, 2**20], ids=["one band kept", "all kept"])
def test_it_agrees_with_plain_search(monkeypatch, memory):
    monkeypatch.setattr(reachability, "BAND", 8)
    for seed in range(30):
        chance = random.Random(seed)
        size = chance.randint(1, 40)
        count = chance.randint(0, 2 * size)
        arcs = [(chance.randrange(size), chance.randrange(size)) for _ in range(count)]
        graph = nx.DiGraph(arcs)
        graph.add_nodes_from(range(size))
        index = Reachability(size, arcs, memory)
        for target in range(size):
            found = {source for source in range(size) if index.reaches(source, target)}
            assert found == nx.ancestors(graph, target) | {target}, seed


def test_memory_stays_within_its_limit():
    size, limit = 4 * reachability.BAND, 2**20  # All four bands together take 1.6 MB.
    arcs = [(node, node + 1) for node in range(size - 1)]
    index = Reachability(size, arcs, limit)
    tracemalloc.start()
    try:
        assert all(index.reaches(0, target) for target in range(size))
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < limit
