import os
import time

import pytest

from stemma.core.folders import workspace_key
from stemma.store.tidying import note_use


@pytest.fixture
def used(tmp_path):
    def used(name, build, days_ago=0):
        (root := tmp_path / name).mkdir(exist_ok=True)
        note_use(folder := tmp_path / "cache" / workspace_key(root) / build, root)
        os.utime(folder / "workspace", (then := time.time() - days_ago * 86400, then))
        return folder

    return used


def test_all_of_a_deleted_workspace_goes_and_nothing_else(tmp_path, used):
    gone, elsewhere, idle = used("gone", "1", 5), used("elsewhere", "1"), used("idle", "1", 400)
    (vectors := tmp_path / "cache" / "vectors" / gone.parent.name).mkdir(parents=True)
    foreign = tmp_path / "cache" / "other program" / "data" / "workspace"
    foreign.parent.mkdir(parents=True)
    foreign.write_text("/absent")
    os.utime(foreign, (0, 0))
    (tmp_path / "gone").rmdir()
    (tmp_path / "elsewhere").rmdir()
    used("shop", "1")
    assert [p for p in (gone.parent, vectors, elsewhere, idle, foreign) if p.exists()] == [
        elsewhere,
        idle,
        foreign,
    ]


def test_older_builds_go(used):
    builds = [used("shop", "1", 40), used("shop", "2", 4)]
    assert [build.exists() for build in builds] == [False, True]
    builds += [used("shop", "3", 3), used("shop", "4", 2), used("shop", "5")]
    assert [build.name for build in builds if build.exists()] == ["3", "4", "5"]
