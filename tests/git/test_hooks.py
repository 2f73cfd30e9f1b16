def test_a_hook_may_run_stemma_in_a_subfolder(project, monkeypatch):
    first = project.commit("Add tax", "#- shop/tax.py\ndef rate(): return 1\n")
    monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
    told = project.stemma("why", "tax.py::rate", cwd="shop").stdout
    assert "shop/tax.py:1" in told
    assert first[:8] in told
