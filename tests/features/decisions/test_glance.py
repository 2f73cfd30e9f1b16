from markdown_it import MarkdownIt

from stemma.core.job import Job
from stemma.features.decisions.glance import glance_text, nearby_decision
from stemma.features.why import why
from stemma.lsp.plain_text import plain_text
from stemma.syntax.outline import Symbol


def hover(project, name="f"):
    snapshot, symbol = project.snapshot(), Symbol("a.py", name)
    return glance_text(why(snapshot, symbol, Job()), 4, nearby_decision(snapshot, symbol, Job()))


def test_it_tells_the_origin_what_was_undone_and_what_changed_underneath(project):
    def code(f="g()", g="1", name="f"):
        return f"#- a.py\ndef {name}(path): return open(path), {f}\ndef g(): return {g}"

    project.commit("Read the file", code(name="read"), author="Author A")
    project.commit("Rename", code())
    project.commit("Cache the result", code("cached(g)"))
    reason = "Tests could no longer change the environment."
    project.commit(f'Revert "Cache the result" (#7)\n\n{reason}', code(), author="Author B")
    project.commit("Explain", code("g()  # Why."))
    project.commit("Fix the count", code("g()  # Why.", "count(2)"))
    assert plain_text(hover(project)).splitlines() == [
        "Why f · confidence 0.85 · 4 callers",
        "",
        "- 2020-04 Tried and undone: Cache the result · #7 · Author B",
        f"“{reason}”",
        "- 2020-01 Introduced as read: Read the file · Author A",
        "",
        "1 hop, via g: Fix the count (2020-06)",
        "1 cosmetic change hidden",
    ]


def test_a_long_history_stays_within_twelve_lines(project):
    for number in range(9):
        steps = "; ".join(f"step{step}()" for step in range(number + 1))
        message = f"Take step {number}\n\nWithout number {number} the whole thing falls apart."
        project.commit(message, f"#- a.py\ndef f(): {steps}")
    text = hover(project)
    assert len(text.splitlines()) <= 12
    assert "Take step 8" in text and "Introduced" in text and "5 more decisions" in text


def test_markup_in_a_commit_stays_text(project):
    markup = "<img src=x> [link](command:run) ![a](b) **bold** &amp; \\"
    project.commit(
        f"{markup}\n\n# These plain words come before {markup} `a`<b>`",
        "#- a.py\ndef f(): 1",
        author="*A*",
    )
    project.commit(
        f"Two\n\nSo many plain words come before all this {markup} `a`<b>`", "#- a.py\ndef f(): 2"
    )
    html = MarkdownIt("commonmark").render(hover(project))
    assert not any(tag in html for tag in ("<img", "<a ", "<b>", "<em>", "<strong>bold"))
    assert plain_text(hover(project)).count(markup) == 2
