"""With this machine's real bash."""

import os

import pytest
from cudafit.base.findings import CudafitError
from cudafit.host import login
from cudafit.host.machine import Machine
from cudafit.host.process import User
from cudafit.probe import login as probed


def log_in(home, bashrc, shell="/bin/bash"):
    (home / ".bash_profile").write_text("export CUDA_HOME=/from/profile\n. ~/.bashrc\n")
    (home / ".bashrc").write_text(f"case $- in *i*) ;; *) return ;; esac\n{bashrc}\n")
    machine = Machine()
    machine.environment = {}
    user = User("someone", os.geteuid(), os.getegid(), str(home), shell)
    return probed.log_in(machine, user, container=False).variables, machine.unreadable


@pytest.mark.parametrize("shell", ["/bin/bash", "/usr/sbin/nologin"])
def test_exports_for_interactive_shells_count_and_secrets_are_not_kept(tmp_path, shell):
    variables, unreadable = log_in(tmp_path, "export LD_LIBRARY_PATH='/a b:/c' API_TOKEN=1", shell)
    assert (variables["LD_LIBRARY_PATH"], variables["CUDA_HOME"], unreadable) == ("/a b:/c", "/from/profile", [])
    assert "API_TOKEN" not in variables
    assert sorted(path.name for path in tmp_path.iterdir()) == [".bash_profile", ".bashrc"]


@pytest.mark.parametrize("bashrc", ["exec true", "sleep 600"])
def test_an_interactive_shell_that_never_answers_falls_back_to_the_login_shell(tmp_path, monkeypatch, bashrc):
    monkeypatch.setattr(login, "_SHELL_SECONDS", 2)
    variables, unreadable = log_in(tmp_path, bashrc)
    assert variables["CUDA_HOME"] == "/from/profile"
    assert unreadable == ["the environment of the user's interactive shell"]


def test_under_sudo_the_user_is_whoever_ran_it(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv("SUDO_UID", "1")
    assert login.find_user(None).uid == 1
    assert login.find_user("root").uid == 0


def test_users_that_cannot_be_looked_at(monkeypatch):
    with pytest.raises(CudafitError, match="no user 'no such'"):
        login.find_user("no such")
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    with pytest.raises(CudafitError, match="Only root"):
        login.find_user("root")
    assert login.find_user(None).uid == 54321
