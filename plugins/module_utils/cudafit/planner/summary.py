"""A plan as text for people."""

from __future__ import annotations

from collections.abc import Sequence

from ..base.findings import Finding
from ..catalog.beam import BUILD_TOOLS
from ..model.plan import Plan, PlannedDriver, PlannedLayer
from ..rules.cudnn import in_use
from .disk_space import GB
from .solution import Solution


def stack_line(solution: Solution) -> str:
    stack = solution.stack
    parts = [f"driver {stack.driver.state.version or 'from the host'}"]
    parts += [f"CUDA {stack.toolkit.state.version}"] if stack.toolkit else []
    parts += [f"cuDNN {stack.cudnn.state.version}"] if stack.cudnn else []
    return ", ".join(parts)


def summary(solution: Solution, plan: Plan, findings: Sequence[Finding]) -> str:
    host = solution.planned.host
    names = [gpu.name for gpu in host.gpus or ()]
    gpus = ", ".join(f"{names.count(name)} x {name}" for name in dict.fromkeys(names)) or "GPU unknown"
    layers = (
        ("driver", host.driver.release, plan.driver),
        ("toolkit", host.toolkit.version if host.toolkit else None, plan.toolkit),
        ("cudnn", ", ".join(str(library.version) for library in in_use(host)), plan.cudnn),
    )
    rows = [("Layer", "Installed", "Planned", "Source", "Action")]
    rows += [(name, str(present or "-"), *_planned(layer)) for name, present, layer in layers]
    for library in plan.libraries:
        present = next((one.version for one in host.libraries or () if one.name == library.name), None)
        planned = str(library.versions) or ("the toolkit's" if library.is_part_of_toolkit else "any")
        rows.append((library.name, str(present or "-"), planned, "nvidia", library.action))
    if plan.samples:
        built = host.managed.get("samples")
        rows.append(("samples", str(built.version if built else "-"), *_planned(plan.samples)))
    if elixir := plan.elixir:
        recorded = host.managed.get("elixir")
        has = elixir.version if elixir.kept else recorded and recorded.version
        rows.append(
            ("elixir", str(has or "-"), f"{elixir.version} on OTP {elixir.erlang}", elixir.source, elixir.action)
        )
    if plan.livebook:
        built = host.managed.get("livebook")
        rows.append(("livebook", str(built.version if built else "-"), *_planned(plan.livebook)))
    if project := plan.project:
        made = "-" if project.action in ("install", "manual") else "yes"
        rows.append(("project", made, "environment", project.manager, project.action))
    widths = [max(map(len, column)) for column in zip(*rows)]

    lines = [f"{solution.planned.title}, {gpus}" + (" (not present)" if host.image_build else ""), ""]
    lines += ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows]
    lines += ["", *(f"- {reason}" for reason in plan.reasons), ""]
    packages = plan.project and plan.project.needs_packages
    if plan.download_bytes:
        sizes = f"{plan.download_bytes / GB:.1f} GB to download, and {plan.disk_bytes / GB:.1f} GB of disk"
        lines.append(f"About {sizes} at the peak.")
    elif not packages and not (plan.livebook and not plan.livebook.kept):
        lines.append("Nothing to download.")
    if packages:
        lines.append("The project's packages will be downloaded. Their size is not known before uv resolves them.")
    if tools := sorted({*plan.tools, *(BUILD_TOOLS if plan.elixir else ())}):
        lines.append(f"The distribution's {', '.join(tools)} will be installed where missing.")
    lines.append("A reboot is likely." if plan.reboot_likely else "No reboot is expected.")
    if plan.provisional:
        lines.append("The repositories were not read, so sources and exact versions are provisional.")
    if findings:
        lines += ["", *map(str, findings)]
    if plan.next_steps:
        lines += ["", "Next:", *(f"  {step}" for step in plan.next_steps)]
    return "\n".join(lines)


def _planned(layer: PlannedLayer | None) -> tuple[str, str, str]:
    if not layer:
        return "-", "-", "-"
    flavor = layer.flavor if isinstance(layer, PlannedDriver) else None
    return " ".join(str(part) for part in (layer.version, flavor) if part) or "-", layer.source, layer.action
