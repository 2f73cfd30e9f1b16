import json
import sys

from stemma.core.extras import has_extra
from tests.contract.surface import FROZEN, surface


def test_nothing_has_left_the_contract_and_no_name_has_joined_it_unrecorded(project, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    frozen = {part: set(names) for part, names in json.loads(FROZEN.read_text()).items()}
    if not has_extra("cypher"):
        frozen["json"] = {key for key in frozen["json"] if not key.startswith("query.")}
    for part, present in surface(project).items():
        assert frozen[part] - present == set(), f"this breaks programs that use the {part}"
        if part != "json":
            assert present - frozen[part] == set(), "run `python -m tests.contract.surface`"
