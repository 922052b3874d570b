"""The single files that cudafit checks by digest: runfiles, cuDNN's archives and the standalone Pythons."""

from pathlib import Path

from .. import pythons
from ..gpu import build
from . import archives, driver_files, releases, toolkits
from .nvidia import HOST
from .package import made_by, under, write_tree

_INSTALLERS = Path(__file__).parent / "installers"
_PYTHONS = (("3.11.16", "20260814"), ("3.9.25", "20251031"))


def write_vendor_files(root):
    files = {}
    for versions, folder in (
        (releases.DATA_CENTRE_RUNFILES, "tesla"),
        (releases.DESKTOP_RUNFILES, "XFree86/Linux-x86_64"),
    ):
        for version in versions:
            name = f"NVIDIA-Linux-x86_64-{version}.run"
            files[f"us.download.nvidia.com/{folder}/{version}/{name}"] = driver_runfile(version)
    for toolkit in releases.TOOLKITS:
        files[_toolkit_address(toolkit)] = _toolkit(toolkit)
    for version, builds in releases.CUDNN.items():
        files.update(_cudnn(version, cuda) for cuda in builds)
    write_tree(root, files)


def write_pythons(root):
    for version, tag in _PYTHONS:
        folder = root / f"github.com/astral-sh/python-build-standalone/releases/download/{tag}"
        folder.mkdir(parents=True)
        name = f"cpython-{version}+{tag}-x86_64-unknown-linux-gnu-install_only_stripped.tar.gz"
        (folder / name).hardlink_to(pythons.standalone(version.rsplit(".", 1)[0]))


def driver_installer(version, arch):
    return _script("nvidia-installer", VERSION=version, ARCH=arch)


def _script(name, **values):
    text = (_INSTALLERS / name).read_text()
    for key, value in values.items():
        text = text.replace(f"@{key}@", value)
    return text


def driver_runfile(version):
    files = {
        "nvidia-installer": driver_installer(version, "x86_64"),
        ".manifest": f"NVIDIA Accelerated Graphics Driver\n{version}\n",
        **driver_files.libraries(version, "lib"),
        "bin/nvidia-smi": driver_files.smi(version)["/usr/bin/nvidia-smi"],
        "bin/nvidia-persistenced": driver_files.persistence_daemon(version)["/usr/bin/nvidia-persistenced"],
    }
    for flavor in driver_files.flavors(version, packaged=False):
        # As in the real one, dkms.conf is a template that the installer fills in.
        template = driver_files.dkms_conf("nvidia", "__VERSION_STRING")
        source = {**driver_files.source(version, flavor), "dkms.conf": template}
        files |= under("kernel-open" if flavor == "open" else "kernel", source)
    return _script("driver.run", VERSION=version).encode() + archives.pack(files)


def _toolkit_address(toolkit):
    name = f"local_installers/cuda_{toolkit.version}_{toolkit.driver}_linux"
    if toolkit.series == "10.0":
        return f"developer.nvidia.com/compute/cuda/10.0/Prod/{name}"
    folder = f"{toolkit.series}/Prod" if toolkit.series.startswith("10.") else toolkit.version
    return f"{HOST}/compute/cuda/{folder}/{name}.run"


def _toolkit(toolkit):
    files = toolkits.version_file(toolkit)
    for _, part in toolkits.components(toolkit).values():
        files |= part
    series = releases.number(toolkit.series)
    max_gcc = build.LIMITS[max(start for start in build.LIMITS if start <= series)][2]
    return _script("toolkit.run", SERIES=toolkit.series, MAX_GCC=str(max_gcc)).encode() + archives.pack(files)


def _cudnn(version, cuda):
    files, short = made_by(build.cudnn, version, cuda), version.rsplit(".", 1)[0]
    old = f"{HOST}/compute/redist/cudnn/v{short}"
    if releases.number(version) < (8, 3):
        files = {name.replace("lib/", "lib64/"): content for name, content in files.items()}
        return f"{old}/cudnn-{cuda}-linux-x64-v{version}.tgz", archives.pack(under("cuda", files))
    name = f"cudnn-linux-x86_64-{version}_cuda{cuda.split('.')[0]}-archive"
    recent = releases.number(version) >= (8, 8)
    folder = f"{HOST}/compute/cudnn/redist/cudnn/linux-x86_64" if recent else f"{old}/local_installers/{cuda}"
    return f"{folder}/{name}.tar.xz", archives.pack(under(name, files), "xz")
