"""The call graph: file facts, resolution, reachability and partitions."""
