"""The testbed's own keys: a CA, the repositories' signing keys, a module signing key and an SSH key."""

import functools
import re
import shutil
import tempfile
from pathlib import Path

from .. import fetch

HOSTS = (
    "archive.ubuntu.com",
    "cdn.amazonlinux.com",
    "cdn-aws.deb.debian.org",
    "dl.fedoraproject.org",
    "dl.rockylinux.org",
    "repo.almalinux.org",
    "rhui.test",
    "developer.download.nvidia.com",
    "developer.nvidia.com",
    "download.nvidia.com",
    "us.download.nvidia.com",
    "nvidia.github.io",
    "github.com",
    "mirror.test",
    "private.mirror.test",
    "proxy.test",
    "wheels.test",
)
SIGNERS = ("distribution", "cuda-deb", "cuda-rpm", "retired", "container", "epel")
MODULE_SIGNER = "Simulated Canonical Kernel Module Signing"


@functools.cache
def folder():
    return fetch.cached("keys", (HOSTS, SIGNERS, MODULE_SIGNER), _generate)


def public():
    """What a host gets."""
    return folder() / "public"


def armored(signer):
    return (folder() / f"{signer}.asc").read_text()


def binary(signer):
    return (folder() / f"{signer}.gpg").read_bytes()


def fingerprint(signer):
    return (folder() / f"{signer}.fingerprint").read_text()


class Gpg:
    """gpg with the secret keys, in a home whose path is short enough for its agent's socket."""

    def __enter__(self):
        self.home = Path(tempfile.mkdtemp(prefix="gpg"))
        return self

    def __exit__(self, *error):
        fetch.run("gpgconf", "--homedir", self.home, "--kill", "gpg-agent")
        shutil.rmtree(self.home, ignore_errors=True)

    def __call__(self, *arguments):
        return fetch.run("gpg", "--homedir", self.home, "--batch", "--yes", "--passphrase=", *arguments)

    def use(self, signer):
        self("--import", folder() / f"{signer}.secret")


def _generate(folder):
    with Gpg() as gpg:
        for signer in SIGNERS:
            address = f"<{signer}@mirror.test>"
            gpg("--quick-generate-key", f"Simulated {signer} {address}", "rsa2048", "sign", "never")
            gpg("--output", folder / f"{signer}.gpg", "--export", address)
            gpg("--output", folder / f"{signer}.asc", "--armor", "--export", address)
            gpg("--output", folder / f"{signer}.secret", "--export-secret-keys", address)
            listing = gpg("--with-colons", "--list-keys", address)
            (folder / f"{signer}.fingerprint").write_text(re.search(r"(?m)^fpr:+(\w+)", listing)[1])

    def certificate(name, subject, *options):
        new = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "3650", "-subj", f"/CN={subject}"]
        fetch.run("openssl", *new, "-keyout", f"{name}.key", "-out", f"{name}.crt", *options, cwd=folder)

    certificate("module", MODULE_SIGNER)
    certificate("ca", "cudafit testbed", "-addext", "keyUsage=critical,keyCertSign")
    names = f"subjectAltName={','.join(f'DNS:{host}' for host in HOSTS)}"
    leaf = ["-addext", names, "-addext", "basicConstraints=CA:false"]
    certificate("server", "mirror.test", "-CA", "ca.crt", "-CAkey", "ca.key", *leaf)
    # The CA can then never vouch for anything else.
    (folder / "ca.key").unlink()
    fetch.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "testbed", "-f", folder / "ssh")
    (folder / "public").mkdir()
    (folder / "public/server.pem").write_text((folder / "server.crt").read_text() + (folder / "server.key").read_text())
    for name in ("ca.crt", "ssh.pub", "distribution.gpg", "distribution.asc"):
        shutil.copy(folder / name, folder / "public")
