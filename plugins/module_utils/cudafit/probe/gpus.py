"""NVIDIA's devices: what the PCI bus shows with no driver, completed by what the driver says."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from ..host.machine import Machine, known

_DEVICES = "/sys/bus/pci/devices"
_NVIDIA = "10de"
_GPU_CLASSES = ("0300", "0302")
_BRIDGE_CLASS = "0680"
# Below this are nForce chipsets, whose bridges have the same class as an NVSwitch.
_FIRST_SWITCH = "1ac0"
_NO_DEVICE = 100

Gpu = dict[str, Any]


def pci_devices(machine: Machine, *, driver_hangs: bool) -> tuple[list[Gpu], int]:
    """The GPUs, and the number of NVSwitches."""

    def number(bus: str, name: str) -> str:
        return machine.text(f"{_DEVICES}/{bus}/{name}").lower().removeprefix("0x")[:4]

    gpus, switches = [], 0
    for bus in machine.names(_DEVICES):
        if number(bus, "vendor") != _NVIDIA:
            continue
        kind, device, subsystem = number(bus, "class"), number(bus, "device"), number(bus, "subsystem_device")
        switches += kind == _BRIDGE_CLASS and device >= _FIRST_SWITCH
        if kind in _GPU_CLASSES:
            link = f"{_DEVICES}/{bus}/driver"
            driver = os.path.basename(machine.real(link))
            # Reading this file waits for the driver's lock.
            information = "" if driver_hangs else machine.text(f"/proc/driver/nvidia/gpus/{bus}/information")
            model = re.search(r"Model:[ \t]+(.*\d.*)", information)
            gpu = known(
                pci_id=f"{_NVIDIA}:{device}",
                subsystem_id=f"{number(bus, 'subsystem_vendor') or _NVIDIA}:{subsystem}" if subsystem else None,
                bus=bus,
                name=model[1] if model else None,
            )
            gpus.append({**gpu, "bound_to": None if driver == "driver" else driver})
    return gpus, switches


def driver_gpus(answers: Mapping[str, Any]) -> list[Gpu]:
    """NVML's list. CUDA's has another order and leaves out most under MIG, so it only fills gaps."""
    by_name = {gpu.get("name"): gpu for gpu in answers.get("cuda_gpus", [])}
    listed = [{**by_name.get(gpu.get("name"), {}), **gpu} for gpu in answers.get("gpus", [])]
    return listed or list(answers.get("cuda_gpus", []))


def given_to_container(machine: Machine, answers: Mapping[str, Any]) -> bool:
    """A container sees the outer host's PCI bus and kernel module, whether or not it was given a GPU."""
    return bool(driver_gpus(answers) or machine.find("/dev", "nvidia[0-9]*", "dxg"))


def list_gpus(pci: list[Gpu], answers: Mapping[str, Any], *, wsl: int, container: bool) -> list[Gpu] | None:
    """None where only the driver could list them, and it does not."""
    driven = driver_gpus(answers)
    if wsl == 2:
        return driven or ([] if answers.get("cuda_status") == _NO_DEVICE else None)
    remaining = list(pci)
    merged = []
    # Those whose address is known go first, so that no other takes their place.
    for gpu in sorted(driven, key=lambda gpu: all(gpu.get("bus") != device["bus"] for device in pci)):
        device = min(remaining, key=lambda device: _distance(device, gpu), default=None)
        if device and gpu.get("pci_id", device["pci_id"]) == device["pci_id"]:
            remaining.remove(device)
            gpu = {**gpu, **device, **known(name=gpu.get("name"))}
        merged.append({**gpu, "bound_to": "nvidia"})
    if not (container and merged):
        merged += remaining
    if not merged and ("timeout" in answers or "crashed" in answers):
        return None
    return sorted(merged, key=lambda gpu: str(gpu.get("bus", "")))


def _distance(device: Gpu, gpu: Gpu) -> tuple[bool, bool, bool]:
    return device["bus"] != gpu.get("bus"), device["pci_id"] != gpu.get("pci_id"), device["bound_to"] != "nvidia"
