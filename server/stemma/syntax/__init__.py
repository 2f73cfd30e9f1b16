"""Source text, positions, parsing and outlines."""
