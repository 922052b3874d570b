"""Whether the kit has everything for a plan. It is asked before the first change."""

from __future__ import annotations

from ...host import kits
from ...model.kit import incomplete
from ...packages import session
from ...packages.survey import Survey
from ..context import InstallContext
from ..proof_environment import marker
from . import needs


def require(context: InstallContext, survey: Survey) -> None:
    host, plan = context.host, context.plan
    kit = kits.load(host)
    for file in needs.of_files(plan):
        if not kit.path_of(host.settings.checksums.get(file.file, file.sha256)):
            raise incomplete(f"The bundle lacks {file.file}, with the SHA-256 {file.sha256}.")
    if plan.cupy and not set(plan.cupy.requirements) <= set(kit.requirements) and not marker.is_intact(host, plan.cupy):
        raise incomplete(f"The bundle lacks {plan.cupy.package}, which the proof needs.")
    # The resolution has tried the claims.
    for need in needs.of_packages(context, survey, with_claims=False):
        session.foresee(need.manager, need.request)
