"""Which layer a package belongs to, told from its name and version. Pure."""

from __future__ import annotations

import re

from ..base.version import Version
from ..catalog.enterprise import PREBUILT_KMOD

_DRIVER = re.compile(
    r"cuda-drivers|libcuda1|libcudadebugger|libnvcuvid|libnvoptix|libnvidia-(?!container)|firmware-nvidia-(gsp|tesla)"
    r"|kmod-nvidia|xserver-xorg-video-nvidia|lib(egl|gl1|gles|glx)-nvidia"
    r"|nvidia-(alternative|compute-utils|dkms|driver|egl|fabric|firmware|headless|imex|kernel|kmod|legacy-check|libXNV"
    r"|modprobe|open|persistenced|settings|smi|tesla|utils|vdpau|vulkan|xconfig)"
)
_PREBUILT_MODULES = re.compile(r"linux-(modules|objects|signatures)-nvidia-")
# These tools work with any branch, and distributions ship one version of each for all.
_ANY_BRANCH = re.compile(r"nvidia-(legacy-check|modprobe|persistenced|settings|xconfig|egl-common|vulkan-common)$")
_BUNDLE = re.compile(r"cuda(-runtime|-demo-suite|-toolkit)?(-\d+){0,2}$")
_KERNEL = re.compile(r"kernel(-64k|-debug|-rt)?-core$|linux-image-\d")
# The packages that have held libnvidia-ml.so.1 on rpm systems: up to branch 555, up to 615, and since.
NVML_RPMS = ("nvidia-driver-NVML", "libnvidia-ml", "nvidia-driver-common")
_CUDNN = re.compile(r"(lib)?cudnn")


def is_driver(name: str, version: str) -> bool:
    branch = (Version.leading(version) or Version("0")).major
    return bool(_PREBUILT_MODULES.match(name) or (_DRIVER.match(name) and 300 <= branch < 2000))


def follows_branch(name: str, version: str) -> bool:
    """Whether the package must carry the driver's own version."""
    return is_driver(name, version) and not _ANY_BRANCH.match(name) and not _PREBUILT_MODULES.match(name)


def is_prebuilt_kmod(name: str) -> bool:
    return bool(re.fullmatch(PREBUILT_KMOD, name))


def is_kernel(name: str) -> bool:
    """One that can boot, and that a kernel's headers may depend on."""
    return bool(_KERNEL.match(name))


def is_bundle(name: str) -> bool:
    """An empty package such as `cuda`, which ties a toolkit to a driver or to the newest release."""
    return bool(_BUNDLE.match(name))


def is_cudnn(name: str) -> bool:
    return bool(_CUDNN.match(name))


def in_toolkit(name: str, series: str) -> bool:
    suffix = re.escape(series.replace(".", "-"))
    return bool(re.fullmatch(rf"(cuda|cccl|lib(cu|npp|nv)|gds)[\w-]*-{suffix}(-config-common)?", name))


def is_shared_config(name: str) -> bool:
    """Shared by all toolkits, so it has no release of its own."""
    return bool(re.fullmatch(r"cuda-toolkit(-\d+)?-config-common", name))
