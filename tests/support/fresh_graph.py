"""The graph that every other way of building one is held against."""

from stemma.graph.frozen import Graph


def graph_of(files, job):
    """A graph from nothing, without a cache or processes."""
    return Graph({}).updated(files, job)
