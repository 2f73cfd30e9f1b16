"""Searching code and decisions."""
