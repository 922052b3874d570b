"""From Enterprise Linux 9 on, dkms needs kernel-devel-matched, which needs the kernel-core of its own version.

Left to choose, dnf takes the newest. That brings a kernel without its modules, which is the next to boot.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...host.changes import Host

_CORE = re.compile(r"(?m)^(kernel(?:-64k|-debug)?)-core (\S+)$")


def for_dkms(host: Host, wanted: Iterable[str]) -> list[str]:
    """What to name beside `wanted`: for each kind of kernel, the package of the running one, or else the newest."""
    if not host.platform.family.has_matched_headers or not any("dkms" in name for name in wanted):
        return []
    listing = host.ask(["rpm", "-qa", "--qf", "%{NAME} %{VERSION}-%{RELEASE}\n", "kernel*"]).text
    cores = sorted(_CORE.findall(listing), key=lambda core: _preference(host, core[1]))
    present = re.findall(r"(?m)^(\S+)-devel-matched ", listing)
    return [f"{kind}-devel-matched-{version}" for kind, version in dict(cores).items() if kind not in present]


def _preference(host: Host, version: str) -> tuple[bool, list[int]]:
    return host.machine.kernel.startswith(f"{version}."), [
        int(part) for part in re.findall(r"\d+", version.partition(".el")[0])
    ]
