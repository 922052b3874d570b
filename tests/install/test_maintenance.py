"""Taking a host out of service and putting it back, on the fake machine."""

import json

import pytest
from cudafit.base import paths
from cudafit.base.findings import CudafitError, Finding
from cudafit.host import history, maintenance, patience, proofs
from cudafit.host.patience import Patience
from cudafit.install import step
from cudafit.install.layers import LAYERS
from cudafit.install.maintenance import beginning, ending, outlook
from cudafit.install.maintenance.ending import Outcome

from tests.install.fake_apt import Refusal
from tests.rooted import KERNEL

OLD, NEW = "535.183.01", "580.95.05"
NEXT_KERNEL = "6.8.0-1021-aws"


class Systemd:
    """A unit that runs holds the GPU open."""

    def __init__(self, machine):
        self.machine, self.programs, self.running, self.broken = machine, {}, [], ()
        machine.write("/run/systemd/system/.keep")
        machine.programs["systemctl"] = self

    def add(self, unit, program):
        self.programs[unit] = (program, 7000 + len(self.programs))
        self("start", unit)

    def __call__(self, verb, *units):
        if verb == "is-active":
            states = "\n".join("active" if unit in self.running else "inactive" for unit in units)
            if not set(units) & set(self.running):
                raise Refusal(states)
            return states
        for unit in (unit for unit in units if unit in self.programs):
            if verb == "start" and unit in self.broken:
                raise Refusal(f"Job for {unit} failed.")
            if verb == "start":
                self.running.append(unit)
                self.machine.start_job(*self.programs[unit])
            elif verb == "stop":
                self.running.remove(unit)
                self.machine.remove(f"/proc/{self.programs[unit][1]}")
        return ""


@pytest.fixture
def systemd(installed, monkeypatch):
    monkeypatch.setattr(patience, "SECONDS_OF_A_CALL", 0)
    prove(installed, "verified", OLD)
    made = Systemd(installed.machine)
    made.add("nvidia-dcgm.service", "nv-hostengine")
    installed.plan["driver"].update(version=NEW, action="replace")
    return made


def prove(run, status, driver, **more):
    snapshot = {"kernel": {"release": KERNEL}, "driver": {"version": driver, "source": "distribution"}}
    findings = [{"code": "wrong-result", "severity": "error"}] * (status == "failed")
    proofs.remember(run.context().host, {"status": status, "snapshot": snapshot, "findings": findings}, more)


def quieten(run, seconds=None, services=(), layers=("driver",)):
    waiting = None if seconds is None else Patience.of(seconds)
    return beginning.quieten(run.context(), layers, {}, services, waiting)


def change(run, status, scheduler="slurm", tasks=False):
    beginning.announce(run.context().host, scheduler, tasks=tasks)
    quieten(run)
    run.converge()
    prove(run, status, NEW)


def conclude(run, *outcome, **more):
    return ending.conclude(run.context().host, Outcome(*outcome, **more))


def disturbed(run, **snapshot):
    return outlook.of_plan(run.context(check_mode=True), snapshot)["disturbs"]


def test_only_a_change_that_programs_would_notice_disturbs(installed):
    assert disturbed(installed) == []
    installed.machine.remove(str(paths.PROFILE), str(paths.APT_PINS))
    assert (bool(installed.pending()), disturbed(installed)) == (True, [])
    assert disturbed(installed, damage=[{"layer": "cudnn"}]) == ["cudnn"]
    installed.machine.link("/usr/local/cuda", "/usr/local/cuda-11.8")
    installed.set_options(module_options=["NVreg_RestrictProfilingToAdminUsers=0"])
    assert disturbed(installed) == ["driver", "toolkit"]


def test_dcgm_is_stopped_for_a_driver_and_started_again(installed, systemd):
    LAYERS["driver"].download(installed.context())
    assert "nv-hostengine" in installed.fails("gpu-in-use")
    change(installed, "verified", scheduler="")
    assert (systemd.running, installed.machine.loaded()) == ([], NEW)
    assert conclude(installed, "verified")["resume"] is False
    assert (systemd.running, maintenance.load(installed.context().host)) == (["nvidia-dcgm.service"], None)


def test_dcgm_goes_on_beside_a_job_and_for_other_layers(installed, systemd):
    quieten(installed, layers=["cudnn"])
    installed.machine.start_job()
    quieten(installed)
    assert systemd.running == ["nvidia-dcgm.service"]


def test_a_daemon_set_that_holds_the_gpu_is_named_at_once_and_its_node_resumed(installed, systemd):
    installed.machine.start_job("nvidia-device-p")
    beginning.announce(installed.context().host, "kubernetes", tasks=False)
    assert "nvidia-device-p (4242)" in installed.fails("gpu-in-use", lambda: quieten(installed, 3600))
    assert (conclude(installed)["resume"], systemd.running) == (True, ["nvidia-dcgm.service"])
    assert quieten(installed, 3600, layers=["cudnn"]) == {}


