"""What a workload needs."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.findings import Finding
from ..base.version import Version


@dataclass(frozen=True)
class Build:
    """One prebuilt binary of one release."""

    spelling: str  # the entry of cudafit_workloads that means exactly this one
    release: Version | None = None
    variant: str = ""
    cuda: Version | None = None  # its oldest toolkit
    same_series: bool = False  # no later minor will do
    own_cuda: bool = False
    cudnn: Version | None = None  # its oldest cuDNN
    machine_code: str = ""
    min_cc: Version | None = None
    min_glibc: Version | None = None
    libraries: tuple[tuple[str, Version | None], ...] = ()
    links_in_driver: bool = False
    env: tuple[tuple[str, str], ...] = ()
    pip: str | None = None
    python: str | None = None
    mix: str | None = None


@dataclass(frozen=True)
class Workload:
    """It runs if any of its builds does. With no builds, its needs are unknown."""

    label: str
    name: str
    builds: tuple[Build, ...]  # the preferred first
    notes: tuple[Finding, ...] = ()
    declared: bool = True


@dataclass(frozen=True)
class Request:
    name: str
    version: Version | None = None
    extra: str = ""
    variant: str = ""
