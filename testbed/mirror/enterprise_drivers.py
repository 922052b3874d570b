"""How NVIDIA's driver packages for Enterprise Linux differ from those for Amazon Linux 2023."""

from dataclasses import replace

from . import drivers
from .package import Package, at_least, exactly, join
from .releases import branch

# A release whose 64-bit libraries have been withdrawn, and whose 32-bit ones have not.
ONLY_32_BIT = "590.48.01"
_RED_HATS_KERNELS = {"8": "4.18.0-553.16.1", "9": "5.14.0-570.12.1", "10": "6.12.0-55.9.1"}


def packages(version, major):
    made = {package.name: package for package in drivers.nvidia_rpms(version, f"el{major}")}
    line, packaged, libraries = branch(version), f"3:{version}-1.el{major}", made["nvidia-driver-cuda-libs"]
    holder = "nvidia-driver-NVML" if line <= 555 else "libnvidia-ml" if line < 620 else "nvidia-driver-common"
    nvml = {name: libraries.files.pop(name) for name in list(libraries.files) if "libnvidia-ml" in name}
    made[holder] = Package(holder, packaged, files=nvml)
    if line > 555:
        libraries.depends = exactly(f"3:{version}", holder)
    if line >= 580:
        common = made["nvidia-kmod-common"]
        common.depends = join(common.depends, "(nvidia-driver-selinux if selinux-policy-targeted)")
        for module in (package for name, package in made.items() if name.endswith("-dkms")):
            module.depends = module.depends.replace("dkms", at_least("dkms", "3.1.8"))
    narrow = [Package(name, packaged, arch="i686") for name in (libraries.name, holder)]
    if version == ONLY_32_BIT:
        narrow.append(replace(made.pop("nvidia-driver-cuda"), files={}, arch="i686"))
    # It has no needs that a rebuild of Red Hat's kernel fails, so a solver that is left to choose may take it.
    prebuilt = f"kmod-nvidia-{version}-{_RED_HATS_KERNELS[major]}"
    return [*made.values(), *narrow, Package(prebuilt, packaged, provides=exactly(f"3:{version}", "nvidia-kmod"))]


def helpers(major):
    return [Package("nvidia-driver-selinux", f"0.1-2.el{major}", "selinux-policy-targeted")]
