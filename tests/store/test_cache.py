import contextlib
import sqlite3
from pathlib import Path

import psutil
import pytest

from stemma.store.cache import Cache


def test_another_process_would_find_what_was_put(tmp_path):
    Cache(tmp_path / "c").put_many("shelf", {f"key{n}": b"%d" % n for n in range(1200)})
    found = Cache(tmp_path / "c").get_many("shelf", [f"key{n}" for n in range(1100, 1300)])
    assert found == {f"key{n}": b"%d" % n for n in range(1100, 1200)}
    assert Cache(tmp_path / "c").get("other", "key1") is None


def test_a_changed_value_is_a_miss(tmp_path):
    cache = Cache(tmp_path / "c")
    cache.put("shelf", "key", b"right")
    with contextlib.closing(sqlite3.connect(cache.file)) as database, database:
        database.execute("UPDATE entries SET value = ?", [b"wrong"])
    assert cache.get("shelf", "key") is None


@pytest.mark.parametrize("sound_bytes", [0, 4096], ids=["header", "pages"])
def test_a_garbled_file_is_rebuilt_with_one_warning(tmp_path, caplog, monkeypatch, sound_bytes):
    def unlink_as_on_windows(file, unlink=Path.unlink):
        if str(file.resolve()) in (held.path for held in psutil.Process().open_files()):
            raise PermissionError(file)
        unlink(file)

    monkeypatch.setattr(Path, "unlink", unlink_as_on_windows)
    cache = Cache(tmp_path / "c")
    with contextlib.closing(sqlite3.connect(cache.file)) as database:
        database.execute("CREATE TABLE entries (shelf, key, checksum, value)")
    data = cache.file.read_bytes()
    cache.file.write_bytes(data[:sound_bytes].ljust(len(data), b"?"))
    assert cache.get("shelf", "key") is None
    cache.put("shelf", "key", b"value")
    assert cache.get("shelf", "key") == b"value"
    assert ["being rebuilt" in message for message in caplog.messages] == [True]


def test_a_folder_that_cannot_be_made_costs_only_speed(tmp_path, caplog):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "c")
    cache.put("shelf", "key", b"value")
    assert cache.get("shelf", "key") is None
    assert ["STEMMA_CACHE_DIR" in message for message in caplog.messages] == [True]


def test_a_full_cache_drops_what_was_written_first(tmp_path, monkeypatch):
    monkeypatch.setattr("stemma.store.cache._MOST_BYTES", 200_000)
    cache = Cache(tmp_path / "c")
    for number in range(100):
        cache.put("shelf", str(number), bytes(10_000))
    kept = cache.get_many("shelf", map(str, range(100)))
    assert 5 < len(kept) < 20
    assert kept.keys() == set(map(str, range(100 - len(kept), 100)))
