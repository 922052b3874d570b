"""The user's own key, with which DKMS signs the module for Secure Boot."""

from __future__ import annotations

import shlex

from ...base.findings import CudafitError, Finding
from ...base.paths import DKMS_SIGNING, HostPath
from ...base.version import Version
from ...host import owned
from ...host.changes import Host
from ...probe.kernel import secure_boot
from ...probe.kernel_module import enrolled_keys
from ..context import SigningKey
from .build_tools import GROUP


def check(host: Host, key: SigningKey) -> None:
    """Refuse a key that would give a module which does not load."""
    fix = "give nvidia_driver_signing_key the paths, on the host, of a private `key` and its DER `certificate`."
    for part, path in key._asdict().items():
        if not HostPath(path).is_absolute() or not host.is_file(HostPath(path)):
            raise CudafitError(Finding("secure-boot", f"The signing {part} {path!r} is not a file.", fix))
    if b"ENCRYPTED" in host.data(HostPath(key.key)):
        message = f"{key.key} has a passphrase, and DKMS cannot ask for it during a kernel update."
        raise CudafitError(Finding("secure-boot", message, "use a key without one, readable by root alone."))
    if _is_untrusted(host, HostPath(key.certificate)):
        fix = f"run `mokutil --import {shlex.quote(key.certificate)}`, reboot, and confirm it at the console."
        raise CudafitError(Finding("secure-boot", f"The firmware does not trust {key.certificate}.", fix))


def use(host: Host, key: SigningKey) -> None:
    version = Version.leading(host.ask(["dkms", "--version"], may_fail=True).text.replace("dkms", "").lstrip("-: "))
    if version and version < Version("3.0.7"):
        message = f"DKMS {version} cannot be told which key to sign with."
        raise CudafitError(Finding("secure-boot", message, "unset nvidia_driver_signing_key to use signed modules."))
    text = f"mok_signing_key={shlex.quote(key.key)}\nmok_certificate={shlex.quote(key.certificate)}\n"
    owned.write(host, GROUP, DKMS_SIGNING, text)


def _is_untrusted(host: Host, certificate: HostPath) -> bool:
    answer = host.ask(["mokutil", "--test-key", certificate], may_fail=True)
    if not answer.start_error:
        return "is not enrolled" in answer.text
    # Minimal images have no mokutil. A certificate in PEM cannot be compared, and is left to the kernel.
    enrolled, given = enrolled_keys(host.machine), host.data(certificate)
    return bool(secure_boot(host.machine) and enrolled) and b"-----BEGIN" not in given and given not in enrolled
