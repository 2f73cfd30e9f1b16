"""The rules of `stemma check`, and what shapes their findings."""
