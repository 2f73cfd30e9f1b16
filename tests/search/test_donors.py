"""What search gives to patch synthesis."""

import sys

from stemma.synthesis.models import ScriptedModel

USERS = """
    #- users.py
    def find_user(users, name):
        return users.get(name)
    #- groups.py
    def find_group(groups, label):
        label = label.partition("@")[0].casefold()
        return groups.get(label)
    #- test_users.py
    from users import find_user

    def test_find():
        users = {"a": 1, "b": 2}
        assert [find_user(users, name) for name in ("A@x", "b@yy", "B", "c")] == [1, 2, 2, None]
"""


def test_a_similar_function_is_material_for_edits_and_context_for_a_model(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr("stemma.synthesis.search._RIVALS", 5)
    monkeypatch.setattr("stemma.synthesis.fuzzing._INPUTS", 0)
    model = ScriptedModel(["I cannot tell."])
    monkeypatch.setattr("stemma.features.fix.model_for", lambda _: model)
    options = "--trust", "--apply", "--budget", "300", "--python", sys.executable
    result = project.write(USERS).stemma("fix", *options)
    assert "borrowed code" in result.stderr
    assert 'name = name.partition("@")[0].casefold()' in project.read("users.py")
    assert "def find_group" in model.prompts[0].user
    assert "users.py::find_user, groups.py::find_group" in result.stderr
