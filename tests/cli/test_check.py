import json

import pytest

from tests.support.project import Project

RECORD = "docs/adr/0001-tax.md"


@pytest.fixture
def stale(project):
    """One warning in a record and one in a docstring."""
    archive = '''
        #- tax.py
        def flat_rate(): ...
        #- bill.py
        def bill():
            """Like `flat_rate`."""
        #- docs/adr/0001-tax.md
        # Tax

        Für all of
        Europe, é `flat_rate`.
    '''
    project.commit("Start", archive)
    project.commit("Drop \x1b[31m[it](x)", "#- tax.py\n")
    return project


def paths(project, *args):
    return [finding["path"] for finding in project.stemma_json("check", *args)["findings"]]


def test_text_json_and_sarif_agree(stale):
    text = stale.stemma("check", "docs")
    assert text.exit_code == 1
    assert text.stdout.startswith(f"{RECORD}:4:12: warning[stale-reference] `flat_rate` no longer")
    assert "\x1b" not in text.stdout
    assert text.stdout.endswith(f"`stemma confirm {RECORD}:4`\n\n1 warning.\n")
    (finding,) = json.loads(stale.stemma("check", "--format", "json", RECORD).stdout)["findings"]
    assert (finding["line"], finding["column"], finding["severity"]) == (4, 12, "warning")
    (run,) = json.loads(stale.stemma("check", "--format", "sarif", RECORD).stdout)["runs"]
    (result,) = run["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": RECORD},
        "region": {"startLine": 4, "startColumn": 12, "endLine": 4, "endColumn": 21},
    }
    assert r"\[it\]" in result["message"]["text"]
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]


def test_since_keeps_what_changed_and_what_follows_from_it(stale):
    assert paths(stale, "--since", "HEAD~") == ["bill.py", RECORD]
    assert paths(stale, "--since", "HEAD") == []
    stale.write(f"#- bill.py\nimport os\n{stale.read('bill.py')}")
    assert paths(stale, "--since", "HEAD") == ["bill.py"]
    result = stale.stemma("check", "--since", "nowhere")
    assert (result.exit_code, "There is no revision `nowhere`" in result.stderr) == (2, True)


def test_a_baseline_hides_old_findings_even_when_they_move(stale):
    assert stale.stemma("check", "--accept", "docs").exit_code == 0
    assert paths(stale) == ["bill.py"]
    stale.stemma("check", "--accept", "bill.py")
    stale.write(f"#- bill.py\n# See ADR-9.\n\n{stale.read('bill.py')}")
    assert [f["rule"] for f in stale.stemma_json("check")["findings"]] == ["broken-citation"]
    stale.write("#- .stemma/baseline.json\n<<<<<<<")
    assert "is damaged" in stale.stemma("check").stderr
    assert stale.stemma("check", "--accept").exit_code == 2


def test_rules_can_be_tuned(stale):
    stale.write("#- pyproject.toml\n[tool.stemma.check]\nignore = ['docs']\n")
    assert paths(stale) == ["bill.py"]
    stale.write("#- pyproject.toml\n[tool.stemma.check.rules]\nstale-reference = 'hint'\n")
    result = stale.stemma("check")
    assert (result.exit_code, result.stdout.endswith("2 hints.\n")) == (0, True)
    stale.write("#- pyproject.toml\n[tool.stemma.check.rules]\nstale-reference = 'off'\n")
    assert stale.stemma("check").stdout == "No findings.\n"


def test_markers_suppress_findings(stale):
    for path, old, new, is_suppressed in [
        ("bill.py", "bill():", "bill():  # stemma: ignore", True),
        ("bill.py", '."""', '."""  # stemma: ignore[low-confidence, stale-reference]', True),
        ("bill.py", "bill():", "bill():  # stemma: ignore[stale-context]", False),
        ("bill.py", "def", "# stemma: ignore-file\n\n\ndef", True),
        ("bill.py", "def", "# stemma: ignore\n\n\ndef", False),
        (RECORD, "Für", "<!-- stemma: ignore -->\n\nFür", True),
        (RECORD, "# Tax", "<!-- stemma: ignore -->\n# Tax", False),
    ]:
        before = stale.read(path)
        stale.write(f"#- {path}\n{before.replace(old, new)}")
        assert (path not in paths(stale)) == is_suppressed, new
        stale.write(f"#- {path}\n{before}")


def test_a_reference_can_be_confirmed(stale):
    assert stale.stemma("confirm", f"{RECORD}:4").exit_code == 0
    assert paths(stale) == ["bill.py"]
    stale.stemma("confirm", "bill")
    assert paths(stale) == []
    assert "There is no record ADR-9" in stale.stemma("confirm", "ADR-9").stderr


@pytest.mark.parametrize(
    ("option", "notice"), [("--depth=1", "History is cut"), ("--filter=blob:none", "--no-filter")]
)
def test_an_incomplete_clone_says_so(stale, tmp_path, option, notice):
    stale.git("config", "uploadpack.allowFilter", "true")
    stale.git("clone", "-q", option, stale.root.as_uri(), str(tmp_path / "clone"))
    result = Project(tmp_path / "clone").stemma("check")
    assert (result.exit_code, notice in result.stderr) == (0, True)
    assert "fatal" not in result.stderr


def test_before_the_first_commit_citations_are_checked(project):
    project.write("#- docs/adr/0001-tax.md\n# Tax\n#- bill.py\n# ADR-2\n").git("init")
    result = project.stemma("check", "--since", "HEAD")
    assert (result.exit_code, "no commits yet" in result.stderr) == (1, True)


def test_a_fix_can_be_undone(project):
    body = "(amount):\n    return round(amount * 100 + 0.5)\n"
    project.commit("Start", f"#- pay.py\ndef round_total{body}#- bill.py\n# See `round_total`.\n")
    project.commit("Rename", f"#- pay.py\ndef to_cents{body}")
    project.stemma("check", "--fix")
    assert "to_cents" in project.read("bill.py")
    assert project.stemma("undo").exit_code == 0
    assert "round_total" in project.read("bill.py")
