"""`stale-reference`, `broken-citation` and `superseded-citation`."""

import pytest

from stemma.core.job import Job
from stemma.features.check import REFERENCE_RULES, check

CODE = """
    #- shop/__init__.py
    #- shop/cart.py
    MAX_ITEMS = 50

    def round_total(total):
        cents = int(total * 100 + 0.5)
        return cents / 100

    class Cart:
        def clear(self):
            self.items = []
            return len(self.items)
    #- shop/legacy_tax.py
    def flat_rate(country):
        return {"de": 19, "fr": 20}[country]
"""
RECORD = "docs/adr/0001-rounding.md"


def findings(project):
    return check(project.snapshot(), Job(), rules=REFERENCE_RULES).findings


def subjects(project):
    return [finding.subject for finding in findings(project)]


def edit(project, path, old, new):
    assert old in project.read(path)
    (project.root / path).write_text(project.read(path).replace(old, new))


def record(project, body, status="accepted"):
    return project.write(f"#- {RECORD}\n# Rounding\n\nStatus: {status}\n\n{body}\n")


def test_a_renamed_function_is_reported_with_its_cause_and_mended(project):
    record(project, "We use `round_total`.\n\nOnly `round_total` rounds.").commit("Start", CODE)
    assert findings(project) == []
    edit(project, "shop/cart.py", "round_total", "to_cents")
    cause = project.commit("Name it after its result")
    (finding,) = findings(project)
    assert (finding.rule, finding.path, finding.span.line) == ("stale-reference", RECORD, 4)
    assert finding.message == (
        f"`round_total` no longer exists: it became `to_cents` in {cause[:8]} "
        '(2020-02, "Name it after its result").'
    )
    assert (finding.notes[0].path, finding.notes[0].span.line) == ("shop/cart.py", 2)
    assert project.stemma("check", "--fix").exit_code == 0
    assert project.read(RECORD).endswith("We use `to_cents`.\n\nOnly `to_cents` rounds.\n")


def test_a_rename_counts_before_it_is_committed(project):
    record(project, "We use `round_total` and shop/legacy_tax.py.").commit("Start", CODE)
    edit(project, "shop/cart.py", "round_total", "to_cents")
    (project.root / "shop/legacy_tax.py").rename(project.root / "shop/tax.py")
    titles = [finding.rewordings[0].title for finding in findings(project)]
    assert titles == ["Update to `to_cents`", "Update to `shop/tax.py`"]


def test_each_form_of_a_moved_file_keeps_its_form(project):
    link = "https://example.invalid/team/shop/blob/main/"
    forms = "shop/{0}.py, `{0}.py`, [it](../../shop/{0}.py), `shop.{0}.flat_rate`, {1}shop/{0}.py"
    record(project, forms.format("legacy_tax", link).replace(", ", "\n\n")).commit("Start", CODE)
    project.git("mv", "shop/legacy_tax.py", "shop/tax.py")
    project.commit("Move")
    project.stemma("check", "--fix")
    assert project.read(RECORD).endswith(forms.format("tax", link).replace(", ", "\n\n") + "\n")


def test_a_name_that_left_its_module_or_class(project):
    record(project, "See `shop.cart.round_total`, `Cart.clear` and `MAX_ITEMS`.").commit("A", CODE)
    moved = "def round_total(total):\n    cents = int(total * 100 + 0.5)\n    return cents / 100\n"
    project.write(f"#- shop/money.py\n{moved}\n[].clear()\n#- shop/cart.py\nclass Cart: ...\n")
    project.commit("Split")
    assert subjects(project) == ["shop.cart.round_total", "Cart.clear", "MAX_ITEMS"]
    assert findings(project)[0].rewordings[0].title == "Update to `shop.money.round_total`"


def test_of_namesakes_that_are_gone_a_comment_means_that_of_its_own_file(project):
    own = "#- shop/bill.py\n# Rounded as by `round_total`.\n"
    project.write(CODE).commit("Start", f"{own}def round_total(): ...\n")
    project.commit("Drop ours", own)
    project.commit("Drop the other", "#- shop/cart.py\n")
    (finding,) = findings(project)
    assert "removed from shop/bill.py" in finding.message


