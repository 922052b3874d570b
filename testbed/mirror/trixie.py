"""Debian 13's archive, and the driver as Debian and NVIDIA cut it for Debian."""

from dataclasses import replace

from . import driver_files as files
from . import drivers, infiniband, system, ubuntu
from .package import Package, at_least, exactly, join, under
from .releases import branch

ADDRESS = "cdn-aws.deb.debian.org/debian"
COMPONENTS = ("main", "contrib", "non-free", "non-free-firmware")
_LIB = "/usr/lib/x86_64-linux-gnu"


def packages(platform):
    kernels = [package for kernel in platform.kernels for package in _kernel_packages(kernel)]
    # The archive has only the newest of each name.
    newest = {package.name: package for package in kernels}
    tools = [replace(it, component="main") for it in ubuntu.tools(platform) if "nvidia" not in it.name]
    return [*newest.values(), *(replace(it, version="3.2.2-1") if it.name == "dkms" else it for it in tools), *_own()]


def preinstalled(kernel):
    return [ubuntu.initramfs_tools(), *(it for it in _kernel_packages(kernel) if "image" in it.name)]


def _kernel_packages(kernel):
    """Unlike Ubuntu's, the headers depend on their kernel's image, which has all of its modules."""
    version = f"{kernel.release.partition('+')[0]}-1"
    compiler = f"x86_64-linux-gnu-gcc-14 (Debian {kernel.gcc}-19) {kernel.gcc}"
    image, headers = system.deb_kernel(kernel, version, compiler)
    image.files |= system.merged_usr(infiniband.modules(kernel.release))
    headers.depends = exactly(version, image.name)
    metas = [("linux-image-cloud-amd64", image), ("linux-headers-cloud-amd64", headers)]
    return [image, headers, *(Package(name, version, exactly(version, part.name)) for name, part in metas)]


def _module(name, version, packaged, flavor, needs, rival):
    source = {**files.source(version, flavor), "dkms.conf": files.dkms_conf("nvidia", version)}
    return Package(
        name,
        packaged,
        needs,
        under(f"/usr/src/nvidia-{version}", source),
        conflicts=rival,
        after_install=f"/usr/lib/dkms/common.postinst nvidia {version} '' '' \"$2\"",
        before_removal=f"dkms remove -m nvidia -v {version} --all || true",
    )


def _own():
    """Debian's 550. The real one renames its modules, which the scenario `real` covers."""
    version, packaged = "550.163.01", "550.163.01-2"
    closed, opened = "nvidia-kernel-dkms", "nvidia-open-kernel-dkms"
    made = [
        _module(closed, version, packaged, "proprietary", "dkms", opened),
        Package("libcuda1", packaged, files=files.libraries(version, _LIB)),
        Package("nvidia-smi", packaged, exactly(packaged, "libcuda1"), files.smi(version)),
    ]
    free = replace(_module(opened, version, packaged, "open", "dkms", closed), component="contrib")
    return [*(replace(package, component="non-free") for package in made), free]


def nvidia_packages(version):
    """NVIDIA's open module has Debian's words in another order. From 620 the other name only leads to it."""
    packaged, closed, opened = f"{version}-1", "nvidia-kernel-dkms", "nvidia-kernel-open-dkms"
    needs = join(at_least("dkms", "3.1.8"), exactly(packaged, "firmware-nvidia-gsp"))
    made = [
        Package("firmware-nvidia-gsp", packaged),
        Package("libcuda1", packaged, files=files.libraries(version, _LIB)),
        Package("nvidia-persistenced", packaged, files=files.persistence_daemon(version)),
        Package(
            "nvidia-driver-cuda",
            packaged,
            exactly(packaged, "libcuda1", "nvidia-persistenced"),
            files.smi(version),
            conflicts="nvidia-smi",
        ),
        _module(opened, version, packaged, "open", needs, f"{closed} (<< 615), nvidia-open-kernel-dkms"),
    ]
    if "proprietary" in files.flavors(version):
        made.append(_module(closed, version, packaged, "proprietary", needs, opened))
    if branch(version) < 620:
        return [*made, drivers.fabric_manager("nvidia-fabricmanager", version, "1")]
    return [*made, Package(closed, packaged, opened), drivers.driver_library("libnvidia-fmdrv1", version, packaged)]
