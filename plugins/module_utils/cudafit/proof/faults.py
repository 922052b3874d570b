"""What can go wrong in a job, and the cause and fix of each."""

from __future__ import annotations

from typing import NamedTuple

from ..base.findings import Finding


class Fault(Exception):
    """`kind` is `cuda`, with CUDA's error number, or a key of OTHER."""

    def __init__(self, kind: str, detail: str, number: int = 0) -> None:
        super().__init__(detail)
        self.kind, self.detail, self.number = kind, detail, number


class Cause(NamedTuple):
    code: str
    meaning: str
    fix: str


_REINSTALL = "run site.yml, which repairs the driver."
_RESET = "look for Xid lines in `sudo dmesg`, reboot and run again. If it recurs, replace the GPU or the instance."
_NEWER_DRIVER = (
    "set a newer nvidia_driver_version (on WSL2, update the Windows driver), or an older cuda_toolkit_version."
)
_NO_MEMORY = Cause(
    "gpu-memory", "too little GPU memory is free", "stop what `nvidia-smi` lists, or unset cuda_verify_size."
)
_NO_CODE = Cause(
    "no-kernel-image",
    "the library or program has no code for this GPU",
    "leave cuda_toolkit_version and cudnn_version on auto, which fits them to the GPU.",
)

CUDA: dict[int, tuple[str, Cause]] = {
    2: ("CUDA_ERROR_OUT_OF_MEMORY", _NO_MEMORY),
    3: ("CUDA_ERROR_NOT_INITIALIZED", Cause("driver-init", "the driver did not start", _RESET)),
    34: (
        "CUDA_ERROR_STUB_LIBRARY",
        Cause(
            "libcuda-stub",
            "the loader picks the toolkit's link stub instead of the driver",
            "take the `stubs` folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d.",
        ),
    ),
    35: (
        "cudaErrorInsufficientDriver",
        Cause("driver-too-old", "the driver is older than this CUDA needs, or is not found", _NEWER_DRIVER),
    ),
    36: ("cudaErrorCallRequiresNewerDriver", Cause("driver-too-old", "a call needs a newer driver", _NEWER_DRIVER)),
    46: (
        "cudaErrorDevicesUnavailable",
        Cause(
            "gpu-unavailable",
            "the GPU accepts no new process",
            "check `nvidia-smi -q -d COMPUTE`; `sudo nvidia-smi -c DEFAULT` opens it. Otherwise reboot.",
        ),
    ),
    100: (
        "CUDA_ERROR_NO_DEVICE",
        Cause(
            "no-gpu",
            "the driver sees no GPU",
            "check that the host has one and that CUDA_VISIBLE_DEVICES does not hide it, then run doctor.yml.",
        ),
    ),
    101: (
        "CUDA_ERROR_INVALID_DEVICE",
        Cause("gpu-missing", "a GPU that was asked for does not exist", "correct CUDA_VISIBLE_DEVICES, or " + _RESET),
    ),
    209: ("CUDA_ERROR_NO_BINARY_FOR_GPU", _NO_CODE),
    214: ("CUDA_ERROR_ECC_UNCORRECTABLE", Cause("gpu-ecc", "the GPU's memory has an uncorrectable error", _RESET)),
    218: (
        "CUDA_ERROR_INVALID_PTX",
        Cause("ptx-rejected", "the driver cannot compile the toolkit's PTX", _NEWER_DRIVER),
    ),
    221: (
        "CUDA_ERROR_JIT_COMPILER_NOT_FOUND",
        Cause("ptx-rejected", "the driver's libnvidia-ptxjitcompiler is missing", _REINSTALL),
    ),
    222: (
        "CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
        Cause("ptx-rejected", "the PTX is newer than the driver's compiler", _NEWER_DRIVER),
    ),
    304: (
        "CUDA_ERROR_OPERATING_SYSTEM",
        Cause(
            "gpu-access",
            "the operating system refused the driver",
            "let this user open /dev/nvidia* (on WSL2, /dev/dxg), and check the container's or service's limits.",
        ),
    ),
    700: ("CUDA_ERROR_ILLEGAL_ADDRESS", Cause("gpu-fault", "a known-good kernel hit a bad address", _RESET)),
    702: (
        "CUDA_ERROR_LAUNCH_TIMEOUT",
        Cause("gpu-hang", "the display's watchdog ended a kernel", "set cuda_verify_size: 2048, or stop the desktop."),
    ),
    719: ("CUDA_ERROR_LAUNCH_FAILED", Cause("gpu-fault", "a known-good kernel failed", _RESET)),
    802: (
        "CUDA_ERROR_SYSTEM_NOT_READY",
        Cause(
            "fabric-manager",
            "Fabric Manager is not running",
            "run site.yml, or `sudo systemctl start nvidia-fabricmanager`.",
        ),
    ),
    803: (
        "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH",
        Cause("module-mismatch", "libcuda and the loaded kernel module differ", "reboot, or " + _REINSTALL),
    ),
    804: (
        "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE",
        Cause(
            "libcuda-compat",
            "the loader picks a forward-compatibility libcuda, which this GPU does not allow",
            "remove the cuda-compat package, or take its folder off the library path.",
        ),
    ),
    999: (
        "CUDA_ERROR_UNKNOWN",
        Cause(
            "driver-init",
            "the driver failed; often nvidia_uvm is not loaded, or is stale after a suspend",
            "run `sudo modprobe -r nvidia_uvm; sudo modprobe nvidia_uvm`, or reboot.",
        ),
    ),
}
# The runtime has used the driver's numbers only since CUDA 10.1.
_BEFORE_10_1 = {4: 719, 6: 702, 8: 209, 10: 101, 30: 999, 38: 100, 39: 214, 48: 209, 63: 304, 77: 700, 78: 218}
_BEFORE_10_1 |= {81: 221, 83: 802}

