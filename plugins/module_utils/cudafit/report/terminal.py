"""The table at the end of a run: a row for each host, failures last, then what to do about them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..base.wording import some_of
from .document import KINDS, device_query_lines, framework_lines, gpu_names, rate, slowest, version_cells
from .record import FAILING, PASSING, Data


def lines(report: Data) -> Iterator[tuple[str, str]]:
    """Each line with its tone: ok, warning, error, or none."""
    yield from table(report)
    yield from remarks(report)
    yield from _findings(report["hosts"])
    yield from ((line, "") for line in next_steps(report))
    yield counts(report), ""


def table(report: Data, width: int | None = None) -> Iterator[tuple[str, str]]:
    """Where `width` is too small for it, the GPUs and their rates get a table of their own."""
    hosts, kinds = report["hosts"], _kinds(report)
    rows = [["HOST", "STATUS", "GPU", "DRIVER", "CUDA", "CUDNN", *map(str.upper, kinds)]]
    rows += [_cells(host, kinds) for host in hosts]
    parts = [rows]
    if width and max(map(len, aligned(rows))) > width:
        parts = [[[*row[:2], *row[3:6]] for row in rows], [[row[0], row[2], *row[6:]] for row in rows]]
        if kinds and max(map(len, aligned(parts[1]))) > width:
            parts[1:] = [[[row[0], row[2]] for row in rows], [[row[0], *row[6:]] for row in rows]]
    for part in parts:
        yield from zip(aligned(part), ["", *map(_tone, hosts)])
        yield "", ""


def remarks(report: Data) -> Iterator[tuple[str, str]]:
    if _kinds(report):
        yield "Rates are TFLOP/s and the share of the peak, of each host's slowest GPU.", ""
    if report["simulated"]:
        yield "The GPUs of hosts marked as simulated are stand-ins. Their figures are not measurements.", "warning"
    shared: dict[str, list[str]] = defaultdict(list)
    for host in report["hosts"]:
        for sentence in (*device_query_lines(host), *framework_lines(host)):
            shared[sentence].append(host["name"])
    yield from ((f"{some_of(names)}: {sentence}", "") for sentence, names in shared.items())


def next_steps(report: Data) -> Iterator[str]:
    """What is left to the user on the hosts that passed."""
    shared: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for host in report["hosts"]:
        if host["status"] in PASSING and host["status"] != "checked" and host.get("next_steps"):
            shared[tuple(host["next_steps"])].append(host["name"])
    for steps, names in shared.items():
        yield "Next:" if len(names) == len(report["hosts"]) else f"Next, on {some_of(names)}:"
        yield from step_lines(steps)


def step_lines(steps: Sequence[str]) -> list[str]:
    """A command is set off by two spaces, and a sentence is not."""
    return [step if step[:1].isupper() and step.endswith((".", ":")) else f"  {step}" for step in steps]


def counts(report: Data) -> str:
    return ", ".join(f"{count} {status}" for status, count in report["counts"].items())


def _kinds(report: Data) -> list[str]:
    return [kind for kind in KINDS if any(slowest(host, kind) for host in report["hosts"])]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]


def _cells(host: Data, kinds: Sequence[str]) -> list[str]:
    status = f"{host['status']} (simulated)" if host["simulated"] else host["status"]
    cells = [host["name"], status, gpu_names(host), *version_cells(host)]
    cells += [_figure(slowest(host, kind)) for kind in kinds]
    return [" ".join(str(cell or "-").split()) for cell in cells]


def _figure(figures: Data | None) -> str:
    if not figures:
        return ""
    return rate(figures["tflops"]) + ("" if figures["share"] is None else f" ({figures['share']:.0f}%)")


def _tone(host: Data) -> str:
    return "error" if host["status"] in FAILING else "warning" if host["status"] == "limited" else "ok"


def _findings(hosts: Sequence[Data]) -> Iterator[tuple[str, str]]:
    """One entry for all hosts that share a finding, and errors last, where the eye is."""
    shared: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for host in hosts:
        for it in (*host["findings"], *host["flags"]):
            shared[it["severity"], it["code"], it["message"], it["fix"]].append(host["name"])
    for severity, tone in (("note", ""), ("warning", "warning"), ("error", "error")):
        for (_, code, message, fix), names in (item for item in shared.items() if item[0][0] == severity):
            text = f"{some_of(names)}: [{severity}] {code}: {message}\nFix: {fix}"
            yield "\n    ".join(line.strip() for line in text.splitlines()), tone