def test_only_claims_are_reported(project):
    spared = [
        "## Context\n\n`flat_rate` is slow.",
        "## Decision\n\nRemove `flat_rate`.",
        "## Decision\n\n`flat_rate` is deprecated. Callers of `flat_rate` must move.",
        "## Decision\n\nThe old `flat_rate` knew two countries.",
        "## Decision\n\nFor versions older than 2.1, define `flat_rate` too.",
        "## Decision\n\nUse `babel.flat_rate` and `never_defined_here`.",
        "Status: superseded\n\nUse `flat_rate`.",
    ]
    for number, body in enumerate([*spared, "Replace `other_rate` with `flat_rate`."], 1):
        project.write(f"#- docs/adr/000{number}-tax.md\n# Tax\n\n{body}\n")
    project.commit("Start", CODE)
    project.git("rm", "-q", "shop/legacy_tax.py")
    project.commit("Drop")
    project.commit("Look back", "#- docs/adr/0009-later.md\n# Later\n\nWe miss `flat_rate`.\n")
    assert [finding.path for finding in findings(project)] == ["docs/adr/0008-tax.md"]


def test_of_the_options_only_the_chosen_one_is_a_claim(project):
    options = (
        "### Round early\n\nCall `round_total`.\n\n### Flat tax\n\n```\nif not flat_rate(c):\n```"
    )
    outcome = '## Decision Outcome\n\nChosen option: "Flat tax", because it is simple.'
    record(project, f"{outcome}\n\n## Considered Options\n\n{options}").commit("Start", CODE)
    project.commit("Drop", "#- shop/legacy_tax.py\n#- shop/cart.py\n")
    assert subjects(project) == ["flat_rate"]


def test_docstrings_and_comments_but_not_disabled_code(project):
    user = '''
        #- shop/bill.py
        def bill():
            """Like :func:`flat_rate`."""
            # Keep in step with Cart.clear().
            print()
            # total = flat_rate("de")
            print()
            # MAX_ITEMS = 50  # unused
    '''
    project.write(user).commit("Start", CODE)
    project.commit("Drop", "#- shop/legacy_tax.py\n#- shop/cart.py\nclass Cart: ...\n")
    assert [(f.subject, f.span.line) for f in findings(project)] == [
        ("flat_rate", 1),
        ("Cart.clear", 2),
    ]


@pytest.mark.parametrize(
    ("archive", "is_gone"),
    [
        ("#- shop/bill.py\nfrom babel import flat_rate\n", False),
        ("#- native/tax.rs\nfn flat_rate() {}\n", False),
        ("#- shop/migrations/0002_drop.py\nname = 'flat_rate'\n", True),
    ],
)
def test_a_name_lives_on_in_any_code_but_a_migration(project, archive, is_gone):
    record(project, "Use `flat_rate`.").commit("Start", CODE)
    project.commit("Drop", f"#- shop/legacy_tax.py\n{archive}")
    assert subjects(project) == ["flat_rate"] * is_gone


def test_what_is_excluded_or_not_checked_out_is_not_gone(project):
    record(project, "Use `flat_rate` of shop/legacy_tax.py.").commit("Start", CODE)
    project.write("#- pyproject.toml\n[tool.stemma]\nexclude = ['shop/legacy_tax.py']\n")
    assert findings(project) == []
    (project.root / "pyproject.toml").unlink()
    project.git("sparse-checkout", "set", "docs")
    assert not (project.root / "shop").exists()
    assert findings(project) == []


def test_a_project_in_a_subfolder(project):
    record(project, "Use `flat_rate`.").write(CODE)
    project.write("#- pyproject.toml\n[tool.stemma]\n")
    (project.root / "my äpp").mkdir()
    for name in ("docs", "shop", "pyproject.toml"):
        (project.root / name).rename(project.root / "my äpp" / name)
    project.commit("Start")
    project.commit("Drop", "#- my äpp/shop/legacy_tax.py\n")
    result = project.stemma("check", "--since", "HEAD~", cwd="my äpp/docs")
    assert result.stdout.startswith("adr/0001-rounding.md:5:6: warning[stale-reference]")