def test_a_download_refuses_a_busy_gpu_unless_a_drain_follows(installed, systemd):
    installed.machine.start_job()
    installed.fails("gpu-in-use", lambda: LAYERS["driver"].download(installed.context()))
    installed.set_options(drained_later=True)
    LAYERS["driver"].download(installed.context())
    installed.fails("gpu-in-use")
    assert installed.machine.loaded() == OLD


def test_a_program_that_has_loaded_the_old_cudnn_is_waited_for_and_does_not_stop_its_download(installed, systemd):
    installed.machine.write("/proc/77/comm", "prepare\n")
    installed.machine.write("/proc/77/maps", "7f00-7f10 r-xp 0 103:01 1 /usr/lib/x86_64-linux-gnu/libcudnn.so.9\n")
    installed.take_cudnn_from_archive()
    installed.plan["cudnn"]["action"] = "replace"
    installed.fails("gpu-in-use", lambda: LAYERS["cudnn"].download(installed.context()))
    installed.set_options(drained_later=True)
    LAYERS["cudnn"].download(installed.context())
    assert "waiting for prepare (77)" in quieten(installed, 60, layers=["cudnn"])["progress"]


def test_a_wait_that_runs_out_leaves_the_host_to_be_resumed_with_its_services(installed, systemd):
    systemd.add("triton.service", "tritonserver")
    installed.machine.start_job()
    beginning.announce(installed.context().host, "slurm", tasks=False)
    assert "waiting for train (4242), for" in quieten(installed, 60, ["triton.service"])["progress"]
    assert systemd.running == ["nvidia-dcgm.service"]
    installed.fails("drain-timeout", lambda: quieten(installed, 0, ["triton.service"]))
    assert conclude(installed, may_go_back=True)["resume"]
    assert systemd.running == ["nvidia-dcgm.service", "triton.service"]


@pytest.mark.parametrize(
    ("proved", "status", "reason"),
    [
        ("failed", "failed", "the proof failed with wrong-result"),
        ("unverified", "reboot-required", "the driver needs a reboot"),
        # A proof that passed in another run says nothing of this one's.
        ("verified", "", "its stack was changed, and has not been proved"),
    ],
)
def test_a_disturbed_host_stays_drained_until_this_runs_proof_has_passed(installed, systemd, proved, status, reason):
    change(installed, proved)
    answer = conclude(installed, status)
    assert (answer["resume"], answer["reason"], answer["findings"][0]["code"]) == (False, reason, "left-drained")
    assert systemd.running == ["nvidia-dcgm.service"]
    assert outlook.of_plan(installed.context(), {})["unfinished"]
    assert conclude(installed, "limited")["resume"]
    ending.close(installed.context().host)
    assert not outlook.of_plan(installed.context(), {})["unfinished"]


def test_a_host_is_not_resumed_without_its_services_or_the_users_tasks(installed, systemd):
    change(installed, "verified", tasks=True)
    systemd.broken = ["nvidia-dcgm.service"]
    assert "nvidia-dcgm.service" in installed.fails("service-down", lambda: conclude(installed, "verified"))
    systemd.broken = ()
    assert "cudafit_resume_tasks" in conclude(installed, "verified")["reason"]
    assert conclude(installed, "verified", can_run_tasks=True)["resume"]
    assert systemd.running == ["nvidia-dcgm.service"]


def test_a_service_that_did_not_start_is_remembered_on_a_host_that_was_never_drained(installed, systemd):
    change(installed, "failed", scheduler="")
    systemd.broken = ["nvidia-dcgm.service"]
    conclude(installed, "failed")
    systemd.broken = ()
    conclude(installed, "verified")
    assert systemd.running == ["nvidia-dcgm.service"]


@pytest.mark.parametrize(
    ("code", "of_stack", "begun", "goes_back"),
    [
        ("module-not-built", True, True, True),
        ("module-not-built", True, False, False),
        ("gpu-in-use", True, True, False),
        ("download-failed", False, True, False),
    ],
)
def test_only_a_step_that_has_harmed_the_stack_sends_a_host_back(installed, systemd, code, of_stack, begun, goes_back):
    def work(context):
        raise CudafitError(Finding(code, "It failed.", "look."))

    beginning.announce(installed.context().host, "slurm", tasks=False)
    if begun:
        quieten(installed)
    installed.fails(code, lambda: step._noted(installed.context(), work, of_stack))
    assert conclude(installed, may_go_back=True)["go_back"] is goes_back


