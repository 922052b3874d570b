"""The proof as the roles run it: on its own Python environment, and leaving cudafit-verify behind."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..base.findings import CudafitError, Finding
from ..base.paths import PROOF
from ..host import proofs
from ..host.changes import Host
from ..model.plan import Cupy, plain
from . import stack_files, verify_command
from .run import AFTER_INSTALL, Request, prove


def prove_and_keep(
    host: Host,
    request: Request,
    has_environment: Callable[[Host, Cupy], bool],
    downloads: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    def equip(cupy: Cupy, cudnn: str | None) -> None:
        if not has_environment(host, cupy):
            message = f"{PROOF} does not hold {cupy.package} {cupy.version}."
            finding = Finding("proof-environment", message, "run verify.yml, or the module cuda_proof_env.")
            raise CudafitError(finding, missing_cupy=plain(cupy))
        # On an instance of the image, the GPU that is really there counts.
        pairing = {name: value for name, value in request.pairing.items() if name not in ("gpu", AFTER_INSTALL)}
        verify_command.install(host, request.options, pairing, cudnn, request.commands)

    stack_files.give_up_damaged_environment(host)
    try:
        result = prove(request, equip)
    except CudafitError as error:
        proofs.remember(host, error.result(), downloads)
        raise
    proofs.remember(host, result, downloads)
    return result
