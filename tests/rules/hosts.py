"""Snapshots for tests, as a person would write them."""

SYSTEMS = {
    "amzn2": ("amzn", "2", "2.26", "5.10.219-208.866.amzn2.x86_64"),
    "amzn2023": ("amzn", "2023", "2.34", "6.1.128-136.201.amzn2023.x86_64"),
    "focal": ("ubuntu", "20.04", "2.31", "5.15.0-1072-aws"),
    "jammy": ("ubuntu", "22.04", "2.35", "6.8.0-1015-aws"),
    "noble": ("ubuntu", "24.04", "2.39", "6.8.0-1015-aws"),
    "bookworm": ("debian", "12", "2.36", "6.1.0-40-cloud-amd64"),
}
K520, K80, M60, V100, T4 = "118a", "102d", "13f2", "1db1", "1eb8"
A100, A10G, L4, H100, RTX3060, RTX5090 = "20b0", "2237", "27b8", "2330", "2503", "2b85"
DIGEST = "ab" * 32


def system(name):
    id_, version, glibc, _ = SYSTEMS[name]
    return {"id": id_, "version": version, "arch": "x86_64", "glibc": glibc}


def cards(*devices, **more):
    return [{"pci_id": f"10de:{device}", **more} for device in devices]


def card(name, capability):
    return [{"name": name, "compute_capability": capability}]


def running(version, **more):
    return {"version": version, "loaded": version, **more}


def idle(version, **more):
    return {"version": version, "loaded": None, **more}


def active(version, **more):
    return [{"version": version, "active": True, **more}]


def cudnn(version, cuda, **more):
    return [{"version": version, "cuda": cuda, **more}]


def packages(**versions):
    return [{"path": "/usr", "packages": versions}]


def fresh(name, *devices, **more):
    kernel = {"release": SYSTEMS[name][3], "secure_boot": False}
    empty = {"driver": None, "toolkits": [], "cudnn": []}
    return {"schema": 1, "os": system(name), "wsl": 0, "kernel": kernel, "gpus": cards(*devices), **empty, **more}


def workstation(**more):
    """WSL2 with an RTX 3060, and a Windows driver that serves CUDA 11.5."""
    host = fresh("focal", wsl=2, gpus=card("NVIDIA GeForce RTX 3060", "8.6"), kernel={})
    return {**host, "driver": {"version": "496.13", "source": "host"}, **more}


def colab(**more):
    stack = {"toolkits": active("12.2.2"), "cudnn": cudnn("8.9.6.50", "12")}
    host = fresh("jammy", container=True, gpus=card("Tesla T4", "7.5"), driver=running("535.104.05", source="host"))
    return {**host, **stack, **more}


def set_up(name="jammy", device=A10G, **more):
    """Driver 535 with CUDA 12.2 and cuDNN 8, which someone else installed."""
    driver = running("535.183.01", flavor="proprietary", source="distribution", built_for=[SYSTEMS[name][3]])
    stack = {"driver": driver, "toolkits": active("12.2.2"), "cudnn": cudnn("8.9.7.29", "12")}
    return {**fresh(name, device), **stack, **more}
