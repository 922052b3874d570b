"""The host that is planned for, with what follows from its operating system."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import groupby

from ..base.findings import Finding
from ..catalog import lookup
from ..catalog.platforms import PLATFORMS, WSL_REPOSITORY, Platform
from ..model.snapshot import Kernel, Snapshot

_ARCHITECTURES = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "sbsa", "arm64": "sbsa"}
# Every id that the catalog lacks below this one is of a card that it has forgotten, not of one to come.
_FIRST_UNASSIGNED_DEVICE = 0x2900


@dataclass(frozen=True)
class PlannedHost:
    host: Snapshot
    platform: Platform | None
    arch: str

    @classmethod
    def of(cls, host: Snapshot) -> PlannedHost:
        arch = _ARCHITECTURES.get(host.os.arch or "x86_64")
        platform = lookup.platform(host.os.id, host.os.version) if arch else None
        if host.wsl and (host.os.id != "ubuntu" or arch != "x86_64"):
            platform = None
        if platform and not host.os.glibc:
            host = replace(host, os=replace(host.os, glibc=platform.glibc))
        return cls(host, platform, arch or str(host.os.arch))

    @property
    def arm(self) -> bool:
        return self.arch == "sbsa"

    @property
    def repository(self) -> str | None:
        if not self.platform:
            return None
        return WSL_REPOSITORY if self.host.wsl else self.platform.repository

    @property
    def title(self) -> str:
        os = self.host.os
        name = self.platform.title if self.platform else " ".join(filter(None, (os.id, os.version))) or "this system"
        return f"{name} on WSL2" if self.host.wsl == 2 else name

    @property
    def target_kernels(self) -> list[Kernel]:
        """Those that get a module: the running one and the next to boot, or in an image all."""
        host = self.host
        known = {kernel.release: kernel for kernel in host.kernels or ()}
        if host.kernel.compiler or host.kernel.release not in known:
            known[host.kernel.release] = host.kernel
        releases = list(known) if host.image_build else [host.kernel.release, host.next_kernel]
        return [known.get(release, Kernel(release)) for release in dict.fromkeys(releases) if release]

    @property
    def gpu_is_newer_than_catalog(self) -> bool:
        return any(
            lookup.cc_is_newer_than_catalog(gpu.cc) if gpu.cc else (gpu.device or 0) >= _FIRST_UNASSIGNED_DEVICE
            for gpu in self.host.gpus or ()
        )

    def predates_packages(self, branch: int) -> bool:
        """Whether the system is too new for any of its repositories to have that branch of the driver."""
        platform = self.platform
        if not platform or not platform.first_nvidia_branch:
            return False
        return branch < platform.first_nvidia_branch and branch not in platform.distribution_branches

    def unsupported(self) -> Finding | None:
        if self.platform:
            return None
        systems = groupby(PLATFORMS, lambda platform: platform.title.rpartition(" ")[0])
        names = ", ".join(f"{name} {'/'.join(row.os_version for row in rows)}" for name, rows in systems)
        return Finding(
            "unsupported-os",
            f"cudafit does not install on {self.title} ({self.host.os.arch or self.arch}).",
            f"use x86_64 or aarch64 with one of {names}; on WSL2, Ubuntu. doctor.yml and plan.yml work on any Linux.",
        )