CITING = """
    #- docs/adr/0001-cents.md
    # Keep cents

    Status: superseded by ADR-0002
    #- docs/adr/0002-use-decimals.md
    # Use decimals
"""


@pytest.mark.parametrize(
    ("comment", "rule", "fix"),
    [
        ("See ADR-001.", "superseded-citation", "ADR-002"),
        ("See ADR 1.", "superseded-citation", "ADR 2"),
        ("See adr/0001-cents.md", "superseded-citation", "adr/0002-use-decimals.md"),
        ("See ADR-7.", "broken-citation", None),
        ("docs/adr/0002_use_decimals.md", "broken-citation", "docs/adr/0002-use-decimals.md"),
        ("See ADR-2, UTF-8 and docs/guide.md.", None, None),
        ("ADR-1, as amended by ADR-2.", None, None),
        ("See ADR-7 in the platform repository.", None, None),
    ],
)
def test_citations_need_no_history(project, comment, rule, fix):
    project.write(CITING).write(f"#- pay.py\n# {comment}\n")
    found = [(f.rule, [r.changes[0][1] for r in f.rewordings]) for f in findings(project)]
    assert found == ([(rule, [fix] if fix else [])] if rule else [])


def test_a_renamed_record_is_one_broken_citation(project):
    project.write(CITING).commit("Start", "#- pay.py\n# See docs/adr/0002-use-decimals.md\n")
    project.git("mv", "docs/adr", "docs/decisions")
    project.commit("Move the records")
    (finding,) = findings(project)
    assert finding.rule == "broken-citation"
    assert "Move the records" in finding.message
    project.stemma("check", "--fix")
    assert project.read("pay.py") == "# See docs/decisions/0002-use-decimals.md\n"


def test_a_module_named_from_inside_its_package(project):
    deep = "#- shop/tax/__init__.py\n#- shop/tax/eu/__init__.py\n#- shop/tax/eu/flat.py\nRATE = 1"
    record(project, "See `tax.eu.flat` and `eu.flat`.").write(deep).commit("Start", CODE)
    project.git("mv", "shop/tax/eu/flat.py", "shop/tax/eu/single.py")
    assert subjects(project) == ["tax.eu.flat"]


def test_the_old_half_of_an_example_is_no_claim(project):
    record(project, "```python\n# Before\nflat_rate(c)\n\n# new\nround_total(t)\n```")
    project.commit("Start", CODE)
    project.commit("Drop", "#- shop/legacy_tax.py\n#- shop/cart.py\n")
    assert subjects(project) == ["round_total"]


def test_one_stale_name_in_many_comments_is_printed_once_and_each_fix_is_shown(project):
    project.write("#- use.py\n# See round_total.\n\n# Like round_total.\n").commit("Start", CODE)
    edit(project, "shop/cart.py", "round_total", "to_cents")
    printed = project.stemma("check").stdout
    assert printed.count("no longer exists") == 1 and "The same on line 3" in printed
    assert (
        "use.py:3: `round_total`: Update to `to_cents`" in project.stemma("check", "--fix").stderr
    )


def test_what_a_docstring_calls_past_is_no_claim_in_its_example(project):
    user = '''
        #- shop/bill.py
        def bill():
            """For releases before 2.0, define `flat_rate`.

            >>> flat_rate("de") * MAX_ITEMS
            """
    '''
    project.write(user).commit("Start", CODE)
    project.commit("Drop", "#- shop/legacy_tax.py\n#- shop/cart.py\n")
    assert subjects(project) == ["MAX_ITEMS"]


def test_a_note_on_an_earlier_version_is_no_claim(project):
    user = '''
        #- shop/bill.py
        def bill():
            """A bill.

            .. versionchanged:: 4.3
               It takes a country.

               This goes to `flat_rate`.

            It holds up to MAX_ITEMS.
            """
    '''
    project.write(user).commit("Start", CODE)
    project.commit("Drop", "#- shop/legacy_tax.py\n#- shop/cart.py\n")
    assert subjects(project) == ["MAX_ITEMS"]
