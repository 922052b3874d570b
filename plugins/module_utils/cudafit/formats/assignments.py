"""Files of NAME=value lines, such as os-release and /etc/environment."""

from __future__ import annotations

import re


def assignments(text: str) -> dict[str, str]:
    pairs = re.findall(r"(?m)^[ \t]*(?:export +)?(\w+)=(.*)$", text)
    return {key: value.strip().strip("\"'") for key, value in pairs}
