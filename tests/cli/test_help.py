import pkgutil
import re

from stemma.cli import commands
from stemma.core.extras import EXTRAS, Extra, how_to_install


def test_the_help_has_every_command_with_a_whole_sentence(project):
    text = project.stemma("--help").stdout
    listed = re.findall(r"^  ([a-z]+)  +[A-Z]", text, re.MULTILINE)
    assert sorted(listed) == [module.name for module in pkgutil.iter_modules(commands.__path__)]
    assert "..." not in text.partition("Options:")[2]


def test_adding_an_extra_keeps_those_that_are_there(monkeypatch):
    for name in EXTRAS:
        monkeypatch.setitem(EXTRAS, name, Extra("json" if name == "cypher" else "absent", ""))
    assert "'.[cypher,sealed]'" in how_to_install("sealed")
