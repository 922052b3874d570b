"""The vendors' servers, as folders named <host>/<path>. Each section is built on first use and then cached."""

import hashlib
import json

from .. import fetch
from ..gpu import build
from . import amazon, colab, debs, downloads, enterprise, keys, nvidia, real, releases, rpms, trixie, ubuntu, wheels

SOURCES = fetch.source_digest(
    "mirror/*.py", "mirror/installers/*", "gpu/*.*", "gpu/c/*", "guest/bin/make-module", "platforms.py", "pythons.py"
)


def sections(platform):
    """The folders that a host of this platform can download from."""
    pythons = _section("pythons", _with_digests(downloads.write_pythons))
    if platform.real:
        return [pythons, real.section()]
    rpm, versions = platform.rpm, sorted({"3.9", "3.11", *platform.pythons})
    return [
        pythons,
        _section("downloads", _with_digests(downloads.write_vendor_files)),
        _section(("wheels", versions), lambda root: wheels.write_index(root, versions)),
        _section((platform.os, platform.version), lambda root: _distribution(root, platform)),
        _section(("container", rpm), lambda root: nvidia.container_repository(root, rpm)),
        *(
            _section(name, lambda root, name=name: nvidia.cuda_repository(root, name, nvidia.packages(name)))
            for name in platform.repositories
        ),
    ]


def trust(folders):
    """The variables that make cudafit accept this mirror's files, which cannot have the vendors' digests."""
    lists = [json.loads(path.read_text()) for folder in folders for path in folder.glob("digests.json")]
    signers = {name: nvidia.signer(name) for name in (*releases.REPOSITORIES, "debian12")}
    signers["libnvidia-container"] = "container"
    signers |= {f"epel{major}": "epel" for major in (8, 9, 10)}
    return {
        "cudafit_checksums": {name: digest for digests in lists for name, digest in digests.items()},
        "cudafit_signing_keys": {name: keys.fingerprint(signer) for name, signer in signers.items()},
    }


def preinstalled(platform, kernel):
    """A folder with the packages that the platform's image starts with."""

    def write(folder):
        if platform.os == "amzn":
            rpms.write(amazon.preinstalled(platform, kernel), folder)
        elif platform.rpm:
            rpms.write(enterprise.preinstalled(platform, kernel), folder)
        elif platform.codename == "trixie":
            for package in trixie.preinstalled(kernel):
                debs.write(package, folder)
        elif platform.os == "ubuntu":
            is_colab = platform.name == "colab"
            for package in colab.preinstalled(platform) if is_colab else ubuntu.preinstalled(platform, kernel):
                debs.write(package, folder)

    return _section(("preinstalled", platform.name, kernel), write)


def host_driver(version, wsl):
    """lib/ and bin/ of the driver that Windows, or a container's host, mounts."""

    def write(folder):
        build.driver(folder, version, releases.cuda_level(version), wsl=wsl)
        if wsl:
            (folder / "bin/nvidia-smi").rename(folder / "lib/nvidia-smi")

    return _section(("host driver", version, wsl), write)


def _section(name, write):
    return fetch.cached("mirror", (name, SOURCES, keys.folder()), write)


def _with_digests(write):
    def both(root):
        write(root)
        files = [path for path in root.rglob("*") if path.is_file()]
        (root / "digests.json").write_text(
            json.dumps({p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in files})
        )

    return both


def _distribution(root, platform):
    if platform.os == "amzn":
        rpms.repository(
            root / f"cdn.amazonlinux.com/{platform.version}/x86_64", amazon.packages(platform), "distribution"
        )
    elif platform.rpm:
        enterprise.write(root, platform)
    elif platform.codename == "trixie":
        debs.archive(root / trixie.ADDRESS, trixie.packages(platform), "trixie", "Debian", trixie.COMPONENTS)
        # Debian 13's apt refuses the SHA-1 in that repository's key. This older apt refuses it only in a signature.
        nvidia.cuda_repository(root, "debian12", [], digest="SHA1")
    else:
        debs.archive(root / "archive.ubuntu.com/ubuntu", ubuntu.packages(platform), platform.codename)
