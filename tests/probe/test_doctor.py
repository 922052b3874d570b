"""playbooks/doctor.yml, as a user runs it."""

import json
import subprocess

import pytest

from testbed import hosts

from .tree import K80


def doctor(folder, *arguments):
    command = ["ansible-playbook", hosts.ROOT / "playbooks/doctor.yml", *arguments]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, env=hosts.controller_environment(), text=True, **streams)


def test_a_snapshot_from_a_windows_editor_is_checked_without_its_host(bare):
    bare.add_gpu(K80)
    bare.add_driver(load=False)
    snapshot = bare.snapshot()
    snapshot["gpus"][0]["name"] = "K80 {{ 6 * 7 }}"
    (bare.root / "bug report.json").write_text(json.dumps(snapshot, indent=1), "utf-16", newline="\r\n")
    done = doctor(bare.root, "-i", "unreachable.invalid,", "-e", '{"cudafit_snapshot": "bug report.json"}')
    assert done.returncode == 2, done.stdout
    assert "driver-dropped-gpu: Driver 535.183.01 does not drive the K80 {{ 6 * 7 }}" in done.stdout
    assert "unreachable.invalid" not in done.stdout
    assert not (bare.root / "reports").exists()


@pytest.mark.slow
def test_a_newer_schema_is_refused(tmp_path):
    (tmp_path / "new.yml").write_text("schema: 2\n")
    done = doctor(tmp_path, "-e", "cudafit_snapshot=new.yml")
    assert done.returncode == 2
    assert "has schema 2, but this cudafit reads schema 1" in done.stdout


@pytest.mark.slow
def test_a_host_is_examined_without_root_and_left_as_it_was():
    listing = (
        "find /etc /opt /usr/local /var/lib/dpkg ~ -not -path '*/.ansible*' -type f -printf '%p %T@\\n' 2>&1 | sort"
    )
    with hosts.start("wsl2", "lab-gpu7", ssh=True) as host:
        host.run("rm /etc/sudoers.d/login")
        site = ".local/lib/python3.10/site-packages"
        host.run(f"mkdir -p ~/{site}/cupy_cuda1{{1,2}}x-13.6.0.dist-info", user=host.user)
        before = host.run(listing, user=host.user).output

        result = host.playbook("playbooks/doctor.yml")

        assert result.status == 2, result.output
        assert "cupy-conflict: ~/.local has cupy-cuda11x and cupy-cuda12x" in result.output
        assert host.run(listing, user=host.user).output == before
        saved = host.reports / "snapshots/lab-gpu7/snapshot.json"
        snapshot = json.loads(saved.read_text())
        assert (snapshot["wsl"], snapshot["driver"]["source"], len(snapshot["gpus"])) == (2, "windows", 1)
        assert "lab-gpu7" not in saved.read_text()
        assert "/home/" not in saved.read_text()
        assert "cupy-conflict" in doctor(host.folder, "-e", f"cudafit_snapshot={saved}").stdout

        host.run(f"rm -r ~/{site}", user=host.user)
        result = host.playbook("playbooks/doctor.yml")
        assert result.status == 0, result.output
        assert "changed=0" in result.output


@pytest.mark.slow
def test_under_sudo_the_users_files_run_as_the_user():
    with hosts.start("ubuntu2204", instance="p2.xlarge") as host:
        host.run("sed -i '1i export XLA_TARGET=uid-$(id -u)' ~/.bashrc", user=host.user)
        result = host.playbook("playbooks/doctor.yml", "--become")
        snapshot = json.loads((host.reports / f"snapshots/{host.name}/snapshot.json").read_text())
        assert snapshot["exported"] == {"XLA_TARGET": f"uid-{host.run('id -u', user=host.user).output.strip()}"}
        assert (snapshot["container"], snapshot["ec2"], snapshot["os"]["glibc"]) == (False, {"type": None}, "2.35")
        assert "nouveau: The Tesla K80" in result.output
        assert "driver-missing" in result.output
