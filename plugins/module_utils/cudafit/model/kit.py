"""A kit: the part of a bundle that one kind of host needs. docs/offline.md has its stored form. Pure."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from ..base.findings import CudafitError, Finding
from ..catalog import lookup
from .plan import PlannedProject, plain
from .project import ProjectRequest

FORMAT = 1
# These end up in paths on both machines, and in the lines of a package manager's sources.
_PATH = re.compile(r"(?:[\w+~%:@=,^-][\w.+~%:@=,^-]*/)*[\w+~%:@=,^-][\w.+~%:@=,^-]*", re.ASCII)
_WORD = re.compile(r"[\w./:+-]*", re.ASCII)
_CHOOSING = ("driver", "flavor", "driver_source", "toolkit", "toolkit_source", "components", "cudnn", "workloads")


@dataclass(frozen=True)
class KitFile:
    sha256: str
    size: int

    def stored_as(self, path: str) -> str:
        """Its place in a bundle, where all kits share it."""
        return f"files/{self.sha256[:16]}/{path.rpartition('/')[2]}"


@dataclass(frozen=True)
class KitRepository:
    """A copy of a repository's signed index, with only those of its packages that are needed."""

    folder: str
    name: str  # for apt its suite, and for dnf its id
    components: tuple[str, ...] = ()
    serves_as: str = ""  # the name of NVIDIA's repository that it is, or stands for
    own_key: bool = False  # that repository's key signs it, and not one of the host's


@dataclass(frozen=True)
class KitProject:
    """A project's packages, as uv has cached them. It finds each again only under the address that it came from."""

    keys: tuple[str, ...]  # of the environments that they make
    python: str  # the minor
    mirror: str
    index: str


@dataclass(frozen=True)
class Kind:
    """What makes hosts need the same files."""

    platform: str
    kernel: str = ""
    gpus: str = ""
    wishes: str = ""
    project: str = ""

    @classmethod
    def of(cls, snapshot: Mapping[str, Any], wishes: Mapping[str, Any], project: Mapping[str, Any] | None) -> Kind:
        system = snapshot["os"]
        platform = lookup.platform(system.get("id"), system.get("version"))
        gpus = sorted({str(gpu.get("pci_id") or gpu.get("name")) for gpu in snapshot.get("gpus") or ()})
        return cls(
            "-".join(filter(None, (platform and platform.id, system["arch"], "wsl" * bool(snapshot["wsl"])))),
            str(snapshot["kernel"].get("release")),
            " ".join(gpus),
            digest_of([wishes.get(name) for name in _CHOOSING]),
            digest_of([project[name] for name in ("files", "extras", "groups")]) if project else "",
        )


@dataclass
class Kit:
    kind: Kind
    made: str = ""
    stack: str = ""  # for people
    offers: dict[str, Any] = field(default_factory=dict)  # what the planner may choose from
    repositories: list[KitRepository] = field(default_factory=list)
    packages: dict[str, str] = field(default_factory=dict)  # by "name version", its path
    requirements: list[str] = field(default_factory=list)  # of the proof, which its wheels meet
    files: dict[str, KitFile] = field(default_factory=dict)  # by path
    project: KitProject | None = None

    def as_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **plain(self)}

    def available(self, *, has_index: bool) -> dict[str, Any]:
        """For the planner. An index of the user's own can serve a project that the kit lacks."""
        keys = list(self.project.keys) if self.project else []
        return self.offers if has_index else {**self.offers, "projects": keys}

    def path_of(self, digest: str) -> str | None:
        return next((path for path, file in self.files.items() if file.sha256 == digest), None)


def digest_of(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def project_key(request: ProjectRequest, planned: PlannedProject) -> str:
    """The same for environments that need the same packages. Building the project itself needs more."""
    is_built = planned.has_sources and (request.packaged or request.manager == "uv")
    asked = (request.source, request.more_sources, request.extras, request.groups, request.files)
    chosen = (planned.python, planned.releases, planned.limits, planned.additions, planned.torch_index)
    return digest_of([is_built, asked, chosen])


def best_for(kind: Kind, kits: Sequence[Kit]) -> Kit:
    fitting = [kit for kit in kits if kit.kind.platform == kind.platform]
    if not fitting:
        others = ", ".join(sorted({kit.kind.platform for kit in kits}))
        raise incomplete(f"The bundle has nothing for {kind.platform}, only for {others}.")

    def likeness(kit: Kit) -> tuple[object, ...]:
        parts = ("gpus", "wishes", "kernel", "project")
        return (*(getattr(kit.kind, part) == getattr(kind, part) for part in parts), kit.made)

    return max(fitting, key=likeness)


def read_kit(data: Any, where: str) -> Kit:
    try:
        stored = json.loads(data) if isinstance(data, (str, bytes)) else data
        if stored["format"] <= FORMAT:
            return _kit(stored)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(f"{where} cannot be read ({type(error).__name__}: {error}).") from None
    raise CudafitError(Finding("bundle-damaged", f"{where} was written by a newer cudafit.", "update cudafit."))


def damaged(message: str) -> CudafitError:
    fix = "copy the bundle again, or make it anew. `sha256sum --check SHA256SUMS` in its folder names each such file."
    return CudafitError(Finding("bundle-damaged", message, fix))


def incomplete(message: str) -> CudafitError:
    fix = "run `cudafit bundle` into the same folder, with these settings, on a connected host that is like this one."
    return CudafitError(Finding("bundle-incomplete", message, fix))


def _kit(stored: Mapping[str, Any]) -> Kit:
    repositories = [KitRepository(**{**it, "components": tuple(it["components"])}) for it in stored["repositories"]]
    files = {path: KitFile(file["sha256"], int(file["size"])) for path, file in stored["files"].items()}
    _require(_PATH, [*files, *stored["packages"].values(), *(it.folder for it in repositories)])
    _require(_WORD, [word for it in repositories for word in (it.name, *it.components)])
    _require(re.compile("[0-9a-f]{64}"), [file.sha256 for file in files.values()])
    details = (dict(stored["offers"]), repositories, dict(stored["packages"]), list(stored["requirements"]), files)
    project = KitProject(**{**it, "keys": tuple(it["keys"])}) if (it := stored.get("project")) else None
    return Kit(Kind(**stored["kind"]), str(stored["made"]), str(stored["stack"]), *details, project)


def _require(form: re.Pattern[str], texts: Sequence[str]) -> None:
    if wrong := [text for text in texts if not form.fullmatch(text)]:
        raise ValueError(f"it has {wrong[0]!r}")
