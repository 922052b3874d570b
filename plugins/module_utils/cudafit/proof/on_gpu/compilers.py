"""Building the test kernel with nvcc or NVRTC, for the best target that the toolkit has."""

from __future__ import annotations

import ctypes
import os
import re
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_size_t, c_void_p
from pathlib import Path
from typing import NamedTuple

from ..faults import Fault
from . import bindings as c

COUNT = 4096
KERNEL = """
extern "C" __global__ void squares(unsigned *out, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = i * i;
}
"""
PROGRAM = f"""
#include <stdio.h>
{KERNEL}
#define CHECK(call, with) if (int code = call with) {{ printf("error %d " #call "\\n", code); return 1; }}

int main() {{
    static unsigned got[{COUNT}];
    unsigned *out;
    CHECK(cudaMalloc, ((void **)&out, sizeof got));
    CHECK(cudaMemset, (out, 255, sizeof got));
    squares<<<{COUNT} / 256, 256>>>(out, {COUNT});
    CHECK(cudaGetLastError, ());
    CHECK(cudaMemcpy, (got, out, sizeof got, cudaMemcpyDeviceToHost));
    for (unsigned i = 0; i < {COUNT}; i++)
        if (got[i] != i * i) {{ printf("wrong %u\\n", i); return 1; }}
    return 0;
}}
"""
_HOST_COMPILER = re.compile(
    r"unsupported (GNU|clang) version|host compiler|cc1plus|(gcc|g\+\+|c\+\+): (No such|not found)|/usr/include/.*error"
)


class Built(NamedTuple):
    target: int
    ptx: bytes
    cubin: bytes = b""
    program: Path | None = None


class HostCompilerError(Exception):
    """nvcc is there, but has no g++ that it can use."""


def with_nvcc(nvcc: Path, targets: Sequence[int], folder: Path) -> Built:
    source, program, ptx = folder / "squares.cu", folder / "squares", folder / "squares.ptx"
    source.write_text(PROGRAM)

    def build(options: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
        env = {**os.environ, "TMPDIR": str(folder), "LC_ALL": "C"}
        return subprocess.run([nvcc, *options, source], capture_output=True, text=True, errors="replace", env=env)

    for target in targets:
        arch = f"-arch=sm_{target}"
        variants: list[list[str | Path]] = [[arch, "-o", program], [arch, "-ptx", "-o", ptx]]
        with ThreadPoolExecutor() as pool:
            failed = [done for done in pool.map(build, variants) if done.returncode]
        if not failed:
            return Built(target, ptx.read_bytes() + b"\0", program=program)
        output = " ".join(f"{failed[0].stdout} {failed[0].stderr}".split())
        if _HOST_COMPILER.search(output):
            raise HostCompilerError(output[:400])
        if not re.search(r"Unsupported gpu architecture|not defined for option 'gpu-architecture'", output):
            raise Fault("compile", f"{nvcc}: {output[:600]}")
    raise Fault("target", f"{nvcc} refuses sm_{targets[0]} and every older target")


class Nvrtc(c.Library):
    def fault(self, name: str, status: int) -> Fault:
        return Fault("compile", f"{name} gave {status}")

    def version(self) -> tuple[int, int]:
        major, minor = ctypes.c_int(), ctypes.c_int()
        self.call("nvrtcVersion", ctypes.byref(major), ctypes.byref(minor))
        return major.value, minor.value

    def output(self, program: int, part: str) -> bytes:
        buffer = ctypes.create_string_buffer(self.get(c_size_t, f"nvrtcGet{part}Size", program, last=True))
        self.call(f"nvrtcGet{part}", program, buffer)
        return buffer.raw


def with_nvrtc(toolkit: str, targets: Sequence[int]) -> Built:
    nvrtc = Nvrtc(c.toolkit_library(toolkit, "libnvrtc"), c.NVRTC)
    machine_code = nvrtc.version() >= (11, 1)
    for target in targets:
        program = nvrtc.get(c_void_p, "nvrtcCreateProgram", KERNEL.encode(), b"squares.cu", 0, None, None)
        option = f"--gpu-architecture={'sm' if machine_code else 'compute'}_{target}".encode()
        status = nvrtc.attempt("nvrtcCompileProgram", program, 1, (ctypes.c_char_p * 1)(option))
        if not status:
            return Built(target, nvrtc.output(program, "PTX"), nvrtc.output(program, "CUBIN") if machine_code else b"")
        if status != c.NVRTC_ERROR_INVALID_OPTION:
            log = nvrtc.output(program, "ProgramLog").rstrip(b"\0").decode(errors="replace").strip()
            raise Fault("compile", f"NVRTC gave {status}: {log[:600]}")
    raise Fault("target", f"NVRTC refuses sm_{targets[0]} and every older target")
