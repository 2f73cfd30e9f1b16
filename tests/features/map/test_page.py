"""The page in a real browser."""

from itertools import combinations

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.programs import program

AS_A_WEBVIEW = """
    window.posted = [];
    window.acquireVsCodeApi = () => ({ postMessage: (message) => posted.push(message) });
"""


@pytest.fixture
async def page():
    """Fails the test if the page logs an error, or loads anything but itself."""
    chromium = program("chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page(offline=True)
        errors, requests = [], []
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        yield page
        await browser.close()
    assert errors == []
    assert len(set(requests)) == 1


async def open_map(page, project):
    project.stemma("map", "-o", "map.html")
    await page.goto(project.uri("map.html"))


async def test_it_drills_from_parts_to_functions_and_searches(page, shop):
    await open_map(page, shop)
    cards = page.locator(".card")
    lefts = [(await cards.filter(has_text=n).bounding_box())["x"] for n in ("views", "cart", "tax")]
    assert lefts[0] < lefts[1] < lefts[2]
    await expect(page.locator(".arrow")).to_have_count(2)

    await cards.filter(has_text="cart").click()
    await expect(page.locator(".chip")).to_have_count(8)
    boxes = [await chip.bounding_box() for chip in await page.locator(".chip").all()]
    for a, b in combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]

    await page.locator(".chip", has_text="cart_0").click()
    await expect(page.locator("#panel")).to_contain_text("shop/cart.py:2")
    await page.locator("#panel .row", has_text="tax_7").click()
    await expect(page.locator("#trail button")).to_have_text(["project", "tax"])
    await page.go_back()
    await expect(page.locator(".chosen")).to_contain_text("cart_0")

    await page.keyboard.press("/")
    await page.keyboard.type("nothing")
    await expect(page.locator("#results")).to_contain_text("Nothing on this map")
    await page.locator("#search").fill("VIEWS _3")
    await page.keyboard.press("Enter")
    await page.reload()
    await expect(page.locator(".chosen")).to_contain_text("views_3")
    await page.keyboard.press("Escape")
    await page.keyboard.press("Escape")
    await expect(cards).to_have_count(3)


async def test_stale_code_stands_out(page, shop):
    shop.commit("Open the shop")
    tax = shop.read("shop/tax.py")
    for parameters in "", "a", "a, b", "a, b, c":
        rate = (
            f'def rate({parameters}):\n    """Takes nothing."""\n    return tax_0({parameters})\n'
        )
        shop.commit("Change the rate", f"#- shop/tax.py\n{tax}{rate}")
    await open_map(page, shop)
    await page.locator(".card", has_text="1 stale").click()
    colour = "chip => getComputedStyle(chip).backgroundColor"
    stale, fresh = (page.locator(".chip", has_text=name) for name in ("rate", "tax_3"))
    assert await stale.evaluate(colour) != await fresh.evaluate(colour)


async def test_in_an_editor_a_click_opens_the_code_and_names_stay_text(page, editor, project):
    path = "&lt;i&gt; $x ' #.py"
    project.write(f"#- {path}\n\ndef first(): ...\nfirst()\n")
    await editor.open(path)
    await editor.execute("stemma.showMap", path, "def")
    await editor.until(lambda: editor.client.shown_documents)
    await page.add_init_script(AS_A_WEBVIEW)
    await page.goto(editor.client.shown_documents[0].uri)
    await page.locator(".chip", has_text="first").click()
    await expect(page.locator("#panel")).to_contain_text(f"{path}:2")
    message = {"type": "open", "root": project.root.as_uri(), "path": path, "line": 2}
    assert await page.evaluate("posted") == [message]
