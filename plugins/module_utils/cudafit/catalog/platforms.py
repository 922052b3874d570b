"""The operating systems that cudafit plans for.

What a repository holds is only a forecast here, for a plan made before its index is read.
Sources: NVIDIA's installation guides, Canonical's and Debian's packaging, and AWS's image recipes.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ..base.version import Version as V
from .families import AMAZON_2, AMAZON_2023, DEBIAN, ENTERPRISE, Family


class Platform(NamedTuple):
    id: str
    title: str
    os_ids: tuple[str, ...]  # the values of ID in os-release
    os_version: str  # VERSION_ID
    family: Family
    glibc: V
    kernel: str  # a typical one, for a plan with no host
    compilers: tuple[int, ...]  # the g++ majors on offer, the default first
    repository: str | None = None
    toolkits: tuple[V, V | None] | None = None  # the first and last series in the repository
    has_libraries: bool = False  # cuDNN, NCCL and NVSHMEM
    first_packaged_cudnn: V = V("8")
    distribution_branches: tuple[int, ...] = ()
    first_nvidia_branch: int | None = None
    last_nvidia_branch: int | None = None
    last_auto_branch: int | None = None

    @property
    def gcc_name(self) -> str:
        return self.family.gcc_name


_RHEL = (
    Platform(
        "rhel8",
        "RHEL 8",
        ("rhel",),
        "8",
        replace(ENTERPRISE, has_matched_headers=False),
        V("2.28"),
        "4.18",
        (8,),
        repository="rhel8",
        toolkits=(V("11.0"), None),
        has_libraries=True,
        first_nvidia_branch=450,
    ),
    Platform(
        "rhel9",
        "RHEL 9",
        ("rhel",),
        "9",
        ENTERPRISE,
        V("2.34"),
        "5.14",
        (11,),
        repository="rhel9",
        toolkits=(V("11.7"), None),
        has_libraries=True,
        first_packaged_cudnn=V("8.5"),
        first_nvidia_branch=515,
    ),
    Platform(
        "rhel10",
        "RHEL 10",
        ("rhel",),
        "10",
        ENTERPRISE,
        V("2.39"),
        "6.12",
        (14,),
        repository="rhel10",
        toolkits=(V("13.0"), None),
        has_libraries=True,
        first_packaged_cudnn=V("9.13"),
        first_nvidia_branch=580,
    ),
)
_REBUILDS = tuple(
    row._replace(id=os_id + row.os_version, title=f"{name} {row.os_version}", os_ids=(os_id,))
    for os_id, name in (("rocky", "Rocky Linux"), ("almalinux", "AlmaLinux"))
    for row in _RHEL
)

PLATFORMS = (
    Platform(
        "amzn2",
        "Amazon Linux 2",
        ("amzn",),
        "2",
        AMAZON_2,
        V("2.26"),
        "5.10",
        (7,),
        last_auto_branch=550,
    ),
    Platform(
        "amzn2023",
        "Amazon Linux 2023",
        ("amzn",),
        "2023",
        AMAZON_2023,
        V("2.34"),
        "6.1",
        (11,),
        repository="amzn2023",
        toolkits=(V("12.5"), None),
        has_libraries=True,
        first_packaged_cudnn=V("9"),
        first_nvidia_branch=555,
    ),
    Platform(
        "ubuntu2004",
        "Ubuntu 20.04",
        ("ubuntu",),
        "20.04",
        DEBIAN,
        V("2.31"),
        "5.15",
        (9, 10, 8, 7),
        repository="ubuntu2004",
        toolkits=(V("11.0"), V("12.9")),
        has_libraries=True,
        # 580 came after the end of its standard support.
        distribution_branches=(470, 535, 570),
        first_nvidia_branch=450,
        last_nvidia_branch=575,
    ),
    Platform(
        "ubuntu2204",
        "Ubuntu 22.04",
        ("ubuntu",),
        "22.04",
        DEBIAN,
        V("2.35"),
        "6.8",
        (11, 12, 10, 9),
        repository="ubuntu2204",
        toolkits=(V("11.7"), None),
        has_libraries=True,
        first_packaged_cudnn=V("8.5"),
        distribution_branches=(470, 535, 580, 595),
        first_nvidia_branch=515,
    ),
    Platform(
        "ubuntu2404",
        "Ubuntu 24.04",
        ("ubuntu",),
        "24.04",
        DEBIAN,
        V("2.39"),
        "6.8",
        (13, 14, 12, 11, 10, 9),
        repository="ubuntu2404",
        toolkits=(V("12.5"), None),
        has_libraries=True,
        first_packaged_cudnn=V("9.2"),
        distribution_branches=(470, 580, 595),
        first_nvidia_branch=555,
    ),
    Platform(
        "ubuntu2604",
        "Ubuntu 26.04",
        ("ubuntu",),
        "26.04",
        # DKMS compresses this kernel's modules with zstd, and its package does not depend on that.
        replace(DEBIAN, build_extras=(*DEBIAN.build_extras, "zstd")),
        V("2.43"),
        "7.0",
        (15, 14, 13, 12),
        repository="ubuntu2604",
        toolkits=(V("13.3"), None),
        has_libraries=True,
        first_packaged_cudnn=V("9.20"),
        distribution_branches=(580, 595),
        first_nvidia_branch=595,
    ),
    Platform(
        "debian12",
        "Debian 12",
        ("debian",),
        "12",
        DEBIAN,
        V("2.36"),
        "6.1",
        (12, 11),
        repository="debian12",
        toolkits=(V("12.3"), None),
        has_libraries=True,
        first_packaged_cudnn=V("9"),
        distribution_branches=(470, 535),
        first_nvidia_branch=545,
    ),
    Platform(
        "debian13",
        "Debian 13",
        ("debian",),
        "13",
        DEBIAN,
        V("2.41"),
        "6.12",
        (14, 13, 12),
        repository="debian13",
        toolkits=(V("13.1"), None),
        has_libraries=True,
        first_packaged_cudnn=V("9.17"),
        distribution_branches=(535, 550),
        first_nvidia_branch=590,
    ),
    *_RHEL,
    *_REBUILDS,
)
# By platform, NVIDIA's repositories whose key its apt refuses. An upgraded host may still list one.
REFUSED_REPOSITORIES = {"debian13": ("debian10", "debian11", "debian12")}

# What `wsl --install` gives.
WSL_DEFAULT = "ubuntu2604"
WSL_REPOSITORY = "wsl-ubuntu"
WSL_TOOLKITS = (V("11.1"), V("13.3"))
WSL_MIN_KERNEL = V("4.19.121")
# NVIDIA's guide asks for 495, but the Windows drivers of the branch before it already had CUDA for WSL2.
WSL_FIRST_BRANCH = 470
# Amazon Linux 2 builds its kernels from this one on with a newer gcc than its own.
AMZN2_KERNEL_GCC = (V("5"), 10)
END_OF_LIFE = {"amzn2": "2026-06-30"}
