"""What NVIDIA's own binaries say about themselves. Nothing here reads the catalog."""

import json
import os
import re
import struct
import sys
import tempfile
from contextlib import closing

from testbed import fetch

from . import downloads

_FATBIN = b"\x50\xed\x55\xba\x01\x00\x10\x00"
_MACHINE_CODE = 2
_SMALL = 16 << 20
_NVRTC = ("libnvrtc", "libnvrtc-builtins")
# CuPy before 13 is linked against all of these.
_LINKED = ("libcudart", "libcublas", "libcurand", "libcusolver", "libcusparse", "libcufft", "libnvToolsExt")
_COMPILE = """
import ctypes, sys
nvrtc = ctypes.CDLL(sys.argv[1])
for target in sys.argv[2:]:
    program = ctypes.c_void_p()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"__global__ void k() {}", b"k.cu", 0, None, None) == 0
    options = (ctypes.c_char_p * 1)(b"--gpu-architecture=compute_" + target.replace(".", "").encode())
    if nvrtc.nvrtcCompileProgram(program, 1, options) == 0:
        print(target)
"""


def toolkit_libraries(release):
    series = tuple(map(int, release.split(".")[:2]))
    if series >= (12, 0):
        return downloads.conda_libraries("cuda-nvrtc", release, _NVRTC)
    linked = () if series >= (11, 2) else _LINKED if series < (10, 1) else (*_LINKED, "libcublasLt")
    return downloads.conda_libraries("cudatoolkit", release, (*_NVRTC, *linked))


def nvrtc_targets(release, candidates):
    """Those of the compute capabilities for which the release compiles an empty kernel."""
    folder = toolkit_libraries(release)
    environment = {**os.environ, "LD_LIBRARY_PATH": str(folder)}
    return fetch.run(sys.executable, "-c", _COMPILE, folder / "libnvrtc.so", *candidates, env=environment).split()


def _remembered(key, read):
    folder = fetch.cached("measured", key, lambda folder: (folder / "value.json").write_text(json.dumps(read())))
    return json.loads((folder / "value.json").read_text())


def cudnn_machine_code(package, version):
    """The capabilities in the first fat binary of the ops library. `cuobjdump --list-elf` shows the same headers."""

    def read():
        wheel = downloads.wheel(package, version)
        data = b""
        with closing(wheel.chunks(next(filter(re.compile(r"cudnn_ops(_infer)?\.so").search, wheel.members)))) as chunks:
            for chunk in chunks:
                data += chunk
                start = data.find(_FATBIN) + 16
                if 16 <= start <= len(data) and (end := start + struct.unpack_from("<Q", data, start - 8)[0]) < len(
                    data
                ):
                    return list(_fatbin_targets(data, start, end))
        raise AssertionError("the ops library has no fat binary")

    return _remembered(("machine code", package, version), read)


def _fatbin_targets(data, position, end):
    while position < end:
        kind, header, size, target = struct.unpack_from("<H2xIQ12xI", data, position)
        if kind == _MACHINE_CODE:
            yield f"{target // 10}.{target % 10}"
        position += header + size


def glibc_needed(package, version):
    """The newest glibc symbol version in the smaller libraries of a wheel."""

    def read():
        wheel = downloads.wheel(package, version)
        small = [name for name, member in wheel.members.items() if ".so" in name and member.compress_size < _SMALL]
        minors = [minor for name in small for minor in re.findall(rb"\0GLIBC_2\.(\d+)", b"".join(wheel.chunks(name)))]
        return f"2.{max(map(int, minors))}"

    return _remembered(("glibc", package, version), read)


def glibc_declared(package, version):
    """From the wheel's manylinux tag, where the library that decides it is too large to fetch."""
    found = re.search(r"manylinux_2_(\d+)", downloads.wheel(package, version).url)
    return f"2.{found[1] if found else 17}"


def supported_devices(name):
    """The PCI device numbers in one of nvidia-detect's lists."""
    lines = (fetch.deb("nvidia-detect") / f"usr/share/nvidia/{name}.ids").read_text().split()
    return {int(line[4:], 16) for line in lines if line.startswith("10DE")}


def cupy_python(requirements, python, release):
    """A Python and its environment, with these wheels, the release's libraries and a real libcuda."""
    interpreter = fetch.conda(f"python {python}.*", deps=True) / "bin/python"
    pip = [sys.executable, "-m", "pip", "install", "--no-compile", "--only-binary=:all:", "--python-version", python]
    packages = fetch.cached("cupy", (requirements, python), lambda to: fetch.run(*pip, "--target", to, *requirements))
    driver = fetch.deb("libnvidia-tesla-470-cuda1") / "usr/lib/x86_64-linux-gnu/nvidia/tesla-470"
    return interpreter, {"PYTHONPATH": str(packages), "LD_LIBRARY_PATH": f"{toolkit_libraries(release)}:{driver}"}


def imported_cupy(requirements, python, release):
    """The version that CuPy reports, once pip has installed it for that Python."""
    interpreter, environment = cupy_python(requirements, python, release)
    with tempfile.TemporaryDirectory() as home:
        program = "import cupy, pynvml; print(cupy.__version__)"
        return fetch.run(interpreter, "-s", "-c", program, env={**environment, "HOME": home}).strip()
