"""Random wishes, planned with the mirror's index: real apt or dnf accepts the plan, or another setting is named."""

import json
import random
import re
from pathlib import Path

import ansible
import cudafit
import pytest

from testbed import hosts, podman
from testbed.mirror import nvidia
from testbed.platforms import PLATFORMS
from tests.scenarios.support import packages

# The instance type, its GPU, and its NVSwitches on the PCI bus.
MACHINES = [
    ("p2.xlarge", "102d", 0),
    ("p3.2xlarge", "1db1", 0),
    ("g4dn.xlarge", "1eb8", 0),
    ("g5.xlarge", "2237", 0),
    ("g6.xlarge", "27b8", 0),
    ("p4d.24xlarge", "20b0", 6),
    ("p5.48xlarge", "2330", 4),
    ("p6-b200.48xlarge", "2901", 0),
]
WISHES = {
    "driver": ["470", "535", "550", "570", "575", "580", "580.95.05", "580.167.08", "590", "595", "615", "620", "630"],
    "flavor": ["open", "proprietary"],
    "driver_source": ["distribution", "nvidia", "runfile"],
    "toolkit": ["none", "11.2", "11.4", "11.8", "12", "12.2.0", "12.6", "12.9", "13", "13.3"],
    "components": ["runtime", "full"],
    "cudnn": ["none", "8", "8.9", "9", "9.10"],
    "workloads": ["exla==0.9", "exla==0.10", "exla==0.11", "torchx==0.9", "torch", "torch==2.1.2+cu118", "jax==0.6"],
}
SYSTEMS = ("ubuntu2004", "ubuntu2204", "ubuntu2404", "ubuntu2604", "wsl2", "amzn2", "amzn2023")
RUNS = [
    pytest.param(platform, count, marks=mark)
    for count, mark in ((6, pytest.mark.slow), (60, pytest.mark.sweep))
    for platform in SYSTEMS
] + [pytest.param(platform, 60, marks=pytest.mark.sweep) for platform in ("rocky9", "debian13")]


def draw(rng, platform):
    name, device, switches = rng.choice(MACHINES)
    wishes = {key: rng.choice(values) for key, values in WISHES.items() if rng.random() < 0.3}
    if platform == "wsl2":
        return {"machine": {}, "wishes": {key: value for key, value in wishes.items() if "driver" not in key}}
    machine = {"ec2": {"type": name}, "gpus": [{"pci_id": f"10de:{device}"}], "nvswitches": switches}
    return {"machine": machine, "wishes": wishes}


def add_repositories(host, platform):
    """By NVIDIA's instructions, in a place that cudafit's own view leaves out."""
    for name in PLATFORMS[platform].repositories:
        url = f"https://{nvidia.address(name)}"
        if nvidia.is_rpm(name):
            host.run(f"(curl -fsS {url}/cuda-{name}.repo; echo module_hotfixes=1) >/etc/yum.repos.d/theirs.repo")
        else:
            host.write(f"/etc/apt/sources.list.d/{name}.list", f"deb [trusted=yes] {url}/ /\n")
    if platform == "rocky9":
        host.run("dnf -y install epel-release && sed -i s/enabled=0/enabled=1/ /etc/yum.repos.d/rocky.repo")
    if platform == "debian13":
        host.run("sed -i 's/^Components: main/& contrib non-free/' /etc/apt/sources.list.d/debian.sources")
    if not PLATFORMS[platform].rpm:
        host.write("/etc/apt/preferences.d/low", "Package: *\nPin: release l=NVIDIA CUDA\nPin-Priority: 100\n")
        host.run("apt-get update")


def ask(host, cases):
    host.run("mkdir /tmp/code")
    for source in (cudafit.__path__[0], ansible.__path__[0], Path(__file__).with_name("resolve_cases.py")):
        podman.run("cp", source, f"{host.container}:/tmp/code/")
    given = {"cases": cases, "settings": {"signing_keys": host.variables["cudafit_signing_keys"]}}
    output = host.run("/usr/lib/simulated/python3 /tmp/code/resolve_cases.py", stdin=json.dumps(given)).output
    return [json.loads(line) for line in output.splitlines()]


def assert_whole(answer, case):
    """What the package manager would install is the stack of the plan, with all that the machine needs."""
    assert "plan" in answer, (case, answer["msg"])
    plan, said = answer["plan"], answer["simulation"]
    assert not re.search(r"(?m)^(E|Error):", said), (case, said)

    def brings(name, version=""):
        return re.search(rf"(?m)^(Inst| ) ?({name})\S* +(\(|x86_64 +|noarch +)(\d:)?{re.escape(version)}", said)

    driver, toolkit, cudnn = plan["driver"], plan["toolkit"], plan["cudnn"]
    needed = []
    if driver["action"] != "keep":
        needed += [("dkms",), (r"linux-headers-\d|kernel[\d.]*-devel",)]
    if driver["source"] in ("distribution", "nvidia"):
        needed += [
            (r"nvidia-dkms|kmod-nvidia|nvidia-[a-z-]+-dkms", driver["version"]),
            ("libnvidia-compute|nvidia-driver-cuda|libcuda1", driver["version"]),
        ]
    if case["machine"].get("ec2", {}).get("type", "").startswith(("p4d", "p5", "p6")):
        needed += [("nvidia-fabric|libnvidia-fmdrv", driver["version"])]
        needed += [("nvlsm",), ("infiniband-diags",)] if "p6" in case["machine"]["ec2"]["type"] else []
    if toolkit and toolkit["source"] == "nvidia":
        needed += [(f"cuda-libraries-{toolkit['series'].replace('.', '-')}", toolkit["version"])]
    if cudnn and cudnn["source"] == "nvidia":
        needed += [("libcudnn", cudnn["version"])]
    needed += [(f"(lib|cuda-){library['name']}",) for library in plan["libraries"] if library["action"] != "keep"]
    assert [need for need in needed if not brings(*need)] == [], (case, said)


@pytest.mark.parametrize(("platform", "count"), RUNS)
def test_a_plan_resolves_or_is_refused_with_a_setting_that_does(platform, count):
    rng = random.Random(f"{platform} {count}")
    cases = [draw(rng, platform) for _ in range(count)]
    # The host's own dnf knows no vault.
    with hosts.start(platform, kernel="5.14.0-570" if platform == "rocky9" else None) as host:
        add_repositories(host, platform)
        before = packages(host)
        answers = ask(host, cases)
        assert packages(host) == before
    for case, answer in zip(cases, answers, strict=True):
        for resolved in [answer] if "plan" in answer else answer["instead"]:
            assert_whole(resolved, case)
        if "plan" not in answer and not answer["instead"]:
            # No setting helps only where the machine and its system do not go together.
            assert not answer["clash"], (case, answer["msg"])
    planned = sum("plan" in answer for answer in answers)
    hopeless = [
        (c["machine"], a["findings"][0]["code"]) for c, a in zip(cases, answers) if not a.get("plan", a["instead"])
    ]
    print(f"{platform}: {planned} planned, {count - planned} refused, of which with no other setting: {hopeless}")
    assert planned
