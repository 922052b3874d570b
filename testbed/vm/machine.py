"""Debian 12 with Secure Boot, under QEMU's software emulation:

with machine.boot(folder) as host:
    assert "enabled" in host.run("mokutil --sb-state").output
"""

import json
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from .. import fetch, mirror, ports
from ..hosts import Result, Run
from ..mirror import keys, real
from . import archive, firmware, image

# Paths on the machine. The firmware trusts only the first key.
ENROLLED_KEY = {"key": "/root/keys/enrolled.priv", "certificate": "/root/keys/enrolled.der"}
UNKNOWN_KEY = {"key": "/root/keys/unknown.priv", "certificate": "/root/keys/unknown.der"}
_USER = "admin"
_MIRROR_ADDRESS = "10.0.2.100"  # as in guest/assemble
_SSH_OPTIONS = ("-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null", "-oLogLevel=ERROR")
_BOOT_SECONDS = 600
_PLAYBOOK_SECONDS = 3600


class Machine:
    """It has the methods of a simulated host that the tests' helpers use."""

    def __init__(self, folder, port):
        self.port = port
        self.inventory = folder / "inventory.json"
        self.reports = folder / "reports"
        self.console = folder / "console.log"

    def run(self, command, check=True):
        """Run a command as root, in a new login shell."""
        ssh = ["ssh", "-F", "none", *_SSH_OPTIONS, "-oConnectTimeout=60", "-i", keys.folder() / "ssh"]
        target = ["-p", str(self.port), f"{_USER}@127.0.0.1", shlex.join(["sudo", "bash", "-lc", command])]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run([*ssh, *target], text=True, errors="replace", timeout=_BOOT_SECONDS, **streams)
        assert not (check and done.returncode), f"`{command}` exited {done.returncode}:\n{done.stdout}"
        return Result(done.returncode, done.stdout)

    def playbook(self, playbook, *arguments, **variables):
        extra = json.dumps({"cudafit_report_dir": str(self.reports), **variables})
        return Run.of(playbook, "-i", self.inventory, "-e", extra, *arguments).wait(_PLAYBOOK_SECONDS)


@contextmanager
def boot(folder):
    """A new machine, whose changes, console log and inventory go to the folder."""
    with ports.reserved() as port:
        yield from _run(Machine(folder, port), folder)


def _run(machine, folder):
    disks, sections = image.disks(), [archive.section(), real.section()]
    firmware.write_variables(folder / "variables.fd", disks / "enrolled.pem")
    for name in ("boot", "root"):
        fetch.run("qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", disks / f"{name}.img", name, cwd=folder)
    machine.inventory.write_text(json.dumps({"all": {"hosts": {"booted": _variables(machine, sections)}}}, indent=1))
    with open(machine.console, "wb") as console:
        streams = {"stdin": subprocess.DEVNULL, "stdout": console, "stderr": console}
        qemu = subprocess.Popen(_qemu(machine.port, sections), cwd=folder, **streams)
    try:
        _wait_for_login(machine, qemu)
        yield machine
    finally:
        qemu.kill()
        qemu.wait()
        (folder / "root").unlink()


def _qemu(port, sections):
    serve = shlex.join([sys.executable, "-I", str(Path(__file__).with_name("serve.py")), *map(str, sections)])
    # With restrict, these two are the only ways in and out.
    forwards = f"hostfwd=tcp:127.0.0.1:{port}-:22,guestfwd=tcp:{_MIRROR_ADDRESS}:80-cmd:{serve.replace(',', ',,')}"
    return [
        "qemu-system-x86_64",
        *("-nodefaults", "-display", "none", "-serial", "stdio"),
        *("-accel", "tcg", "-cpu", "Nehalem", "-smp", "1", "-m", "3G"),
        *("-machine", "q35,smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on"),
        *("-drive", f"if=pflash,format=raw,readonly=on,file={firmware.CODE}"),
        *("-drive", "if=pflash,format=raw,file=variables.fd"),
        *("-drive", "if=virtio,format=qcow2,cache=unsafe,file=boot"),
        *("-drive", "if=virtio,format=qcow2,cache=unsafe,file=root"),
        *("-netdev", f"user,id=network,restrict=on,ipv6=off,{forwards}"),
        *("-device", "virtio-net-pci,netdev=network,romfile="),
        *("-device", "virtio-rng-pci"),
        *("-device", "pci-testdev,addr=0x10"),  # guest/show-gpu makes it look like a GPU
    ]


def _variables(machine, sections):
    return {
        "ansible_host": "127.0.0.1",
        "ansible_port": machine.port,
        "ansible_user": _USER,
        "ansible_ssh_private_key_file": str(keys.folder() / "ssh"),
        "ansible_ssh_common_args": shlex.join(_SSH_OPTIONS),
        "ansible_ssh_timeout": 60,
        # No TLS, which is slow under emulation. apt checks the signatures all the same.
        "cudafit_mirror": "http://mirror.test",
        **mirror.trust(sections),
    }


def _wait_for_login(machine, qemu):
    deadline = time.monotonic() + _BOOT_SECONDS
    # SSH would wait out its timeout on the forwarded port, which is open long before the machine answers.
    while b"login:" not in machine.console.read_bytes() or machine.run("true", check=False).status:
        if qemu.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"The machine did not boot:\n{machine.console.read_text(errors='replace')[-4000:]}")
        time.sleep(1)
