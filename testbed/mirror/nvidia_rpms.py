"""NVIDIA's CUDA repository for Amazon Linux or Enterprise Linux."""

import yaml

from . import keys, rpms
from .releases import branch

_MODULE = "nvidia-driver"
_KERNEL_MODULES = {"kmod-nvidia-open-dkms": ("open-dkms", "open"), "kmod-nvidia-latest-dkms": ("latest-dkms", "dkms")}


def write(folder, name, url, contents, signer, key_file):
    rpms.repository(folder, contents, signer, "" if name == "rhel10" else _module_data(contents))
    (folder / key_file).write_text(keys.armored(signer))
    definition = f"[cuda-{name}-x86_64]\nname=cuda\nbaseurl={url}\nenabled=1\ngpgcheck=1\ngpgkey={url}/{key_file}\n"
    (folder / f"cuda-{name}.repo").write_text(definition)


def _module_data(contents):
    """Each flavor has a stream with all branches, and one for each branch. dnf hides what only other streams hold."""
    streams = {}
    for package in (package for package in contents if package.version.startswith("3:")):
        number = branch(package.version[2:].split("-")[0])
        for kernel_module, (newest, suffix) in _KERNEL_MODULES.items():
            if package.name == kernel_module or package.name not in _KERNEL_MODULES:
                for stream in (newest, f"{number}-{suffix}"):
                    streams.setdefault(stream, []).append(f"{package.name}-{package.version}.{package.arch}")
    default = {"document": "modulemd-defaults", "version": 1, "data": {"module": _MODULE, "stream": "open-dkms"}}
    return yaml.safe_dump_all([*map(_stream, streams, streams.values()), default], explicit_start=True)


def _stream(stream, packages):
    identity = {"name": _MODULE, "stream": stream, "version": 1, "context": "0000000000", "arch": "x86_64"}
    about = {"summary": f"Driver, {stream}", "description": "Stand-ins", "license": {"module": ["MIT"]}}
    return {"document": "modulemd", "version": 2, "data": {**identity, **about, "artifacts": {"rpms": packages}}}
