"""The only place that opens the cache."""
