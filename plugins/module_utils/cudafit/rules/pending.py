"""What a host is waiting for: a newer release, a reboot, a proof. Most of it is no fault yet."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..base.findings import Finding, Severity
from ..base.version import Version
from ..catalog import driver_support, lookup
from ..catalog.cudnn_archives import ARCHIVES
from ..catalog.drivers import CATALOG_DATE
from ..catalog.toolkit_releases import RELEASES
from ..model import spelling, stack
from ..model.minimum import read_minimum
from ..model.snapshot import Snapshot, read_snapshot
from ..model.stack import NAMES

Data = Mapping[str, Any]
PINS = {"driver": "nvidia_driver_version", "toolkit": "cuda_toolkit_version", "cudnn": "cudnn_version"}
_NVIDIA_ROLES_PIN = "nvidia_driver_branch"
VARIABLES = (*PINS.values(), _NVIDIA_ROLES_PIN)


class Pending(NamedTuple):
    label: str  # for a table's cell
    finding: Finding

    def as_dict(self) -> dict[str, str]:
        return {"label": self.label, **self.finding.as_dict()}


def of_host(answer: Data, variables: Data, month: str) -> list[Pending]:
    """`answer` is that of the module cuda_status. The most urgent come first."""
    host, installed = read_snapshot(answer["snapshot"]), stack.versions(answer["snapshot"])
    return [
        *_service(host, answer["maintenance"]),
        *_proof(answer["last_proof"], installed, host),
        *_pins(host, installed, variables),
        *_driver(host, month),
        *reboot(host),
        *_newer(host, installed),
    ]


def reboot(host: Snapshot) -> Iterator[Pending]:
    driver = host.driver
    if host.borrows_driver or host.image_build:
        return
    if driver.loaded and driver.version and driver.loaded != driver.version:
        message = f"Driver {driver.version} is installed, and the module of {driver.loaded} still runs."
        yield _pending("reboot", Finding("reboot-pending", message, "reboot, or run site.yml while the GPU is idle."))
    elif host.next_kernel not in (None, host.kernel.release):
        message = f"The host runs kernel {host.kernel.release}, and boots {host.next_kernel} next."
        yield _pending("reboot", Finding("reboot-pending", message, "reboot when it suits you, then run verify.yml."))


def _service(host: Snapshot, maintenance: Data | None) -> Iterator[Pending]:
    if maintenance and (maintenance["scheduler"] or maintenance["tasks"] or maintenance["services"]):
        message = f"cudafit took this host out of service at {maintenance['since']}, and has not put it back."
        yield _pending("drained", Finding("left-drained", message, "run site.yml again."), Severity.WARNING)
    for layer in (layer for layer, record in host.managed.items() if not record.complete):
        message = f"The installation of the layer {layer} was cut off."
        yield _pending(f"{layer} unfinished", Finding("unfinished", message, "run site.yml again."), Severity.WARNING)


def _proof(proof: Data | None, installed: Data, host: Snapshot) -> Iterator[Pending]:
    if not proof:
        return
    if proof["status"] == "failed":
        message = f"The last proof failed with {', '.join(proof['codes'])}."
        yield _pending("proof failed", Finding("unproved", message, "run verify.yml to see why."), Severity.WARNING)
    elif any(proof.get(layer) != version for layer, version in installed.items()):
        message = f"The stack has changed since the last proof, which had {stack.described(proof)}."
        yield _pending("proof", Finding("unproved", message, "run verify.yml."))
    elif proof["kernel"] != host.kernel.release:
        yield _pending(
            "proof", Finding("unproved", f"The last proof ran on kernel {proof['kernel']}.", "run verify.yml.")
        )


def _pins(host: Snapshot, installed: Data, variables: Data) -> Iterator[Pending]:
    pins = {PINS["driver"]: variables.get(_NVIDIA_ROLES_PIN), **variables}
    for layer, variable in PINS.items():
        value, version = pins.get(variable), Version.leading(installed[layer] or "")
        if spelling.normalize_setting(value) in ("auto", "none"):
            continue
        if minimum := read_minimum(value, variable, layer):
            wanted, is_met = str(minimum), bool(version and version in minimum)
        else:
            pin = spelling.version(value, variable, layer)
            pin = spelling.toolkit_release(pin) if layer == "toolkit" else pin
            wanted, is_met = str(pin), bool(version and version.may_be(pin))
            if version and layer == "driver":
                is_met = lookup.driver_is_within(version, pin)
        if not is_met:
            message = f"{variable} is {wanted}, and this host has {version or 'none'}."
            fix = "run site.yml with that pin."
            if layer == "driver" and host.borrows_driver:
                fix = f"change the driver of {'Windows' if host.wsl else 'the machine that runs this container'}."
            finding = Finding("pin-unmet", message, fix)
            yield _pending(f"{NAMES[layer]} not {wanted}", finding, Severity.WARNING)


def _driver(host: Snapshot, month: str) -> Iterator[Pending]:
    version, built = host.driver.release, host.driver.built_for
    if host.gpus and host.driver.missing:
        finding = Finding("driver-missing", "No NVIDIA driver is installed.", "run site.yml.")
        yield _pending("no driver", finding, Severity.WARNING)
    if not version or host.borrows_driver:
        return
    if host.next_kernel and built is not None and host.next_kernel not in built:
        message = f"Driver {version} has no module for kernel {host.next_kernel}, which boots next."
        finding = Finding("module-not-built", message, "run site.yml before you reboot.")
        yield _pending("no module for the next kernel", finding, Severity.WARNING)
    if host.driver.grid_licensed is False:
        message = "The GRID driver has no licence, or nvidia-gridd is not running."
        yield _pending("GRID licence", Finding("grid-driver", message, "run the doctor."), Severity.WARNING)
    if driver_support.has_ended(version, month):
        branch, last = lookup.branch_number(version), driver_support.last_month(version)
        message = f"NVIDIA publishes no more fixes for branch {branch}" + (f", which ended in {last}." if last else ".")
        fix = "leave nvidia_driver_version on auto, and run with cudafit_update=driver."
        if any(gpu.cc and lookup.capability(gpu.cc).last_branch == branch for gpu in host.gpus or ()):
            fix = "no later branch drives this GPU, so keep the host away from code that you do not trust."
        yield _pending("branch ended", Finding("branch-ended", message, fix), Severity.WARNING)


def _newer(host: Snapshot, installed: Data) -> Iterator[Pending]:
    """Within the driver's branch, the toolkit's series and cuDNN's major."""
    for layer, known in (("driver", _drivers), ("toolkit", _toolkits), ("cudnn", _cudnns)):
        version = Version.leading(installed[layer] or "")
        newest = max(known(host, version), default=version) if version else None
        if version and newest and newest > version and not version.may_be(newest):
            message = f"cudafit's catalog of {CATALOG_DATE} has {NAMES[layer]} {newest}."
            fix = f"`cudafit plan --update {layer}` shows the newest that the host's repositories and workloads allow."
            yield _pending(f"{NAMES[layer]} {newest}", Finding("newer-release", message, fix))


def _drivers(host: Snapshot, version: Version) -> list[Version]:
    """Windows and GRID have releases of their own."""
    row = lookup.branch(version)
    return [row.newest] if row and not host.borrows_driver and not host.driver.grid else []


def _toolkits(host: Snapshot, version: Version) -> list[Version]:
    # A toolkit that does not tell its update may be the last one.
    return [row.version for row in RELEASES if row.version.series == version.series and len(version.parts) > 2]


def _cudnns(host: Snapshot, version: Version) -> list[Version]:
    ends = filter(None, (lookup.cudnn_that_drops(gpu.cc) for gpu in host.gpus or () if gpu.cc))
    end, cuda = min(ends, default=None), next(iter(host.cudnn or ())).cuda
    return [
        row.version
        for row in ARCHIVES
        if cuda and (row.version.major, row.cuda.major) == (version.major, cuda.major)
        if not (end and row.version >= end)
        if not ((needed := lookup.cudnn_glibc(row.version)) and host.os.glibc and needed > host.os.glibc)
    ]


def _pending(label: str, finding: Finding, severity: Severity = Severity.NOTE) -> Pending:
    return Pending(label, Finding(finding.code, finding.message, finding.fix, severity))
