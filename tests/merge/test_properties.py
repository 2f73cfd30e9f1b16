"""Random modules, edited at random on two sides."""

import ast
import copy
import itertools
import random
import re
from collections import Counter

import pytest

from stemma.merge.guess import ranked
from stemma.merge.markers import Marked, Markers, parse, write
from stemma.merge.result import Conflict
from tests.support.merging import merged

ROUNDS = 150
FORCE_THE_TREE = [Conflict("", "", "")]
REWRITING_RULES = {"imports", "lists", "reformatted", "separate-parts", "reindented", "moved"}


class Author:
    """Writes a module as nested lists, and edits it. Every name that it brings in is new."""

    def __init__(self, seed, prefix):
        self.random = random.Random(seed)
        self.names = (f"{prefix}{number}" for number in itertools.count())

    def block(self, depth):
        return [self.statement(depth) for _ in range(self.random.randint(2, 4))]

    def statement(self, depth):
        name, words = next(self.names), [repr(next(self.names)), repr(next(self.names))]
        simple = [
            [f"{name} = [", words, "]"],
            ["print(", words, f", {name}=1)"],
            [f"from {name} import ", [next(self.names), next(self.names)], ""],
            [f"# {name}\nlen(", words, ")"],
        ]
        headers = [f"def {name}():", f"class {name}:", f"if {words[0]}:", f"@id\ndef {name}():"]
        if depth < 2 and self.random.random() < 0.5:
            return [self.random.choice(headers), self.block(depth + 1)]
        return self.random.choice(simple)

    def edit(self, module):
        module = copy.deepcopy(module)
        for _ in range(self.random.randint(1, 3)):
            block = module
            while len(chosen := self.random.choice(block)) == 2 and self.random.random() < 0.7:
                block = chosen[1]
            self._change(block, block.index(chosen))
        return module

    def _change(self, block, place):
        statement, how = block[place], self.random.randrange(7)
        if how == 0 and len(block) > 1:
            del block[place]
        elif how == 1:
            block.insert(self.random.randrange(len(block)), block.pop(place))
        elif how == 2:
            block[place] = [f"with {next(self.names)!r}:", [statement]]
        elif how == 3 and len(statement) == 3 and "import" not in statement[0]:
            statement[0] += "\n    "
        elif how in (4, 5) and len(statement) == 3:
            word = next(self.names)
            word = word if "import" in statement[0] else repr(word)
            statement[1].insert(self.random.randint(0, len(statement[1])), word)
        else:
            block.insert(place + self.random.randrange(2), self.statement(1))


def text_of(block, indent=""):
    text = ""
    for first, inner, *last in block:
        line = first + ", ".join(inner) + last[0] if last else first
        text += "".join(f"{indent}{part}\n" for part in line.split("\n"))
        text += "" if last else text_of(inner, indent + "    ") + "\n"
    return text


def triple(seed):
    module = Author(seed, "b").block(0)
    sides = (Author(f"{prefix}{seed}", prefix).edit(module) for prefix in "ot")
    return [text_of(each) for each in (module, *sides)]


def names_in(text):
    return Counter(re.findall(r"(?<!from )\b[bot]\d+\b", text))


@pytest.fixture(scope="module")
def merges():
    made = [(texts, merged(*texts, lines=FORCE_THE_TREE)) for texts in map(triple, range(ROUNDS))]
    assert not [result.fallback for _, result in made if "failed" in result.fallback]
    made = [(texts, result) for texts, result in made if not result.fallback]
    assert sum(not result.conflicts for _, result in made) > ROUNDS / 2
    return made


def test_a_side_merged_with_the_base_gives_that_side(merges):
    for (base, side, _), _ in merges:
        assert merged(base, side, base, lines=FORCE_THE_TREE).pieces == (side,)
        assert merged(base, base, side, lines=FORCE_THE_TREE).pieces == (side,)


def test_equal_sides_give_themselves(merges):
    for (base, side, _), _ in merges:
        assert merged(base, side, side, lines=FORCE_THE_TREE).pieces == (side,)


def test_no_added_line_is_lost_unless_a_rule_says_why(merges):
    for (base, ours, theirs), result in merges:
        if not result.conflicts:
            added = set(ours.split("\n")) ^ set(theirs.split("\n"))
            lost = added - set(base.split("\n")) - set("".join(result.pieces).split("\n"))
            assert not lost or REWRITING_RULES & {each.rule for each in result.resolutions}


def test_a_clean_result_has_each_added_name_once_and_no_removed_one(merges):
    for texts, result in merges:
        if not result.conflicts:
            base, ours, theirs = map(names_in, texts)
            expected = (ours & theirs) + (ours - base) + (theirs - base)
            found = names_in("".join(result.pieces))
            # What one side moved into a new block is new there, as it is to git.
            is_wrapped = "with" in texts[1] + texts[2]
            assert found == expected or (is_wrapped and expected <= found <= ours | theirs), texts


def test_every_result_and_guess_compiles(merges):
    for texts, result in merges:
        guessed, is_valid = ranked(result, texts)
        assert is_valid
        ast.parse(guessed.source(lambda conflict: conflict.candidates[0].text).text)


def test_markers_read_back_as_they_were_written(merges):
    for _, result in merges:
        text = write(result, Markers(shows_base=True))[0].text
        found = [(p.base, p.ours, p.theirs) for p in parse(text) if isinstance(p, Marked)]
        assert found == [conflict.texts for conflict in result.conflicts]
