#!/usr/lib/simulated/python3 -Es
"""Process 1 of a simulated host. It serves the mirror, boots, and boots again on SIGINT."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import machine
import modules
import server
import units


def boot():
    host = machine.read()
    start_kernel(host)
    add_hardware(host)
    if host["kind"] == "wsl":
        Path("/dev/dxg").symlink_to("/dev/null")
    elif host["kind"] == "container":
        Path("/.dockerenv").touch()
        if host["gpus"]:
            modules.insert("nvidia", host["host_driver"], "NVIDIA", [], host["gpus"])
    else:
        load_modules(host)
        start_services()
    if host["host_driver"]:
        subprocess.run(["/usr/sbin/ldconfig"], capture_output=True)
    Path("/run/sshd").mkdir(exist_ok=True)
    machine.write(machine.SHARED / "booted", uuid.uuid4().hex)


def start_kernel(host):
    installed = [path.name.removeprefix("vmlinuz-") for path in Path("/boot").glob("vmlinuz-*")]
    release = host["kernel"] or max(installed, key=lambda name: [int(part) for part in re.findall(r"\d+", name)])
    image = Path(f"/boot/vmlinuz-{release}")
    banner = image.read_text().strip() if image.exists() else f"Linux version {release} (gcc (GCC) 11.2.0) #1 SMP"
    files = {
        "version": banner,
        "cmdline": f"BOOT_IMAGE={image} ro",
        "modules": "",
        "sys/kernel/osrelease": release,
        "sys/kernel/random/boot_id": str(uuid.uuid4()),
    }
    for name, text in files.items():
        machine.write(machine.RUN / "proc" / name, text)
    Path("/run/lock").mkdir(exist_ok=True)


def add_hardware(host):
    for address, attributes in host["pci"].items():
        for name, value in attributes.items():
            machine.write(modules.DEVICES / address / name, value)
    for name, value in host["dmi"].items():
        machine.write(f"/sys/class/dmi/id/{name}", value)
    lines = (f"{gpu['id']} {gpu['cc']} {gpu['sms']} {gpu['mebibytes']} Simulated {gpu['name']}" for gpu in host["gpus"])
    machine.write("/etc/simulated/gpus", "\n".join(lines))


def load_modules(host):
    if not host["gpus"]:
        return
    # A driver in the initramfs is loaded before /etc can be read, so only the blacklist that was packed with it counts.
    initramfs = next(Path("/boot").glob(f"init*-{os.uname().release}*"))
    if host["nouveau"] and not modules.blacklisted("nouveau", initramfs.read_text()):
        modules.insert("nouveau", "", "GPL", [], host["gpus"])
    if Path("/etc/system-release").exists() and shutil.which("dkms") and not modules.field("nvidia", "version"):
        subprocess.run(["dkms", "autoinstall"], capture_output=True)
    listed = [line.strip() for path in Path("/etc/modules-load.d").glob("*.conf") for line in path.open()]
    for name in ["nvidia", "nvidia_uvm", *(line.replace("-", "_") for line in listed if line and line[0] != "#")]:
        if modules.field(name, "filename") and not modules.blacklisted(name, modules.configuration()):
            with contextlib.suppress(modules.Refused):
                modules.load(name)


def start_services():
    Path("/run/systemd/system").mkdir(parents=True)
    for link in units.WANTED.glob("*.service"):
        with contextlib.suppress(SystemExit, FileNotFoundError):
            if units.definition(link.name):
                units.start(link.name)
    machine.write("/run/cloud-init/result.json", '{"v1": {"errors": []}}')


def shut_down():
    # Whoever asked gets its answer first.
    time.sleep(0.5)
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    volatile = [Path(folder) for folder in ("/run", "/sys/module", "/sys/class", modules.DEVICES)]
    leftovers = [path for folder in volatile for path in folder.iterdir()]
    subprocess.run(["rm", "-rf", *leftovers, "/dev/dxg", *Path("/dev").glob("nvidia*")], capture_output=True)


def main():
    if os.getpid() != 1:
        sys.exit("This only runs as the first process of a container.")
    requests = []
    signal.signal(signal.SIGINT, lambda *_: requests.append("reboot"))
    server.start()
    boot()
    while True:
        time.sleep(0.1)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if requests:
            shut_down()
            requests.clear()
            boot()


if __name__ == "__main__":
    main()
