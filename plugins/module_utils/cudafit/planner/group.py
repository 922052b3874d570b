"""The newest toolkit and cuDNN that fit every host of a group."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..base.version import Version
from ..catalog.toolkits import PREFERRED_MAJOR
from ..model.snapshot import Snapshot
from . import cudnn, toolkits
from .plan import read_host
from .solution import Solution, attempt

_UNPINNED = {"toolkit": "auto", "cudnn": "auto", "toolkit_download": None, "cudnn_download": None}


class _Member(NamedTuple):
    host: Snapshot
    arguments: Mapping[str, Any]
    alone: Solution

    def accepts(self, toolkit: Version, cudnn_version: Version | None) -> bool:
        """No new warning, and no driver is replaced that the host's own plan keeps."""
        solution = attempt(
            self.host, {**self.arguments, "toolkit": str(toolkit), "cudnn": str(cudnn_version or "auto")}
        )
        if not solution or solution.stack.warnings > self.alone.stack.warnings:
            return False
        return solution.stack.driver.action == "keep" or self.alone.stack.driver.action != "keep"


def common_stacks(
    hosts: Mapping[str, Mapping[str, Any]], groups: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, Any]]:
    """`hosts` has the arguments of cuda_plan, snapshot included. Their own toolkit and cuDNN pins do not count."""
    kinds: dict[str, _Member | None] = {}
    kind_of = {}
    for name, given in hosts.items():
        arguments = {**given, **_UNPINNED, "snapshot": None}
        # A fleet has few kinds of host, once what cannot change a plan is left out.
        host = replace(read_host(given.get("snapshot") or {}, given), disk={}, environments=())
        kind = kind_of[name] = json.dumps([repr(host), arguments], sort_keys=True, default=str)
        if kind not in kinds:
            alone = attempt(host, arguments)
            kinds[kind] = _Member(host, arguments, alone) if alone else None
    stacks = {}
    for group, names in groups.items():
        planned = [name for name in names if name in kind_of and kinds[kind_of[name]]]
        members = list(filter(None, (kinds[kind] for kind in dict.fromkeys(map(kind_of.__getitem__, planned)))))
        if len(planned) > 1:
            stacks[group] = {"hosts": planned, "settings": next(_settings(members), None)}
    return stacks


def describe(stacks: Mapping[str, Mapping[str, Any]]) -> str:
    lines = []
    for group, stack in stacks.items():
        settings, hosts = stack["settings"], f"{len(stack['hosts'])} planned hosts of {group}"
        if settings:
            lines.append(
                f"CUDA {settings['cuda_toolkit_version']} and cuDNN {settings['cudnn_version']} fit the {hosts}."
            )
        else:
            lines.append(f"No one toolkit and cuDNN fit the {hosts} without a new warning or a change of driver.")
    return "\n".join(lines)


def _settings(members: list[_Member]) -> Iterator[dict[str, str]]:
    for toolkit in _toolkits(members):
        if all(member.accepts(toolkit, None) for member in members):
            for version in _cudnn_versions(members, toolkit):
                if all(member.accepts(toolkit, version) for member in members):
                    yield {"cuda_toolkit_version": str(toolkit), "cudnn_version": str(version)}


def _toolkits(members: list[_Member]) -> list[Version]:
    versions = {
        one.state.version for member in members for one in toolkits.choices(member.alone.planned, member.alone.wishes)
    }
    return sorted(versions, key=lambda version: (version.major <= PREFERRED_MAJOR, version), reverse=True)


def _cudnn_versions(members: list[_Member], toolkit: Version) -> list[Version]:
    states = {one.state for member in members for one in cudnn.choices(member.alone.planned, member.alone.wishes)}
    return sorted({s.version for s in states if s.version and s.cuda and s.cuda.major == toolkit.major}, reverse=True)
