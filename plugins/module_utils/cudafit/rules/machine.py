"""Is there a GPU that this system can reach?"""

from __future__ import annotations

from collections.abc import Iterator

from ..base.findings import Finding, Severity
from ..catalog import lookup
from ..catalog.platforms import WSL_MIN_KERNEL
from ..model.snapshot import Snapshot


def gpu_access(host: Snapshot) -> Iterator[Finding]:
    if host.wsl == 1:
        yield Finding(
            "wsl1",
            "This distribution runs under WSL1, which has no access to the GPU.",
            "in Windows, run `wsl --list --verbose` for its name, then `wsl --set-version <name> 2`.",
        )
        return
    kernel = host.kernel.version
    if host.wsl and kernel and kernel < WSL_MIN_KERNEL:
        message = f"WSL2's kernel is {host.kernel.release}, and GPU access needs {WSL_MIN_KERNEL}."
        yield Finding("kernel-unsupported", message, "in Windows, run `wsl --update`, then `wsl --shutdown`.")
    if host.gpus == ():
        yield Finding("no-gpu", "This host has no NVIDIA GPU that cudafit may use.", _no_gpu_fix(host))


def unknown_gpus(host: Snapshot) -> Iterator[Finding]:
    for gpu in host.gpus or ():
        if gpu.cc is None or lookup.cc_is_newer_than_catalog(gpu.cc):
            message = f"The {gpu.name} is not in cudafit's catalog, so it is not known which versions it needs."
            yield Finding("newer-than-catalog", message, "update cudafit, or pin the versions.", Severity.NOTE)


def _no_gpu_fix(host: Snapshot) -> str:
    image = "To build an image for a GPU that is not here, set cudafit_gpu (such as g4dn.xlarge)."
    if host.wsl:
        return "check that `nvidia-smi` lists a GPU in Windows, then run `wsl --update` and `wsl --shutdown` there."
    if host.container:
        return f"start the container with a GPU (`--gpus all`; on Colab, choose a GPU runtime). {image}"
    if host.ec2_type:
        return f"use a P or G instance other than G4ad; this one is a {host.ec2_type}. {image}"
    return f"check that `lspci -nn -d 10de:` lists the card and that cudafit_ignore_gpus does not. {image}"
