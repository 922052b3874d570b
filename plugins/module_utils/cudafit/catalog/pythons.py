"""Standalone Pythons, for hosts whose own is too old for Ansible or does not fit the CuPy wheel.

Source: download-metadata.json in astral-sh/uv.
"""

from __future__ import annotations

from typing import NamedTuple

from ..base.findings import CudafitError, Finding

# Newest first. The first one also runs the modules.
RELEASES = {"3.11": ("3.11.16", "20260814"), "3.9": ("3.9.25", "20251031")}
_DIGESTS = {
    ("3.11", "x86_64"): "3b437f08720d3ddd9c1904532476ec9fb373e800d1598c72c907dd6d5f29b79b",
    ("3.11", "aarch64"): "6a250f5c9326eebaa528d5d132cd66ebd1d7540cf45ac703f19e13f41d1be9b6",
    ("3.9", "x86_64"): "fe04e8b27bd69ca2144fc542428f8b9b5287b6a2e45516a4acfe2c2bc3102773",
    ("3.9", "aarch64"): "2f17406709afd0f07674dd3ce92a4b23c6adf8baac3f402555d192e0f3333bef",
}


class Archive(NamedTuple):
    file: str
    url: str
    sha256: str


def archive(minor: str, machine: str) -> Archive:
    if (minor, machine) not in _DIGESTS:
        message = f"The host has no suitable Python, and cudafit has no standalone one for {machine}."
        raise CudafitError(Finding("no-python", message, f"install Python {minor} on it."))
    version, tag = RELEASES[minor]
    file = f"cpython-{version}+{tag}-{machine}-unknown-linux-gnu-install_only_stripped.tar.gz"
    url = f"https://github.com/astral-sh/python-build-standalone/releases/download/{tag}/{file.replace('+', '%2B')}"
    return Archive(file, url, _DIGESTS[minor, machine])
