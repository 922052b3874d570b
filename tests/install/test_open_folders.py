"""A step refuses at its start where others can write to a place that the run is going to use."""

import pytest
from cudafit.install import step


@pytest.mark.parametrize("folder", ["/usr/local", "/opt", "/var/cache"])
def test_the_first_step_refuses(run, folder):
    run.machine.path(folder).mkdir(exist_ok=True)
    run.machine.path(folder).chmod(0o777)
    result = step._perform(run.context(check_mode=True), lambda context: pytest.fail("it ran"), True, False)
    assert result["findings"][0]["code"] == "untrusted-path" and f"can write to {folder}." in result["msg"]
