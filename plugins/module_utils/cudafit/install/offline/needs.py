"""All that a plan may ask of the package manager, and every single file that it may download."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...base.findings import CudafitError
from ...model.plan import Plan, VendorFile
from ...model.settings import container_toolkit
from ...packages import requests, session
from ...packages.manager import Manager
from ...packages.repository import container_repository
from ...packages.survey import Survey
from ...packages.transaction import Request, merged
from ..context import InstallContext
from ..layers import LAYERS


class Need(NamedTuple):
    manager: Manager
    request: Request


def of_packages(context: InstallContext, survey: Survey, *, with_claims: bool = True) -> Iterator[Need]:
    """Each claim alone and all together, since a package manager may choose otherwise for a larger request."""
    claims = [claim for layer in LAYERS.values() for claim in layer.claims(context, survey)]
    manager = survey.manager()
    wanted = [*manager.pin_tools(), *(name for layer in LAYERS.values() for name in layer.tools(context, manager))]
    own = [session.tools(_on_offer(manager, wanted)), *(claim.request for claim in claims if not claim.repository)]
    yield Need(manager, merged(own))
    yield from (Need(survey.manager(claim.repository), claim.request) for claim in claims if with_claims)
    if LAYERS["container_toolkit"].applies(context):
        version = container_toolkit(context.options.container_toolkit)
        manager = survey.of(container_repository(context.host))
        yield Need(manager, requests.container_toolkit(version, manager.index("nvidia")))


def of_files(plan: Plan) -> list[VendorFile]:
    planned = (plan.driver, plan.toolkit, plan.cudnn, plan.samples)
    return [layer.download for layer in planned if layer and layer.download and not layer.kept]


def _on_offer(manager: Manager, names: list[str]) -> list[str]:
    if not names or _is_on_offer(manager, names):
        return names
    return [name for name in names if _is_on_offer(manager, [name])]


def _is_on_offer(manager: Manager, names: list[str]) -> bool:
    try:
        session.foresee(manager, session.tools(names))
    except CudafitError as error:
        if error.findings[0].code.startswith("bundle-"):
            raise
        return False
    return True
