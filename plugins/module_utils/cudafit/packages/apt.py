"""apt, through its commands."""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..install import files, locks
from ..install.step import failure
from . import index
from .apt_view import ETC, View
from .manager import Manager
from .transaction import Outcome, Request

# apt takes the first pin that names a package, so this file sorts first.
PINS = ETC / "preferences.d/00-cudafit.pref"
_FRESH_SECONDS = 3600
_LOCKS = ("/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock")
_HOOKS = ("APT::Update::Pre-Invoke", "APT::Update::Post-Invoke", "APT::Update::Post-Invoke-Success", "AptCli::Hooks")
_INSTALL = ("install", "--yes", "--no-install-recommends", "--allow-downgrades", "--allow-change-held-packages")
_DRIVER_NAMES = re.compile(r"nvidia|libnv|libcuda|firmware-nvidia|xserver|lib\w+-nvidia|linux-modules-nvidia")


class _Target(NamedTuple):
    origin: str
    uri: str
    suite: str
    component: str
    file: str


class Apt(Manager):
    _options: Sequence[str] = ()

    @cached_property
    def _view(self) -> View:
        return View(self.step, self.repository, self.view)

    def refresh(self) -> None:
        (self.indexes / "partial").mkdir(parents=True, exist_ok=True)
        self._options = [
            *self._view.build(),
            f"-oDir::State::lists={self.indexes}",
            f"-oDir::Cache::pkgcache={self.view}/pkgcache.bin",
            # Parsing the indexes takes seconds, so every view of the same sources shares the result.
            f"-oDir::Cache::srcpkgcache={self.indexes}/{self.repository.name if self.repository else 'plain'}.bin",
            "-oAcquire::Retries=3",
            "-oAcquire::Languages=none",
            "-oAPT::List-Cleanup=false",
            "-oDpkg::Use-Pty=0",
        ]
        output = self._update()
        # A component that is empty, or could not be read, has no file but is enabled all the same.
        origins = {(target.uri, target.suite): target.origin for target in self._targets()}
        declared = self._listed("--no-release-info")
        if self._view.add_components((origins.get((it.uri, it.suite), ""), *it[1:4]) for it in declared):
            output = self._update()
        self._require_indexes(output)

    def installed(self) -> dict[str, str]:
        listing = self.step.run(["dpkg-query", "-Wf", "${db:Status-Status} ${Package} ${Architecture} ${Version}\n"])
        rows = (line.split() for line in listing.splitlines())
        return {
            row[1] if row[2] in (self._architecture, "all") else f"{row[1]}:{row[2]}": row[3]
            for row in rows
            if len(row) == 4 and row[0] not in ("not-installed", "config-files")
        }

    def index(self, source: str) -> index.Index:
        packages: list[index.Package] = []
        for target in self._targets():
            if self._source_of(target) == source and target.component not in ("main", "universe"):
                text = self.step.run(["/usr/lib/apt/apt-helper", "cat-file", target.file])
                packages += index.parse_apt(
                    text, self._architecture, bool if source == "nvidia" else _DRIVER_NAMES.match
                )
        return index.build(packages)

    def wait(self) -> None:
        if not self.step.check_mode:
            locks.wait_until(self.step, lambda: all(map(_unlocked, _LOCKS)), "another program that holds dpkg's lock")

    def settle(self) -> None:
        if self.step.check_mode:
            return
        self.wait()
        if any(Path("/var/lib/dpkg/updates").iterdir()) or self.step.attempt(["dpkg", "--audit"])[1].strip():
            self.step.record("dpkg", "interrupted\n", "configured\n")
            self._unpack_again()
            # What cannot be configured now is unpacked again, or reported, by the transaction that follows.
            self.step.attempt(["dpkg", "--force-confold", "--configure", "--pending"])

    def _unpack_again(self) -> None:
        """dpkg refuses to configure a package that was cut off while unpacking, and apt does not always notice."""
        folders = [Path("/var/cache/apt/archives"), *self.step.settings.cache.glob("packages/*")]
        listing = self.step.run(["dpkg-query", "-Wf", "${db:Status-Eflag} ${Package} ${Version}\n"])
        for name, version in re.findall(r"(?m)^reinstreq (\S+) (\S+)$", listing):
            for archive in [path for folder in folders for path in _archives(folder, name, version)][:1]:
                self.step.attempt(["dpkg", "--unpack", archive])

    def simulate(self, request: Request) -> Outcome:
        status, output = self.step.attempt([*self._offstage(), "--simulate", *self._arguments(request)])
        if status:
            fix = "resolve the conflict above, or choose other versions. Nothing was installed or removed."
            raise failure("apt cannot work out this installation", output, "package-conflict", fix)
        return Outcome(
            dict(re.findall(r"(?m)^Inst (\S+) (?:\[\S+\] )?\((\S+)", output)),
            dict(re.findall(r"(?m)^(?:Remv|Purg) (\S+) \[(\S+?)\]", output)),
        )

    def download(self, request: Request, folder: Path) -> None:
        (folder / "partial").mkdir(parents=True, exist_ok=True)
        command = [*self._offstage(), f"-oDir::Cache::archives={folder}", "--download-only", *self._arguments(request)]
        status, output = self._reporting(command)
        if status:
            fix = "check the host's network, cudafit_proxy and cudafit_mirror, then run again; downloads resume."
            raise failure("apt could not download the packages", output, "download-failed", fix)

    def apply(self, request: Request, folder: Path) -> None:
        options = [
            f"-oDir::Cache::archives={folder}",
            f"-oDPkg::Lock::Timeout={self.step.settings.wait_seconds}",
            "-oDpkg::Options::=--force-confdef",
            "-oDpkg::Options::=--force-confold",
        ]
        status, output = self._reporting(["apt-get", *self._options, *options, *self._arguments(request)])
        if status:
            raise failure("apt could not install the packages", output)

    def unpack(self, folder: Path, packages: Mapping[str, str], target: Path) -> None:
        for name, version in packages.items():
            for archive in _archives(folder, name, version):
                self.step.run(["dpkg-deb", "--extract", archive, target])

    def add_sources(self) -> None:
        self._view.copy_to_host()

    def write_pins(self, pins: Mapping[str, str]) -> None:
        stanzas = [f"Package: {name}\nPin: version {pins[name]}\nPin-Priority: 1001\n" for name in sorted(pins)]
        if stanzas:
            files.write(self.step, "pins", PINS, "\n".join(["# Written by cudafit.\n", *stanzas]))
        else:
            files.release(self.step, "pins")

    def upgradable(self, names: Iterable[str]) -> list[str]:
        policy = self.step.run(["apt-cache", *self._options, "policy", *names])
        rows = re.findall(r"(?m)^(\S+):\n +Installed: (\S+)\n +Candidate: (\S+)", policy)
        return [name for name, installed, candidate in rows if candidate not in (installed, "(none)")]

    @cached_property
    def _architecture(self) -> str:
        return self.step.run(["dpkg", "--print-architecture"]).strip()

    def _arguments(self, request: Request) -> list[str]:
        exact = [f"{name}={version}" for name, version in request.exact.items()]
        purge = ["--purge"] if request.purge else []
        half_unpacked = ["--fix-broken"] if "serious problems" in self.step.attempt(["dpkg", "--audit"])[1] else []
        return [
            *_INSTALL,
            *purge,
            *half_unpacked,
            *exact,
            *request.any_version,
            *(f"{name}-" for name in request.remove),
        ]

    def _offstage(self) -> list[str]:
        """apt-get with no locks, hooks or logs, on a copy of dpkg's state."""
        (self.view / "quiet.conf").write_text("".join(f"#clear {hook};\n" for hook in _HOOKS))
        shutil.copyfile("/var/lib/dpkg/status", self.view / "status")
        private = [f"-oDir::State::status={self.view}/status", f"-oDir::Log={self.view}", "-oDebug::NoLocking=true"]
        return ["apt-get", f"-c{self.view}/quiet.conf", *self._options, *private]

    def _reporting(self, command: list[str]) -> tuple[int, str]:
        def report(line: str) -> None:
            if found := re.match(r"(?:dl|pm)status:.*?:(\d+)[\d.]*:(.*)", line):
                self.step.progress(f"{found[1]} %, {found[2]}")

        # Not descriptor 1: apt closes its status descriptor for the packages' scripts.
        status, output = self.step.attempt(command, on_line=report, descriptor_option="-oAPT::Status-Fd=")
        return status, re.sub(r"(?m)^(dlstatus|pmstatus|pmerror):.*\n", "", output)

    def _update(self) -> str:
        """Read the indexes, unless an earlier step has just read the same ones."""
        wanted = self.step.run(["apt-get", *self._options, "indextargets", "--no-release-info", "--format", "$(URI)"])
        stamps = [self.indexes / f"read-{hashlib.sha256(uri.encode()).hexdigest()[:16]}" for uri in wanted.split()]
        if all(stamp.exists() and time.time() - stamp.stat().st_mtime < _FRESH_SECONDS for stamp in stamps):
            return ""
        self.step.progress("reading the package indexes")
        # One dead third-party source must not stop us, so what we need is checked afterwards.
        output = self.step.attempt([*self._offstage(), "update"])[1]
        if not re.search(r"(?m)^(Err|E):", output):
            for stamp in stamps:
                stamp.touch()
        return re.sub(r"(?m)^(Get:|Hit:|Ign:|W: Target ).*\n", "", output)

    def _require_indexes(self, output: str) -> None:
        found = {self._source_of(target) for target in self._targets()}
        wanted = {
            "distribution": "the distribution's archive",
            **({"nvidia": self.repository.url} if self.repository else {}),
        }
        for source, name in wanted.items():
            if source not in found:
                fix = "check the host's network, its apt sources, cudafit_proxy and cudafit_mirror, then run again."
                raise failure(f"apt could not read {name}", output, "repository-unreachable", fix)

    def _targets(self) -> list[_Target]:
        return [target for target in self._listed() if os.path.exists(target.file)]

    def _listed(self, *options: str) -> list[_Target]:
        layout = "$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)|$(FILENAME)"
        command = ["apt-get", *self._options, "indextargets", *options, "--format", layout, "Identifier: Packages"]
        rows = (line.split("|") for line in self.step.run(command).splitlines())
        return [_Target(*row) for row in rows if len(row) == 5]

    def _source_of(self, target: _Target) -> str | None:
        if self.repository and self.repository.named_by(target.uri):
            return "nvidia"
        return "distribution" if target.origin in ("Debian", "Ubuntu") and "-proposed" not in target.suite else None


def _archives(folder: Path, name: str, version: str) -> Iterable[Path]:
    return folder.glob(f"{name}_{version.replace(':', '%3a')}_*.deb")


def _unlocked(path: str) -> bool:
    with open(path, "a") as handle:
        try:
            fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
