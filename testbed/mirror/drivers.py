"""The driver's packages, as Ubuntu and NVIDIA cut them."""

from . import driver_files as files
from . import system
from .package import Package, at_least, exactly, join, under
from .releases import branch, number

_LIB = "/usr/lib/x86_64-linux-gnu"
_NO_NOUVEAU = "blacklist nouveau\nblacklist lbm-nouveau\nalias nouveau off\n"
_ALTERNATE = {"/usr/lib/nvidia/alternate-install-present": "Installed through a package manager.\n"}
_PIN = (
    "Package: src:nvidia-graphics-drivers-{0} src:cuda-drivers src:nvidia-open\nPin: version {0}*\nPin-Priority: 1000\n"
)


def debs(version, revision, tail, dkms="dkms"):
    """`tail` ends each name: -580-server, -535, or nothing, as in NVIDIA's repository from 590."""
    packaged, dkms_name = f"{version}-{revision}", "nvidia-srv" if tail.endswith("-server") else "nvidia"
    tree = f"/usr/src/{dkms_name}-{version}"
    made = []

    def add(stem, needs=(), contents=None, flavor="", virtual=None, more="", **scripts):
        virtual = virtual or stem
        name = stem + tail + ("-open" if flavor == "open" else "")
        depends = join(exactly(packaged, *(need.name for need in needs)), more)
        provides = virtual if virtual != name else ""
        made.append(Package(name, packaged, depends, contents or {}, provides, virtual, **scripts))
        made[-1].source = f"nvidia-graphics-drivers-{tail[1:] or branch(version)}"
        return made[-1]

    common = add("nvidia-kernel-common", contents={"/usr/lib/modprobe.d/nvidia-graphics-drivers.conf": _NO_NOUVEAU})
    if branch(version) >= 535:
        made.append(_firmware(version, packaged, tail))
        common.depends = made[-1].name if tail else exactly(packaged, made[-1].name, add("nvidia-modprobe").name)
    if tail:
        compute = add("libnvidia-compute", [common] if branch(version) >= 535 else [], files.libraries(version, _LIB))
        tools = [add("nvidia-compute-utils", [compute], files.persistence_daemon(version))]
        tools[0].provides = tools[0].conflicts = "nvidia-compute-utils, nvidia-persistenced"
        smi = [add("nvidia-utils", [compute], files.smi(version))]
        smi[0].provides = smi[0].conflicts = "nvidia-utils, nvidia-smi"
    else:
        tools, smi = [add("nvidia-persistenced", contents=files.persistence_daemon(version))], []
        everything = {**files.libraries(version, _LIB), **files.smi(version)}
        compute = add("libnvidia-compute", [add("libnvidia-cfg1"), add("libnvidia-gpucomp"), *tools], everything)
        compute.conflicts += ", nvidia-smi"
    display = add("xserver-xorg-video-nvidia", [add("libnvidia-gl", [compute])], more="xserver-xorg-core")
    for flavor in files.flavors(version):
        source = add("nvidia-kernel-source", [], under(tree, files.source(version, flavor)), flavor)
        module = add(
            "nvidia-dkms",
            [source, common],
            {f"{tree}/dkms.conf": files.dkms_conf(dkms_name, version)},
            flavor,
            "nvidia-dkms-kernel",
            dkms,
            after_install=f"/usr/lib/dkms/common.postinst {dkms_name} {version} '' '' \"$2\"\n"
            "! command -v update-initramfs >/dev/null || update-initramfs -u",
            before_removal=f"dkms remove -m {dkms_name} -v {version} --all || true",
        )
        if not tail and flavor == "proprietary":
            source.conflicts += ", nvidia-kernel-source-open"
        bare = add("nvidia-headless-no-dkms", [common, source, compute, *tools], flavor=flavor)
        add("nvidia-headless", flavor=flavor, more=join(bare.name, module.name))
        add("nvidia-driver", [module, compute, display, *tools, *smi], flavor=flavor)
    return made


def _firmware(version, packaged, tail):
    """Every packaging of a release has the same files. Only Ubuntu's two know of each other."""
    contents = {f"/usr/lib/firmware/nvidia/{version}/gsp_tu10x.bin": "Simulated\n"}
    if not tail:
        return Package("nvidia-firmware", packaged, files=contents)
    other = tail.removesuffix("-server") if tail.endswith("-server") else f"{tail}-server"
    name = "nvidia-firmware{}-" + version
    return Package(name.format(tail), packaged, files=contents, replaces=name.format(other))


def transitional(packages, old_tail, new_tail):
    """Empty packages that keep the old branch's version, and depend on a later branch."""
    return [
        Package(package.name, package.version, package.name.replace(old_tail, new_tail), source=package.source)
        for package in packages
        if "firmware" not in package.name
    ]


def fabric_manager(name, version, revision, needs=""):
    virtual = "nvidia-fabricmanager"
    return Package(
        name, f"{version}-{revision}", needs, files.fabric_manager(version), virtual * (name != virtual), virtual
    )


