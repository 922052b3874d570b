"""NVIDIA's package repositories."""

from . import (
    debs,
    drivers,
    enterprise_drivers,
    keys,
    libraries,
    nvidia_rpms,
    releases,
    resolute,
    rpms,
    toolkits,
    trixie,
)
from .package import Package

HOST = "developer.download.nvidia.com"
_OWN_KEYS = {"ubuntu2604": "60DF8A40.pub", "debian13": "8793F200.pub", "rhel10": "CDF6BA43.pub"}
_PIN = "Package: nsight-compute\nPin: origin *ubuntu.com*\nPin-Priority: -1\n\nPackage: *\nPin: release l=NVIDIA CUDA\nPin-Priority: 600\n"  # noqa: E501


def address(name):
    return f"{HOST}/compute/cuda/repos/{name}/x86_64"


def signer(name):
    """The newest repositories have keys of their own. Any other of the testbed's will do for each."""
    return "cuda-rpm" if is_rpm(name) != (name in _OWN_KEYS) else "cuda-deb"


def key_file(name):
    return _OWN_KEYS.get(name, "D42D0685.pub" if is_rpm(name) else "3bf863cc.pub")


def is_rpm(name):
    return name.startswith(("amzn", "rhel"))


def _driver(name, version):
    if name.startswith("rhel"):
        return enterprise_drivers.packages(version, name.removeprefix("rhel"))
    if name == "debian13":
        return trixie.nvidia_packages(version)
    return drivers.nvidia_rpms(version) if is_rpm(name) else drivers.nvidia_debs(version)


def packages(name):
    held, rpm = releases.REPOSITORIES[name], is_rpm(name)
    made = []
    for toolkit in releases.TOOLKITS:
        if releases.within(toolkit.series, held.toolkits):
            made += toolkits.packages(toolkit, toolkits.components(toolkit), rpm, with_driver=name != "wsl-ubuntu")
    for version in releases.PACKAGED_DRIVERS:
        if held.branches[0] <= releases.branch(version) <= held.branches[1]:
            made += _driver(name, version)
    for version, builds in releases.CUDNN.items():
        if releases.within(version, held.cudnn):
            made += [package for cuda in builds for package in libraries.simulated_cudnn(version, cuda, rpm)]
    if name != "wsl-ubuntu":
        made += drivers.nvidia_helpers(rpm)
        builds = (build for build in releases.NCCL if releases.within(build[1], held.toolkits))
        made += [package for build in builds for package in libraries.nccl(*build, rpm)]
        made += [package for version in releases.NVSHMEM for package in libraries.nvshmem(version, rpm)]
    if name.startswith("rhel"):
        made += enterprise_drivers.helpers(name.removeprefix("rhel"))
    return [*made, *resolute.nvidia_packages()] if name in ("ubuntu2604", "debian13") else made


def keyring(name):
    key = "/usr/share/keyrings/cuda-archive-keyring.gpg"
    files = {
        key: keys.binary(signer(name)),
        f"/etc/apt/sources.list.d/cuda-{name}-x86_64.list": f"deb [signed-by={key}] https://{address(name)}/ /\n",
        "/etc/apt/preferences.d/cuda-repository-pin-600": _PIN,
    }
    return Package("cuda-keyring", "1.1-1", files=files)


def cuda_repository(root, name, contents, digest="SHA512"):
    folder = root / address(name)
    if is_rpm(name):
        nvidia_rpms.write(folder, name, f"https://{address(name)}", contents, signer(name), key_file(name))
    else:
        debs.flat_repository(folder, [*contents, keyring(name)], signer(name), "NVIDIA", "NVIDIA CUDA", digest)
        (folder / key_file(name)).write_text(keys.armored(signer(name)))
        (folder / "7fa2af80.pub").write_text(keys.armored("retired"))
        (folder / f"cuda-{name}.pin").write_text(_PIN)


def container_repository(root, rpm):
    folder = root / "nvidia.github.io/libnvidia-container"
    contents = [package for release in releases.CONTAINER_TOOLKITS for package in libraries.container_toolkit(release)]
    if rpm:
        rpms.repository(folder / "stable/rpm/x86_64", contents, "container")
    else:
        origin = "https://nvidia.github.io/libnvidia-container"
        debs.flat_repository(folder / "stable/deb/amd64", contents, "container", origin, "NVIDIA CORPORATION")
    (folder / "gpgkey").write_text(keys.armored("container"))
