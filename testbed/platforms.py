"""The operating systems that the testbed simulates."""

from dataclasses import dataclass, replace

_TITLES = {
    "ubuntu": "Ubuntu",
    "amzn": "Amazon Linux",
    "debian": "Debian GNU/Linux",
    "rhel": "Red Hat Enterprise Linux",
    "rocky": "Rocky Linux",
    "almalinux": "AlmaLinux",
}


@dataclass(frozen=True)
class Kernel:
    release: str
    gcc: str
    package: str = "kernel"  # Amazon Linux names it after the kernel's line

    @property
    def flavor(self):
        return self.release.rsplit("-", 1)[1]


@dataclass(frozen=True)
class Platform:
    name: str
    os: str
    version: str
    codename: str
    glibc: str
    pythons: tuple  # the first is the distribution's own, and the last is python3
    compilers: tuple  # the first is the default
    kernels: tuple  # of each line or flavor, the first is the image's and the last is the archive's update
    user: str
    repositories: tuple  # NVIDIA's
    kind: str = "machine"
    foreign_kernel: str = ""  # WSL2 and containers run on a kernel that they have no package for
    host_driver: str = ""

    @property
    def title(self):
        return f"{_TITLES[self.os]} {self.version}"

    @property
    def major(self):
        return self.version.partition(".")[0]

    @property
    def rpm(self):
        return self.os not in ("ubuntu", "debian")

    @property
    def real(self):
        """Whether it is the base image as it is."""
        return self.name == "debian12"

    def kernel(self, wanted=None):
        """The first kernel whose release starts or ends with `wanted`."""
        wanted = wanted or ""
        for kernel in self.kernels:
            if kernel.release.startswith(wanted) or kernel.release.endswith(wanted):
                return kernel
        raise ValueError(f"{self.name} has no kernel {wanted}, only {', '.join(k.release for k in self.kernels)}")


def _ubuntu(version, codename, glibc, python, compilers, kernel_gcc, releases):
    name = f"ubuntu{version.replace('.', '')}"
    kernels = tuple(Kernel(release, kernel_gcc) for release in releases)
    return Platform(name, "ubuntu", version, codename, glibc, (python,), compilers, kernels, "ubuntu", (name,))


def _enterprise(os, version, glibc, python, gcc, user, releases):
    major = version.partition(".")[0]
    kernels = tuple(Kernel(f"{release}.x86_64", gcc) for release in releases)
    return Platform(os + major, os, version, "Simulated", glibc, (python,), (gcc,), kernels, user, (f"rhel{major}",))


FOCAL = _ubuntu(
    "20.04", "focal", "2.31", "3.8", ("9.4.0", "10.5.0", "8.4.0", "7.5.0"), "9.4.0",
    ("5.15.0-1072-aws", "5.15.0-1084-aws", "5.15.0-139-generic"),
)  # fmt: skip
JAMMY = _ubuntu(
    "22.04", "jammy", "2.35", "3.10", ("11.4.0", "12.3.0", "10.5.0", "9.5.0"), "12.3.0",
    ("6.8.0-1015-aws", "6.8.0-1021-aws", "6.8.0-52-generic"),
)  # fmt: skip
NOBLE = _ubuntu(
    "24.04", "noble", "2.39", "3.12", ("13.3.0", "14.2.0", "12.3.0", "11.4.0", "10.5.0", "9.5.0"), "13.3.0",
    ("6.8.0-1016-aws", "6.8.0-1024-aws", "6.14.0-33-generic"),
)  # fmt: skip
RESOLUTE = _ubuntu(
    "26.04", "resolute", "2.43", "3.14", ("15.2.0", "14.3.0", "13.4.0", "12.5.0"), "15.2.0",
    ("7.0.0-1008-aws", "7.0.0-1012-aws", "7.0.0-31-generic"),
)  # fmt: skip
AMZN2 = Platform(
    "amzn2", "amzn", "2", "Karoo", "2.26", ("2.7", "3.7"), ("7.3.1", "10.5.0"),
    (
        Kernel("5.10.219-208.866.amzn2.x86_64", "10.5.0"),
        Kernel("5.10.228-219.884.amzn2.x86_64", "10.5.0"),
        Kernel("4.14.355-275.570.amzn2.x86_64", "7.3.1"),
    ),
    "ec2-user", (),
)  # fmt: skip
AMZN2023 = Platform(
    "amzn2023", "amzn", "2023", "Amazon Linux", "2.34", ("3.9",), ("11.5.0", "14.2.1"),
    (
        Kernel("6.1.147-172.266.amzn2023.x86_64", "11.5.0"),
        Kernel("6.1.158-178.288.amzn2023.x86_64", "11.5.0"),
        Kernel("6.12.25-32.101.amzn2023.x86_64", "11.5.0", "kernel6.12"),
        Kernel("6.18.8-9.213.amzn2023.x86_64", "11.5.0", "kernel6.18"),
    ),
    "ec2-user", ("amzn2023",),
)  # fmt: skip
RHEL8 = _enterprise(
    "rhel", "8.10", "2.28", "3.6", "8.5.0", "ec2-user", ("4.18.0-553.8.1.el8_10", "4.18.0-553.58.1.el8_10")
)
# The image is one minor release behind the repositories.
ROCKY9 = _enterprise(
    "rocky", "9.5", "2.34", "3.9", "11.5.0", "rocky", ("5.14.0-503.14.1.el9_5", "5.14.0-570.58.1.el9_6")
)
ALMA10 = _enterprise(
    "almalinux", "10.0", "2.39", "3.12", "14.2.1", "ec2-user", ("6.12.0-55.9.1.el10_0", "6.12.0-55.40.1.el10_0")
)
TRIXIE = Platform(
    "debian13", "debian", "13", "trixie", "2.41", ("3.13",), ("14.2.0", "13.3.0", "12.4.0"),
    (Kernel("6.12.48+deb13-cloud-amd64", "14.2.0"), Kernel("6.12.57+deb13-cloud-amd64", "14.2.0")),
    "admin", ("debian13",),
)  # fmt: skip
WSL2 = replace(
    JAMMY,
    name="wsl2",
    kind="wsl",
    user="dev",
    repositories=("wsl-ubuntu", "ubuntu2204"),
    foreign_kernel="5.15.167.4-microsoft-standard-WSL2",
    host_driver="560.94",
)
WSL2_RESOLUTE = replace(
    RESOLUTE,
    name="wsl2-ubuntu2604",
    kind="wsl",
    user="dev",
    repositories=("wsl-ubuntu", "ubuntu2604"),
    foreign_kernel="6.6.87.2-microsoft-standard-WSL2",
    host_driver="610.47",
)
COLAB = replace(
    JAMMY,
    name="colab",
    kind="container",
    user="root",
    pythons=("3.10", "3.13"),
    foreign_kernel="6.1.85+",
    host_driver="580.82.07",
)
# The base image as it is, with Debian's own archive and NVIDIA's real files.
DEBIAN12 = Platform("debian12", "debian", "12", "bookworm", "2.36", (), (), (), "root", (), "container")

PLATFORMS = {
    platform.name: platform
    for platform in (
        FOCAL, JAMMY, NOBLE, RESOLUTE, AMZN2, AMZN2023, RHEL8, ROCKY9, ALMA10, TRIXIE,
        WSL2, WSL2_RESOLUTE, COLAB, DEBIAN12,
    )
}  # fmt: skip
