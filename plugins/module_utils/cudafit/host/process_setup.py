"""The state of cudafit's own process, which its downloads and the programs that it starts inherit."""

from __future__ import annotations

import os
from collections.abc import Mapping


def is_root() -> bool:
    return os.geteuid() == 0


def for_changes(proxy: Mapping[str, str]) -> None:
    os.umask(0o022)
    os.environ.update(proxy)
    os.environ["PATH"] = f"/usr/sbin:/usr/bin:/sbin:/bin:{os.environ.get('PATH', '')}"
