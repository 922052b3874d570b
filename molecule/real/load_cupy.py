"""Print CuPy's version, its NVRTC's, and the files of the CUDA libraries that it loaded."""

import json
import re
from pathlib import Path

import cupy
from cupy_backends.cuda.libs import cublas, nvrtc  # noqa: F401 - importing it loads cuBLAS

found = {"package": cupy.__file__, "nvrtc": nvrtc.getVersion()}
found["libraries"] = sorted(set(re.findall(r"/\S+/lib(?:nvrtc|cublas)\.so\S*", Path("/proc/self/maps").read_text())))
print(json.dumps(found))
