"""Asking angr whether the C code below a function can reach `abort`, or another named place."""

from stemma.verify.native.check import check_native

__all__ = ["check_native"]
