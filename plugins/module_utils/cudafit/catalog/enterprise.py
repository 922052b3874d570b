"""Where RHEL and its rebuilds keep what a module's build needs, and which modules come built.

The fingerprints are those that MariaDB's and Percona's container recipes pin.
"""

from __future__ import annotations

from .repository_keys import Key

EPEL = "https://dl.fedoraproject.org/pub/epel"
# By major release, its folder and its key. Plain 10 is for CentOS Stream, which runs ahead of RHEL.
EPEL_RELEASES = {
    "8": ("8", Key("RPM-GPG-KEY-EPEL-8", "94E279EB8D8F25B21810ADF121EA45AB2F86D6A1")),
    "9": ("9", Key("RPM-GPG-KEY-EPEL-9", "FF8AD1344597106ECE813B918A3872BF3228467C")),
    "10": ("10z", Key("RPM-GPG-KEY-EPEL-10", "7D8D15CBFC4E62688591FB2633D98517E37ED158")),
}
# The id of the builder repository: on the rebuilds, with a subscription, and on a cloud's Red Hat Update
# Infrastructure. Those for sources and debug symbols do not match.
BUILDER = r"crb|powertools|(rhui-)?codeready-builder-for-rhel-\d+(-x86_64|-aarch64)?(-rhui)?-rpms"
# Where a minor release goes once the next is out, by ID of os-release. Red Hat's own repositories keep every kernel.
VAULTS = {"rocky": "https://dl.rockylinux.org/vault/rocky", "almalinux": "https://repo.almalinux.org/vault"}
# Release 8 has a kernel's headers in the first, and the later ones in the second.
VAULT_PARTS = ("BaseOS", "AppStream")
# The packages with a module that is built for certain kernels: Alma's, Red Hat's and NVIDIA's own.
PREBUILT_KMOD = r"kmod-nvidia(-open)?(-\d.*)?|nvidia-open-kmod"
