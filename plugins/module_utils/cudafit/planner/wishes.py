"""What the user asked for, read from the arguments of cuda_plan."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..base.paths import DEFAULT_CACHE
from ..base.version import Version
from ..model import additions, spelling, target, values
from ..model.additions import Additions
from ..model.minimum import Minimum, read_minimum
from ..model.spelling import BadSetting
from ..workloads.build import Workload
from ..workloads.declared import read_workload

VARIABLES = {
    "driver": "nvidia_driver_version",
    "flavor": "nvidia_driver_flavor",
    "driver_source": "nvidia_driver_source",
    "grid_licence": "nvidia_driver_accept_grid_licence",
    "toolkit": "cuda_toolkit_version",
    "components": "cuda_toolkit_components",
    "toolkit_source": "cuda_toolkit_source",
    "cudnn": "cudnn_version",
    "driver_download": "nvidia_driver_download",
    "toolkit_download": "cuda_toolkit_download",
    "cudnn_download": "cudnn_download",
    "workloads": "cudafit_workloads",
    "gpu": "cudafit_gpu",
    "os": "cudafit_os",
    "ignore_gpus": "cudafit_ignore_gpus",
    "checksums": "cudafit_checksums",
    "update": "cudafit_update",
    **additions.VARIABLES,
}
COMPONENTS = ("runtime", "compiler", "full")  # each includes those before it
_RELEASE_PARTS = {"driver": 2, "toolkit": 3, "cudnn": 3}
_URL = re.compile(r"(?:https?://[^\s/@]+|file://)(?:/[^\s?#]*)?/([^\s/?#]+)(?:\?\S*)?")
_FILE = re.compile(r"\w[\w.+-]*")


class Download(NamedTuple):
    url: str
    sha256: str
    file: str


@dataclass(frozen=True)
class Wish:
    """For one layer. With no pin, it is `auto`."""

    pin: Version | None = None
    none: bool = False
    download: Download | None = None
    longer: str | None = None  # what an unquoted pin may have been before YAML took its last zero
    minimum: Minimum | None = None  # in place of a pin
    update: bool = False  # an installed release gives way to a newer one

    @property
    def stated(self) -> Version | Minimum | None:
        return self.pin or self.minimum

    @property
    def named(self) -> tuple[Version, ...]:
        """The versions that the user wrote."""
        return self.minimum.releases if self.minimum else (self.pin,) if self.pin else ()

    @property
    def is_exact(self) -> bool:
        """For a driver: a release, not a branch."""
        return bool(self.pin and len(self.pin.parts) > 1)

    def allows(self, version: Version) -> bool:
        return (self.pin is None or version.within(self.pin)) and self.is_reached_by(version)

    def is_reached_by(self, version: Version) -> bool:
        return self.minimum is None or version in self.minimum


@dataclass(frozen=True)
class Wishes:
    driver: Wish
    flavor: str
    driver_source: str
    toolkit: Wish
    toolkit_source: str
    components: str
    cudnn: Wish
    workloads: tuple[Workload, ...]
    checksums: Mapping[str, str]
    install: bool
    signing_key: bool
    cache_dir: str
    exported: tuple[str, ...] = ()  # the variables that the host has for the workloads of an earlier run
    forgotten: tuple[str, ...] = ()  # the settings that cudafit-verify has from an earlier run, and this one lacks
    project_python: Version | None = None  # it runs the workloads in place of the system's
    settled: tuple[str, ...] = ()  # the frameworks whose build a project's own files install
    additions: Additions = field(default_factory=Additions)
    grid_licence: bool = False  # the user has accepted it
    bundled: tuple[str, ...] | None = None  # with a bundle, the only single files that can be had

    def download(self, url: str, sha256: str | None) -> Download | None:
        """A file from the catalog, if a digest for it is known."""
        file = url.rpartition("/")[2]
        digest = self.checksums.get(file, sha256)
        return Download(url, digest, file) if digest and (self.bundled is None or file in self.bundled) else None


def read_wishes(arguments: Mapping[str, Any]) -> Wishes:
    def choice(name: str, *allowed: str) -> str:
        return spelling.choice(arguments.get(name), VARIABLES[name], allowed)

    updated = values.updated_layers(arguments.get("update"))
    driver, toolkit, cudnn = (replace(_layer(arguments, it), update=it in updated) for it in _RELEASE_PARTS)
    if toolkit.none and cudnn.stated:
        message = f"cudnn_version is {cudnn.stated}, but cuDNN needs a toolkit, and cuda_toolkit_version is none."
        raise BadSetting(message, "set both to none, or neither.")
    source = choice("driver_source", "auto", "distribution", "nvidia", "runfile", "host")
    if driver.download and source not in ("auto", "runfile"):
        message = f"nvidia_driver_download names a runfile, but nvidia_driver_source is {source}."
        raise BadSetting(message, "leave one of them out.")
    toolkit_source = choice("toolkit_source", "auto", "nvidia", "runfile")
    if toolkit.download and toolkit_source == "nvidia":
        message = "cuda_toolkit_download names a runfile, but cuda_toolkit_source is nvidia."
        raise BadSetting(message, "leave one of them out.")
    flavor = choice("flavor", "auto", "open", "proprietary")
    if spelling.names_open_driver(arguments.get("driver")):
        if flavor == "proprietary":
            message = "nvidia_driver_version names the open module, but nvidia_driver_flavor is proprietary."
            raise BadSetting(message, "leave one of them out.")
        flavor = "open"
    project = arguments.get("from_project") or {}
    return Wishes(
        driver=driver,
        flavor=flavor,
        driver_source=source,
        toolkit=toolkit,
        toolkit_source=toolkit_source,
        components=choice("components", "compiler", "runtime", "full"),
        cudnn=Wish(none=True) if toolkit.none else cudnn,
        workloads=tuple(map(_workload, target.entries(arguments.get("workloads")))),
        checksums={
            str(file): _digest(digest, f"cudafit_checksums[{file}]")
            for file, digest in (arguments.get("checksums") or {}).items()
        },
        install=bool(arguments.get("install")),
        signing_key=bool(arguments.get("signing_key")),
        cache_dir=arguments.get("cache_dir") or str(DEFAULT_CACHE),
        exported=tuple(arguments.get("exported") or ()),
        forgotten=tuple(arguments.get("forgotten") or ()),
        project_python=Version.leading(project.get("python") or ""),
        settled=tuple(project.get("settled") or ()),
        additions=additions.read_additions(arguments),
        grid_licence=str(arguments.get("grid_licence")).strip().lower() in values.YES,
        bundled=bundled_files(arguments),
    )


def bundled_files(arguments: Mapping[str, Any]) -> tuple[str, ...] | None:
    files = (arguments.get("available") or {}).get("files")
    return None if files is None else tuple(files)


def as_arguments(variables: Mapping[str, Any]) -> dict[str, Any]:
    return {name: variables[variable] for name, variable in VARIABLES.items() if variable in variables}


def _layer(arguments: Mapping[str, Any], layer: str) -> Wish:
    value, variable, source = arguments.get(layer), VARIABLES[layer], VARIABLES[f"{layer}_download"]
    word = spelling.normalize_setting(value)
    if (layer, word) == ("driver", "none"):
        raise BadSetting(f"{variable} is none.", "to leave the driver alone, set nvidia_driver_source: host.")
    if word == "latest":
        fix = f"set it to auto, and cudafit_update to {layer}, which takes the newest release that fits."
        raise BadSetting(f"{variable} is latest.", fix, ["auto"])
    minimum = read_minimum(value, variable, layer)
    pin = None if minimum or word in ("auto", "none") else spelling.version(value, variable, layer)
    if not arguments.get(f"{layer}_download"):
        pin = spelling.toolkit_release(pin) if pin and layer == "toolkit" else pin
        return Wish(pin, word == "none", longer=spelling.may_have_lost_zero(value, layer), minimum=minimum)
    if not pin or len(pin.parts) < _RELEASE_PARTS[layer]:
        raise BadSetting(f"{source} is set, but {variable} is {word}.", f"set {variable} to that file's full version.")
    return Wish(pin, download=_download(arguments[f"{layer}_download"], source))


def _download(value: object, variable: str) -> Download:
    """The messages never repeat the address, which may hold a password."""
    if not isinstance(value, Mapping) or set(value) != {"url", "checksum"}:
        raise BadSetting(f"{variable} must have two keys.", "write it as {url: https://..., checksum: sha256:...}.")
    found = _URL.fullmatch(str(value["url"]).strip())
    if not found or not _FILE.fullmatch(unquote(found[1])):
        fix = "give an http, https or file address that ends in a file name. A login belongs in cudafit_mirror."
        raise BadSetting(f"The url of {variable} is not the plain address of a file.", fix)
    return Download(found[0], _digest(value["checksum"], f"The checksum of {variable}"), unquote(found[1]))


def _digest(value: object, name: str) -> str:
    found = re.fullmatch(r"(?:sha256:)? *([0-9a-f]{64})", str(value).strip().lower())
    if not found:
        raise BadSetting(f"{name} is not a SHA-256 digest.", "give the 64 digits that `sha256sum` prints.")
    return found[1]


def _workload(entry: object) -> Workload:
    """The pairing check passes over a workload whose needs are unknown. A plan cannot be made for it."""
    workload = read_workload(entry)
    if not workload.builds:
        raise BadSetting(workload.notes[0].message, workload.notes[0].fix, code="unknown-workload")
    return workload
