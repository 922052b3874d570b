"""What one host's tasks returned, boiled down to its row of the report."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..base.findings import Finding, Severity
from ..base.redaction import redact
from .installed import LAYERS, Installed

Data = dict[str, Any]

PASSING = ("verified", "driver-only", "unverified", "checked", "limited")
FAILING = ("unfinished", "not-reached", "reboot-required", "unreachable", "rolled-back", "failed")
_PROOF = ("cuda_pairing", "cuda_device_check", "cudnn_check", "gemm_benchmark")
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
    installed: Installed = field(default_factory=Installed)
    needs_reboot: bool = False
    steps: dict[str, Data] = field(default_factory=dict)
    notes: list[Data] = field(default_factory=list)
    failure: list[Data] = field(default_factory=list)
    undone: list[Data] = field(default_factory=list)  # the failure for which the host went back
    service: list[Data] = field(default_factory=list)  # what became of its drain, and of going back
    directions: list[str] = field(default_factory=list)  # to Livebook

    def succeeded(self, action: str, result: Mapping[str, Any], layer: str | None = None) -> None:
        self.reached = True
        action = action.rpartition(".")[2]
        facts = _mapping(result.get("ansible_facts"))
        self.status = facts.get("cudafit_status", self.status)
        self.plan = _mapping(facts.get("cudafit_plan")) or self.plan
        self.needs_reboot = facts.get("cudafit_reboot_required", self.needs_reboot)
        if action in ("cuda_plan", "cuda_host_info", "cuda_proof", *_PROOF) and _mapping(result.get("snapshot")):
            self.snapshot = _mapping(result["snapshot"])
            self.installed.probed(self.snapshot)
        self.installed.step_succeeded(action, layer, _mapping(self.plan.get(layer or "")).get("version"))
        if action == "cuda_plan":
            # Its warnings are about the planned stack, and the pairing check repeats those that came true.
            self.notes = [it for it in _findings(result) if it["severity"] == "note" or it["code"] == "no-way-back"]
        if action == "cuda_maintenance" and result.get("go_back"):
            self.undone, self.failure, self.steps = self.failure, [], {}
        if action in ("cuda_maintenance", "cuda_drain"):
            self.service += _findings(result)
        if action == "cuda_livebook":
            self.directions = list(result.get("next_steps") or ())
        if action == "cuda_pairing":
            self.steps = {}
        if action == "cuda_proof":
            self.status = result.get("status", self.status)
            self.steps = {name: _mapping(check) for name, check in _mapping(result.get("checks")).items()}
        if action in _PROOF:
            self.steps[action] = {key: value for key, value in result.items() if key not in ("invocation", "snapshot")}

    def failed(self, action: str, task: str, result: Mapping[str, Any], layer: str | None = None) -> None:
        """The host may still be rescued. A rescue that fails again with no finding keeps the first cause."""
        self.succeeded(action, {key: value for key, value in result.items() if key != "ansible_facts"})
        self.installed.step_broke_off(action.rpartition(".")[2], layer)
        parts = [result, *(item for item in result.get("results") or () if _mapping(item).get("failed"))]
        findings = [finding for part in parts for finding in _findings(part) or _printed(part)]
        if any(finding["severity"] == "error" for finding in findings):
            # What fails while a failed host is put back in service does not hide why it failed.
            self.failure = [*self.failure, *findings] if action.endswith(("_maintenance", "_drain")) else findings
        elif not self.failure:
            cause = " ".join(str(parts[-1].get(key) or "") for key in ("msg", "stderr", "censored")).strip()
            fix = "correct that cause and run again; -v shows more."
            self.failure = [Finding("task-failed", f'The task "{task}" failed: {cause}', fix).as_dict()]

    def unreachable(self, result: Mapping[str, Any], action: str = "", layer: str | None = None) -> None:
        self.installed.step_broke_off(action.rpartition(".")[2], layer)
        fix = "check that the host is up, and its address, user and key in the inventory."
        self.failure = [
            Finding("unreachable", str(result.get("msg") or "The connection failed."), fix).as_dict(),
            *self.failure,
        ]

    def row(self, *, failed: bool, unreachable: bool, check_mode: bool, tagged: bool = False) -> Data:
        status, cause = self._end(failed, unreachable, check_mode, tagged)
        checked = (finding for step in self.steps.values() for finding in _findings(step))
        found = [*self.undone, *cause, *self.service, *checked, *self.notes]
        unique = {(it["code"], it["message"]): {key: _short(redact(text)) for key, text in it.items()} for it in found}
        gpus, versions = self._gpus(), self._versions(status)
        return {
            "name": self.name,
            "groups": self.groups,
            "status": status,
            "simulated": any(gpu["name"].startswith("Simulated") for gpu in gpus),
            "versions": {layer: versions.get(layer) for layer in LAYERS},
            "unknown": [layer for layer in LAYERS if layer not in versions],
            "gpus": gpus,
            "commands": self.steps.get("cuda_device_check", {}).get("commands", []),
            "frameworks": [
                it for name in ("frameworks", "nx") for it in self.steps.get(name, {}).get("frameworks", [])
            ],
            "device_query": self.steps.get("device_query", {}).get("run"),
            "reasons": self.plan.get("reasons", []),
            "next_steps": [*self.plan.get("next_steps", []), *self.directions],
            "findings": sorted(unique.values(), key=lambda finding: _SEVERITIES.index(finding["severity"])),
        }

    def _end(self, failed: bool, unreachable: bool, check_mode: bool, tagged: bool) -> tuple[str, list[Data]]:
        if unreachable:
            return "unreachable", self.failure
        if failed:
            return self.status if self.status in ("reboot-required", "rolled-back") else "failed", self.failure
        if self.status in PASSING:
            return self.status, []
        if self.failure and self.status in FAILING:
            return self.status, self.failure
        if self.reached and check_mode:
            return "checked", []
        if self.reached and tagged:
            return "unverified", [finding.as_dict() for finding in self._left_to_do()]
        fix = "fix the hosts that failed, if any, and run again without leaving out the proof."
        if self.reached:
            return "unfinished", [Finding("unfinished", "The run ended before this host's proof.", fix).as_dict()]
        return "not-reached", [Finding("not-reached", "The run stopped before it came to this host.", fix).as_dict()]

    def _left_to_do(self) -> Iterator[Finding]:
        if self.needs_reboot:
            yield Finding("reboot-required", "The driver needs a reboot.", "reboot the host.", Severity.WARNING)
        yield Finding("unfinished", "The run's tags left out the proof.", "run verify.yml to prove it.", Severity.NOTE)

    def _gpus(self) -> list[Data]:
        queried = self.steps.get("cuda_device_check", {}).get("gpus")
        if not queried:
            seen = self.snapshot.get("gpus") or ()
            return [
                {"index": index, "name": str(gpu.get("name") or gpu.get("pci_id"))} for index, gpu in enumerate(seen)
            ]
        cudnn, gemm = ({row["index"]: row for row in self.steps.get(step, {}).get("gpus", ())} for step in _PROOF[2:])
        return [{**gpu, "cudnn": cudnn.get(gpu["index"]), "gemm": gemm.get(gpu["index"])} for gpu in queried]

    def _versions(self, status: str) -> dict[str, str | None]:
        """Only a dry run that passed shows the plan's versions."""
        if status == "checked" and self.plan:
            return {layer: _mapping(self.plan.get(layer)).get("version") for layer in LAYERS}
        return self.installed.known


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
