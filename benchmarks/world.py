"""The simulated host on which speed is measured: with the sizes and delays that the tests leave out."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from testbed import fetch, hosts, podman
from testbed.mirror import debs, keys

LINK_RATE = 50e6
# The real 470 module takes about two minutes on two cores.
BUILD_SECONDS = 120
# Ubuntu's archive, of which the mirror has only what cudafit needs.
OTHER_PACKAGES = 65000
# The toolkit's total, 3.7 GB, is the one reported for CUDA 12.8.1. Its split and the other sizes are estimates.
_MEGABYTES = {
    r"/libcublas(-dev)?-12-9_": 450,
    r"/libcu(fft|rand|solver|sparse)(-dev)?-12-9_": 200,
    r"/cuda-(nvcc|nvvm|nvrtc|nvrtc-dev)-12-9_": 50,
    r"/cuda-nsight-compute-12-9_": 1000,
    r"/libcudnn9-cuda-12_": 500,
    r"/(libnvidia-compute|libnvidia-gl|nvidia-kernel-source)-580": 120,
    r"/(linux-headers-6|gcc-1|g\+\+-1)": 20,
    r"/cupy_cuda12x-": 110,
}


def start() -> Any:
    host = hosts.start("ubuntu2204", instance="g4dn.xlarge")
    try:
        host.serve(fetch.cached("mirror", ("others", OTHER_PACKAGES, keys.folder()), _write_others))
        host.run("echo deb http://archive.ubuntu.com/others/ / >/etc/apt/sources.list.d/others.list && apt-get update")
    except BaseException:
        host.stop()
        raise
    host.limit_link(LINK_RATE, {pattern: size * 1e6 for pattern, size in _MEGABYTES.items()})
    host.module_build(BUILD_SECONDS)
    return host


def excuse_baseline(host: Any) -> None:
    """What the baseline is not charged for: python3-apt, a DKMS that uses gcc 12, and a reboot to load the module."""
    load = "[ -e /sys/module/nvidia ] || { rmmod nouveau; modprobe nvidia; }"
    host.write("/usr/local/sbin/nvidia-smi", f"#!/bin/sh\n{load}\nexec /usr/bin/nvidia-smi\n", "755")
    podman.run("cp", f"{fetch.deb('python3-apt')}/usr/.", f"{host.container}:/usr")
    host.write("/etc/dkms/nvidia-srv.conf", 'MAKE[0]="${MAKE[0]} CC=gcc-12"\n')


def _write_others(root: Path) -> None:
    stanzas = (
        f"Package: other-{n}\nVersion: 1.{n % 97}-1\nArchitecture: amd64\nMaintainer: <packages@mirror.test>\n"
        f"Depends: {', '.join(f'other-{n // divisor} (>= 1.0)' for divisor in (2, 7, 50, 900))}\n"
        f"Filename: ./other-{n}.deb\nSize: 1000\nSHA256: {n:064x}\nDescription: Another package, number {n}\n"
        for n in range(OTHER_PACKAGES)
    )
    debs.release(root / "archive.ubuntu.com/others", {"Packages": "\n".join(stanzas).encode()}, "distribution", {})
