"""Stemma: why Python code is as it is, what it touches, and checked ways out of trouble."""

__all__ = ["__version__"]

__version__ = "0.1.0"
