import pytest

from stemma.core.job import Job
from stemma.decisions.confidence import UNEXPLAINED, WITH_RATIONALE
from stemma.decisions.stories.changelog import without_markup
from stemma.decisions.stories.messages import read_message
from stemma.decisions.stories.reasons import reason_of
from stemma.decisions.versions import Reason
from stemma.git.commit import Commit
from stemma.git.forge import forge_at
from stemma.syntax.outline import Symbol


def newest(project, name="load"):
    return project.snapshot().history.lineage(Symbol("a.py", name), Job()).versions[0]


def changed(project, message, more=""):
    project.commit("Add", "#- a.py\ndef load(): return 1\n#- CHANGES.rst\n- The first release.\n")
    project.commit(message, f"#- a.py\ndef load(): return 2\n{more}")
    return newest(project)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("Accept path objects. This fixes #12", Reason.CODE_CHANGE),
        ("Return a tuple instead of a list", Reason.DESIGN_DECISION),
        ("Fix typing of the loader", Reason.REFACTORING),
        ("Split the app into two layers", Reason.ARCHITECTURE_CHANGE),
        ("Drop support for Python 3.8", Reason.REQUIREMENTS_CHANGE),
        ("Retry twice\n\nIt turns out that once is too few.", Reason.LEARNING),
        ("Send the header according to the HTTP spec", Reason.RETRIEVAL_ENHANCEMENT),
        ("Address review comments", Reason.TEAM_INPUT),
        ("Fix #12: crash on an empty file", Reason.BUG_DISCOVERY),
        ("Speed up parsing", Reason.PERFORMANCE_INSIGHT),
        ("Fix the check\n\nThis is CVE-2023-30861.", Reason.SECURITY_REVIEW),
        ("Fix type errors that a new checker flags", Reason.REFACTORING),
        ("fix(type): correct the overrides", Reason.REFACTORING),
        ("Add a shop (#4)\n\n* Start\n\n* Apply suggestions from code review", Reason.CODE_CHANGE),
        ("Avoid an infinite loop on empty chunks", Reason.BUG_DISCOVERY),
        ("Read requirement files", Reason.CODE_CHANGE),
        ("Convert to f-strings", Reason.REFACTORING),
        ("Keep the quotes of an f-string", Reason.CODE_CHANGE),
        ("Accept Mac style newlines", Reason.CODE_CHANGE),
        ("Fix black", Reason.REFACTORING),
        ("✨ feat(config): explain a wrong value", Reason.CODE_CHANGE),
        ("chore: fix what the new hooks flag", Reason.REFACTORING),
        ("Merge commit from fork\n\n* Limit the size of an answer", Reason.SECURITY_REVIEW),
        ("Fix type coercion of flags", Reason.BUG_DISCOVERY),
        ("Fix a crash\n\nReason: team input", Reason.TEAM_INPUT),
    ],
)
def test_reasons(message, reason):
    assert reason_of(Commit("0" * 40, (), "", "", 0, message), "", "") == reason


def test_bookkeeping_is_not_prose():
    message = read_message(
        "Fix #12: Accept paths (#13)\n\nCloses #12\n\nCallers have them\nanyway.\n\n"
        "* One item\n(cherry picked from commit abc)\nSigned-off-by: Author A <a@example.invalid>"
    )
    assert message.summary == "Accept paths"
    assert message.paragraphs == ("Callers have them anyway.", "One item")


@pytest.mark.parametrize(
    "message",
    [
        "Merge commit from fork\n\n* Accept paths\n\n* Add a test",
        "[project @ a@example.invalid-2006]\nAccept paths",
        "[svn r12] Accept paths",
    ],
)
def test_what_a_tool_wrote_is_no_summary(message):
    assert read_message(message).summary == "Accept paths"


@pytest.mark.parametrize(
    "aside",
    [
        "Also tidied the imports of several other modules.",
        "Add tests and comments for how a variable goes missing.",
        "Merge pull request #63 from someone/branch with spaces",
    ],
)
def test_an_aside_is_no_rationale(project, aside):
    assert changed(project, f"Return 2\n\n{aside}").story.rationale is None


def test_the_body_is_quoted_where_it_says_why(project):
    why = "Otherwise a missing variable breaks every test."
    version = changed(project, f"Return 2\n\nThe loader now gives another number.\n\n{why}")
    assert version.story.rationale == (why, "commit")
    assert version.confidence == WITH_RATIONALE


@pytest.mark.parametrize("last", ["Let load count from two", "Let others count from two"])
def test_the_list_of_a_squashed_branch_is_quoted_only_where_it_names_the_symbol(project, last):
    others = [f"Move the {part} to avoid an import cycle" for part in ("cart", "page", "mail")]
    rationale = changed(project, "\n\n* ".join(["Add a shop", *others, last])).story.rationale
    assert rationale == ((last, "commit") if "load" in last else None)