def driver_library(name, version, packaged):
    """From 620, all of Fabric Manager that follows the driver."""
    return Package(name, packaged, files={"/usr/lib/nvidia/fmdrv-version": f"{version}\n"})


def nvidia_helpers(rpm):
    """What NVIDIA's repository has beside the releases of the driver."""
    program = files.fabric_manager("$(cat /usr/lib/nvidia/fmdrv-version)", shown="2.0.0")
    library, older = ("libnvidia-fmdrv", "nvidia-fabric-manager") if rpm else ("libnvidia-fmdrv1", "")
    made = [
        Package("nvidia-fabricmanager-direct", "2.0.0.rel106-1", library, program, conflicts=older),
        Package(
            "nvlsm",
            "2025.06.10-1",
            "libibumad" if rpm else "libibumad3",
            {"/opt/nvidia/nvlsm/sbin/nvlsm": "#!/bin/sh\n"},
        ),
    ]
    if rpm:
        return made
    every_kernel = {"/etc/dkms/framework.conf.d/nvidia.conf": 'autoinstall_all_kernels="true"\n'}
    return [
        *made,
        Package("nvidia-fabricmanager", "620-1", made[0].name),
        Package("dkms", "1:3.4.3-1ubuntu1", "kmod, gcc, make, patch", {**system.dkms(), **every_kernel}),
    ]


def nvidia_debs(version):
    """Names change at 560, where open modules get a metapackage, and at 590. At 615 cuda-drivers is empty."""
    dkms = at_least("dkms", "3.1.8") if number(version) >= (570, 148) else "dkms"
    line = branch(version)
    tail, revision = (f"-{line}", "0ubuntu1") if line < 590 else ("", "1ubuntu1")
    made = debs(version, revision, tail, dkms)
    made[0].files |= _ALTERNATE
    meta = f"{version}-{'1' if line < 560 else revision}"
    for stem, driver, offered in (("cuda-drivers", "", line < 615), ("nvidia-open", "-open", line >= 560)):
        needs = at_least(f"nvidia-driver{tail}{driver}", version)
        if offered and tail:
            made.append(Package(stem + tail, meta, needs, source=stem))
            needs = exactly(meta, stem + tail)
        if offered:
            made.append(Package(stem, meta, needs, source=stem))
    if line >= 615:
        made.append(Package("cuda-drivers", meta))
    if line >= 570:
        pin, virtual = {"/etc/apt/preferences.d/nvidia-driver-pin": _PIN.format(line)}, "nvidia-driver-pinning"
        made.append(Package(f"{virtual}-{line}", f"{version}-1", "", pin, virtual, virtual))
    if line >= 620:
        return [*made, driver_library("libnvidia-fmdrv1", version, meta)]
    return [*made, fabric_manager("nvidia-fabricmanager" + tail * (line < 580), version, "1")]


def nvidia_rpms(version, system_tag="amzn2023"):
    packaged, tree = f"3:{version}-1.{system_tag}", f"/usr/src/nvidia-{version}"

    def package(name, needs=(), contents=None, more="", **options):
        return Package(name, packaged, join(exactly(f"3:{version}", *needs), more), contents or {}, **options)

    common = {"/usr/lib/modprobe.d/nvidia.conf": _NO_NOUVEAU, **_ALTERNATE}
    made = [
        package("nvidia-modprobe"),
        package("nvidia-kmod-common", ["nvidia-kmod", "nvidia-modprobe"], common),
        package("nvidia-driver-cuda-libs", [], files.libraries(version, "/usr/lib64")),
        package("nvidia-persistenced", [], files.persistence_daemon(version)),
        package(
            "nvidia-driver-cuda",
            ["nvidia-driver-cuda-libs", "nvidia-kmod-common", "nvidia-persistenced"],
            files.smi(version),
            "ocl-icd, opencl-filesystem",
        ),
        package("nvidia-driver", ["nvidia-kmod-common"], more="xorg-x11-server-Xorg"),
    ]
    names = {"proprietary": "kmod-nvidia-latest-dkms", "open": "kmod-nvidia-open-dkms"}
    for flavor in files.flavors(version):
        module = package(
            names[flavor],
            ["nvidia-kmod-common"],
            under(tree, {**files.source(version, flavor), "dkms.conf": files.dkms_conf("nvidia", version)}),
            "dkms",
            provides=exactly(f"3:{version}", "nvidia-kmod"),
            conflicts=join(*(name for name in names.values() if name != names[flavor])),
            # The package is installed whether or not the module builds.
            after_install=f"dkms install -m nvidia -v {version} -q || :",
            before_removal=f"dkms remove -m nvidia -v {version} -q --all || :",
        )
        meta = "nvidia-open" if flavor == "open" else "cuda-drivers"
        made += [module, package(meta, [module.name, "nvidia-driver", "nvidia-driver-cuda"])]
    if branch(version) >= 620:
        return [*made, driver_library("libnvidia-fmdrv", version, f"{version}-1.{system_tag}")]
    name = "nvidia-fabricmanager" if branch(version) >= 580 else "nvidia-fabric-manager"
    return [*made, Package(name, f"{version}-1", files=files.fabric_manager(version))]