OTHER = {
    "hang": Cause("gpu-hang", "it hung", "raise cuda_verify_timeout if the host is only slow. Otherwise " + _RESET),
    "crash": Cause("gpu-crash", "it crashed", "run doctor.yml to find mismatched libraries. Otherwise " + _RESET),
    "wrong": Cause("wrong-result", "the result is wrong", "do not use this GPU. Undo any overclocking; " + _RESET),
    "nan": Cause("nan-result", "the result holds NaN or infinity", "do not use this GPU; " + _RESET),
    "memory": _NO_MEMORY,
    "host-memory": Cause("host-memory", "the host ran out of memory", "free some, or set cuda_verify_size: 2048."),
    "no-code": _NO_CODE,
    "no-driver": Cause("driver-missing", "the loader finds no libcuda.so.1", _REINSTALL),
    "library": Cause("library-missing", "a library does not load", "run site.yml, or `sudo ldconfig`."),
    "python": Cause(
        "proof-environment",
        "CuPy or NumPy does not import",
        "run site.yml. If that does not help, remove /opt/cudafit/proof first.",
    ),
    "compile": Cause("compile-failed", "the test kernel does not compile", "run site.yml, which repairs the toolkit."),
    "target": Cause(
        "toolkit-dropped-gpu", "the toolkit has no target for this GPU", "leave cuda_toolkit_version on auto."
    ),
    "cublas": Cause(
        "cublas-error", "cuBLAS failed", "run doctor.yml to find mismatched libraries. Otherwise " + _RESET
    ),
    "cudnn": Cause("cudnn-error", "cuDNN failed", "run doctor.yml, and leave cudnn_version on auto."),
    "cudnn-gpu": Cause("cudnn-gpu", "this cuDNN has no code for the GPU", "leave cudnn_version on auto."),
}


def runtime_fault(number: int, detail: str, runtime: int) -> Fault:
    """`runtime` is the runtime's version as cudaRuntimeGetVersion gives it."""
    return Fault("cuda", detail, _BEFORE_10_1.get(number, number) if 0 < runtime < 10010 else number)


def explain(fault: Fault, step: str) -> Finding:
    """`step` says what was tried and where: "The GEMM on GPU 0 (Tesla T4)"."""
    if fault.kind != "cuda":
        cause, detail = OTHER[fault.kind], fault.detail
    elif fault.number in CUDA:
        name, cause = CUDA[fault.number]
        detail = f"error {fault.number}, {name}, from {fault.detail}"
    else:
        cause = Cause("cuda-error", "CUDA reported an error", "run doctor.yml. Otherwise " + _RESET)
        detail = f"error {fault.number} from {fault.detail}"
    return Finding(cause.code, f"{step} failed: {cause.meaning} ({detail}).", cause.fix)
