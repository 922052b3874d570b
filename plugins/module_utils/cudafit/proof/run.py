"""The whole proof: its checks in order, and the host's status. Both cuda_proof and cudafit-verify call it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.findings import CudafitError, Finding
from ..host.changes import Host
from ..host.login import find_user
from ..host.machine import Machine
from ..model.plan import Cupy, read_cupy
from ..model.snapshot import read_snapshot
from ..model.spelling import normalize_setting
from ..model.target import entries
from ..probe.host import probe
from ..rules import pending
from ..rules.after_install import reworded
from ..rules.judge import judge
from . import device_query, nx, stack_files
from .benchmark import benchmark
from .commands import parse_commands
from .cudnn_check import check_cudnn
from .device_check import check_devices
from .environments import prefix
from .frameworks import check_frameworks
from .settings import PROJECT, Settings

Data = dict[str, Any]
# Among the pairing's arguments, true when the run has just installed and repaired the stack.
AFTER_INSTALL = "after_install"
_NO_FILE_EXPLAINS = ("gpu-ecc", "gpu-failing", "gpu-xid", "nvlink-down", "gpu-throttled", "command-failed")


@dataclass(frozen=True)
class Request:
    options: Mapping[str, Any] = field(default_factory=dict)  # those of Settings
    pairing: Mapping[str, Any] = field(default_factory=dict)  # those of the module cuda_pairing
    cudnn: str | None = "auto"  # the version to check; auto for the one that the loader finds
    commands: Sequence[Any] = ()
    # Without this, a host that has no toolkit gets the status driver-only, unless a project's framework proves it.
    expects_toolkit: bool = False


def with_project(pairing: Mapping[str, Any], environment: str | None) -> Mapping[str, Any]:
    return {**pairing, PROJECT: environment} if environment else pairing


def prove(request: Request, equip: Callable[[Cupy, str | None], None] | None = None) -> Data:
    """The `status`, the `snapshot`, and each check's result under `checks`. A CudafitError carries the same.

    `equip` is told the CuPy and the cuDNN version that the checks need, once the pairing holds.
    """
    found: Data = {"checks": {}}
    try:
        status = _run_checks(request, equip, found)
    except CudafitError as error:
        causes = _with_file_causes(request, error, found["checks"])
        if request.pairing.get(AFTER_INSTALL):
            causes = list(map(reworded, causes))
        _restate(found["checks"], error, causes)
        causes += _asked_without_gpu(request, causes, found)
        raise CudafitError(*causes, **{**error.extra, **found}, status="failed") from None
    for check in found["checks"].values() if request.pairing.get(AFTER_INSTALL) else ():
        check["findings"] = [reworded(Finding.from_dict(it)).as_dict() for it in check["findings"]]
    findings = [finding for check in found["checks"].values() for finding in check["findings"]]
    return {"status": status, "findings": findings, **found}


def _with_file_causes(request: Request, error: CudafitError, checks: Data) -> list[Finding]:
    """A damaged or unreadable library makes a sound GPU look broken."""
    codes = {finding.code for finding in error.findings}
    # A framework is tried last, when the stack's files have just been seen to work.
    if (
        not checks
        or checks.keys() & {"frameworks", "nx"}
        or error.extra
        or codes & {"files-damaged", "bad-setting", "no-user"}
    ):
        return list(error.findings)
    user = find_user(Settings.of(request.options).user or None)
    causes = stack_files.causes(Host(Machine()), user)
    reached_gpu = len(checks) > 1
    return [*causes, *(it for it in error.findings if not (causes and reached_gpu) or it.code in _NO_FILE_EXPLAINS)]


def _asked_without_gpu(request: Request, causes: Sequence[Finding], found: Data) -> list[Finding]:
    """With no GPU, deviceQuery can disturb none, and its own answer is the one that its users look for."""
    checks, snapshot = found["checks"], found.get("snapshot", {})
    no_gpu = any(it.code == "no-gpu" for it in causes) and not any(it.code == "files-damaged" for it in causes)
    if not no_gpu or device_query.CHECK in checks or not device_query.applies(snapshot, request.pairing):
        return []
    try:
        checks[device_query.CHECK] = device_query.check(Settings.of(request.options), snapshot, request.pairing, None)
    except CudafitError as error:
        checks[device_query.CHECK] = error.result()
        return list(error.findings)
    return []


def _restate(checks: Data, error: CudafitError, causes: Sequence[Finding]) -> None:
    """The report takes its findings from the check that failed."""
    for result in checks.values():
        if result.get("msg") == str(error):
            result.update(CudafitError(*causes).result())


def _run_checks(request: Request, equip: Callable[[Cupy, str | None], None] | None, found: Data) -> str:
    def check(name: str, work: Callable[[], Data]) -> Data:
        try:
            result = found["checks"][name] = work()
        except CudafitError as error:
            found["checks"][name] = error.result()
            raise CudafitError(*error.findings) from None
        return result

    user = Settings.of(request.options).user
    parse_commands(request.commands)
    environments = [prefix(str(path), user) for path in entries(request.pairing.get("python_paths"))]
    project = prefix(request.pairing[PROJECT], user) if request.pairing.get(PROJECT) else None
    snapshot = found["snapshot"] = probe(user=user or None, python_paths=[*environments, *filter(None, [project])])
    pairing = check("cuda_pairing", lambda: _pairing(snapshot, with_project(request.pairing, project)))

    toolkit: Data = next((it for it in snapshot.get("toolkits", ()) if it.get("active")), {})
    with_toolkit = request.expects_toolkit or (bool(toolkit) and not _is_none(request.pairing.get("toolkit")))
    cudnn = _cudnn_version(request, snapshot)
    if with_toolkit and equip:
        equip(_cupy(pairing, toolkit), cudnn)
    if pairing["image_build"]:
        return "unverified"

    path, ignored = toolkit.get("path") if with_toolkit else None, entries(request.pairing.get("ignore_gpus"))
    settings = Settings.of({**request.options, "toolkit": path, "ignore_gpus": ignored})
    queried = {"expected": snapshot.get("gpus", ()), "launch": with_toolkit, "commands": request.commands}
    gpus = check("cuda_device_check", lambda: check_devices(settings, **queried))["gpus"]
    if device_query.applies(snapshot, request.pairing):
        # It opens each GPU, so it gets none that the launch had to pass over.
        free = [gpu for gpu in gpus if gpu.get("kernel") or not gpu["busy"]]
        check(device_query.CHECK, lambda: device_query.check(settings, snapshot, request.pairing, free))
    if with_toolkit and cudnn:
        check("cudnn_check", lambda: check_cudnn(settings, cudnn, gpus))
    every_gpu = not with_toolkit or check("gemm_benchmark", lambda: benchmark(settings, gpus))["complete"]
    project_ran = False
    if project or environments:
        before: Data = {"commands": bool(request.commands), "snapshot": snapshot}
        own = check("frameworks", lambda: check_frameworks(settings, gpus, project, environments, **before))
        project_ran = own["project_ran"]
    if nx.workloads(request.pairing):
        own = check("nx", lambda: nx.check_nx(settings, gpus, request.pairing, bool(request.commands)))
        project_ran = project_ran or own["project_ran"]
    if not with_toolkit and not project_ran:
        return "driver-only"
    no_warning = all(result["verdict"] == "ok" for result in found["checks"].values())
    return "verified" if every_gpu and no_warning else "limited"


def _pairing(snapshot: Data, arguments: Mapping[str, Any]) -> Data:
    result = judge(snapshot, arguments)
    if result["verdict"] == "broken":
        raise CudafitError(*map(Finding.from_dict, result["findings"]), **result)
    # What is proved now may not hold after the next boot.
    later = [it.finding.as_dict() for it in pending.reboot(read_snapshot(snapshot)) if not result["image_build"]]
    return {**result, "findings": [*result["findings"], *later]}


def _cupy(pairing: Data, toolkit: Data) -> Cupy:
    if cupy := read_cupy(pairing["cupy"]):
        return cupy
    message = f"There is no CuPy for CUDA {toolkit.get('version')}, so it cannot be proved."
    fix = "set a newer cuda_toolkit_version, or none to check only the driver."
    raise CudafitError(Finding("proof-environment", message, fix))


def _cudnn_version(request: Request, snapshot: Data) -> str | None:
    if request.cudnn != "auto":
        return request.cudnn
    if _is_none(request.pairing.get("cudnn")):
        return None
    return next((it.get("version") for it in snapshot.get("cudnn", ()) if it.get("on_loader_path")), None)


def _is_none(setting: object) -> bool:
    return normalize_setting(setting) == "none"
