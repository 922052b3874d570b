"""The repositories that Enterprise Linux needs for a module's build: EPEL, the builder repository and the vault.

Each joins a view only once dnf has missed something that it may hold. So a host that needs none never asks for them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...base.paths import HostPath
from ...catalog import enterprise, lookup
from ...catalog.platforms import Platform
from ...formats.assignments import assignments
from ...host.changes import Host
from ..repository import Repository, armored_key
from . import sources

EPEL_NAME = "cudafit-epel"
_MISSED = re.compile(r"(?m)(?:^No match for argument:|nothing provides) \(?(.+?)(?: needed by .*)?$")
_KERNEL_RELEASE = re.compile(r"\.el(\d+)(?:_(\d+))?")


class Supplements:
    def __init__(self, host: Host, view: HostPath) -> None:
        self._host = host
        self._view = view
        self._platform = _enterprise_platform(host)
        self._epel_key = b""
        self._vaults: set[str] = set()
        self.options: list[str] = []

    def widen(self, refusal: str) -> bool:
        """Add to the view what may hold the packages that dnf has missed. False if there is nothing left to add."""
        if not self._platform or not self._host.settings.add_repositories:
            return False
        missed = _MISSED.findall(refusal)
        kernels = [name for name in missed if name.startswith("kernel")]
        vaults = [self._add_vault(self._platform, name) for name in kernels]
        others = len(kernels) < len(missed) and (self._add_epel() or self._enable_builder())
        return others or any(vaults)

    def advice(self, refusal: str) -> str | None:
        if self._platform and any(name.split()[0] == "dkms" for name in _MISSED.findall(refusal)):
            return (
                "enable EPEL, which alone has dkms for this system, or leave cudafit_add_repositories on."
                if not self._host.settings.add_repositories
                else "check that the host's entry for EPEL works, and that dnf's `exclude` does not hide dkms."
            )
        return None

    def copy_to_host(self) -> None:
        """Only EPEL, for the updates of what came from there."""
        if self._epel_key and (epel := epel_repository(self._host)):
            sources.add(self._host, epel, self._epel_key)

    def _add_epel(self) -> bool:
        host, epel = self._host, epel_repository(self._host)
        if not epel or self._epel_key or any(entry.enabled for entry in users_epel(host)):
            return False
        self._epel_key = armored_key(host, epel, sources.key_path(epel))
        host.write(self._view / "epel.asc", self._epel_key)
        host.write(
            self._view / f"repos/{EPEL_NAME}.repo", sources.definition(host, epel, self._view / "epel.asc"), 0o600
        )
        return True

    def _enable_builder(self) -> bool:
        if self.options:
            return False
        entries = (it for it in sources.of_host(self._host) if re.fullmatch(enterprise.BUILDER, it.name))
        self.options = [f"--setopt={entry.name}.enabled=1" for entry in entries if not entry.enabled]
        return bool(self.options)

    def _add_vault(self, platform: Platform, package: str) -> bool:
        site, release = enterprise.VAULTS.get(platform.os_ids[0]), _KERNEL_RELEASE.search(package)
        if not site or not release:
            return False
        # The first kernel of some minor releases does not name its minor.
        minor = f"{release[1]}.{release[2]}" if release[2] else self._own_minor()
        if minor in self._vaults or not re.fullmatch(r"\d+\.\d+", minor):
            return False
        self._vaults.add(minor)
        self._host.write(self._view / f"repos/cudafit-vault-{minor}.repo", "".join(self._vault(site, minor)), 0o600)
        return True

    def _own_minor(self) -> str:
        return assignments(self._host.text(HostPath("/etc/os-release"))).get("VERSION_ID", "")

    def _vault(self, site: str, minor: str) -> Iterator[str]:
        """It gets no fixes, so only a kernel's parts may come from it. It refuses to serve the current release."""
        host = self._host
        keys = next((entry.keys for entry in sources.of_host(host) if entry.name == "baseos"), "")
        for part in enterprise.VAULT_PARTS:
            name, url = f"cudafit-vault-{minor}-{part}", f"{site}/{minor}/{part}/{_arch(host)}/os/"
            yield (
                f"[{name}]\nname={name}\nbaseurl={host.settings.mirrored(url)}\nenabled=1\ngpgcheck=1\ngpgkey={keys}\n"
                f"includepkgs=kernel*\nskip_if_unavailable=1\n{sources.login(host)}"
            )


def epel_repository(host: Host) -> Repository | None:
    platform = _enterprise_platform(host)
    if not platform:
        return None
    (folder, key), name = enterprise.EPEL_RELEASES[platform.os_version], f"epel{platform.os_version}"
    site, path = host.settings.mirrored(enterprise.EPEL), f"/{folder}/Everything/{_arch(host)}"
    fingerprint = host.settings.signing_keys.get(name, key.fingerprint).upper()
    return Repository(
        name, f"{site}{path}/", f"{site}/{key.file}", fingerprint, EPEL_NAME, EPEL_NAME, path, streams=False
    )


def users_epel(host: Host) -> list[sources.Entry]:
    """The host's own entries for EPEL, such as that of the package epel-release."""
    return [
        entry
        for entry in sources.of_host(host)
        if entry.name != EPEL_NAME
        if entry.name == "epel" or any(re.search(r"/epel/[^/]+/Everything/", url) for url in entry.urls)
    ]


def _enterprise_platform(host: Host) -> Platform | None:
    platform = lookup.platform_by_id(host.platform.id)
    return platform if platform and platform.family.is_enterprise else None


def _arch(host: Host) -> str:
    return "x86_64" if host.platform.arch == "x86_64" else "aarch64"
