"""The architecture that the calls reveal, and the ways to draw it."""
