import pytest


@pytest.fixture(autouse=True)
def no_file_is_skipped(caplog):
    """Indexing survives its own faults, so a test must look for the warning."""
    yield
    assert not [r for r in caplog.get_records("call") if "call graph lacks" in r.getMessage()]
