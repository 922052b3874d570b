"""The GPUs that count: those of the host less the ignored ones, or the one that an image is built for."""

from __future__ import annotations

import difflib
import re
from dataclasses import replace

from ..base.version import Version
from ..catalog import lookup
from ..catalog.ec2 import INSTANCES, Instance
from ..catalog.gpus import MODELS
from ..catalog.platforms import PLATFORMS, WSL_DEFAULT
from . import spelling
from .driver import Driver
from .fields import quoted
from .snapshot import Gpu, Kernel, Snapshot, System, identify_gpu
from .spelling import BadSetting

# Any slice of an L4 will do: the rules only ask whether it is one.
_SLICE = 0x1733
_PIECE = re.compile(r"(?:\{[^{}]*\}|(?<=\w)\[[\w,-]{1,40}\]|[^,\n])+")
# YAML joins the lines of a plain or folded text with spaces.
_NEXT_NAME = re.compile(r"(?<=[\w\]*]) +(?:- +)?(?=[a-z]{2}[\w\[\]-]*(?:$|[ =<>~!@+]))(?!and )", re.I)


def select_gpus(host: Snapshot, gpu: object, ignore: object) -> Snapshot:
    """A GPU that is really there wins over `gpu`, so the settings of an image also serve its instances."""
    ignored = {_ignored(entry) for entry in entries(ignore)}
    if host.gpus:
        host = replace(host, gpus=tuple(found for found in host.gpus if found.device not in ignored))
    if not is_set(gpu):
        return host
    wanted, instance = named_gpu(gpu)
    if host.gpus and not (host.container and host.driver.missing):
        return host
    arch = host.os.arch or ("aarch64" if instance and instance.arm else "x86_64")
    if instance and instance.arm != (arch == "aarch64"):
        raise BadSetting(
            f"cudafit_gpu is {instance.type}, which cannot run an image for {arch}.",
            f"build on an {'Arm' if instance.arm else 'x86_64'} machine, or name another instance type.",
        )
    return replace(
        host,
        os=replace(host.os, arch=arch),
        image_build=True,
        gpus=(wanted,),
        ec2_type=instance.type if instance else None,
        # What the build machine boots says nothing about the image's instances.
        kernel=_image_kernel(host),
        secure_boot=None,
    )


def fresh_host(os: object, windows_driver: Version | None = None) -> Snapshot:
    """A newly launched host of that system, for a plan with no host."""
    # Ubuntu's second number is a part of its release, and the others' is a minor.
    major = re.sub(r"^((?!.*ubuntu)\D+\d+)(\.\d+)+$", r"\1", spelling.normalize_setting(os))
    text = "".join(filter(str.isalnum, major))
    wsl = re.fullmatch(r"wsl2?(ubuntu.*)?", text)
    wanted = (wsl[1] or WSL_DEFAULT) if wsl else text
    for platform in PLATFORMS:
        title = "".join(filter(str.isalnum, platform.title.lower()))
        if wanted in (platform.id, title, platform.id.replace("amzn", "al"), platform.id.replace("linux", "")):
            return Snapshot(
                os=System(platform.os_ids[0], platform.os_version, glibc=platform.glibc),
                wsl=2 if wsl else 0,
                kernel=Kernel() if wsl else Kernel(platform.kernel),
                gpus=(),
                driver=Driver(windows_driver) if wsl else Driver(missing=True),
                toolkits=(),
                cudnn=(),
                libraries=(),
                exported={},
            )
    names = [name + platform.os_version for platform in PLATFORMS for name in platform.os_ids]
    names += ["wsl2", *(f"wsl2-{name}" for name in names if name.startswith("ubuntu"))]
    raise BadSetting(
        f"cudafit_os is {quoted(os)}, which cudafit does not install on.",
        f"set it to one of: {', '.join(names)}.",
        difflib.get_close_matches(text, names, 1, 0),
        code="unsupported-os",
    )


def is_set(value: object) -> bool:
    return spelling.normalize_setting(value) not in ("auto", "none")


def is_unset(value: object) -> bool:
    return not entries(value) or spelling.normalize_setting(value) == "auto"


def entries(value: object) -> list[object]:
    """A list, or text with commas or line breaks, as `-e name=a,b` gives. The comma of a>=1,<2 divides nothing."""
    listed = list(value) if isinstance(value, (list, tuple)) else [value] if value else []
    found: list[object] = []
    for entry in _pieces(value) if isinstance(value, str) else listed:
        if found and isinstance(found[-1], str) and isinstance(entry, str) and re.match(" *(?:[<>]|[!~][=>])", entry):
            found[-1] = f"{found[-1]},{entry}"
        else:
            found.append(entry)
    return found


def _pieces(text: str) -> list[object]:
    text = re.sub(r"(?m)(?:^|\s)#.*|^\s*- +", "", text).strip()
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    pieces = [piece.strip() for piece in _PIECE.findall(text) if piece.strip()]
    # A path may hold spaces.
    return [it for piece in pieces for it in ([piece] if "/" in piece or "{" in piece else _NEXT_NAME.split(piece))]


def _image_kernel(host: Snapshot) -> Kernel:
    if not host.container:
        return host.kernel
    return max(host.kernels or (), key=lambda kernel: kernel.version.parts if kernel.version else (), default=Kernel())


def _ignored(entry: object) -> int:
    device = lookup.pci_device(str(entry))
    if device is None:
        raise BadSetting(
            f"cudafit_ignore_gpus has {quoted(entry)}, which is not the PCI id of an NVIDIA GPU.",
            'write it in quotes as `lspci -nn` shows it, such as "10de:128b".',
        )
    return device


def named_gpu(value: object, setting: str = "cudafit_gpu") -> tuple[Gpu, Instance | None]:
    text = spelling.normalize_setting(value)
    instance = next((row for row in INSTANCES if text in (row.type, row.type.partition(".")[0])), None)
    if instance:
        return replace(identify_gpu(instance.device), subsystem=_SLICE if instance.fractional else None), instance
    # A100 and B200 are also hexadecimal numbers, and 4090 is a card before it is an id.
    if model := lookup.model_by_name(text):
        return identify_gpu(model.devices[0]), None
    if cc := lookup.cc_by_name(text):
        return Gpu(str(value).strip(), cc), None
    device = lookup.pci_device(text)
    if device is not None and (":" in text or lookup.cc_by_device(device)):
        return identify_gpu(device), None
    fix = "name an EC2 type (g4dn.xlarge), a GPU (Tesla T4) or a PCI id (10de:1eb8)."
    if text.startswith("g4ad"):
        raise BadSetting(f"{setting} is {quoted(value)}, whose GPU is AMD's and does not run CUDA.", fix)
    known = [row.type for row in INSTANCES] + [model.name.lower() for model in MODELS]
    guesses = difflib.get_close_matches(text[:40], known, 1)
    hint = f" Did you mean {guesses[0]}?" if guesses else ""
    raise BadSetting(f"{setting} is {quoted(value)}, which cudafit does not know.{hint}", fix, guesses)
