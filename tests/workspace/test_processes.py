import time
from functools import partial

import pytest

from stemma.core.job import Cancelled, Job
from stemma.store.cache import Cache
from stemma.workspace.processes import ProcessWorkers

BUSY = """
import pathlib, time
pathlib.Path({started!r}).touch()
for _ in range(3000):
    time.sleep(0.01)
"""


def test_closing_interrupts_the_work_in_hand(tmp_path):
    workers, started = ProcessWorkers(), tmp_path / "started"
    busy = workers.submit(exec, BUSY.format(started=str(started)))
    while not (started.exists() or busy.done()):
        time.sleep(0.02)
    workers.close()
    with pytest.raises(Cancelled):
        busy.result()


def test_workers_do_not_repeat_that_the_cache_is_unusable(tmp_path, capfd):
    (tmp_path / "file").touch()
    workers, cache = ProcessWorkers(), Cache(tmp_path / "file" / "cache.sqlite3")
    assert workers.submit(partial(cache.get, "shelf"), "key").result() is None
    workers.close()
    assert capfd.readouterr().err == ""


def test_many_batches_leave_room_for_urgent_work():
    workers, handed_out = ProcessWorkers(), []

    def batches():
        for number in range(200):
            handed_out.append(number)
            yield -number

    workers.count = 1
    results = workers.map(abs, batches(), Job())
    assert next(results) == 0
    assert len(handed_out) <= 2
    assert list(results) == list(range(1, 200))
    workers.close()
