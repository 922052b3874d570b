import time

from cudafit.install import background, locks
from cudafit.install.step import Step


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_work_goes_on_without_the_locks_of_its_starter(tmp_path):
    def work(step):
        (tmp_path / "started").touch()
        wait_for(tmp_path / "go")
        (tmp_path / step.plan["name"]).touch()

    with open(tmp_path / "lock", "w") as held:
        assert locks.try_lock(held)
        background.start(Step({"name": "done"}), work)
    wait_for(tmp_path / "started")
    with open(tmp_path / "lock") as again:
        assert locks.try_lock(again)
    (tmp_path / "go").touch()
    wait_for(tmp_path / "done")
