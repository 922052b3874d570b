"""The plan: what the planner decided and the steps carry out. docs/planning.md lists the keys of its stored form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, NoReturn

from ..base.findings import CudafitError, Finding
from ..base.paths import HostPath
from ..base.version import Version
from ..base.version_range import VersionRange
from ..catalog.families import FAMILIES, Family
from ..catalog.platforms import PLATFORMS
from .beam import OWN_SOURCE
from .fields import Field, quoted

SCHEMA = 1
_PACKAGE_SOURCES = ("nvidia", "distribution")


@dataclass(frozen=True)
class PlannedPlatform:
    id: str | None = None
    manager: str | None = None
    repository: str | None = None
    arch: str | None = None
    wsl: bool = False

    @property
    def family(self) -> Family:
        """A host where only the proof was set up has a record with a manager and no id."""
        by_id = (platform.family for platform in PLATFORMS if platform.id == self.id)
        by_manager = (family for family in FAMILIES if family.manager == self.manager)
        return next(by_id, None) or next(by_manager, None) or lacking("platform that cudafit installs on")


@dataclass(frozen=True)
class VendorFile:
    url: str
    sha256: str
    file: str


@dataclass(frozen=True)
class PlannedLayer:
    version: Version | None
    source: str
    action: str  # keep, install or replace
    download: VendorFile | None

    @property
    def kept(self) -> bool:
        return self.action == "keep"

    @property
    def from_packages(self) -> bool:
        return self.source in _PACKAGE_SOURCES

    @property
    def release(self) -> Version:
        """The version, which is unknown only for a driver that cudafit leaves alone."""
        return self.version or lacking("version for this layer")

    @property
    def vendor_file(self) -> VendorFile:
        return self.download or lacking("file to download for this layer")


@dataclass(frozen=True)
class PlannedKernel:
    release: str
    compiler: str | None  # None for the system's default


@dataclass(frozen=True)
class PlannedDriver(PlannedLayer):
    branch: str | None = None
    flavor: str | None = None
    kernels: tuple[PlannedKernel, ...] = ()
    module_options: tuple[str, ...] = ()
    signed: bool = False  # with the distribution's prebuilt modules
    fabric_manager: bool = False
    subnet_manager: bool = False  # which Fabric Manager needs from B200 on
    grid: bool = False  # AWS's GRID driver, which has a licence service
    follows_kernel: bool = False  # not pinned, because each new kernel's signed modules need the newest release

    @property
    def kernel_releases(self) -> list[str]:
        return [kernel.release for kernel in self.kernels]


@dataclass(frozen=True)
class PlannedToolkit(PlannedLayer):
    series: str
    path: HostPath
    components: str
    host_compiler: str | None

    @property
    def has_own_tree(self) -> bool:
        """A distribution's own toolkit is spread over /usr."""
        return self.path != HostPath("/usr")


@dataclass(frozen=True)
class PlannedCudnn(PlannedLayer):
    cuda: str | None

    @property
    def cuda_major(self) -> str:
        return (self.cuda or lacking("CUDA version for cuDNN")).split(".")[0]


@dataclass(frozen=True)
class PlannedElixir(PlannedLayer):
    erlang: Version
    path: HostPath  # cudafit's prefix, or the folder of the user's own programs
    user: str  # who gets Hex and rebar

    @property
    def is_own(self) -> bool:
        return self.source == OWN_SOURCE


@dataclass(frozen=True)
class PlannedLivebook(PlannedLayer):
    dependencies: tuple[str, ...]  # for the Mix.install of its first notebook


@dataclass(frozen=True)
class PlannedLibrary:
    name: str
    minimum: str | None
    cuda: str | None  # the major; for CUPTI, the toolkit's release
    action: str
    maximum: str | None = None
    folder: HostPath | None = None  # to put on the loader's path
    links: tuple[HostPath, ...] = ()  # each to the file of its name in `folder`

    @property
    def versions(self) -> VersionRange:
        return VersionRange(*(Version(end) if end else None for end in (self.minimum, self.maximum)))

    @property
    def is_part_of_toolkit(self) -> bool:
        return self.name == "cupti"


@dataclass(frozen=True)
class PythonRange:
    min: str
    max: str


