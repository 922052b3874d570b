"""The machines that the testbed simulates, as sysfs shows them."""

from typing import NamedTuple

BOTH = ("proprietary", "open")


class Gpu(NamedTuple):
    name: str
    id: str
    cc: str
    sms: int
    mebibytes: int
    first: int  # the driver branches and module flavors that bind to it
    last: int
    flavors: tuple


class Instance(NamedTuple):
    gpus: tuple
    firmware: str = "nitro"
    nvswitches: int = 0
    nouveau: bool = False  # the image loads it at boot
    display: bool = False  # whichever driver was loaded at boot shows the console, and cannot be unloaded


K80 = Gpu("Tesla K80", "10de:102d", "3.7", 13, 11441, 346, 470, ("proprietary",))
V100 = Gpu("Tesla V100-SXM2-16GB", "10de:1db1", "7.0", 80, 16160, 384, 580, ("proprietary",))
T4 = Gpu("Tesla T4", "10de:1eb8", "7.5", 40, 15360, 410, 999, BOTH)
A100 = Gpu("NVIDIA A100-SXM4-40GB", "10de:20b0", "8.0", 108, 40960, 450, 999, BOTH)
A10G = Gpu("NVIDIA A10G", "10de:2237", "8.6", 80, 23028, 470, 999, BOTH)
L4 = Gpu("NVIDIA L4-3Q", "10de:27b8", "8.9", 58, 3072, 570, 999, BOTH)
B200 = Gpu("NVIDIA B200", "10de:2901", "10.0", 148, 183359, 570, 999, ("open",))
RTX3080 = Gpu("NVIDIA GeForce RTX 3080", "10de:2206", "8.6", 68, 10240, 455, 999, BOTH)
RTX4090 = Gpu("NVIDIA GeForce RTX 4090", "10de:2684", "8.9", 128, 24564, 520, 999, BOTH)
RTX5090 = Gpu("NVIDIA GeForce RTX 5090", "10de:2b85", "12.0", 170, 32607, 570, 999, ("open",))

INSTANCES = {
    "p2.xlarge": Instance((K80,), "xen", nouveau=True),
    "p3.2xlarge": Instance((V100,), "xen"),
    "g4dn.xlarge": Instance((T4,)),
    "g4dn.12xlarge": Instance((T4,) * 4),
    "g5.xlarge": Instance((A10G,)),
    "g6f.xlarge": Instance((L4,)),
    "p4d.24xlarge": Instance((A100,) * 8, nvswitches=6),
    # Its NVSwitches are no PCI devices.
    "p6-b200.48xlarge": Instance((B200,) * 8),
    "m5.large": Instance(()),
    "rtx3080": Instance((RTX3080,), "desktop", nouveau=True, display=True),
    "rtx4090": Instance((RTX4090,), "desktop", nouveau=True, display=True),
    "rtx5090": Instance((RTX5090,), "desktop"),
}


def describe(name, kind):
    """What a host's first process needs to fill /sys."""
    if name not in INSTANCES:
        raise ValueError(f"Unknown instance {name}. Choose from {', '.join(INSTANCES)}.")
    instance = INSTANCES[name]
    gpus = [{**gpu._asdict(), "address": f"0000:{16 + n:02x}:1e.0"} for n, gpu in enumerate(instance.gpus)]
    pci = {"0000:00:00.0": _device("8086:1237", "0600")}
    if kind == "wsl":
        pci["5e1c:00:00.0"] = _device("1414:008e", "0302")
    else:
        pci |= {
            gpu["address"]: _device(gpu["id"], "0300" if instance.firmware == "desktop" else "0302") for gpu in gpus
        }
        pci |= {f"0000:80:{26 + n:02x}.0": _device("10de:1af1", "0680") for n in range(instance.nvswitches)}
    dmi = {
        "nitro": {"sys_vendor": "Amazon EC2", "product_name": name, "bios_version": "1.0"},
        "xen": {"sys_vendor": "Xen", "product_name": "HVM domU", "bios_version": "4.11.amazon"},
        "desktop": {"sys_vendor": "Simulated", "product_name": "Workstation", "bios_version": "1.0"},
    }[instance.firmware]
    return {
        "gpus": gpus,
        "pci": pci,
        "dmi": {**dmi, "product_version": dmi["bios_version"]} if kind == "machine" else {},
        "nouveau": instance.nouveau,
        "display": instance.display,
    }


def _device(pci_id, pci_class):
    vendor, device = (f"0x{part}" for part in pci_id.split(":"))
    subsystem = {"subsystem_vendor": vendor, "subsystem_device": "0x12a2"}
    return {"vendor": vendor, "device": device, "class": f"0x{pci_class}00", **subsystem}
