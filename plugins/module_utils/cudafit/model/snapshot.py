"""A host as the rules see it. None means unknown; what is known to be absent has an empty tuple or a flag."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..base.findings import CudafitError, Finding
from ..base.stored_formats import SNAPSHOT_SCHEMA
from ..base.version import Version
from ..catalog import lookup
from .available import Available, read_available
from .binaries import Binaries, read_binaries
from .damage import Damage, read_damage
from .driver import Driver, read_driver
from .fields import Field


@dataclass(frozen=True)
class System:
    id: str | None = None
    version: str | None = None
    arch: str | None = None
    glibc: Version | None = None


@dataclass(frozen=True)
class Kernel:
    release: str | None = None
    compiler: Version | None = None
    headers: bool | None = None

    @property
    def version(self) -> Version | None:
        return Version.leading(self.release or "")


@dataclass(frozen=True)
class Gpu:
    name: str
    cc: Version | None = None
    device: int | None = None
    subsystem: int | None = None
    bound_to: str | None = None


@dataclass(frozen=True)
class Toolkit:
    version: Version
    path: str | None = None
    active: bool | None = None
    on_loader_path: bool | None = None
    libraries: tuple[str, ...] = ()
    source: str | None = None
    nvcc: bool | None = None
    host_compiler: Version | None = None
    cupti: bool | None = None
    build_tools: tuple[str, ...] = ()

    @property
    def root(self) -> str:
        return self.path or f"/usr/local/cuda-{self.version.series}"


@dataclass(frozen=True)
class Library:
    """cuDNN, NCCL or NVSHMEM."""

    name: str
    version: Version | None
    cuda: Version | None = None
    source: str | None = None
    on_loader_path: bool | None = None
    plugins: tuple[str, ...] | None = None  # those that the loader finds


@dataclass(frozen=True)
class Override:
    path: str | None
    variable: str | None
    file: str | None


@dataclass(frozen=True)
class Shadow:
    library: str | None
    by: str | None
    package: str | None
    file: str | None


@dataclass(frozen=True)
class Environment:
    path: str
    packages: Mapping[str, str]
    shadowed: tuple[Shadow, ...] = ()
    binaries: tuple[Binaries, ...] = ()
    tool: str = "pip"  # or uv, conda, mix or none
    interpreter: str | None = None
    site: str | None = None  # the folder to install into, where there is no interpreter
    pointed_at: bool = False  # by the user, and not just found

    @property
    def takes_packages(self) -> bool:
        return self.tool in ("pip", "uv", "conda")

    def label(self, package: Binaries) -> str:
        is_whole = self.path.endswith(f"/{package.package}") and not package.version
        return self.path if is_whole else f"{package.label} in {self.path}"

    def described(self) -> list[Binaries]:
        """Each package with what its files say, or else with its name and version alone."""
        read = {it.package: replace(it, version=self.packages.get(it.package, it.version)) for it in self.binaries}
        return [*({name: Binaries(name, version) for name, version in self.packages.items()} | read).values()]


@dataclass(frozen=True)
class AptProblem:
    kind: str | None
    uri: str | None
    files: tuple[str, ...]


@dataclass(frozen=True)
class Volume:
    free: int | None
    total: int | None
    device: str | None


@dataclass(frozen=True)
class Managed:
    version: Version | None
    complete: bool
    components: str | None = None


@dataclass(frozen=True)
class Snapshot:
    os: System = System()
    wsl: int = 0
    container: bool = False
    image_build: bool = False
    kernel: Kernel = Kernel()
    kernels: tuple[Kernel, ...] | None = None
    next_kernel: str | None = None
    secure_boot: bool | None = None
    compiler: Version | None = None
    host_compilers: Mapping[str, Version] | None = None
    ec2_type: str | None = None
    gpus: tuple[Gpu, ...] | None = None
    nvswitches: int = 0
    driver: Driver = field(default_factory=Driver)
    toolkits: tuple[Toolkit, ...] | None = None
    toolkit_override: Override | None = None
    cudnn: tuple[Library, ...] | None = None
    libraries: tuple[Library, ...] | None = None
    environments: tuple[Environment, ...] = ()
    exported: Mapping[str, str | None] | None = None
    apt_problems: tuple[AptProblem, ...] = ()
    disk: Mapping[str, Volume] = field(default_factory=dict)
    managed: Mapping[str, Managed] = field(default_factory=dict)
    damage: tuple[Damage, ...] = ()
    available: Available = field(default_factory=Available)

    @property
    def toolkit(self) -> Toolkit | None:
        """The active toolkit. A lone one counts as active unless the snapshot says otherwise."""
        toolkits = self.toolkits or ()
        if len(toolkits) == 1 and toolkits[0].active is None:
            return toolkits[0]
        return next((toolkit for toolkit in toolkits if toolkit.active), None)

    @property
    def borrows_driver(self) -> bool:
        """Whether the driver belongs to Windows or to the machine that runs this container."""
        return bool(self.wsl) or (self.container and not self.image_build)


def read_snapshot(data: Any) -> Snapshot:
    root = Field(data, "snapshot")
    schema = root["schema"].number() or SNAPSHOT_SCHEMA
    if schema > SNAPSHOT_SCHEMA:
        message = f"The snapshot has schema {schema}, and this cudafit reads schema {SNAPSHOT_SCHEMA}."
        raise CudafitError(Finding("bad-snapshot", message, "update cudafit, or take the snapshot with this version."))
    kernel = root["kernel"]
    compilers = {name: value.version() for name, value in root["host_compilers"].entries().items()}
    damage = root["damage"].each(read_damage) or ()
    # A damaged runfile or archive has to be laid down again, just like one that was cut off.
    unfinished = {it.layer for it in damage if not it.package}
    return Snapshot(
        os=_system(root["os"]),
        wsl=root["wsl"].number() or 0,
        container=bool(root["container"].flag()),
        kernel=_kernel(kernel),
        kernels=kernel["installed"].each(_kernel),
        next_kernel=kernel["next"].text(),
        secure_boot=kernel["secure_boot"].flag(),
        compiler=root["compiler"].version(),
        host_compilers={k: v for k, v in compilers.items() if v} if root["host_compilers"].given else None,
        ec2_type=root["ec2"]["type"].word(),
        gpus=root["gpus"].each(_gpu),
        nvswitches=root["nvswitches"].number() or 0,
        driver=read_driver(root["driver"], windows=root["wsl"].number() == 2),
        toolkits=root["toolkits"].each(_toolkit),
        toolkit_override=_override(root["toolkit_override"]),
        cudnn=root["cudnn"].each(_cudnn),
        libraries=root["libraries"].each(_library),
        environments=tuple(
            it for key in ("python_environments", "mix_builds") for it in root[key].each(read_environment) or ()
        ),
        exported={k: v.text() for k, v in root["exported"].entries().items()} if root["exported"].given else None,
        apt_problems=root["apt"]["problems"].each(_apt_problem) or (),
        disk={path: _volume(volume) for path, volume in root["disk"].entries().items()},
        managed={layer: _managed(it, layer not in unfinished) for layer, it in root["managed"].entries().items()},
        damage=damage,
        available=read_available(root["available"]),
    )


def identify_gpu(device: int | None, name: str | None = None, cc: Version | None = None) -> Gpu:
    """Fill in from the catalog what the driver did not say."""
    model = lookup.model_by_device(device) if device is not None else None
    cc = cc or (lookup.cc_by_device(device) if device is not None else None) or lookup.cc_by_name(name or "")
    unnamed = "GPU" if device is None else f"GPU 10de:{device:04x}"
    return Gpu(name or (model.name if model else unnamed), cc, device)


def _system(os: Field) -> System:
    version = os["version"].text()
    if isinstance(os["version"].value, float) and os["id"].word() == "ubuntu":
        version = f"{os['version'].value:.2f}"
    return System(os["id"].word(), version, os["arch"].word(), os["glibc"].version(minor_digits=2))


def _kernel(kernel: Field) -> Kernel:
    return Kernel(kernel["release"].text(), kernel["compiler"].version(), kernel["headers"].flag())


def _gpu(gpu: Field) -> Gpu:
    device = lookup.pci_device(gpu["pci_id"].text() or "")
    if gpu["pci_id"] and device is None:
        gpu["pci_id"].refuse('the id of an NVIDIA device, such as "10de:1eb8"')
    known = identify_gpu(device, gpu["name"].text(), gpu["compute_capability"].version())
    subsystem = lookup.pci_device((gpu["subsystem_id"].text() or "").rpartition(":")[2])
    return Gpu(known.name, known.cc, device, subsystem, gpu["bound_to"].word())


def _toolkit(toolkit: Field) -> Toolkit | None:
    version = toolkit["version"].version()
    if not version:
        return None
    return Toolkit(
        version,
        toolkit["path"].text(),
        toolkit["active"].flag(),
        toolkit["on_loader_path"].flag(),
        toolkit["libraries"].each(Field.text) or (),
        toolkit["source"].word(),
        toolkit["nvcc"].flag(),
        toolkit["host_compiler"].version(),
        toolkit["cupti"].flag(),
        toolkit["build_tools"].each(Field.text) or (),
    )


def _override(override: Field) -> Override | None:
    return Override(*(override[key].text() for key in ("path", "variable", "file"))) if override else None


def _library(library: Field, name: str = "") -> Library:
    return Library(
        name or library["name"].word() or "",
        library["version"].version(),
        library["cuda"].version(),
        library["source"].word(),
        library["on_loader_path"].flag(),
        library["plugins"].each(Field.text),
    )


def _cudnn(library: Field) -> Library:
    return _library(library, "cudnn")


def read_environment(environment: Field) -> Environment:
    packages, path = environment["packages"].entries(), environment["path"].text()
    # A snapshot that does not name the tool does not name the interpreter either.
    usual = f"{path}/bin/python" if path and not environment["tool"] and path != "/usr" else None
    return Environment(
        path or "a Python environment",
        {name.lower().replace("_", "-"): version.text() or "" for name, version in packages.items()},
        environment["shadowed"].each(_shadow) or (),
        environment["binaries"].each(read_binaries) or (),
        environment["tool"].word() or ("conda" if "cudatoolkit" in packages else "pip"),
        environment["interpreter"].text() or usual,
        environment["site"].text(),
        bool(environment["pointed_at"].flag()),
    )


def _shadow(shadow: Field) -> Shadow:
    return Shadow(*(shadow[key].text() for key in ("library", "by", "package", "file")))


def _apt_problem(problem: Field) -> AptProblem:
    return AptProblem(problem["kind"].text(), problem["uri"].text(), problem["files"].each(Field.text) or ())


def _volume(volume: Field) -> Volume:
    return Volume(volume["free"].number(), volume["total"].number(), volume["device"].text())


def _managed(record: Field, whole: bool) -> Managed:
    return Managed(
        record["version"].version(), whole and record["complete"].flag() is not False, record["components"].text()
    )
