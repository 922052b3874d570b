import os
import pwd
import time
from pathlib import Path

import pytest
from cudafit.base.findings import CudafitError
from cudafit.proof import account
from cudafit.proof.commands import parse_commands, run_commands
from cudafit.proof.device_check import check_devices


@pytest.fixture(autouse=True)
def fresh_accounts():
    account.account.cache_clear()
    yield
    account.account.cache_clear()


def problems(*entries):
    rows, findings = run_commands(parse_commands(entries), "")
    assert [row["passed"] for row in rows].count(False) == len(findings)
    return [finding.message for finding in findings]


def test_a_command_sees_the_exported_environment_and_its_folder(tmp_path, monkeypatch):
    (tmp_path / "environment").write_text("# written by cudafit\nXLA_TARGET=cuda12\n")
    monkeypatch.setattr(account, "EXPORTED", tmp_path / "environment")
    assert problems({"cmd": "printenv XLA_TARGET", "expect": "cuda12"}) == []
    assert problems({"cmd": "cat environment", "chdir": str(tmp_path)}) == []


def test_no_shell_sees_the_text(tmp_path):
    assert problems({"cmd": f"echo $HOME '$(touch {tmp_path}/x)' '|'", "expect": "$HOME $(touch"}) == []
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("sh -c 'echo no cuda >&2; exit 3'", "exited 3: no cuda"),
        ({"cmd": ["echo", "host"], "expect": "cuda", "name": "EXLA"}, "`EXLA` failed: it did not print 'cuda': host"),
        ("no-such-program", "no-such-program: No such file"),
        ({"cmd": "true", "chdir": "/no/such/folder"}, "/no/such/folder"),
    ],
)
def test_a_failure_says_how(entry, text):
    assert text in problems(entry)[0]


def test_a_command_that_hangs_is_stopped_with_its_children(tmp_path):
    entry = {"cmd": ["sh", "-c", "sleep 60 & echo $! >child; wait"], "chdir": str(tmp_path), "timeout": 0.5}
    assert "stopped after 0.5 s" in problems(entry)[0]
    command = Path("/proc", (tmp_path / "child").read_text().strip(), "cmdline")
    deadline = time.monotonic() + 10
    while command.exists() and command.read_text():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    "entry", ["", 5, "a | b", "echo 'open", {"command": "true"}, {"cmd": "true", "timeout": "long"}, {"cmd": []}]
)
def test_a_bad_entry_is_refused(entry):
    with pytest.raises(CudafitError, match="Entry 2 of cuda_verify_commands"):
        parse_commands(["true", entry])


def test_an_unknown_user_is_refused():
    with pytest.raises(CudafitError, match="no user 'no-such-user'"):
        problems({"cmd": "true", "user": "no-such-user"})


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change the user")
def test_a_command_runs_as_the_named_user_without_roots_variables(monkeypatch):
    monkeypatch.setenv("ROOTS_SECRET", "1")
    uid = pwd.getpwnam("nobody").pw_uid
    assert (
        problems({"cmd": "sh -c 'echo $(id -u)/$USER/$ROOTS_SECRET/'", "user": "nobody", "expect": f"{uid}/nobody//"})
        == []
    )


def test_a_failed_command_fails_the_host_and_none_runs_on_a_broken_gpu(simulate):
    host = simulate()
    assert host.run(check_devices, options={"commands": ["false"]})["codes"] == [("error", "command-failed")]
    host.faults("program 209")
    assert host.run(check_devices, options={"commands": ["false"]})["commands"] == []