@dataclass(frozen=True)
class Cupy:
    package: str
    version: str
    python: PythonRange
    requirements: tuple[str, ...]


@dataclass(frozen=True)
class PlannedProject:
    dest: HostPath
    path: HostPath  # of its environment
    user: str
    action: str  # keep, install, replace, or manual where the user has to run another tool
    manager: str
    has_sources: bool
    python: str = ""  # a specifier
    releases: tuple[str, ...] = ()  # constraints: the chosen builds
    limits: tuple[str, ...] = ()  # constraints: what the GPU rules out
    additions: tuple[str, ...] = ()  # requirements, such as jax[cuda12]
    torch_index: str | None = None
    torch_indexes: Mapping[str, str] = field(default_factory=dict)  # by series, should another package need torch
    fingerprint: str = ""  # of all that decides the environment's content

    @property
    def needs_packages(self) -> bool:
        return self.action in ("install", "replace")


@dataclass(frozen=True)
class PlannedBuild:
    """The build of one workload that the stack was chosen for."""

    name: str  # the framework; empty for needs that the user stated
    spelling: str
    version: str | None = None
    cuda: str | None = None
    variant: str | None = None
    python: str | None = None


@dataclass(frozen=True)
class Plan:
    schema: int = SCHEMA
    provisional: bool = False
    image_build: bool = False
    platform: PlannedPlatform = PlannedPlatform()
    driver: PlannedDriver | None = None
    toolkit: PlannedToolkit | None = None
    cudnn: PlannedCudnn | None = None
    libraries: tuple[PlannedLibrary, ...] = ()
    tools: tuple[str, ...] = ()  # programs that the host may lack
    builds: tuple[PlannedBuild, ...] = ()
    cupy: Cupy | None = None
    elixir: PlannedElixir | None = None
    livebook: PlannedLivebook | None = None
    project: PlannedProject | None = None
    samples: PlannedLayer | None = None  # its version is the series of the toolkit that builds it
    updates: tuple[str, ...] = ()  # the layers for which a newer release is looked for
    env: Mapping[str, str] = field(default_factory=dict)
    reasons: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    download_bytes: int = 0
    disk_bytes: int = 0
    reboot_likely: bool = False
    variables: Mapping[str, Any] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        optional = ("elixir", "livebook", "project", "samples", "updates")
        return {key: value for key, value in plain(self).items() if value or key not in optional}


def lacking(what: str) -> NoReturn:
    message = f"The plan has no {what}."
    raise CudafitError(Finding("bad-setting", message, "pass the plan that cuda_plan returned for this host."))


