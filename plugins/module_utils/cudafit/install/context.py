"""What a step works with: the host, the plan, and the few settings that are no part of a plan."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..host.changes import Host
from ..model.plan import Plan, PlannedCudnn, PlannedDriver, PlannedToolkit, lacking
from ..model.project import ProjectRequest


class SigningKey(NamedTuple):
    """Paths on the host."""

    key: str
    certificate: str


@dataclass(frozen=True)
class Options:
    signing_key: SigningKey | None = None
    persistence_mode: bool | None = None  # None: on for a driver that cudafit installed
    module_options: Sequence[str] = ()
    module_params: str = ""  # whole lines for modprobe, as the role nvidia.nvidia_driver takes them
    container_toolkit: object = "none"
    controller_boot_id: str | None = None
    may_reboot: bool = False
    drained_later: bool = False  # so a download need not refuse a GPU that is in use
    project: ProjectRequest | None = None
    project_files: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class InstallContext:
    host: Host
    plan: Plan
    options: Options = Options()

    @property
    def driver(self) -> PlannedDriver:
        return self.plan.driver or lacking("driver")

    @property
    def toolkit(self) -> PlannedToolkit:
        return self.plan.toolkit or lacking("toolkit")

    @property
    def cudnn(self) -> PlannedCudnn:
        return self.plan.cudnn or lacking("cuDNN")
