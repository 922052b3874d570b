"""Which GPUs there are to prove, and what the device query says about their health."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.findings import CudafitError, Finding, Severity, verdict
from ..catalog.lookup import pci_device
from .account import account
from .child import in_parallel, run_job
from .faults import Fault, explain
from .peaks import cores
from .settings import Settings

Gpu = dict[str, Any]

_BUSY_PERCENT = 20
# A context and cuDNN's or cuBLAS's kernels take several hundred MiB, which a running job may be about to need.
_SPARE_MIB = 1536
_UNAVAILABLE = 46


@dataclass
class Outcome:
    """What one step of the proof found: a row for each GPU on which it succeeded."""

    gpus: list[Gpu] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)

    def result(self) -> dict[str, Any]:
        """What a module returns. An error among the findings is raised, with the same data."""
        ordered = sorted(dict.fromkeys(self.findings), key=lambda it: list(Severity).index(it.severity))
        data = {"gpus": self.gpus, "verdict": verdict(ordered), **self.extra}
        if data["verdict"] == "broken":
            raise CudafitError(*ordered, **data)
        return {"findings": [finding.as_dict() for finding in ordered], **data}


def label(gpu: Gpu) -> str:
    return f"GPU {gpu['index']} ({gpu['name']})"


def cuda_version(number: int) -> str | None:
    return f"{number // 1000}.{number % 1000 // 10}" if number else None


def discover(settings: Settings, expected: Sequence[Mapping[str, Any]] = ()) -> Outcome:
    """`expected` is the snapshot's list of GPUs, which counts those that the driver has lost."""
    chosen = account(settings.user).environment.get("CUDA_VISIBLE_DEVICES")
    try:
        found = run_job(settings, "query", {"toolkit": settings.toolkit})
        selected = _select(settings, found, chosen)
    except Fault as fault:
        hint = "" if chosen is None else f" with CUDA_VISIBLE_DEVICES={chosen!r}"
        raise CudafitError(explain(fault, f"The device query{hint}")) from None
    ignored = {f"10de:{device:04x}" for text in settings.ignore_gpus if (device := pci_device(str(text)))}
    boards = {board["bus"]: board for board in found["boards"]}
    pci_ids = {gpu.get("bus"): gpu.get("pci_id") for gpu in [*expected, *found["boards"]]}
    gpus = [_describe(index, gpu, boards.get(gpu["bus"], {})) for index, gpu in enumerate(selected)]
    gpus = [gpu for gpu in gpus if pci_ids.get(gpu["bus"]) not in ignored]
    if not gpus:
        message = "Every GPU that the driver sees is left out."
        raise CudafitError(Finding("no-gpu", message, "take one out of cudafit_ignore_gpus."))
    by_driver = found["board_count"] - sum(board["pci_id"] in ignored for board in boards.values())
    by_bus = sum(gpu.get("pci_id") not in ignored and gpu.get("bound_to") != "vfio-pci" for gpu in expected)
    findings = _absent(gpus, max(by_driver, by_bus), chosen, found["boards"])
    versions = {"driver": found["driver"], **{key: cuda_version(gpus[0][key]) for key in ("driver_cuda", "runtime")}}
    return Outcome(gpus, [*findings, *(it for gpu in gpus for it in _health(gpu))], {"versions": versions})


def _select(settings: Settings, found: dict[str, Any], chosen: str | None) -> list[Gpu]:
    """Each GPU with the value of CUDA_VISIBLE_DEVICES that gives a process this one alone."""
    entries = [entry.strip() for entry in (chosen or "").split(",") if entry.strip()]
    if chosen is None and any(board["instances"] is not None for board in found["boards"]):
        parts = ([board] if board["instances"] is None else board["instances"] for board in found["boards"])
        entries = [part["uuid"] for group in parts for part in group if part["uuid"]]
        if not entries:
            raise CudafitError(_EMPTY_MIG)
    elif not any(entry.startswith("MIG-") for entry in entries):
        return _devices(found, entries)

    # A process sees only one MIG instance, however many it is given.
    def ask(entry: str) -> Gpu:
        return _devices(run_job(settings, "query", {"toolkit": settings.toolkit}, CUDA_VISIBLE_DEVICES=entry), [entry])[
            0
        ]

    return in_parallel(ask, entries)


def _devices(found: dict[str, Any], entries: Sequence[str]) -> list[Gpu]:
    if "fault" in found:
        raise Fault(**found["fault"])
    if not found["devices"]:
        raise Fault("cuda", "cuDeviceGetCount", 100)
    shared = {key: found[key] for key in ("driver_cuda", "runtime")}
    selectors = entries or [str(ordinal) for ordinal in range(len(found["devices"]))]
    return [{**device, **shared, "selector": selector} for device, selector in zip(found["devices"], selectors)]


