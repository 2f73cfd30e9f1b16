from concurrent.futures import ThreadPoolExecutor

import pytest

from stemma.core.errors import StemmaError
from stemma.store.log import Log


def test_a_line_cut_short_by_a_crash_loses_no_other(tmp_path):
    log = Log(tmp_path)
    log.append("note", "first", {})
    with (tmp_path / "log.jsonl").open("ab") as file:
        file.write(b'{"format":1,"id":"\xff')
    log.append("note", "second \ud800", {"text": ["\ud800"]})
    assert [entry.summary for entry in log.entries()] == ["first", "second ?"]


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Log(tmp_path).append("note", str(n), {"x": "x" * 9999}), range(12)))
    assert sorted(int(entry.summary) for entry in Log(tmp_path).entries()) == list(range(12))


def test_a_log_survives_an_editor_that_adds_a_mark_and_other_line_ends(tmp_path):
    Log(tmp_path).append("note", "first", {})
    file = tmp_path / "log.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert [entry.summary for entry in Log(tmp_path).entries()] == ["first"]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "log.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(StemmaError, match="newer Stemma"):
        Log(tmp_path).entries()


def test_a_damaged_text_is_never_handed_out(tmp_path):
    key = Log(tmp_path).keep(b"text")
    assert Log(tmp_path).kept(key) == b"text"
    (tmp_path / "texts" / key).write_bytes(b"tax")
    with pytest.raises(StemmaError, match="damaged"):
        Log(tmp_path).kept(key)