def test_nothing_is_quoted_that_only_repeats_the_subject(project):
    version = changed(
        project, "Return a bigger number\n\nThis returns a bigger number.\n\nFixes #1"
    )
    assert (version.story.rationale, version.confidence) == (None, UNEXPLAINED)


def test_the_changelog_line_about_the_symbol_is_quoted(project):
    changelog = """#- CHANGES.rst
Bugs fixed
----------

- Colours are brighter on old terminals.
- :func:`~a.load` gives ``2`` where a variable
  is missing. :issue:`46`
- The first release.
"""
    version = changed(project, "Tweak", changelog)
    assert version.story.rationale == ("`load` gives `2` where a variable is missing", "changelog")
    assert [reference.label for reference in version.story.references] == ["#46"]
    assert version.reason == Reason.BUG_DISCOVERY


def test_a_news_fragment_is_quoted(project):
    story = changed(
        project, "Tweak", "#- changelog/77.bugfix.rst\nLoading works on empty files."
    ).story
    assert (story.rationale.text, story.references[0].label) == (
        "Loading works on empty files",
        "#77",
    )


def test_the_pull_request_speaks_for_a_commit_that_does_not(project):
    project.commit("Add", "#- a.py\ndef load(): return 1")
    project.git("remote", "add", "origin", "git@github.com:owner/project.git")
    project.git("checkout", "-qb", "topic")
    commit = project.commit("wip", "#- a.py\ndef load(): return 2")
    project.git("checkout", "-q", "main")
    text = "Merge pull request #9 from a/topic\n\nCount from two\n\nZero and one are both reserved."
    project.git("merge", "-q", "--no-ff", "-m", text, "topic")
    story = newest(project).story
    assert (story.summary, story.rationale) == (
        "Count from two",
        ("Zero and one are both reserved.", "merge"),
    )
    assert story.references == (("#9", "https://github.com/owner/project/issues/9"),)
    assert story.url == f"https://github.com/owner/project/commit/{commit}"


def test_trailers_state_things_outright(project):
    trailers = "Reason: security\nScope: system\nConfidence: 40%\nRationale: One is\n  guessable."
    version = changed(project, f"Tidy up\n\n{trailers}")
    assert (version.reason, version.scope, version.confidence) == ("security-review", "system", 0.4)
    assert version.story.rationale == ("One is guessable.", "trailer")


def test_trailers_that_make_no_sense_are_passed_over(project):
    version = changed(project, "Return 2\n\nScope: galaxy\nConfidence: 7")
    assert (version.scope, version.confidence) == ("local", UNEXPLAINED)


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("https://user:token@github.com/a/b.git", "https://github.com/a/b/commit/1"),
        ("ssh://git@gitlab.example:2222/a/b/c.git", "https://gitlab.example/a/b/c/-/commit/1"),
        ("git@bitbucket.org:a/b", "https://bitbucket.org/a/b/commits/1"),
        ("git@ssh.dev.azure.com:v3/a/b/c", "https://dev.azure.com/a/b/_git/c/commit/1"),
        ("http://forge.example:3000/a/b)x/", "http://forge.example:3000/a/b%29x/commit/1"),
        ("/srv/git/a/b.git", None),
        ("C:\\git\\a", None),
    ],
)
def test_forge_pages(remote, page):
    forge = forge_at(remote)
    assert (forge and forge.commit_url("1")) == page


@pytest.mark.parametrize("item", ["Better wording, try both ways", "Avoid zero, which is reserved"])
def test_an_item_of_a_short_squash_is_quoted_only_if_it_says_why(project, item):
    rationale = changed(
        project, f"Count from two (#4)\n\n* Count from two\n\n* {item}"
    ).story.rationale
    assert rationale == ((item, "commit") if "Avoid" in item else None)


def test_a_credit_leaves_no_stump_and_a_linked_issue_is_listed_once(project):
    fragment = "#- changelog/77.bugfix.rst\nLoading works on empty files - by :user:`a`."
    story = changed(project, "Tweak\n\nhttps://forge.example/a/b/issues/77", fragment).story
    assert story.rationale.text == "Loading works on empty files"
    assert [reference.label for reference in story.references] == ["#77"]


def test_a_chore_in_a_squash_is_not_quoted_though_it_says_why(project):
    message = "Count from two (#4)\n\n* Count from two\n\n* Cast the result to avoid mypy errors"
    assert changed(project, message).story.rationale is None


def test_an_issue_in_the_middle_of_an_entry_leaves_no_gap():
    assert without_markup("It is gone (:issue:`8`). Use ``b``.") == "It is gone. Use `b`."
