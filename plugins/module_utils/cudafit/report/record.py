"""What one host's tasks returned, boiled down to its row of the report."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..base.findings import Finding, Severity

Data = dict[str, Any]

PASSING = ("verified", "driver-only", "unverified", "checked", "limited")
FAILING = ("unfinished", "not-reached", "reboot-required", "unreachable", "failed")
_PROOF = ("cuda_pairing", "cuda_device_check", "cudnn_check", "gemm_benchmark")
_LAYERS = ("driver", "toolkit", "cudnn")
_PRINTED_FINDING = re.compile(r"\[error\] ([a-z0-9-]+): (.*?)\s+Fix: (.*)", re.DOTALL)
_SEVERITIES = [severity.value for severity in Severity]
_LONGEST = 2000


@dataclass
class HostRecord:
    name: str
    groups: list[str]
    reached: bool = False
    status: str | None = None
    plan: Data = field(default_factory=dict)
    snapshot: Data = field(default_factory=dict)
    steps: dict[str, Data] = field(default_factory=dict)
    notes: list[Data] = field(default_factory=list)
    failure: list[Data] = field(default_factory=list)

    def succeeded(self, action: str, result: Mapping[str, Any]) -> None:
        self.reached = True
        action = action.rpartition(".")[2]
        facts = _mapping(result.get("ansible_facts"))
        self.status = facts.get("cudafit_status", self.status)
        self.plan = _mapping(facts.get("cudafit_plan")) or self.plan
        if action in ("cuda_plan", "cuda_proof", *_PROOF):
            self.snapshot = _mapping(result.get("snapshot")) or self.snapshot
        if action == "cuda_plan":
            # Its warnings are about the planned stack, and the pairing check repeats those that came true.
            self.notes = [finding for finding in _findings(result) if finding["severity"] == "note"]
        if action == "cuda_pairing":
            self.steps = {}
        if action == "cuda_proof":
            self.status = result.get("status", self.status)
            self.steps = {name: _mapping(check) for name, check in _mapping(result.get("checks")).items()}
        if action in _PROOF:
            self.steps[action] = {key: value for key, value in result.items() if key not in ("invocation", "snapshot")}

    def failed(self, action: str, task: str, result: Mapping[str, Any]) -> None:
        """The host may still be rescued. A rescue that fails again with no finding keeps the first cause."""
        self.succeeded(action, {key: value for key, value in result.items() if key != "ansible_facts"})
        parts = [result, *(item for item in result.get("results") or () if _mapping(item).get("failed"))]
        findings = [finding for part in parts for finding in _findings(part) or _printed(part)]
        if any(finding["severity"] == "error" for finding in findings):
            self.failure = findings
        elif not self.failure:
            cause = " ".join(str(parts[-1].get(key) or "") for key in ("msg", "stderr", "censored")).strip()
            fix = "correct that cause and run again; -v shows more."
            self.failure = [Finding("task-failed", f'The task "{task}" failed: {cause}', fix).as_dict()]

    def unreachable(self, result: Mapping[str, Any]) -> None:
        fix = "check that the host is up, and its address, user and key in the inventory."
        self.failure = [
            Finding("unreachable", str(result.get("msg") or "The connection failed."), fix).as_dict(),
            *self.failure,
        ]

    def row(self, *, failed: bool, unreachable: bool, check_mode: bool) -> Data:
        status, cause = self._end(failed, unreachable, check_mode)
        found = [*cause, *(finding for step in self.steps.values() for finding in _findings(step)), *self.notes]
        unique = {(it["code"], it["message"]): {key: _short(text) for key, text in it.items()} for it in found}
        gpus = self._gpus()
        return {
            "name": self.name,
            "groups": self.groups,
            "status": status,
            "simulated": any(gpu["name"].startswith("Simulated") for gpu in gpus),
            "versions": self._versions(),
            "gpus": gpus,
            "commands": self.steps.get("cuda_device_check", {}).get("commands", []),
            "reasons": self.plan.get("reasons", []),
            "next_steps": self.plan.get("next_steps", []),
            "findings": sorted(unique.values(), key=lambda finding: _SEVERITIES.index(finding["severity"])),
        }

    def _end(self, failed: bool, unreachable: bool, check_mode: bool) -> tuple[str, list[Data]]:
        if unreachable:
            return "unreachable", self.failure
        if failed:
            return "reboot-required" if self.status == "reboot-required" else "failed", self.failure
        if self.status in PASSING:
            return self.status, []
        if self.failure and self.status in FAILING:
            return self.status, self.failure
        if self.reached and check_mode:
            return "checked", []
        fix = "fix the hosts that failed, if any, and run again without leaving out the proof."
        if self.reached:
            return "unfinished", [Finding("unfinished", "The run ended before this host's proof.", fix).as_dict()]
        return "not-reached", [Finding("not-reached", "The run stopped before it came to this host.", fix).as_dict()]

    def _gpus(self) -> list[Data]:
        queried = self.steps.get("cuda_device_check", {}).get("gpus")
        if not queried:
            seen = self.snapshot.get("gpus") or ()
            return [
                {"index": index, "name": str(gpu.get("name") or gpu.get("pci_id"))} for index, gpu in enumerate(seen)
            ]
        cudnn, gemm = ({row["index"]: row for row in self.steps.get(step, {}).get("gpus", ())} for step in _PROOF[2:])
        return [{**gpu, "cudnn": cudnn.get(gpu["index"]), "gemm": gemm.get(gpu["index"])} for gpu in queried]

    def _versions(self) -> dict[str, str | None]:
        """As the host was last seen. A plan's versions count only where the plan is all there is, in check mode."""
        if "cuda_pairing" not in self.steps and self.plan and not self.failure and not self.status:
            return {layer: _mapping(self.plan.get(layer)).get("version") for layer in _LAYERS}
        if "cuda_pairing" not in self.steps and self.plan:
            # Some of the plan may have been installed since the probe.
            kept = {layer: _mapping(self.plan.get(layer)) for layer in _LAYERS}
            return {layer: it.get("version") if it.get("action") == "keep" else None for layer, it in kept.items()}
        toolkit: Data = next((it for it in self.snapshot.get("toolkits") or () if it.get("active")), {})
        cudnn: Data = next(iter(self.snapshot.get("cudnn") or ()), {})
        driver = _mapping(self.snapshot.get("driver"))
        return {layer: it.get("version") for layer, it in zip(_LAYERS, (driver, toolkit, cudnn))}


def _mapping(value: Any) -> Data:
    return dict(value) if isinstance(value, Mapping) else {}


def _findings(result: Mapping[str, Any]) -> list[Data]:
    listed = result.get("findings")
    keys = ("code", "severity", "message", "fix")
    entries = map(_mapping, listed if isinstance(listed, list) else ())
    return [{key: str(it.get(key, "")) for key in keys} for it in entries if it.get("severity") in _SEVERITIES]


def _printed(result: Mapping[str, Any]) -> list[Data]:
    """A finding from a task that can only give text, such as `fail` or `script`."""
    matches = (_PRINTED_FINDING.search(str(result.get(key) or "")) for key in ("msg", "stdout"))
    return [Finding(match[1], match[2], match[3].strip()).as_dict() for match in matches if match][:1]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 2 :]}"
