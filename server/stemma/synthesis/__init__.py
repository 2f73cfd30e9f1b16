"""Patches for failing tests: fault localisation, edits and search."""
