"""Staleness, confidence, and confirming."""

import pytest
from msgspec.structs import replace

from stemma.core.job import Job
from stemma.features.check import check
from stemma.features.confirm import claim_of, confirm
from stemma.features.confirmations import confidence, confirmations
from stemma.features.staleness import staleness_by_symbol
from stemma.syntax.outline import Symbol

PRICE = Symbol("shop.py", "net_price")
RECORD = "#- docs/adr/0001-prices.md\n# Prices\n\nOnly `net_price` taxes an `amount`.\n"


def shop(parameters="amount", factor=1, docstring="The price of `amount`, before tax.", rate=1):
    return (
        f'#- shop.py\ndef net_price({parameters}):\n    """{docstring}"""\n'
        f"    return amount * {factor} * rate()\n\ndef rate():\n    return {rate}\n"
    )


def drift(project, more=""):
    project.commit("Start", shop() + more)
    project.commit("Take a coupon", shop("amount, coupon"))
    project.commit("Take a country", shop("amount, coupon, country"))


def staleness(project):
    return staleness_by_symbol(project.snapshot(), Job()).get(PRICE, 0)


def findings(project):
    return [(f.rule, f.path, f.span.line) for f in check(project.snapshot(), Job()).findings]


def test_changes_add_up_until_the_docstring_is_edited(project):
    project.commit("Start", shop())
    project.commit("Double", shop(factor=2))
    project.commit("Add a type", shop("amount: int", factor=2))
    project.commit("Take a coupon", shop("amount, coupon", factor=2))
    assert (staleness(project), findings(project)) == (0.4, [])
    project.commit("Take a country", shop("amount, coupon, country", factor=2))
    (finding,) = check(project.snapshot(), Job()).findings
    assert (finding.rule, finding.severity, finding.span.line) == (
        "stale-context",
        "information",
        1,
    )
    assert "changed 3 times" in finding.message
    assert "Take a country" in finding.notes[0].message
    project.write(shop("amount, coupon, country", 2, "The price with a coupon."))
    assert staleness(project) == 0
    project.commit("Explain")
    assert staleness(project) == 0


def test_a_text_that_names_no_parameter_outlives_only_so_many_signatures(project):
    project.write("#- docs/adr/0001-prices.md\n# Prices\n\nOnly `net_price` adds tax.\n")
    stale = []
    for parameters in "amount", "amount, a", "amount, a, b", "amount, a, b, c":
        project.commit("Change", shop(parameters, docstring="The price."))
        stale.append([path.rpartition(".")[2] for _, path, _ in findings(project)])
    assert stale == [[], [], ["md"], ["md", "py"]]


def test_a_change_of_a_neighbour_counts_by_half_if_its_scope_is_stated(project):
    project.commit("Start", shop())
    project.commit("Raise the rate", shop(rate=2))
    assert staleness(project) == 0
    project.commit("Raise it more\n\nScope: module", shop(rate=3))
    assert staleness(project) == 0.15
    project.commit("Set it centrally\n\nReason: architecture-change\nScope: system", shop(rate=4))
    assert staleness(project) == 0.8
    project.stemma("confirm", "net_price")
    assert staleness(project) == 0


@pytest.mark.parametrize(
    "listing",
    [
        ":param amount: In cents.\n    :param int coupon: Percent.",
        "Args:\n        amount (int): In cents.\n        coupon: Percent.",
        "Parameters\n    ----------\n    amount : int\n        In cents.\n    coupon : int",
    ],
)
def test_an_old_change_counts_only_if_the_text_is_seen_to_disagree(project, listing, monkeypatch):
    monkeypatch.setattr("stemma.decisions.recency._COMMITS", 1)
    monkeypatch.setattr("stemma.decisions.recency._SECONDS", 1)
    other = "\n\ndef tax({}):\n    'The tax.'\n"
    for parameters in ("amount, coupon", "amount, code", "amount, country"):
        text = f"The price.\n\n    {listing}\n    "
        project.commit("Change", shop(parameters, docstring=text) + other.format(parameters))
    project.commit("Much later")
    (finding,) = check(project.snapshot(), Job()).findings
    assert finding.message == (
        "`net_price` changed 2 times since its docstring was written (staleness 1.2). The text "
        "still names `coupon`, which it no longer takes, and lists the parameters, but not "
        "`country`."
    )


def test_a_class_is_stale_only_if_a_trailer_says_so(project):
    for members, trailer in ("abc", ""), ("bc", ""), ("c", ""), ("cd", "Scope: project"):
        assert findings(project) == []
        body = "".join(f"    def {name}(self): return '{name}'\n" for name in members)
        project.commit(f"Change\n\n{trailer}", f"#- cart.py\nclass Cart:\n    'A cart.'\n{body}")
    assert findings(project) == [("stale-context", "cart.py", 1)]


def test_a_text_that_names_what_the_code_no_longer_uses_is_stale_even_after_a_move(project):
    code = shop(docstring="Asks `rate` each time.")
    project.commit("Start", code)
    project.commit("Fix the rate", code.replace(" * rate()", " * 19"))
    project.git("mv", "shop.py", "prices.py")
    project.commit("Move")
    (finding,) = check(project.snapshot(), Job()).findings
    assert finding.message.endswith("The text still names `rate`, which it no longer uses.")


