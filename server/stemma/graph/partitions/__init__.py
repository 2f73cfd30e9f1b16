"""The architecture in a call graph: a tree of named parts. Loads scipy and networkx."""
