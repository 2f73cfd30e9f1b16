import html
import json
import subprocess

import pytest

from tests.support.programs import program


def test_the_tree_names_the_parts_and_what_they_call(shop):
    assert shop.stemma("map").stdout.splitlines()[:5] == [
        "project: 24 definitions in 3 parts",
        "             size  calls most",
        "├─ 1 cart       8  2 ×1",
        "├─ 2 tax        8",
        "└─ 3 views      8  1 ×1",
    ]
    assert "  tax_3  shop/tax.py:5" in shop.stemma("map", "--part", "2").stdout.splitlines()


def test_json_tells_calling_from_reaching(shop):
    found = shop.stemma_json("map")
    views = found["tree"]["parts"][2]
    assert (views["calls"], views["reaches"]) == ({"1": 1}, ["1", "2"])
    assert {found["symbols"][n]["path"] for n in views["symbols"]} == {"shop/views.py"}
    assert {symbol["staleness"] for symbol in found["symbols"]} == {None}


def test_code_beside_the_product_is_on_the_map_only_if_it_is_named(shop):
    shop.write("#- noxfile.py\ndef lint(): ...\n#- examples/demo.py\ndef main(): ...\n")
    shop.write("#- shop/benchmarks/slow.py\ndef main(): ...\n")
    sizes = [
        shop.stemma_json("map", *args)["tree"]["size"]
        for args in ([], ["shop", "tests"], ["tests"], ["shop/tax.py"], ["."])
    ]
    assert sizes == [24, 25, 1, 8, 24]


def test_the_name_of_the_output_chooses_the_format(shop):
    shop.stemma("map", "-o", "out/map.json")
    shop.stemma("map", "-o", "map.mmd")
    assert json.loads(shop.read("out/map.json"))["tree"]["size"] == 24
    assert shop.read("map.mmd").splitlines()[:2] == [
        "flowchart LR",
        '  p1["1 cart<br>8 definitions"]',
    ]
    assert "  p3 -->|1| p1" in shop.read("map.mmd").splitlines()


@pytest.mark.parametrize("args", [[], ["--part", "1"]])
def test_graphviz_draws_any_name_as_it_is(shop, args):
    name = "a&amp;b [c] {d}; #'"
    shop.write(f"#- shop/{name}.py\nfrom shop import cart\ncart.cart_1()\ncart.cart_2()\n")
    text = shop.stemma("map", "--format", "dot", "shop/cart.py", f"shop/{name}.py").stdout
    text += shop.stemma("map", "--format", "dot", *args).stdout
    drawn = subprocess.run([program("dot"), "-Tsvg"], input=text.encode(), capture_output=True)
    assert (drawn.returncode, drawn.stderr) == (0, b"")
    assert f">shop/{name}.py</text>" in html.unescape(drawn.stdout.decode())


def test_bad_input_gets_a_remedy(project):
    assert "no function or class" in project.stemma("map").stderr
    project.write("#- a.py\ndef f(): ...\n")
    assert "  f  a.py:1" in project.stemma("map").stdout
    assert "no part 9" in project.stemma("map", "--part", "9").stderr
    assert "no file lib" in project.stemma("map", "lib").stderr
