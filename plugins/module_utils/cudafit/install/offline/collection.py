"""Makes a kit on a connected host. It writes to the cache alone, and ends by trying the kit as another host would."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ...base.findings import CudafitError, Finding, Severity
from ...base.version import Version
from ...catalog import pythons
from ...catalog.proof_wheel import proof_wheel
from ...host import download, kits, notes, proofs, records
from ...host.changes import Host
from ...model import stack
from ...model.additions import read_additions
from ...model.kit import Kind, Kit, digest_of
from ...model.plan import Plan, VendorFile, plain, read_cupy, read_plan
from ...model.project import OWN_TOOLS
from ...model.values import STACK
from ...packages import session
from ...packages.repository import cuda_repository
from ...packages.survey import Survey
from ...planner import way_back
from ...planner.disk_space import GB
from ...planner.plan import make_plan, read_host
from ...planner.solution import solve
from .. import cache, readiness
from ..context import InstallContext
from ..resolution import Resolution
from . import coverage, needs, packages, project, wheels

Data = Mapping[str, Any]
_OF_A_DRIVER = ("version", "flavor", "source")


def name(context: InstallContext, snapshot: Data, wishes: Data) -> str:
    """Hosts that have the same one need the same files."""
    platform = context.plan.platform
    if not platform.repository:
        fix = "use cudafit_mirror for this host."
        raise CudafitError(Finding("unsupported-os", "A bundle needs apt or dnf, and this host has yum 3.", fix))
    kind, request = _kind(context, snapshot, wishes), context.options.project
    has_sources = request and project.as_if_new(context.host, request)[1].has_sources
    alike = [kind, session.installed(context.host), wishes, str(context.options.container_toolkit), has_sources]
    return f"{kind.platform}-{digest_of(alike)}"


def collect(context: InstallContext, snapshot: Data, wishes: Data) -> dict[str, Any]:
    host, request = context.host, context.options.project
    kits.discard(host)
    cache.discard(host)
    with ExitStack() as views:
        survey = Survey(host, cuda_repository(host), views, collecting=True)
        offers = readiness.listed(context, survey)
        available = Resolution(context, survey, snapshot, wishes, offers).settle().available
        arguments = {**wishes, "available": available}
        made = make_plan(snapshot, arguments, project.as_if_new(host, request) if request else None)
        context = replace(context, plan=read_plan(made["plan"]))
        kit = Kit(_kind(context, snapshot, wishes), notes.now(), _described(context.plan))
        packages.collect(host, kit, [*needs.of_packages(context, survey), *packages.installed_by_us(survey)])
    files = [*needs.of_files(context.plan), *_installed_files(host, snapshot, arguments)]
    for file in dict.fromkeys(files):
        fetched = download.fetch(host, host.settings.mirrored(file.url), file.sha256)
        kits.move_in(host, fetched, kits.vendor_path(file.url))
    _collect_proof(host, kit, context.plan, snapshot)
    if request and (planned := context.plan.project) and planned.action == "install":
        kit.project = project.collect(host, request, planned, context.options.project_files)
        kit.stack += f", the packages of {request.source}"
    kit.offers = {**_narrowed(offers, context.plan, snapshot), "files": sorted({file.file for file in files})}
    host.progress("computing the digests")
    kit.files = {name: kits.describe(host, path) for name, path in kits.contents(host).items()}
    kits.save(host, kit)
    _try(context)
    cache.discard(host)
    findings = [*made["findings"], *(it.as_dict() for it in _left_out(context.plan, wishes))]
    return {"kit": kit.as_dict(), "folder": str(host.settings.kit), "summary": _summary(kit), "findings": findings}


def _kind(context: InstallContext, snapshot: Data, wishes: Data) -> Kind:
    return Kind.of(snapshot, wishes, plain(context.options.project))


def _summary(kit: Kit) -> str:
    size = sum(file.size for file in kit.files.values()) / GB
    hosts = f"{kit.kind.platform} on kernel {kit.kind.kernel}"
    return f"For {hosts}: {kit.stack}, in {len(kit.files)} files of {size:.1f} GB."


def _described(plan: Plan) -> str:
    planned = zip(STACK, (plan.driver, plan.toolkit, plan.cudnn))
    return stack.described({name: layer.version for name, layer in planned if layer and layer.source != "host"})


def _installed_files(host: Host, snapshot: Data, arguments: Data) -> Iterator[VendorFile]:
    """For a fresh host that is to become like this one, and for a way back."""
    solution, earlier = solve(read_host(snapshot, arguments), arguments), proofs.fallback(host)
    for layer, recorded in records.load(host).layers.items():
        if layer in STACK and recorded.source in ("runfile", "archive"):
            known = way_back.file_of(solution, layer, Version(recorded.version), earlier)
            yield from [VendorFile(*known)] if known else []


def _collect_proof(host: Host, kit: Kit, plan: Plan, snapshot: Data) -> None:
    # A host whose own Python is too old runs the modules on this one.
    wheels.collect_python(host, next(iter(pythons.RELEASES)))
    earlier = Version.leading(stack.versions(snapshot)["toolkit"] or "")
    for cupy in filter(None, dict.fromkeys([plan.cupy, read_cupy(proof_wheel(earlier)) if earlier else None])):
        wheels.collect(host, cupy)
        kit.requirements += cupy.requirements


def _narrowed(offers: Data, plan: Plan, snapshot: Data) -> dict[str, Any]:
    """Only the releases whose packages are in the kit: the planned ones, and those that cudafit has installed here."""
    planned = {name: plain(layer) for name, layer in zip(STACK, (plan.driver, plan.toolkit, plan.cudnn))}
    held = {name: [it for it in (planned[name], snapshot["managed"].get(name)) if it] for name in STACK}

    def is_held(layer: str, offer: Data) -> bool:
        return any(all(str(it.get(key)) == str(offer[key]) for key in offer) for it in held[layer])

    return {
        "driver": [it for it in offers["driver"] if is_held("driver", {key: it[key] for key in _OF_A_DRIVER})],
        "toolkit": [it for it in offers["toolkit"] if is_held("toolkit", {"version": it, "source": "nvidia"})],
        "cudnn": [it for it in offers["cudnn"] if is_held("cudnn", {**it, "source": "nvidia"})],
    }


def _try(context: InstallContext) -> None:
    host = packages.as_if_offline(context.host)
    with ExitStack() as views:
        coverage.require(replace(context, host=host), Survey(host, cuda_repository(host), views))


def _left_out(plan: Plan, wishes: Data) -> Iterator[Finding]:
    additions = read_additions(wishes)
    names = ["Elixir and Livebook"] if additions.elixir or additions.livebook else []
    if plan.project and plan.project.manager in OWN_TOOLS:
        names.append(f"The packages that {plan.project.manager} installs")
    for what in names:
        message = f"{what} are not in a bundle, so they need the network."
        fix = "fetch them from servers of your own, as in docs/networks.md, or leave them out offline."
        yield Finding("bundle-incomplete", message, fix, Severity.WARNING)
