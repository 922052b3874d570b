"""What the scenarios of patching and draining share."""

import json
import uuid

BEFORE, AFTER = "535.104.05", "535.183.01"
BULLETIN = {"nvidia_driver_version": f">={AFTER}"}
_DCGM = "[Service]\nExecStart=/bin/sh -c 'exec /usr/bin/nv-hostengine 1d 3</dev/nvidiactl'\n"


def spoil(host, fault="gemm wrong-element"):
    """The GPU has this fault for as long as the new driver's source is on the host."""
    host.write("/etc/simulated/new-faults", f"{fault}\n")
    host.run(f"ln -s /usr/src/nvidia-{AFTER}/../../../etc/simulated/new-faults /etc/simulated/faults")


def start_dcgm(host):
    host.write("/etc/systemd/system/nvidia-dcgm.service", _DCGM)
    host.run("cp /usr/bin/sleep /usr/bin/nv-hostengine && systemctl enable --now nvidia-dcgm")
    host.wait_for("pgrep nv-hostengine")


def is_running(host, unit="nvidia-dcgm"):
    return host.run(f"systemctl is-active {unit}", check=False).status == 0


def loaded(host):
    return host.run("nvidia-smi --query-gpu=driver_version --format=csv,noheader").output.strip()


def events(host):
    return [json.loads(line) for line in host.run("cat /var/lib/cudafit/history.jsonl").output.splitlines()]


def codes(host):
    (row,) = json.loads((host.reports / "report.json").read_text())["hosts"]
    return [finding["code"] for finding in row["findings"]]


def join(cluster, host):
    """As its kubelet would register it, under another name than the inventory's."""
    machine_id = uuid.uuid4().hex
    host.write("/etc/machine-id", f"{machine_id}\n")
    boot_id = host.run("cat /proc/sys/kernel/random/boot_id").output.strip()
    cluster.add_node(node := f"{host.name}.internal", boot_id, machine_id)
    return node
