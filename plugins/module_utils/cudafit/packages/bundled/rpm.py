"""dnf with a kit. It checks each package's signature, just as it does on the network."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ...base.paths import HostPath
from ...host import owned
from ...model.kit import KitRepository, damaged
from ..repository import GROUP, Repository, armored_key
from ..rpm import sources
from ..rpm.manager import Rpm
from ..rpm.supplements import EPEL_NAME, epel_repository
from ..transaction import Outcome, Request
from .manager import ForKit, FromKit, Packages

# Amazon Linux's indexes name each package from four folders further up.
_ROOM_ABOVE = "a/b/c/d/e/f"


class RpmFromKit(FromKit, Rpm):
    @property
    def _nvidia_names(self) -> list[str]:
        return [copy.name for copy in self.visible if copy.serves_as]

    def refresh(self) -> None:
        self.host.write(self.view / "repos/kit.repo", "".join(map(self._definition, self.visible)))
        folders = {"reposdir": self.view / "repos", "cachedir": self.indexes, "logdir": self.view}
        self._options = [f"--setopt={name}={path}" for name, path in folders.items()]
        # These would add Red Hat's or Amazon's own repositories, or ask the cloud where they are.
        self._options += ["--disableplugin=subscription-manager,amazon-id,release-notification"]

    def simulate(self, request: Request) -> Outcome:
        return self.whole(super().simulate(request))

    def unpack(self, folder: HostPath, packages: Mapping[str, str], target: HostPath) -> None:
        for name, version in packages.items():
            self._unpack_archive(self.host.settings.kit / self.kit.packages[f"{name} {version}"], target)

    def add_sources(self) -> None:
        """dnf is about to import these keys, and uninstall finds them by their files."""
        for repository in filter(None, map(self._signer, self.visible)):
            owned.write(self.host, GROUP, sources.key_path(repository), self._key_of(repository))

    def addresses(self, packages: Packages) -> list[str]:
        stems = [f"/{name}-{version.rpartition(':')[2]}." for name, version in packages]
        query = ["repoquery", "--assumeyes", "--arch=x86_64,aarch64,noarch", "--location", *dict(packages)]
        output = self.host.ask([*self._command, "--disableexcludes=all", *query], may_fail=True)
        if not output.ok:
            raise damaged(f"dnf does not accept the bundle's indexes: {output.tail()}")
        found = re.findall(r"(?m)^file:.*\.rpm$", output.text)
        return [next((address for address in found if stem in address), "") for stem in stems]

    def _widen(self, refusal: str) -> bool:
        return False

    def _definition(self, copy: KitRepository) -> str:
        signer = self._signer(copy)
        if signer:
            self.host.write(self.view / f"{signer.name}.asc", self._key_of(signer))
        keys = f"file://{self.view}/{signer.name}.asc" if signer else self._hosts_keys(copy.name)
        checks = "gpgcheck=0\nrepo_gpgcheck=1" if signer and signer.signs_index else "gpgcheck=1"
        return (
            f"[{copy.name}]\nname={copy.name}\nbaseurl=file://{self.host.settings.kit / copy.folder}\nenabled=1\n"
            f"{checks}\ngpgkey={keys}\nmodule_hotfixes={int(bool(copy.serves_as))}\nskip_if_unavailable=0\n"
            + "includepkgs=kernel*\n"
            * copy.name.startswith("cudafit-vault-")
        )

    def _signer(self, copy: KitRepository) -> Repository | None:
        """The repository whose key cudafit knows by its fingerprint."""
        return (self.repository if copy.serves_as else epel_repository(self.host)) if copy.own_key else None

    def _key_of(self, repository: Repository) -> bytes:
        return armored_key(self.host, repository, sources.key_path(repository))

    def _hosts_keys(self, name: str) -> str:
        """Those of the host's own entry of that name, or else of all. None comes from the bundle."""
        entries = sources.of_host(self.host)
        named = [entry for entry in entries if entry.name == name] or [entry for entry in entries if entry.enabled]
        return " ".join(dict.fromkeys(key for entry in named for key in entry.keys.split() if key.startswith("file:")))


class RpmForKit(ForKit, Rpm):
    def refresh(self) -> None:
        super().refresh()
        # Checking would import a key into this host. The hosts that install the packages check them.
        self._options = [*self._options, "--setopt=*.gpgcheck=0"]

    def archives(self, folder: HostPath, name: str, version: str) -> list[HostPath]:
        return self._archives(name, version)

    def copy_indexes(self, packages: Packages) -> list[KitRepository]:
        used = {path.parents[1] for package in packages for path in self._archives(*package)}
        copies = []
        for cached in (path.parent for path in self.host.glob(self.indexes, "*/repodata")):
            name = cached.name.rpartition("-")[0]
            serves_as = self.repository.name if self.repository and name in self._nvidia_names else ""
            if cached in used or serves_as:
                own_key = name == EPEL_NAME or bool(serves_as and self._adding)
                copies.append(KitRepository(f"repositories/{name}/{_ROOM_ABOVE}", name, (), serves_as, own_key))
                for path in self.host.children(cached / "repodata"):
                    self.host.copy(path, self.host.settings.kit / copies[-1].folder / "repodata" / path.name)
        return copies
