"""Amazon Linux's own repository."""

from . import infiniband, system
from .package import Link, Package, exactly, stand_in, under
from .releases import number

_PRESENT = ("bash", "binutils", "curl", "gzip", "kmod", "openssl", "patch", "sudo", "tar", "which", "xz")
# Until the summer of 2025, kernel6.12's headers were named kernel-devel.
_FIRST_WITH_ITS_LINES_HEADERS = (6, 12, 40)
_EMPTY = (
    "bzip2",
    "elfutils-libelf-devel",
    "glibc-devel",
    "ocl-icd",
    "opencl-filesystem",
    "perl",
    "xorg-x11-server-Xorg",
)


def packages(platform):
    kernels = [package for kernel in platform.kernels for package in _kernel_packages(platform, kernel)]
    return [*_base(platform), *kernels, *tools(platform, f"1.amzn{platform.version}")]


def preinstalled(platform, kernel):
    return [*_base(platform), _kernel_packages(platform, kernel)[0]]


def _base(platform):
    return base(f"1-1.amzn{platform.version}", platform.version)


def base(version, release):
    return [
        Package("system-release", version, provides=f"/bin/sh, system-release(releasever) (= {release})"),
        Package("dracut", version, files={"/usr/bin/dracut": stand_in("dracut")}),
        Package("grubby", version, files={"/usr/sbin/grubby": stand_in("grubby")}),
        *(Package(name, version) for name in _PRESENT),
    ]


def _kernel_packages(platform, kernel):
    release, name = kernel.release, kernel.package
    version, tree = release.removesuffix(".x86_64"), f"/usr/src/kernels/{release}"
    early = (6, 12) <= number(release.split("-")[0]) < _FIRST_WITH_ITS_LINES_HEADERS
    # Later kernels have an epoch, which keeps an early 6.12's headers from being an update of 6.1's.
    version = version if early or platform.version == "2" else f"1:{version}"
    compiler = f"{_prefix(platform, kernel.gcc)}gcc (GCC) {kernel.gcc} 20230707 (Red Hat {kernel.gcc}-1)"
    several = "installonlypkg(kernel)"
    # Amazon Linux 2023 leaves drm, which the driver's module links to, to modules-extra.
    settings = "" if platform.version == "2" else "CONFIG_DRM=m\n"
    headers = under(tree, system.kernel_headers(kernel, compiler, settings))
    stem = "kernel" if early else name
    made = [
        image(name, version, kernel, compiler, settings),
        Package(f"{stem}-devel", version, "", headers, f"{several}, {exactly(release, 'kernel-devel-uname-r')}"),
        Package(f"{stem}-headers", version),
    ]
    if platform.version != "2":
        made.append(Package(f"{stem}-modules-extra-common", version))
        needs, extra, script = exactly(version, name), extra_modules(release), f"depmod {release}"
        made.append(Package(f"{name}-modules-extra", version, needs, extra, several, after_install=script))
    return made


def image(name, version, kernel, compiler, settings):
    release = kernel.release
    build = {f"/lib/modules/{release}/build": Link(f"/usr/src/kernels/{release}")}
    hooks = system.kernel_hooks("postinst.d", release)
    return Package(
        name,
        version,
        "dracut",
        {**system.kernel_image(kernel, compiler, settings), **build},
        f"installonlypkg(kernel), {exactly(release, 'kernel-uname-r')}",
        after_install=f"depmod {release}\ndracut -f --kver {release}\n{hooks} || :",
        before_removal=f"rm -f /boot/initramfs-{release}.img\n{system.kernel_hooks('prerm.d', release)}",
    )


def extra_modules(release):
    drm = {f"/lib/modules/{release}/kernel/drivers/gpu/drm/drm.ko": system.module("drm", "", "GPL", release)}
    return {**drm, **infiniband.modules(release)}


def _prefix(platform, version):
    return "" if version == platform.compilers[0] else f"gcc{number(version)[0]}-"


def tools(platform, revision):
    made = []
    for version in platform.compilers:
        prefix = _prefix(platform, version)
        name = prefix.rstrip("-") or "gcc"
        for package, language, alias, needs in (
            (name, "gcc", "cc", "glibc-devel"),
            (f"{name}-c++", "g++", "c++", name),
        ):
            files = {prefix + language: system.compiler(language, version), prefix + alias: Link(prefix + language)}
            made.append(Package(package, f"{version}-{revision}", needs, under("/usr/bin", files)))
    made.append(Package("make", f"1:4.3-{revision}", files={"/usr/bin/make": Link("/usr/lib/simulated/make")}))
    made.append(Package("dkms", f"3.0.10-{revision}", "gcc, make, kmod, patch, elfutils-libelf-devel", system.dkms()))
    made += [*infiniband.tools("libibumad", f"48.0-{revision}"), system.cmake(f"3.22.2-{revision}")]
    return [*made, _version_lock(platform, revision), *(Package(name, f"1-{revision}") for name in _EMPTY)]


def _version_lock(platform, revision):
    folder = "/etc/yum/pluginconf.d" if platform.version == "2" else "/etc/dnf/plugins"
    settings = f"[main]\nenabled = 1\nlocklist = {folder}/versionlock.list\n"
    files = under(folder, {"versionlock.conf": settings, "versionlock.list": ""})
    if platform.version == "2":
        return Package("yum-plugin-versionlock", f"1.1.31-{revision}", files=files)
    files["/usr/lib/python3/dist-packages/dnf-plugins/versionlock.py"] = Link("/usr/lib/simulated/versionlock.py")
    return Package("python3-dnf-plugin-versionlock", f"4.3.0-{revision}", "", files, "dnf-command(versionlock)")
