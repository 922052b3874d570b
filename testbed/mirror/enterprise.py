"""The repositories of RHEL, Rocky and AlmaLinux, their vaults, and EPEL.

Only the current minor release is in Rocky's and Alma's repositories, and dkms is in EPEL alone.
"""

import re

from . import amazon, driver_files, keys, nvidia, rpms, system
from .package import Link, Package, exactly, join, under

_SITES = {"rocky": "dl.rockylinux.org/pub/rocky", "almalinux": "repo.almalinux.org/almalinux", "rhel": "rhui.test/rhel"}
_VAULTS = {"rocky": "dl.rockylinux.org/vault/rocky", "almalinux": "repo.almalinux.org/vault"}
_EPEL = "dl.fedoraproject.org/pub/epel"
_KEY = "/etc/pki/rpm-gpg/RPM-GPG-KEY-distribution"
_SEVERAL = "installonlypkg(kernel)"
SIGNED_DRIVER = "580.95.05"


def write(root, platform):
    held = {f"{_SITES[platform.os]}/{platform.major}/{part}": [] for part in ("BaseOS", "AppStream", "CRB")}
    base, applications, builder = held.values()
    base += _base(platform)
    for package in amazon.tools(platform, f"1.el{platform.major}"):
        if package.name != "dkms":
            # Which of the driver's needs is in the builder repository differs by release. This one stands for them.
            (builder if package.name == "ocl-icd" else applications).append(package)
    for kernel in platform.kernels:
        minor = re.search(r"\.el(\d+)_(\d+)", kernel.release).expand(r"\1.\2")
        moved = platform.os in _VAULTS and f".el{minor.replace('.', '_')}." not in platform.kernels[-1].release
        tree = f"{_VAULTS[platform.os]}/{minor}" if moved else f"{_SITES[platform.os]}/{platform.major}"
        for package in _kernel_packages(platform, kernel):
            part = "AppStream" if "-devel" in package.name and platform.major != "8" else "BaseOS"
            held.setdefault(f"{tree}/{part}", []).append(package)
    if platform.os != "rhel":
        base.append(_epel_release(platform))
    if platform.os == "almalinux":
        applications += _signed_driver(platform)
    for tree, packages in held.items():
        rpms.repository(root / tree / "x86_64/os", packages, "distribution")
    rpms.repository(root / _epel_address(platform), [_dkms(platform)], "epel")
    (root / _EPEL / f"RPM-GPG-KEY-EPEL-{platform.major}").write_text(keys.armored("epel"))


def preinstalled(platform, kernel):
    return [*_base(platform), *_kernel_packages(platform, kernel)[:3]]


def _entry(name, address, key, enabled=True):
    return f"[{name}]\nname={name}\nbaseurl=https://{address}\nenabled={int(enabled)}\ngpgcheck=1\ngpgkey={key}\n"


def _base(platform):
    major = platform.major
    names = ("baseos", "appstream", "powertools" if major == "8" else "crb")
    if platform.os == "rhel":
        stems = (f"rhel-{major}-baseos", f"rhel-{major}-appstream", f"codeready-builder-for-rhel-{major}")
        names = tuple(f"{stem}-rhui-rpms" for stem in stems)
    entries = [
        _entry(name, f"{_SITES[platform.os]}/$releasever/{part}/$basearch/os/", f"file://{_KEY}", part != "CRB")
        for name, part in zip(names, ("BaseOS", "AppStream", "CRB"), strict=True)
    ]
    if platform.os == "rhel":
        entries.append(_entry(names[2].replace("-rpms", "-source-rpms"), "rhui.test/forbidden", _KEY, enabled=False))
    release, *rest = amazon.base(f"1-1.el{major}", major)
    release.files = {f"/etc/yum.repos.d/{platform.os}.repo": "\n".join(entries), _KEY: keys.armored("distribution")}
    return [release, *rest, Package("selinux-policy-targeted", f"38.1-1.el{major}")]


def _kernel_packages(platform, kernel):
    """kernel-core has the image and boots by itself, but lacks the modules that a machine needs."""
    release, version = kernel.release, kernel.release.removesuffix(".x86_64")
    compiler, tree = f"gcc (GCC) {kernel.gcc} 20240719 (Red Hat {kernel.gcc}-5)", f"/usr/src/kernels/{release}"
    settings = "CONFIG_DRM=m\n"
    headers = under(tree, system.kernel_headers(kernel, compiler, settings))
    made = [
        amazon.image("kernel-core", version, kernel, compiler, settings),
        Package(
            "kernel-modules",
            version,
            exactly(version, "kernel-core"),
            amazon.extra_modules(release),
            _SEVERAL,
            after_install=f"depmod {release}",
        ),
        Package("kernel", version, exactly(version, "kernel-core", "kernel-modules"), provides=_SEVERAL),
        Package("kernel-devel", version, "", headers, join(_SEVERAL, exactly(release, "kernel-devel-uname-r"))),
    ]
    matched = Package("kernel-devel-matched", version, exactly(version, "kernel-core", "kernel-devel"))
    return made if platform.major == "8" else [*made, matched]


def _dkms(platform):
    headers = "(kernel-devel if kernel-core)" if platform.major == "8" else "(kernel-devel-matched if kernel-core)"
    needs = join("gcc, make, kmod, patch, elfutils-libelf-devel", headers)
    return Package("dkms", f"3.2.2-1.el{platform.major}", needs, system.dkms())


def _epel_address(platform):
    return f"{_EPEL}/{'10z' if platform.major == '10' else platform.major}/Everything/x86_64"


def _epel_release(platform):
    key = f"/etc/pki/rpm-gpg/RPM-GPG-KEY-EPEL-{platform.major}"
    entry = _entry("epel", _epel_address(platform), f"file://{key}")
    files = {key: keys.armored("epel"), "/etc/yum.repos.d/epel.repo": entry}
    return Package("epel-release", f"{platform.major}-1.el{platform.major}", files=files)


def _signed_driver(platform):
    """Alma signs only the module. The libraries come from NVIDIA's repository, which its release package enables."""
    release, version = platform.kernels[0].release, f"{SIGNED_DRIVER}-1.el{platform.major}"
    files = {}
    for name in driver_files.MODULES:
        built = f"/lib/modules/{release}/extra/drivers/video/nvidia/{name}.ko"
        files[built] = system.signed(system.module(name, SIGNED_DRIVER, driver_files.LICENCES["open"], release))
        files[f"/lib/modules/{release}/weak-updates/{name}.ko"] = Link(built)
    (name,) = platform.repositories
    address = nvidia.address(name)
    entry = _entry("nvidia-cuda", address, f"https://{address}/{nvidia.key_file(name)}") + "module_hotfixes=1\n"
    return [
        Package("almalinux-release-nvidia-driver", "1-1", "epel-release", {"/etc/yum.repos.d/nvidia-cuda.repo": entry}),
        Package(
            "kmod-nvidia-open",
            version,
            exactly(f"3:{SIGNED_DRIVER}", "nvidia-kmod-common"),
            files,
            exactly(f"3:{SIGNED_DRIVER}", "nvidia-kmod"),
            after_install=f"depmod {release}",
            after_removal=f"depmod {release}",
        ),
        Package("nvidia-open-kmod", version, exactly(version, "kmod-nvidia-open")),
    ]
