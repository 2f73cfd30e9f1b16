"""The optional parts of the package."""

import importlib.util
from typing import NamedTuple

from stemma.core.errors import StemmaError


class Extra(NamedTuple):
    module: str
    """What it installs."""
    adds: str


EXTRAS = {
    "crosshair": Extra("crosshair", "symbolic execution in `stemma verify`"),
    "cypher": Extra("ladybug", "`stemma query`"),
    "search": Extra("chromadb", "search by meaning"),
    "sentence-transformers": Extra("sentence_transformers", "other models for search"),
    "sealed": Extra("pyrage", "sealed decisions"),
}


def has_extra(name: str) -> bool:
    return importlib.util.find_spec(EXTRAS[name].module) is not None


def how_to_install(name: str) -> str:
    """With the extras that are there, which installing anew could otherwise drop."""
    names = ",".join(extra for extra in EXTRAS if extra == name or has_extra(extra))
    return f"In a clone of Stemma, run `pipx install --force '.[{names}]'`."


def require_extra(name: str) -> None:
    if not has_extra(name):
        message = f"The `{name}` extra, which adds {EXTRAS[name].adds}, is not installed."
        raise StemmaError(message, fix=how_to_install(name))
