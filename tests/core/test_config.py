import pytest

from stemma.core.config import load_config


def configure(project, toml, editor=None, encoding="utf-8"):
    (project.root / "pyproject.toml").write_bytes(toml.encode(encoding))
    return load_config(project.root, editor)


def test_the_editor_overrides_the_project_which_overrides_the_user(project, own_folders):
    user_file = own_folders / "config/stemma/config.toml"
    user_file.parent.mkdir(parents=True)
    user_file.write_text("jedi = false\n[check]\nstaleness = 1\nconfidence = 0.1\n")
    toml = "[tool.stemma.check]\nstaleness = 2\nconfidence = 0.2\n"
    settings, problems = configure(project, toml, {"check": {"confidence": 0.3}})
    assert (settings.jedi, settings.check.staleness, settings.check.confidence) == (False, 2, 0.3)
    assert not problems


def test_a_repository_cannot_name_a_program_or_an_address(project):
    toml = """
        [tool.stemma]
        python = "./evil"
        model = { provider = "ollama", name = "x", url = "http://example.invalid" }
    """
    settings, problems = configure(project, toml)
    assert (settings.python, settings.model) == (None, None)
    assert len(problems) == 2 and "`python` is ignored" in problems[0]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("Exclude = []", "Did you mean `exclude`?"),
        ("check.rules.stale_reference = 'off'", "Did you mean `check.rules.stale-reference`?"),
        ("check.rules.stale-context = 'HINT'", "`information`, `hint`, `off`."),
        ("fix.budget = 'long'", "Expected `float`, got `str`."),
    ],
)
def test_a_wrong_setting_is_named_and_the_others_apply(project, line, advice):
    settings, (problem,) = configure(project, f"[tool.stemma]\njedi = false\n{line}\n")
    assert advice in problem
    assert settings.jedi is False


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_open_as_windows_saves_them(project, encoding):
    settings, problems = configure(project, "[tool.stemma]\r\njedi = false\r\n", encoding=encoding)
    assert (settings.jedi, problems) == (False, ())


def test_broken_toml_leaves_the_defaults(project):
    settings, (problem,) = configure(project, "[tool.stemma\n")
    assert "cannot be read" in problem and settings.jedi


def test_a_warning_about_a_setting_cannot_steer_the_terminal(project):
    project.write('#- pyproject.toml\n[tool.stemma]\n"\\u001b]0;title" = 1\n')
    warning = project.stemma("records").stderr
    assert "`\ufffd]0;title` is ignored" in warning


def test_settings_that_nest_without_end_are_passed_over(project):
    project.write(f"#- pyproject.toml\nx = {'[' * 5000}\n")
    assert "cannot be read" in load_config(project.root).problems[0]
