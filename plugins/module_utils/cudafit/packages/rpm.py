"""yum and dnf, through their commands. yum only ever installs Amazon Linux 2's own build tools."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ..install import files, locks
from ..install.step import Step, failure
from . import index
from ..formats import openpgp
from .manager import Manager
from .repository import Repository, signing_key
from .transaction import Outcome, Request

_REPOS = Path("/etc/yum.repos.d")
_KEYS = Path("/etc/pki/rpm-gpg")
_LOCK_LIST = Path("/etc/dnf/plugins/versionlock.list")
_OUR_LOCKS = re.compile(r"# cudafit begin\n.*?# cudafit end\n", re.DOTALL)
_PID_FILES = ("/var/run/yum.pid", "/var/lib/dnf/rpmdb_lock.pid")
_ROW = re.compile(r"^ (\S+)\s+(?:x86_64|aarch64|noarch|i686)\s+(\S+)\s", re.MULTILINE)
_OPERATORS = {"<": "<<", ">": ">>"}


class Rpm(Manager):
    _options: Sequence[str] = ()
    _key = ""

    @property
    def _command(self) -> list[str]:
        if self.step.plan["platform"]["manager"] == "yum":
            return ["yum", "--setopt=skip_missing_names_on_install=0"]
        return ["dnf", "--disableplugin=versionlock", "--setopt=install_weak_deps=0", *self._options]

    @property
    def _adding(self) -> Repository | None:
        return self.repository if self.step.settings.add_repositories else None

    def refresh(self) -> None:
        (self.view / "repos").mkdir()
        for path in _REPOS.glob("*.repo"):
            superseded = self._adding and path.stem == self._adding.list_name
            foreign = self.step.settings.add_repositories and "/compute/cuda/repos/" in path.read_text(errors="replace")
            if not superseded and not foreign:
                (self.view / "repos" / path.name).symlink_to(path)
        if self._adding:
            self._key = openpgp.armor(signing_key(self.step, self._adding, _key_path(self._adding)))
            (self.view / "key.asc").write_text(self._key)
            path = self.view / "repos" / "cudafit.repo"
            path.touch(0o600)
            path.write_text(self._definition(self._adding, self.view / "key.asc"))
        self._options = [
            f"--setopt=reposdir={self.view}/repos",
            f"--setopt=cachedir={self.indexes}",
            f"--setopt=logdir={self.view}",
            # Otherwise each transaction deletes what was downloaded for the later ones.
            "--setopt=keepcache=1",
            "--setopt=clean_requirements_on_remove=0",
        ]

    def installed(self) -> dict[str, str]:
        layout = "%{NAME} %|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\n"
        rows = (line.split() for line in self.step.run(["rpm", "-qa", "--qf", layout]).splitlines())
        return {row[0]: row[1].removeprefix("0:") for row in rows if len(row) == 2 and row[0] != "gpg-pubkey"}

    def index(self, source: str) -> index.Index:
        if source != "nvidia" or not self.repository:
            return {}
        layout = "@@%{name} %{evr}\n%{requires}"
        # With --repo, repoquery takes a pattern literally and finds nothing.
        only = ["--disablerepo=*", f"--enablerepo={self.repository.list_name}*"]
        query = ["repoquery", "--quiet", "--assumeyes", *only, "--qf", layout]
        status, output = self.step.attempt([*self._command, *query])
        if status:
            fix = "check the host's network, cudafit_proxy and cudafit_mirror, then run again."
            raise failure(f"dnf could not read {self.repository.url}", output, "repository-unreachable", fix)
        return index.build(_package(entry) for entry in output.split("@@")[1:])

    def wait(self) -> None:
        if not self.step.check_mode:
            locks.wait_until(self.step, lambda: not any(map(_running, _PID_FILES)), "another run of yum or dnf")

    def simulate(self, request: Request) -> Outcome:
        install: dict[str, str] = {}
        remove: dict[str, str] = {}
        for arguments in self._transactions(request):
            # With --assumeno the exit status is 1 whether or not the transaction is possible.
            output = self.step.attempt([*self._command, "--assumeno", *arguments])[1]
            if "Transaction Summary" not in output and "Nothing to do" not in output:
                fix = "resolve the cause above, or choose other versions. Nothing was installed or removed."
                raise failure(f"{self._command[0]} cannot work out this installation", output, "package-conflict", fix)
            for heading, rows in re.findall(r"(?m)^(\w[^\n]*):\n((?: .*\n)+)", output):
                (remove if heading.startswith("Removing") else install).update(_ROW.findall(rows))
        return Outcome(install, {name: version for name, version in remove.items() if name not in install})

    def download(self, request: Request, folder: Path) -> None:
        for arguments in self._transactions(request):
            if arguments[0] == "install":
                status, output = self._reporting([*self._command, "--assumeyes", "--downloadonly", *arguments])
                if status:
                    fix = "check the host's network, cudafit_proxy and cudafit_mirror, then run again."
                    raise failure("The packages could not be downloaded", output, "download-failed", fix)

    def apply(self, request: Request, folder: Path) -> None:
        for arguments in self._transactions(request):
            status, output = self._reporting([*self._command, "--assumeyes", *arguments])
            if status:
                raise failure(f"{self._command[0]} could not install the packages", output)

    def unpack(self, folder: Path, packages: Mapping[str, str], target: Path) -> None:
        for name, version in packages.items():
            for archive in self.indexes.glob(f"*/packages/{name}-{version.split(':')[-1]}.*.rpm"):
                private = [f"--dbpath={target}/rpmdb", f"--relocate=/={target}", "--badreloc"]
                self.step.run(["rpm", "--install", *private, "--nodeps", "--noscripts", "--notriggers", archive])

    def add_sources(self) -> None:
        if self._adding:
            key = _key_path(self._adding)
            mode = 0o600 if self.step.settings.mirror_login else 0o644
            files.write(self.step, "repository", key, self._key)
            definition = self._definition(self._adding, key)
            files.write(self.step, "repository", _REPOS / f"{self._adding.list_name}.repo", definition, mode)

    def pin_tools(self) -> list[str]:
        return [] if _LOCK_LIST.with_suffix(".conf").exists() else ["python3-dnf-plugin-versionlock"]

    def write_pins(self, pins: Mapping[str, str]) -> None:
        before = _LOCK_LIST.read_text() if _LOCK_LIST.exists() else ""
        lines = "".join(f"{name}-{'' if ':' in pins[name] else '0:'}{pins[name]}.*\n" for name in sorted(pins))
        block = f"# cudafit begin\n{lines}# cudafit end\n" if pins else ""
        if block not in before or (not block and _OUR_LOCKS.search(before)):
            # The list is shared with the user's own locks, so it is edited and never restored from a backup.
            files.edit(self.step, _LOCK_LIST, block + _OUR_LOCKS.sub("", before))

    def upgradable(self, names: Iterable[str]) -> list[str]:
        output = self.step.attempt(["dnf", *self._options, "--quiet", "check-update", *names])[1]
        return re.findall(r"(?m)^(\S+)\.(?:x86_64|aarch64|noarch)\s", output)

    def _transactions(self, request: Request) -> Iterable[list[str]]:
        """dnf cannot install and remove in one command, but replaces what conflicts."""
        wanted = [*(f"{name}-{version}" for name, version in request.exact.items()), *request.any_version]
        if wanted:
            yield ["install", *(["--allowerasing"] if request.exact else []), *wanted]
        if present := [name for name in request.remove if name in self.installed()]:
            yield ["remove", *present]

    def _reporting(self, command: list[str]) -> tuple[int, str]:
        return self.step.attempt(command, on_line=lambda line: self.step.progress(" ".join(line.split())))

    def _definition(self, repository: Repository, key: Path) -> str:
        user, password = self.step.settings.mirror_login or ("", "")
        checks = "gpgcheck=0\nrepo_gpgcheck=1" if repository.signs_index else "gpgcheck=1"
        login = f"username={user}\npassword={password}\n" if user else ""
        # Without module_hotfixes, every driver outside the default stream is hidden. The locks hold the branch.
        return (
            f"[{repository.list_name}]\nname={repository.list_name}\nbaseurl={repository.url}\nenabled=1\n{checks}\n"
            f"gpgkey=file://{key}\nmodule_hotfixes=1\nskip_if_unavailable=0\n{login}"
        )


def forget_keys(step: Step, fingerprints: Iterable[str]) -> None:
    """dnf has copied these keys into rpm's database. They stay while a repository of NVIDIA's is left."""
    if step.check_mode or any("nvidia" in path.read_text(errors="replace") for path in _REPOS.glob("*.repo")):
        return
    for fingerprint in fingerprints:
        step.attempt(["rpm", "--erase", "--allmatches", f"gpg-pubkey-{fingerprint[-8:].lower()}"])


def stored_keys(paths: Iterable[str]) -> list[str]:
    """The fingerprints in those of the files that are rpm's keys."""
    found = (Path(name) for name in paths if Path(name).parent == _KEYS and Path(name).is_file())
    return [fingerprint for path in found for fingerprint in openpgp.keys(path.read_bytes())]


def _key_path(repository: Repository) -> Path:
    return _KEYS / f"{repository.keyring_name}.asc"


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


def _running(pid_file: str) -> bool:
    with suppress(OSError, ValueError):
        return Path("/proc", str(int(Path(pid_file).read_text()))).exists()
    return False
