import networkx as nx
import numpy as np
import pytest
from scipy.sparse.linalg import ArpackNoConvergence

from stemma.graph.partitions import spectral
from stemma.graph.partitions.spectral import fiedler, fiedler_cut


def weights_of(graph):
    return nx.to_scipy_sparse_array(graph, sorted(graph), dtype=float)


@pytest.mark.parametrize("sizes", [(8, 14), (70, 130)], ids=["dense", "sparse"])
def test_the_cut_runs_between_two_clusters(sizes):
    graph = nx.random_partition_graph(sizes, 0.7, 0.02, seed=1)
    side = fiedler_cut(weights_of(graph), np.ones(len(graph))).side
    assert set(np.flatnonzero(side == side[0])) == set(range(sizes[0]))


def test_a_fringe_is_not_worth_a_cut():
    side = fiedler_cut(weights_of(nx.lollipop_graph(46, 4)), np.ones(50)).side
    assert 10 <= side.sum() <= 40


def test_the_dense_solver_stands_in_with_the_same_answer(monkeypatch):
    graph = nx.connected_watts_strogatz_graph(150, 4, 0.1, seed=2)
    value, vector = fiedler(weights_of(graph))
    assert value == pytest.approx(sorted(nx.normalized_laplacian_spectrum(graph))[1], rel=2e-3)

    def give_up(*args, **kwargs):
        raise ArpackNoConvergence("no convergence", [], [])

    monkeypatch.setattr(spectral, "eigsh", give_up)
    assert fiedler(weights_of(graph))[1] == pytest.approx(vector, abs=1e-6)
