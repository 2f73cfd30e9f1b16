import time

import pytest

from stemma.core.job import Cancelled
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
