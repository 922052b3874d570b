"""The pairing check, from plain data to plain data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..base.findings import Severity, verdict
from ..catalog.proof_wheel import proof_wheel
from ..model import spelling, target
from ..model.snapshot import read_snapshot
from ..workloads.declared import read_workload
from .pairing import check


def judge(snapshot: Mapping[str, Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """`arguments` are those of the module cuda_pairing."""
    host = target.select_gpus(read_snapshot(snapshot), arguments.get("gpu"), arguments.get("ignore_gpus"))
    workloads = [read_workload(entry) for entry in target.entries(arguments.get("workloads"))]
    skip = set()
    if spelling.normalize_setting(arguments.get("toolkit")) == "none":
        skip |= {"toolkit", "cudnn"}
    if spelling.normalize_setting(arguments.get("cudnn")) == "none":
        skip.add("cudnn")
    if host.image_build and spelling.normalize_setting(arguments.get("driver_source")) == "host":
        skip.add("driver")
    findings = check(host, workloads, found=Severity(arguments.get("found_frameworks") or "error"), skip=skip)
    return {
        "verdict": verdict(findings),
        "findings": [finding.as_dict() for finding in findings],
        "summary": "\n".join(map(str, findings)) or "No fault was found.",
        "cupy": proof_wheel(host.toolkit.version) if host.toolkit and "toolkit" not in skip else None,
        "image_build": host.image_build,
    }
