import time

import pytest
from cudafit.base.findings import CudafitError, Finding
from cudafit.install import background, head_start, locks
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


@pytest.mark.parametrize(
    ("failures", "attempts"), [(["package-conflict"], 2), (["package-conflict"] * 9, 4), (["download-failed"], 1)]
)
def test_a_head_start_outlasts_a_passing_conflict_and_leaves_other_faults_to_the_layer(monkeypatch, failures, attempts):
    calls = []

    def fetch(step, layer):
        calls.append(layer)
        if len(calls) <= len(failures):
            raise CudafitError(Finding(failures[len(calls) - 1], "It failed.", "run again."))

    monkeypatch.setattr(head_start.downloads, "fetch", fetch)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    head_start.fetch(Step({}), "toolkit")
    assert calls == ["toolkit"] * attempts
