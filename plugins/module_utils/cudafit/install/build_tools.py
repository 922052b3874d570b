"""What a kernel module's build needs: now, and when a kernel update triggers it again."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from ..base.findings import CudafitError, Finding
from ..packages import session
from ..base.version import Version
from . import files
from .step import Step

# DKMS sources this after the module's own dkms.conf, at every build.
_COMPILER_OVERRIDE = r"""# Written by cudafit. A module has to be built by the compiler that built its kernel.
cudafit_gcc=$(sed -n 's/^CONFIG_GCC_VERSION=\([0-9]*\)[0-9]\{4\}$/\1/p' \
    "/lib/modules/$kernelver/build/.config" "/boot/config-$kernelver" 2>/dev/null | head -n 1)
for cudafit_cc in "gcc-$cudafit_gcc" "gcc$cudafit_gcc-gcc"; do
    if [ -n "$cudafit_gcc" ] && [ -n "${MAKE[0]}" ] && [ -x "/usr/bin/$cudafit_cc" ]; then
        MAKE[0]="${MAKE[0]} CC=/usr/bin/$cudafit_cc"
        break
    fi
done
"""
_DKMS_NAMES = ("nvidia", "nvidia-srv")


def releases(step: Step) -> list[str]:
    return [kernel["release"] for kernel in step.plan["driver"]["kernels"]]


def ensure(step: Step) -> None:
    apt = step.plan["platform"]["manager"] == "apt"
    installed = session.installed(step)
    kernels = step.plan["driver"]["kernels"]
    compilers = {kernel["compiler"] for kernel in kernels} - {None}
    programs = {"dkms": "dkms", "make": "make", "gcc": "gcc", "modprobe": "kmod"}
    programs |= {compiler: compiler.removesuffix("-gcc") for compiler in sorted(compilers)}
    bare = [release for release in releases(step) if not Path("/lib/modules", release, "build/Makefile").exists()]
    headers = [f"linux-headers-{release}" if apt else _rpm_name(step, release, "devel") for release in bare]
    if apt:
        optional = _per_flavour(installed, "linux-headers-")
    else:
        optional = ["elfutils-libelf-devel"]
        if step.plan["platform"]["manager"] == "dnf":
            optional += [_rpm_name(step, release, "modules-extra") for release in bare]
    try:
        session.ensure(step, "driver", [*missing(programs), *headers], [n for n in optional if n not in installed])
    except CudafitError as error:
        if lacking := [name for name in headers if name in str(error) and "package-conflict" in str(error)]:
            message = (
                f"The distribution does not offer {', '.join(lacking)}, so no module can be built for that kernel."
            )
            fix = "update the kernel and reboot, then run again."
            raise CudafitError(Finding("module-not-built", message, fix), *error.findings) from error
        raise
    for name in _DKMS_NAMES:
        files.write(step, "driver-build", Path(f"/etc/dkms/{name}.conf"), _COMPILER_OVERRIDE)


def follow_kernel_updates(step: Step, stem: str) -> None:
    """Ubuntu's signed modules come with each kernel, through one package per kernel flavour."""
    installed = session.installed(step)
    wanted = _per_flavour(installed, f"{stem}-")
    session.ensure(step, "driver", [], [name for name in wanted if name not in installed])


def check_signing_key(step: Step, key: Mapping[str, str]) -> None:
    """Refuse a key that would give a module which does not load."""
    fix = "give nvidia_driver_signing_key the paths, on the host, of a private `key` and its DER `certificate`."
    for part in ("key", "certificate"):
        if not os.path.isabs(key.get(part) or "") or not os.path.isfile(key[part]):
            raise CudafitError(Finding("secure-boot", f"The signing {part} {key.get(part)!r} is not a file.", fix))
    if b"ENCRYPTED" in Path(key["key"]).read_bytes():
        message = f"{key['key']} has a passphrase, and DKMS cannot ask for it during a kernel update."
        raise CudafitError(Finding("secure-boot", message, "use a key without one, readable by root alone."))
    if "is not enrolled" in step.attempt(["mokutil", "--test-key", key["certificate"]])[1]:
        fix = f"run `mokutil --import {shlex.quote(key['certificate'])}`, reboot, and confirm it at the console."
        raise CudafitError(Finding("secure-boot", f"The firmware does not trust {key['certificate']}.", fix))


def use_signing_key(step: Step, key: Mapping[str, str]) -> None:
    version = Version.leading(step.attempt(["dkms", "--version"])[1].replace("dkms", "").lstrip("-: "))
    if version and version < Version("3.0.7"):
        message = f"DKMS {version} cannot be told which key to sign with."
        raise CudafitError(Finding("secure-boot", message, "unset nvidia_driver_signing_key to use signed modules."))
    text = f"mok_signing_key={shlex.quote(key['key'])}\nmok_certificate={shlex.quote(key['certificate'])}\n"
    files.write(step, "driver-build", Path("/etc/dkms/framework.conf.d/cudafit.conf"), text)


def missing(programs: Mapping[str, str]) -> list[str]:
    """The packages of those programs that the host lacks."""
    return sorted({package for program, package in programs.items() if not shutil.which(program)})


def _per_flavour(installed: Mapping[str, str], prefix: str) -> list[str]:
    """The companions of the packages that bring new kernels, such as linux-image-aws."""
    flavours = (re.fullmatch(r"linux-image-(?!\d|unsigned)(.+)", name) for name in sorted(installed))
    return [prefix + found[1] for found in flavours if found]


def _rpm_name(step: Step, release: str, part: str) -> str:
    """Amazon Linux 2023 names each kernel line's packages differently: kernel-devel, kernel6.12-devel."""
    status, owner = step.attempt(["rpm", "-qf", "--qf", "%{NAME}\n", f"/boot/vmlinuz-{release}"])
    return f"{'kernel' if status else owner.split()[0]}-{part}-{release.rsplit('.', 1)[0]}"
