"""The booted machine's disks. What would be slow under emulation is done here, in containers, and cached."""

from pathlib import Path

from .. import fetch, podman
from ..mirror import keys

GUEST = Path(__file__).parent / "guest"
_PACKAGES = (
    "build-essential dbus dkms e2fsprogs gpgv grub-efi-amd64-signed initramfs-tools linux-headers-cloud-amd64 "
    "linux-image-cloud-amd64 mokutil openssh-server openssl procps python3 shim-signed sudo systemd-sysv udev zstd"
)


def disks():
    """A folder with root.img, boot.img, and the certificate that the firmware is to trust."""
    compiled, public = driver(), keys.public()

    def assemble(folder):
        _in_container("assemble", folder, *keys.HOSTS, inputs={"driver": compiled, "keys": public})
        fetch.run("mformat", "-C", "-T", 32768, "-i", "boot.img", "::", cwd=folder)
        fetch.run("mcopy", "-s", "-i", "boot.img", "EFI", "::", cwd=folder)

    return fetch.cached("vm", (compiled, public, fetch.source_digest("vm/guest/*")), assemble)


def driver():
    """A folder with Debian's driver packages, and their modules compiled for the machine's kernel."""
    key = (_base(), fetch.source_digest("vm/guest/compile-driver"))
    return fetch.cached("vm", key, lambda folder: _in_container("compile-driver", folder, network=True))


def _base():
    def bootstrap(folder):
        unused = [f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in ("doc", "locale", "man")]
        options = ["--variant=apt", f"--include={_PACKAGES}", "--dpkgopt=force-unsafe-io", *unused]
        fetch.run("mmdebstrap", *options, "bookworm", folder / "root.tar", fetch.debian_archive())

    return fetch.cached("vm", _PACKAGES, bootstrap)


def _in_container(script, output, *arguments, inputs=None, network=False):
    base = _base()
    image = f"localhost/cudafit-testbed/vm:{base.name}"
    if not podman.has_image(image):
        podman.run("import", base / "root.tar", image)
    options = [
        *(f"--volume={folder}:/mnt/{name}:ro" for name, folder in {"guest": GUEST, **(inputs or {})}.items()),
        f"--volume={output}:/mnt/out",
        *([] if network else ["--network=none"]),
    ]
    podman.run("run", "--rm", *options, image, f"/mnt/guest/{script}", "/mnt/out", *arguments)
