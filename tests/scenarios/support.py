"""What the scenarios share. They look at a host only with its own tools, never with cudafit's probe."""

import json
import re
from contextlib import contextmanager

import pytest

# The proof has scenarios of its own, and takes a third of a run.
NO_PROOF = ("--skip-tags", "verify")
OLD = {"nvidia_driver_version": "535", "cuda_toolkit_version": "12.2.0", "cudnn_version": "8"}
NEW = {"nvidia_driver_version": "580", "cuda_toolkit_version": "12.2.2", "cudnn_version": "9"}
# Ubuntu 22.04's kernel needs gcc 12, which people make the default.
BUILD_TOOLS = (
    "apt-get update && apt-get install -y linux-headers-$(uname -r) dkms g++ gcc-12 && ln -sf gcc-12 /usr/bin/cc"
)
UNINSTALL = "playbooks/uninstall.yml"
_WATCHED = ("/etc", "/opt", "/usr/local", "/usr/src", "/var/lib/cudafit", "/var/cache/cudafit")
# The list in docs/changing.md.
_MAY_DIFFER = {"/etc/ld.so.cache"}


def marks(group):
    return [pytest.mark.slow, pytest.mark.xdist_group(group)]


def passes(host, *arguments, playbook="site.yml", **variables):
    result = host.playbook(playbook, *arguments, **{"cuda_verify_seconds": 0.3, **variables})
    assert result.status == 0, result.output
    return result.output


def fails(host, code, *arguments, playbook="site.yml", **variables):
    """The output with its lines joined, because Ansible wraps messages."""
    result = host.playbook(playbook, *arguments, **{"cuda_verify_seconds": 0.3, **variables})
    assert result.status != 0, result.output
    assert f"] {code}: " in result.output, result.output
    assert "Fix: " in result.output and "Traceback" not in result.output, result.output
    return " ".join(result.output.split())


def verified(host, *arguments, **variables):
    output = passes(host, *arguments, **variables)
    assert status(host) == "verified", output
    return output


def status(host):
    return _row(host)["status"]


def reported(host):
    """The driver, toolkit and cuDNN of the last report."""
    return tuple(_row(host)["versions"].values())


def _row(host):
    (row,) = json.loads((host.reports / "report.json").read_text())["hosts"]
    return row


def changed(output):
    return sum(map(int, re.findall(r"changed=(\d+)", output.rsplit("PLAY RECAP", 1)[1])))


def packages(host):
    rpm = "rpm -qa --qf '%{NAME} %{VERSION}-%{RELEASE}\\n'"
    deb = "dpkg-query -Wf '${db:Status-Status} ${Package} ${Version}\\n' | sed -n 's/^installed //p'"
    listing = host.run(f"if grep -q fedora /etc/os-release; then {rpm}; else {deb}; fi").output
    return dict(line.split() for line in listing.splitlines())


def files(host, *folders):
    """Each path's kind, mode, link target and digest."""
    where = f"$(ls -d {' '.join(folders)} 2>/dev/null) /dev/null"
    listing = host.run(f"find {where} -printf '%p\\t%y %m %l\\n'; find {where} -type f -exec md5sum {{}} +").output
    found = dict(line.split("\t") for line in listing.splitlines() if "\t" in line)
    for line in listing.splitlines():
        if "\t" not in line:
            found[line[34:]] += line[:32]
    return found


def differences(before, after):
    return {name for name in {*before, *after} if before.get(name) != after.get(name)}


@contextmanager
def undone_by_uninstall(host):
    """After the block, uninstall.yml has to bring back the packages and files from before it, with no network."""
    host.write("/opt/cudafit/notes.txt", "the user's own\n")
    old_packages, old_files = packages(host), files(host, *_WATCHED)
    yield
    asked = len(host.requests())
    passes(host, playbook=UNINSTALL)
    assert packages(host) == old_packages
    after = files(host, *_WATCHED)
    folders = {name for name in after if after[name].startswith("d") and "cuda" not in name}
    left_by_rpm = folders - set(old_files) if "system-release" in old_packages else set()
    assert differences(old_files, after) - left_by_rpm <= _MAY_DIFFER
    assert len(host.requests()) == asked
    assert host.run("test -e /sys/module/nvidia", check=False).status != 0


def stack(host):
    """The driver that answers, and the nvcc and cuDNN that the login user gets."""
    smi = "PATH=$PATH:/usr/lib/wsl/lib nvidia-smi --query-gpu=driver_version --format=csv,noheader"
    nvcc = "nvcc --version | sed -n 's/.*, V//p'"
    cudnn = "basename $(readlink -f $(/sbin/ldconfig -p | awk '/libcudnn.so.[0-9]/ {print $NF; exit}')) | cut -d. -f3-"
    return tuple(host.run(command, user=host.user, check=False).output.strip() for command in (smi, nvcc, cudnn))


def by_hand(host, *names):
    """Follow NVIDIA's instructions for Ubuntu 22.04."""
    url = "https://developer.download.nvidia.com/compute/cuda/repos/ubuntu2204/x86_64"
    host.run(
        f"cd /tmp && curl -fsSO {url}/cuda-keyring_1.1-1_all.deb && dpkg -i cuda-keyring_1.1-1_all.deb && "
        f"{BUILD_TOOLS} && DEBIAN_FRONTEND=noninteractive apt-get install -y {' '.join(names)}"
    )
    return url