def _describe(index: int, device: Gpu, board: Mapping[str, Any]) -> Gpu:
    instance: Mapping[str, Any] = next(
        (it for it in board.get("instances") or () if it["uuid"] == device["selector"]), {}
    )
    gpu = {"index": index, **board, **instance, **device, "mig": board.get("instances") is not None}
    gpu.pop("instances", None)
    # WSL2 names no processes, and often gives no utilization either.
    crowded = gpu.get("free_mib") is not None and gpu["free_mib"] < gpu["memory_mib"] / 2
    gpu["busy"] = bool(gpu.get("processes")) or (gpu.get("utilization") or 0) >= _BUSY_PERCENT or crowded
    return {**gpu, "cores": cores(gpu["compute_capability"], gpu["sms"])}


_EMPTY_MIG = Finding(
    "mig-empty",
    "A GPU is in MIG mode and has no instance, so nothing can run on it.",
    "create instances with `sudo nvidia-smi mig -cgi PROFILE -C`, or turn MIG off with `sudo nvidia-smi -mig 0`.",
)


def _absent(gpus: Sequence[Gpu], present: int, chosen: str | None, boards: Sequence[Gpu]) -> list[Finding]:
    seen = len({gpu["bus"] for gpu in gpus})
    if seen >= present:
        return []
    if chosen is not None:
        message = f"CUDA_VISIBLE_DEVICES={chosen} leaves {seen} of {present} GPUs. The others are not proved."
        return [Finding("gpu-hidden", message, "unset it for this user to prove them all.", Severity.WARNING)]
    if any(board["instances"] == [] for board in boards):
        return [_EMPTY_MIG]
    fix = "look for NVRM and Xid lines in `sudo dmesg`, and reboot. To leave one out, list it in cudafit_ignore_gpus."
    return [Finding("gpu-missing", f"The host has {present} GPUs, and CUDA sees {seen}.", fix)]


def _health(gpu: Gpu) -> list[Finding]:
    findings = []
    if uncorrected := gpu.get("ecc_errors", {}).get("uncorrected"):
        message = f"{label(gpu)} has had {uncorrected} uncorrected memory errors since the driver was loaded."
        fix = "reboot, which retires the bad pages. If they recur, replace the GPU or the instance."
        findings.append(Finding("gpu-ecc", message, fix, Severity.WARNING))
    if gpu["busy"]:
        message = f"{label(gpu)} is in use by {_users(gpu)}. It gets a short proof, and its speed is not judged."
        findings.append(Finding("gpu-busy", message, "run the proof again when it is idle.", Severity.NOTE))
    return findings


def _users(gpu: Gpu) -> str:
    names = [f"{it['name'] or 'a process'} (pid {it['pid']})" for it in gpu.get("processes") or ()]
    return ", ".join(names[:5]) or "another job"


def on_each(gpus: Sequence[Gpu], step: str, work: Callable[[Gpu], tuple[Gpu, list[Finding]]]) -> Outcome:
    """Do a step on all GPUs at once. A fault on one becomes its finding, and a busy one may be passed over."""

    def attempt(gpu: Gpu) -> tuple[Gpu | None, list[Finding]]:
        if gpu["busy"] and gpu.get("free_mib") is not None and gpu["free_mib"] < _SPARE_MIB:
            return None, [_passed_over(gpu, "leaves too little memory")]
        try:
            row, findings = work(gpu)
        except Fault as fault:
            if fault.number == _UNAVAILABLE and gpu["compute_mode"] == "exclusive":
                return None, [_passed_over(gpu, "holds it in exclusive mode")]
            if gpu["busy"] and explain(fault, step).code == "gpu-memory":
                return None, [_passed_over(gpu, "leaves too little memory")]
            return None, [explain(fault, f"{step} on {label(gpu)}")]
        return {"index": gpu["index"], "name": gpu["name"], **row}, findings

    attempts = in_parallel(attempt, gpus)
    return Outcome([row for row, _ in attempts if row], [it for _, findings in attempts for it in findings])


def _passed_over(gpu: Gpu, reason: str) -> Finding:
    message = f"{label(gpu)} is not proved: {_users(gpu)} {reason}."
    return Finding("gpu-busy", message, "run the proof again when it is idle.", Severity.WARNING)


def given_or_discovered(settings: Settings, gpus: Sequence[Gpu] | None) -> Outcome:
    if gpus is None:
        return discover(settings)
    keys = {
        "index",
        "name",
        "selector",
        "bus",
        "busy",
        "compute_capability",
        "compute_mode",
        "sms",
        "clock_mhz",
        "runtime",
    }
    if not gpus or not all(keys <= gpu.keys() for gpu in gpus):
        message = "`gpus` is not the list that cuda_device_check returns."
        raise CudafitError(Finding("bad-setting", message, "pass that list, or leave `gpus` out."))
    return Outcome(list(gpus))
