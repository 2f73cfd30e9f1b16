import random

from stemma.git.log import Log, read_log
from stemma.git.repository import find_repository


def test_a_log_that_is_brought_up_to_date_equals_a_fresh_one(project):
    chance, tips = random.Random(3), [project.commit("Start", "#- a.py\n0")]
    for number in range(14):
        project.git("checkout", "-q", "--detach", chance.choice(tips[-3:]))
        if number % 4 == 3:
            project.git("merge", "-q", "--no-commit", "-X", "theirs", chance.choice(tips))
        tips.append(project.commit(f"Step {number}", f"#- {chance.choice('abcde')}.py\n{number}"))
    repository, log = find_repository(project.root), None
    for tip in chance.sample(tips, len(tips)):
        log = read_log(repository, tip, log and Log.loads(repository, log.dumps()))
        fresh = read_log(repository, tip)
        assert {path: log.touches(path) for path in log.paths} == {
            path: fresh.touches(path) for path in fresh.paths
        }
        ancestors = set(project.git("rev-list", fresh.ids[len(fresh.ids) // 2]).split())
        assert {
            id for id in log.ids if log.is_ancestor(id, log.ids[len(log.ids) // 2])
        } == ancestors
