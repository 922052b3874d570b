"""What every distribution has: kernels, their headers, compilers and dkms."""

import functools
import re
import struct
import tempfile
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7

from .. import fetch
from . import keys
from .package import STAND_INS, Link, Package, read_tree, stand_in, under
from .releases import number

_MAKE_MODULE = Path(__file__).parents[1] / "guest/bin/make-module"


def kernel_image(kernel, compiler_text, settings=""):
    release, banner = kernel.release, _banner(kernel, compiler_text)
    # As in real kernels before 4.18, an old one's configuration does not name its compiler.
    named = f'CONFIG_CC_VERSION_TEXT="{compiler_text}"\n' if _names_compiler(kernel) else ""
    return {
        f"/boot/vmlinuz-{release}": f"Linux version {release} (builder@simulated) ({banner}) #1 SMP\n",
        f"/boot/config-{release}": named + _config(kernel) + settings,
        **under(
            f"/lib/modules/{release}",
            {
                "kernel/drivers/gpu/drm/nouveau/nouveau.ko": module("nouveau", "", "GPL", release),
                "modules.order": "kernel/drivers/gpu/drm/nouveau/nouveau.ko\n",
                "modules.builtin": "",
                "modules.builtin.modinfo": "",
            },
        ),
    }


def kernel_headers(kernel, compiler_text, settings=""):
    """The configuration leaves the compiler's name out: this dkms would use it, and the platforms' own do not."""
    build = f"{STAND_INS}/bin/kbuild {kernel.release} {number(kernel.gcc)[0]} $(M)"
    return {
        "Makefile": f"export CC NV_KERNEL_MODULES\nmodules:\n\t{build}\n",
        ".config": _config(kernel) + settings,
        "include/generated/compile.h": f'#define LINUX_COMPILER "{_banner(kernel, compiler_text)}"\n',
        "include/generated/utsrelease.h": f'#define UTS_RELEASE "{kernel.release}"\n',
        "scripts/sign-file": stand_in("sign-file"),
    }


def kernel_hooks(folder, release):
    return f"[ ! -d /etc/kernel/{folder} ] || run-parts --exit-on-error --arg={release} /etc/kernel/{folder}"


def deb_kernel(kernel, version, compiler_text):
    """The packages of its image and of its headers."""
    release, headers = kernel.release, f"linux-headers-{kernel.release}"
    hooks = kernel_hooks("postinst.d", release)
    return [
        Package(
            f"linux-image-{release}",
            version,
            "initramfs-tools",
            merged_usr(kernel_image(kernel, compiler_text)),
            after_install=f"depmod {release}\nupdate-initramfs -c -k {release}\n{hooks}",
            before_removal=kernel_hooks("prerm.d", release),
            after_removal=f"rm -f /boot/initrd.img-{release} /lib/modules/{release}/modules.*",
        ),
        Package(
            headers,
            version,
            files={
                **under(f"/usr/src/{headers}", kernel_headers(kernel, compiler_text)),
                f"/usr/lib/modules/{release}/build": Link(f"/usr/src/{headers}"),
            },
            after_install=kernel_hooks("header_postinst.d", release),
        ),
    ]


def merged_usr(files):
    return {f"/usr{name}" if name.startswith("/lib/") else name: content for name, content in files.items()}


def compiler(language, version):
    return f'#!/bin/sh\nexec {STAND_INS}/bin/compiler {language} {version} "$@"\n'


def cmake(version):
    return Package(
        "cmake", version, files={"/usr/bin/cmake": f"#!/bin/sh\necho cmake version {version.split('-')[0]}\n"}
    )


def dkms():
    """Debian's real dkms."""
    wanted = ("usr/sbin/", "usr/lib/dkms/", "etc/dkms/", "etc/kernel/")
    files = {f"/{name}": content for name, content in read_tree(fetch.deb("dkms")).items() if name.startswith(wanted)}
    return {**files, "/var/lib/dkms/dkms_dbversion": "2.0.0\n", "/etc/dkms/framework.conf.d/.keep": ""}


def module(name, version, licence, release):
    with tempfile.TemporaryDirectory() as folder:
        fetch.run(_MAKE_MODULE, f"{folder}/{name}.ko", version, licence, release)
        return Path(folder, f"{name}.ko").read_bytes()


def signed(content):
    options = [pkcs7.PKCS7Options[name] for name in ("Binary", "DetachedSignature", "NoAttributes", "NoCerts")]
    builder = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(*_module_key(), hashes.SHA512())
    signature = builder.sign(serialization.Encoding.DER, options)
    return content + signature + struct.pack(">2xB5xI", 2, len(signature)) + b"~Module signature appended~\n"


@functools.cache
def _module_key():
    certificate = x509.load_pem_x509_certificate((keys.folder() / "module.crt").read_bytes())
    return certificate, serialization.load_pem_private_key((keys.folder() / "module.key").read_bytes(), None)


def _names_compiler(kernel):
    return number(re.match(r"[\d.]+", kernel.release)[0]) >= (4, 18)


def _banner(kernel, compiler_text):
    return f"{compiler_text}, GNU ld 2.38" if _names_compiler(kernel) else f"gcc version {kernel.gcc} 20180712 (GCC)"


def _config(kernel):
    version = "CONFIG_GCC_VERSION={}{:02}{:02}\n".format(*number(kernel.gcc)) if _names_compiler(kernel) else ""
    return f'{version}CONFIG_MODULES=y\nCONFIG_MODULE_SIG=y\nCONFIG_MODULE_SIG_HASH="sha512"\n'
