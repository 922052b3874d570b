"""Ubuntu's archive."""

from dataclasses import replace

from . import infiniband, resolute, system, ubuntu_drivers
from .package import Link, Package, exactly, join, stand_in
from .releases import number
from .ubuntu_drivers import kernel_pocket, kernel_version


def packages(platform):
    kernels = [package for kernel in platform.kernels for package in kernel_packages(platform, kernel)]
    own = resolute.packages() if platform.codename == "resolute" else []
    return [*kernels, *tools(platform), *ubuntu_drivers.packages(platform), *own]


def preinstalled(platform, kernel):
    """A cloud image has a kernel and its hooks, but no headers, compiler or dkms."""
    sudo = [resolute.sudo_rs()] if platform.codename == "resolute" else []
    if platform.kind != "machine":
        return sudo
    wanted = (f"linux-image-{kernel.release}", f"linux-image-{kernel.flavor}")
    return [*sudo, initramfs_tools(), *(it for it in kernel_packages(platform, kernel) if it.name in wanted)]


def kernel_packages(platform, kernel):
    release, flavor, version = kernel.release, kernel.flavor, kernel_version(kernel)
    compiler = (
        f"x86_64-linux-gnu-gcc-{number(kernel.gcc)[0]} (Ubuntu {kernel.gcc}-1ubuntu1~{platform.version}) {kernel.gcc}"
    )
    image, headers = f"linux-image-{release}", f"linux-headers-{release}"
    extra = f"linux-modules-extra-{release}"
    made = [
        *system.deb_kernel(kernel, version, compiler),
        Package(
            extra, version, image, system.merged_usr(infiniband.modules(release)), after_install=f"depmod {release}"
        ),
        Package(f"linux-image-{flavor}", version, image),
        Package(f"linux-headers-{flavor}", version, headers),
        Package(f"linux-{flavor}", version, exactly(version, f"linux-image-{flavor}", f"linux-headers-{flavor}")),
    ]
    return [replace(package, pocket=kernel_pocket(platform, kernel)) for package in made]


def initramfs_tools():
    return Package(
        "initramfs-tools", "0.140ubuntu13", files={"/usr/sbin/update-initramfs": stand_in("update-initramfs")}
    )


def _venv(python):
    ensurepip = {f"/usr/share/python{python}-ensurepip": Link(f"/usr/lib/simulated/python/{python}/ensurepip")}
    return Package(f"python{python}-venv", f"{python}.10-1", files=ensurepip, component="universe")


def tools(platform):
    default, python = number(platform.compilers[0])[0], platform.pythons[0]
    made = []
    for version in platform.compilers:
        major = number(version)[0]
        component = "main" if major in (default, number(platform.kernels[0].gcc)[0]) else "universe"
        for language, needs in (("gcc", ""), ("g++", f"gcc-{major}")):
            name = f"{language}-{major}"
            files = {f"/usr/bin/x86_64-linux-gnu-{name}": system.compiler(language, version)}
            files[f"/usr/bin/{name}"] = Link(f"x86_64-linux-gnu-{name}")
            made.append(Package(name, f"{version}-1ubuntu1", needs, files, component=component))
    for language, alias, needs in (("gcc", "cc", ""), ("g++", "c++", "gcc")):
        links = {f"/usr/bin/{language}": Link(f"{language}-{default}"), f"/usr/bin/{alias}": Link(language)}
        made.append(Package(language, f"4:{default}.2.0-1ubuntu1", join(f"{language}-{default}", needs), links))
    return [
        *made,
        initramfs_tools(),
        system.cmake("3.22.1-1ubuntu1"),
        *infiniband.tools("libibumad3", "39.0-1"),
        *([Package("liburcu6", "0.11.1-2")] if platform.codename == "focal" else []),
        Package("make", "4.3-4.1build1", files={"/usr/bin/make": Link("/usr/lib/simulated/make")}),
        Package("build-essential", "12.9ubuntu3", "gcc, g++, make, libc6-dev"),
        Package("dkms", "3.0.10-1ubuntu1", "kmod, gcc, make, patch", system.dkms()),
        _venv(python),
        # Colab has this from a PPA.
        *([_venv("3.13")] if platform.codename == "jammy" else []),
        Package("python3-venv", f"{python}.6-1", f"python{python}-venv", component="universe"),
        *(Package(name, "1.0-1") for name in ("libc6-dev", "libelf-dev", "pkg-config", "xserver-xorg-core")),
        # Ubuntu's own, older toolkit. On WSL2 this is how a Linux libcuda gets in.
        Package("nvidia-cuda-toolkit", "11.5.1-1ubuntu1", "libnvidia-compute-535", component="universe"),
    ]
