"""yum and dnf, through their commands. yum only ever installs from Amazon Linux 2's own repositories."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from ...base.paths import HostPath
from ...formats import openpgp
from ...host import download, locks, owned, records
from ...host.failures import failure
from .. import index, kinds, publishing
from ..index import Index
from ..manager import Manager
from ..repository import GROUP, Repository, armored_key, container_repository
from ..transaction import Outcome, Request
from . import matched_headers, sources
from .dialects import DNF, YUM, Dialect, spell
from .supplements import EPEL_NAME, Supplements, epel_repository, users_epel

_DRIVER_STREAM = HostPath("/etc/dnf/modules.d/nvidia-driver.module")
_OUR_LOCKS = re.compile(r"# cudafit begin\n.*?# cudafit end\n", re.DOTALL)
_CHOSEN = re.compile(r"(?m)^state *= *(enabled|disabled)")
_PID_FILES = ("/var/run/yum.pid", "/var/lib/dnf/rpmdb_lock.pid")
_ROW = re.compile(r"^ (\S+)\s+(?:x86_64|aarch64|noarch|i686)\s+(\S+)\s", re.MULTILINE)
_UNREADABLE = re.compile(r"(?m)^Error: Failed to download metadata|Cannot retrieve|valid baseurl|repositories failed")
# dnf words this as an error, and goes on.
_SKIPPED = re.compile(r"(?m)^Error: Failed to download metadata for repo .cudafit-vault-.*")
_CHECK_NETWORK = "check the host's network, cudafit_proxy and cudafit_mirror, then run again."
_OPERATORS = {"<": "<<", ">": ">>"}


class Rpm(Manager):
    _options: Sequence[str] = ()
    _key = b""
    _epel_keys: Sequence[str] = ()
    _from_amazon = False

    @cached_property
    def _supplements(self) -> Supplements:
        return Supplements(self.host, self.view)

    @property
    def _dialect(self) -> Dialect:
        return YUM if self.host.platform.manager == "yum" else DNF

    @property
    def _command(self) -> list[str]:
        # A removal takes only what was named, and not what that had once brought with it.
        exact = ["--disableplugin=versionlock", "--setopt=clean_requirements_on_remove=0"]
        return [self._dialect.program, *exact, *self._dialect.options, *self._options, *self._supplements.options]

    @property
    def _adding(self) -> Repository | None:
        return self.repository if self.host.settings.add_repositories and not self._from_amazon else None

    @property
    def _nvidia_names(self) -> list[str]:
        """The repositories in the view that serve as `nvidia`."""
        if self._adding:
            return [self._adding.list_name]
        if self._from_amazon:
            return [sources.AMAZONS]
        return sources.standing_for(self.host, self.repository) if self.repository else []

    def refresh(self) -> None:
        if self._dialect is YUM:
            return  # Amazon Linux 2 gets no repository from cudafit, so yum needs no view.
        wanted = self._adding
        self._from_amazon = bool(wanted and sources.amazons_must_serve(self.host, wanted, self.indexes))
        self.host.make_folder(self.view / "repos")
        for path in self.host.glob(sources.FOLDER, "*.repo"):
            ours = path.stem == EPEL_NAME and self.host.settings.add_repositories
            superseded = ours or (wanted and path.stem == wanted.list_name)
            foreign = self.host.settings.add_repositories and sources.has_cuda_repository(self.host.text(path))
            if not superseded and not foreign:
                self.host.link(self.view / "repos" / path.name, path)
        if self._adding:
            self._key = armored_key(self.host, self._adding, sources.key_path(self._adding))
            self.host.write(self.view / "key.asc", self._key)
            definition = sources.definition(self.host, self._adding, self.view / "key.asc")
            self.host.write(self.view / "repos/cudafit.repo", definition, 0o600)
        self._options = [
            f"--setopt=reposdir={self.view}/repos",
            f"--setopt=cachedir={self.indexes}",
            f"--setopt=logdir={self.view}",
            # Otherwise each transaction deletes what was downloaded for the later ones.
            "--setopt=keepcache=1",
            # The host's own entry for NVIDIA's repository shows only one stream of drivers.
            *(f"--setopt={name}.module_hotfixes=1" for name in self._nvidia_names),
        ]

    def installed(self) -> dict[str, str]:
        layout = "%{NAME} %|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE} %{ARCH}\n"
        rows = re.findall(r"(?m)^(\S+) (\S+) (\S+)$", self.host.ask(["rpm", "-qa", "--qf", layout]).text)
        # A 32-bit build has the same name, and the native one's version counts.
        rows.sort(key=lambda row: row[2] != "i686")
        return {name: version.removeprefix("0:") for name, version, _ in rows if name != "gpg-pubkey"}

    def index(self, source: str) -> Index:
        if source != "nvidia" or not self._nvidia_names:
            return {}
        return publishing.when_in_step(self.host, self._read_index)

    def _read_index(self) -> Index:
        layout = "@@%{name} %{evr}\n%{requires}"
        # With --repo, repoquery takes a pattern literally and finds nothing.
        only = ["--disablerepo=*", f"--enablerepo={','.join(self._nvidia_names)}"]
        # Not --quiet, which would hide why an index was refused.
        query = ["repoquery", "--assumeyes", *only, "--arch=x86_64,aarch64,noarch", "--qf", layout]
        output = self.host.ask([*self._command, *query], may_fail=True)
        if not output.ok:
            where = self._adding.url if self._adding else ", ".join(self._nvidia_names)
            raise failure(f"dnf could not read {where}", output.text, "repository-unreachable", _CHECK_NETWORK)
        return index.build(_package(entry) for entry in output.text.split("@@")[1:])

    def wait(self) -> None:
        if not self.host.check_mode:
            locks.wait_until(self.host, lambda: not any(map(self._is_running, _PID_FILES)), "another run of yum or dnf")

    def simulate(self, request: Request) -> Outcome:
        install: dict[str, str] = {}
        remove: dict[str, str] = {}
        for arguments in self._transactions(request):
            for heading, rows in re.findall(r"(?m)^(?!Skipping)(\w[^\n]*):\n((?: .*\n)+)", self._solved(arguments)):
                (remove if heading.startswith("Removing") else install).update(_ROW.findall(rows))
        return Outcome(install, {name: version for name, version in remove.items() if name not in install})

    def _solved(self, arguments: Sequence[str]) -> str:
        while True:
            # With --assumeno the exit status is 1 whether or not the transaction is possible.
            output = self.host.ask([*self._command, "--assumeno", *arguments], may_fail=True, **self._tidy).text
            if "Transaction Summary" in output or "Nothing to do" in output:
                return output
            if _UNREADABLE.search(_SKIPPED.sub("", output)):
                what = f"{self._command[0]} could not read a repository"
                raise failure(what, output, "repository-unreachable", _CHECK_NETWORK)
            if not self._widen(output):
                fix = self._supplements.advice(output) or "resolve the cause above, or choose other versions."
                fix += " Nothing was installed or removed."
                raise failure(f"{self._command[0]} cannot work out this installation", output, "package-conflict", fix)

    def _widen(self, refusal: str) -> bool:
        return bool(self._options) and self._supplements.widen(refusal)

    def download(self, request: Request, folder: HostPath) -> None:
        for arguments in self._transactions(request):
            if arguments[0] != "remove":
                command = [*self._command, "--assumeyes", "--downloadonly", *arguments]
                output = self.host.stage(command, **self._reporting, **self._tidy)
                if not output.ok:
                    raise failure(
                        "The packages could not be downloaded", output.text, "download-failed", _CHECK_NETWORK
                    )

    def apply(self, request: Request, folder: HostPath) -> None:
        if request.driver and self._dialect is DNF and not _CHOSEN.search(self.host.text(_DRIVER_STREAM)):
            # dnf is about to enable the default stream here. Once the path is on record, uninstall takes that back.
            owned.clear_for_package_manager(self.host, GROUP, _DRIVER_STREAM)
        for arguments in self._transactions(request):
            output = self.host.run([*self._command, "--assumeyes", *arguments], **self._reporting)
            if not output.ok:
                raise failure(f"{self._command[0]} could not install the packages", output.text)

    def unpack(self, folder: HostPath, packages: Mapping[str, str], target: HostPath) -> None:
        for name, version in packages.items():
            for archive in self._archives(name, version):
                self._unpack_archive(archive, target)

    def _archives(self, name: str, version: str) -> list[HostPath]:
        return self.host.glob(self.indexes, f"*/packages/{name}-{version.split(':')[-1]}.*.rpm")

    def _unpack_archive(self, archive: HostPath, target: HostPath) -> None:
        private = [f"--dbpath={target}/rpmdb", f"--relocate=/={target}", "--badreloc"]
        self.host.stage(["rpm", "--install", *private, "--nodeps", "--noscripts", "--notriggers", archive])

    def add_sources(self) -> None:
        if self._from_amazon and self.repository:
            self.host.notes.append(f"{self.repository.url} is out of reach, so {sources.AMAZONS} serves in its place.")
        self._supplements.copy_to_host()
        if not self._adding:
            return
        # No lock holds a driver with prebuilt modules, so cudafit's entry must not change where its updates come from.
        prebuilt = not self._adding.signs_index and any(map(kinds.is_prebuilt_kmod, self.installed()))
        if not prebuilt or set(sources.standing_for(self.host, self._adding)) <= {self._adding.list_name}:
            sources.add(self.host, self._adding, self._key, without_driver=prebuilt)

    def repair_sources(self) -> None:
        """cudafit's entries follow the mirror and its login. A run with no mirror leaves them."""
        host = self.host
        if not host.settings.mirror or not self._adding:
            return
        ours = records.load(host).files.get(GROUP, {})
        for repository in filter(None, (self._adding, container_repository(host), epel_repository(host))):
            path = sources.FOLDER / f"{repository.list_name}.repo"
            if str(path) not in ours or not host.is_readable(path):
                continue
            text = sources.following_the_mirror(host, repository, host.text(path))
            if text != host.text(path):
                # A mistyped password must not replace one that works.
                download.read(host, repository.key_url)
                owned.write(host, GROUP, path, text, 0o600 if host.settings.mirror_login else 0o644)

    def pin_tools(self) -> list[str]:
        return [] if self.host.exists(self._dialect.lock_list.with_suffix(".conf")) else [self._dialect.lock_plugin]

    def write_pins(self, pins: Mapping[str, str]) -> None:
        before = self.host.text(self._dialect.lock_list)
        lines = "".join(f"{spell(self._dialect.lock, name, pins[name])}\n" for name in sorted(pins))
        block = f"# cudafit begin\n{lines}# cudafit end\n" if pins else ""
        if block not in before or (not block and _OUR_LOCKS.search(before)):
            # The list is shared with the user's own locks, so it is edited and never restored from a backup.
            self.host.write(self._dialect.lock_list, block + _OUR_LOCKS.sub("", before))

    def upgradable(self, names: Iterable[str]) -> list[str]:
        command = [self._dialect.program, *self._options, "--quiet", "check-update", *names]
        output = self.host.ask(command, may_fail=True).text
        return re.findall(r"(?m)^(\S+)\.(?:x86_64|aarch64|noarch)\s", output)

    def kernel_package(self, template: str, release: str) -> str:
        """Amazon Linux 2023 names each kernel line's packages differently: kernel-devel, kernel6.12-devel.

        On Enterprise Linux the image belongs to kernel-core, whose siblings are named after `kernel`.
        """
        owner = self.host.ask(["rpm", "-qf", "--qf", "%{NAME}\n", f"/boot/vmlinuz-{release}"], may_fail=True)
        kernel = owner.text.split()[0].removesuffix("-core") if owner.ok else "kernel"
        return template.format(kernel=kernel, release=release, version=release.rsplit(".", 1)[0])

    def trusted_keys(self, files: Iterable[HostPath]) -> list[str]:
        stored = {path: list(openpgp.keys(self.host.data(path))) for path in files if path.parent == sources.KEYS}
        self._epel_keys = stored.get(sources.KEYS / f"{EPEL_NAME}.asc", [])
        return [fingerprint for held in stored.values() for fingerprint in held]

    def forget_keys(self, fingerprints: Iterable[str]) -> None:
        """Each stays while a repository of its owner's is left."""
        has_nvidias = any("nvidia" in self.host.text(path) for path in self.host.glob(sources.FOLDER, "*.repo"))
        for fingerprint in fingerprints:
            if users_epel(self.host) if fingerprint in self._epel_keys else has_nvidias:
                continue
            self.host.run(["rpm", "--erase", "--allmatches", f"gpg-pubkey-{fingerprint[-8:].lower()}"], may_fail=True)

    def _transactions(self, request: Request) -> Iterable[list[str]]:
        """dnf cannot install and remove in one command, but replaces what conflicts."""
        wanted = [*(spell(self._dialect.argument, *package) for package in request.exact.items()), *request.any_version]
        if request.moves_files:
            # rpm refuses a file that another package still holds.
            yield from self._removal(request)
        if request.reinstall:
            yield ["reinstall", "--disableexcludes=all", *wanted]
        elif wanted:
            headers = matched_headers.for_dkms(self.host, wanted)
            yield ["install", *(self._dialect.replacing if request.exact else ()), *wanted, *headers]
        if not request.moves_files:
            yield from self._removal(request)

    def _removal(self, request: Request) -> Iterable[list[str]]:
        installed = self.installed() if request.remove else {}
        if present := [name for name in request.remove if name in installed]:
            # AWS's images hold their driver with an exclude, which hides even installed packages from dnf.
            yield ["remove", "--disableexcludes=all", *present]

    @property
    def _tidy(self) -> dict[str, Any]:
        """yum saves each transaction that it solves and does not run, as a temporary file."""
        return {"environment": {"TMPDIR": str(self.view)}}

    @property
    def _reporting(self) -> dict[str, Any]:
        return {"may_fail": True, "on_line": lambda line: self.host.progress(" ".join(line.split()))}

    def _is_running(self, pid_file: str) -> bool:
        with suppress(OSError, ValueError):
            return self.host.exists(HostPath("/proc", str(int(self.host.text(HostPath(pid_file))))))
        return False


def _package(entry: str) -> index.Package:
    head, *requirements = entry.strip().splitlines()
    needs = []
    for name, *relation in (line.split() for line in requirements if line.strip() and not line.startswith("(")):
        operator, bound = relation if len(relation) == 2 else ("", "")
        # To rpm, a bound with no release is equal to every release.
        operator = ">=" if operator == "=" and "-" not in bound else _OPERATORS.get(operator, operator)
        needs.append((index.Need(re.sub(r"\((x86|aarch)-64\)$", "", name), operator, bound),))
    name, version = head.split()
    return index.Package(name, version.removeprefix("0:"), tuple(needs))