def test_a_change_that_was_undone_does_not_count(project):
    project.commit("Start", shop())
    project.commit("Take a coupon", shop("amount, coupon"))
    project.git("revert", "--no-edit", "HEAD")
    assert staleness(project) == 0


def test_a_record_goes_stale_in_its_own_file_and_is_confirmed_alone(project):
    drift(project, RECORD)
    in_code = ("stale-context", "shop.py", 1)
    assert findings(project) == [("stale-context", "docs/adr/0001-prices.md", 2), in_code]
    assert project.stemma("confirm", "ADR-1").exit_code == 0
    assert findings(project) == [in_code]


def test_a_confirmation_survives_a_squash_and_a_move_but_not_new_changes(project):
    drift(project)
    project.git("switch", "-qc", "topic")
    project.commit("Double", shop("amount, coupon, country", factor=2))
    project.stemma("confirm", "shop.py:2", "--note", "Read it again")
    project.commit("Confirm")
    project.git("switch", "-q", "main")
    project.git("merge", "--squash", "topic")
    project.commit("Squashed")
    assert staleness(project) == 0
    (confirmation,) = confirmations(project.snapshot(), PRICE, Job())
    assert (confirmation.by, confirmation.note) == ("author", "Read it again")
    project.commit("Triple", shop("amount, coupon, country", factor=3))
    assert (staleness(project), confirmations(project.snapshot(), PRICE, Job())) == (0.1, [])
    project.git("mv", "shop.py", "prices.py")
    project.commit("Move")
    assert staleness_by_symbol(project.snapshot(), Job()) == {Symbol("prices.py", "net_price"): 0.1}


def test_repeated_bugs_lower_confidence_until_someone_confirms(project):
    def figure():
        snapshot = project.snapshot()
        return confidence(snapshot, snapshot.history.lineage(PRICE, Job()), Job())

    project.commit("Start", shop())
    for factor in (2, 3, 4):
        project.commit("Fix a crash in prices", shop(factor=factor))
        assert bool(findings(project)) == (factor == 4)
    assert (figure(), findings(project)) == (0.35, [("low-confidence", "shop.py", 0)])
    assert project.stemma("check").exit_code == 0
    project.stemma("confirm", "net_price")
    assert (figure(), findings(project)) == (0.75, [])
    for factor in (5, 6):
        project.commit("Fix another crash", shop(factor=factor))
    assert figure() == 0.6


def test_the_fixes_of_one_pull_request_are_one(project):
    project.commit("Start", shop())
    project.git("switch", "-qc", "topic")
    for factor in (2, 3, 4):
        project.commit("Fix a crash in prices", shop(factor=factor))
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge pull request #9 from a/topic", "topic")
    assert findings(project) == []


@pytest.mark.parametrize(("words", "figure"), [(5, 0.4), (50, 0.5)])
def test_a_short_text_outlives_changes_that_it_never_spoke_of(project, words, figure):
    for count in range(6):
        parameters = ", ".join(["amount", *"ab"[:count]])
        project.commit("Take more", shop(parameters, count, docstring="Price " * words))
    assert (staleness(project), bool(findings(project))) == (figure, figure == 0.5)


def test_a_hint_is_one_line_unless_its_file_is_asked_for(project):
    project.commit("Start", shop())
    for rate in (2, 3, 4):
        project.commit("Fix the rate", shop(rate=rate))
    assert "hint[low-confidence]" in (brief := project.stemma("check").stdout)
    assert "Fix the rate" not in brief
    assert "Fix the rate" in project.stemma("check", "shop.py").stdout


def test_a_confirmation_outlives_the_method_of_its_behaviour_fingerprint(project):
    drift(project)
    claim = claim_of(project.snapshot(), "net_price", Job())
    pins = tuple(replace(pin, behaviour="by an older method") for pin in claim.pins)
    confirm(project.snapshot(), claim._replace(pins=pins))
    assert staleness(project) == 0
    project.commit("Double", shop("amount, coupon, country", factor=2))
    assert staleness(project) == 0.1


def test_a_whole_file_is_not_confirmed_to_no_effect(project):
    result = project.write(shop()).stemma("confirm", "shop.py")
    assert result.exit_code == 2 and "Name a function" in result.stderr
    assert not (project.root / ".stemma").exists()


def test_a_name_that_the_text_calls_past_is_no_disagreement(project):
    code = shop(docstring="Formerly `rate` had the last word.")
    project.commit("Start", code)
    project.commit("Drop the rate", code.replace(" * rate()", ""))
    assert staleness(project) == 0.1


@pytest.mark.parametrize(("error", "is_stale"), [("MissingKeyError", False), ("OSError", True)])
def test_an_exception_that_is_named_after_a_listed_one_is_listed(project, error, is_stale):
    code = '#- a.py\ndef get():\n    """Get it.\n\n    :raises KeyError: If none.\n    """\n'
    project.commit("Start", f"{code}    raise KeyError")
    project.commit("Raise another", f"{code}    raise {error}")
    assert bool(findings(project)) == is_stale
