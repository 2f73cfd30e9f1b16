import random

from stemma.core.job import Job
from stemma.core.workers import Workers
from stemma.graph.lanes import in_lanes


def test_each_file_is_done_once_whatever_the_sizes():
    chance, workers = random.Random(0), Workers()
    for _ in range(200):
        workers.count = chance.randint(1, 9)
        sizes = {f"{n:02}": chance.choice([0, 9_000, 10**7]) for n in range(chance.randrange(40))}
        done = in_lanes(sizes, lambda batch: workers.submit(list, batch), workers, Job())
        assert sorted(done) == [(path, path) for path in sizes]