def test_a_proof_leaves_no_note_on_a_host_that_cudafit_has_never_changed(run):
    before = run.machine.state()
    prove(run, "verified", OLD)
    assert run.machine.state() == before


def test_a_host_goes_back_only_from_a_stack_that_has_never_passed(installed, systemd):
    prove(installed, "failed", OLD)
    assert not conclude(installed, "failed", may_go_back=True)["go_back"]
    change(installed, "failed")
    assert [conclude(installed, it, may_go_back=True)["go_back"] for it in ("failed", "reboot-required", "")] == [
        *(True, False, False)
    ]
    assert not conclude(installed, "failed")["go_back"]
    assert proofs.fallback(installed.context().host)["driver"] == OLD


def test_a_driver_that_cudafit_did_not_install_is_not_its_to_undo(run):
    run.machine.write(str(paths.STATE / "other"))
    prove(run, "verified", OLD)
    prove(run, "failed", NEW)
    assert not conclude(run, "failed", may_go_back=True)["go_back"]


def test_a_host_that_was_never_proved_goes_back_to_what_it_had_first(installed):
    for driver in (OLD, NEW):
        maintenance.save(installed.context().host, maintenance.Maintenance())
        beginning.quieten(installed.context(), ["driver"], {"driver": driver}, [], None)
    assert proofs.fallback(installed.context().host) == {"driver": OLD}


def test_the_users_own_download_stays_with_its_release_and_is_for_root_alone(installed):
    host, download = installed.context().host, {"url": "https://files.test/a.run?token=s3cret", "checksum": "0" * 64}
    prove(installed, "verified", OLD, driver_download=download)
    prove(installed, "verified", OLD)
    assert (proofs.fallback(host)["driver_download"], host.mode(paths.FALLBACK)) == (download, 0o600)
    assert "s3cret" not in host.text(paths.LAST_PROOF) + host.text(paths.HISTORY)
    prove(installed, "verified", NEW)
    assert "driver_download" not in proofs.fallback(host)


def test_the_history_dates_each_change_once_and_outlives_a_damaged_line(installed):
    installed.machine.append(str(paths.HISTORY), '{"format": 1, "ti')
    installed.plan["driver"].update(version=NEW, action="replace")
    installed.converge()
    for _ in range(2):
        installed.converge()
        prove(installed, "verified", NEW)
    installed.uninstall("cudnn")
    entries = history.read(installed.context().host)
    assert [(it["event"], it["text"]) for it in entries[-4:]] == [
        ("installing", f"driver {NEW} (proprietary, distribution), in place of {OLD}"),
        ("installed", f"driver {NEW} (proprietary, distribution)"),
        ("proof", f"verified: driver {NEW}, on kernel {KERNEL}"),
        ("removed", "cudnn 9.1.0.70 (nvidia)"),
    ]
    assert all(it["time"].endswith("+00:00") for it in entries)


def test_the_history_holds_no_secret_and_no_command_and_only_its_latest_entries(installed, monkeypatch):
    monkeypatch.setattr(history, "_MOST_LINES", 2)
    host = installed.context().host
    host.announce("command", "", "login --password s3cret")
    host.announce("packages", "", "")
    history.add_changes(host)
    history.add(host, "failed", "https://ada:s3cret@files.test/a")
    assert [it["text"] for it in history.read(host)] == ["packages", "https://***@files.test/a"]


@pytest.mark.parametrize("text", ["{", "[]", json.dumps({"format": 2})])
def test_a_note_that_cannot_be_read_is_never_taken_for_none(installed, text):
    installed.machine.write(str(paths.MAINTENANCE), text)
    assert str(paths.MAINTENANCE) in installed.fails("state-unreadable", lambda: disturbed(installed))


@pytest.mark.parametrize(
    ("options", "reboots"),
    [({"may_reboot": True}, True), ({}, False), ({"may_reboot": True, "controller_boot_id": "host"}, False)],
)
def test_a_new_driver_waits_for_the_kernel_that_boots_next_where_it_may_reboot(installed, options, reboots):
    machine = installed.machine
    machine.write(f"/lib/modules/{NEXT_KERNEL}/build/Makefile")
    machine.write(f"/lib/modules/{NEXT_KERNEL}/updates/dkms/nvidia.ko", OLD)
    installed.plan["driver"]["kernels"].append({"release": NEXT_KERNEL})
    installed.set_options(**options)
    installed.converge()
    assert installed.reboot is None

    machine.write(f"/lib/modules/{NEXT_KERNEL}/updates/dkms/nvidia.ko", NEW)
    installed.plan["driver"].update(version=NEW, action="replace")
    for _ in range(2):
        installed.converge()
        assert (bool(installed.reboot), machine.loaded()) == (reboots, OLD if reboots else NEW)
