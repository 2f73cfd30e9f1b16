"""Interference that only running the versions shows."""