def plain(value: Any) -> Any:
    """As JSON holds it."""
    if isinstance(value, (Version, HostPath)):
        return str(value)
    if is_dataclass(value):
        return {part.name: plain(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, (list, tuple)) else value


class _PlanField(Field):
    def refuse(self, expected: str) -> NoReturn:
        message = f"{self.path} is {quoted(self.value)}, but must be {expected}."
        raise CudafitError(Finding("bad-setting", message, "pass it as cuda_plan returned it."))


def read_plan(data: Any) -> Plan:
    root = _PlanField(data, "plan")
    if (root["schema"].number() or SCHEMA) > SCHEMA:
        root["schema"].refuse(f"{SCHEMA}, the newest that this cudafit reads")
    return Plan(
        provisional=bool(root["provisional"].flag()),
        image_build=bool(root["image_build"].flag()),
        platform=_platform(root["platform"]),
        driver=_driver(root["driver"]) if root["driver"] else None,
        toolkit=_toolkit(root["toolkit"]) if root["toolkit"] else None,
        cudnn=PlannedCudnn(*_layer(root["cudnn"]), root["cudnn"]["cuda"].text()) if root["cudnn"] else None,
        libraries=root["libraries"].each(_library) or (),
        tools=_texts(root["tools"]),
        builds=root["builds"].each(_build) or (),
        cupy=read_cupy(root["cupy"].value),
        elixir=_elixir(root["elixir"]) if root["elixir"] else None,
        livebook=_livebook(root["livebook"]) if root["livebook"] else None,
        project=_project(root["project"]) if root["project"] else None,
        samples=PlannedLayer(*_layer(root["samples"])) if root["samples"] else None,
        updates=_texts(root["updates"]),
        env={name: _required(value) for name, value in root["env"].entries().items()},
        reasons=_texts(root["reasons"]),
        next_steps=_texts(root["next_steps"]),
        download_bytes=root["download_bytes"].number() or 0,
        disk_bytes=root["disk_bytes"].number() or 0,
        reboot_likely=bool(root["reboot_likely"].flag()),
        variables={name: value.value for name, value in root["variables"].entries().items()},
    )


def read_cupy(data: Any) -> Cupy | None:
    cupy = _PlanField(data, "cupy")
    if not cupy:
        return None
    python = PythonRange(_required(cupy["python"]["min"]), _required(cupy["python"]["max"]))
    return Cupy(_required(cupy["package"]), cupy["version"].text() or "", python, _texts(cupy["requirements"]))


def _required(value: Field) -> str:
    text = value.text()
    return value.refuse("given") if text is None else text


def _texts(values: Field) -> tuple[str, ...]:
    return values.each(Field.text) or ()


def _platform(platform: Field) -> PlannedPlatform:
    id_, manager, repository, arch = (platform[key].text() for key in ("id", "manager", "repository", "arch"))
    return PlannedPlatform(id_, manager, repository, arch, bool(platform["wsl"].flag()))


def _layer(layer: Field) -> tuple[Version | None, str, str, VendorFile | None]:
    download = layer["download"]
    file = VendorFile(*(_required(download[key]) for key in ("url", "sha256", "file"))) if download else None
    return layer["version"].version(), _required(layer["source"]), _required(layer["action"]), file


def _driver(driver: Field) -> PlannedDriver:
    return PlannedDriver(
        *_layer(driver),
        branch=driver["branch"].text(),
        flavor=driver["flavor"].text(),
        kernels=driver["kernels"].each(lambda it: PlannedKernel(_required(it["release"]), it["compiler"].text())) or (),
        module_options=_texts(driver["module_options"]),
        signed=bool(driver["signed"].flag()),
        fabric_manager=bool(driver["fabric_manager"].flag()),
        subnet_manager=bool(driver["subnet_manager"].flag()),
        grid=bool(driver["grid"].flag()),
        follows_kernel=bool(driver["follows_kernel"].flag()),
    )


def _toolkit(toolkit: Field) -> PlannedToolkit:
    return PlannedToolkit(
        *_layer(toolkit),
        series=_required(toolkit["series"]),
        path=HostPath(_required(toolkit["path"])),
        components=_required(toolkit["components"]),
        host_compiler=toolkit["host_compiler"].text(),
    )


def _elixir(elixir: Field) -> PlannedElixir:
    erlang = elixir["erlang"].version() or elixir["erlang"].refuse("given")
    return PlannedElixir(*_layer(elixir), erlang, HostPath(_required(elixir["path"])), elixir["user"].text() or "")


def _livebook(livebook: Field) -> PlannedLivebook:
    return PlannedLivebook(*_layer(livebook), _texts(livebook["dependencies"]))


def _project(project: Field) -> PlannedProject:
    dest, path, user, action, manager = (
        _required(project[key]) for key in ("dest", "path", "user", "action", "manager")
    )
    return PlannedProject(
        HostPath(dest),
        HostPath(path),
        user,
        action,
        manager,
        has_sources=bool(project["has_sources"].flag()),
        python=project["python"].text() or "",
        releases=_texts(project["releases"]),
        limits=_texts(project["limits"]),
        additions=_texts(project["additions"]),
        torch_index=project["torch_index"].text(),
        torch_indexes={series: _required(index) for series, index in project["torch_indexes"].entries().items()},
        fingerprint=project["fingerprint"].text() or "",
    )


def _build(build: Field) -> PlannedBuild:
    details = (build[key].text() for key in ("version", "cuda", "variant", "python"))
    return PlannedBuild(_required(build["name"]), _required(build["spelling"]), *details)


def _library(library: Field) -> PlannedLibrary:
    name, action = _required(library["name"]), _required(library["action"])
    least, most, cuda = (str(it) if (it := library[key].version()) else None for key in ("minimum", "maximum", "cuda"))
    folder = HostPath(_required(library["folder"])) if library["folder"] else None
    return PlannedLibrary(name, least, cuda, action, most, folder, tuple(map(HostPath, _texts(library["links"]))))
