"""Versions and choices as people type them, or a refusal that shows the right spelling."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..catalog.cudnn_archives import ARCHIVES
from ..catalog.toolkits import SERIES
from .fields import quoted
from ..base.findings import CudafitError, Finding
from ..base.version import Version

_NUMBER = r"[0-9]{1,6}"
_VERSION = re.compile(
    rf"(?:(?:cuda-toolkit|cuda|cudnn|nvidia-driver)[-_ ]?)?[vr]?"
    rf"(?:({_NUMBER}(?:\.{_NUMBER}){{1,3}})-[0-9][0-9a-z.+~]*|({_NUMBER}(?:\.{_NUMBER}){{0,3}})(?:\.[x*])?"
    rf"|({_NUMBER}(?:[-_]{_NUMBER}){{1,2}}))"
)
_EXAMPLES = {"driver": '"580" or "535.183.01"', "toolkit": '"12.2" or "12.2.2"', "cudnn": '"9" or "9.4.0"'}


class BadSetting(CudafitError):
    """`guesses` are what the user may have meant."""

    def __init__(self, message: str, fix: str, guesses: Sequence[object] = (), code: str = "bad-setting") -> None:
        super().__init__(Finding(code, message, fix))
        self.guesses = guesses


def normalize_setting(value: object) -> str:
    """YAML turns `no` and `off` into false, `yes` into true, and nothing at all into null."""
    if value is None or isinstance(value, bool):
        return "none" if value is False else "auto"
    return str(value).strip().strip("\ufeff\"'").strip().lower() or "auto"


def choice(value: object, variable: str, allowed: Sequence[str]) -> str:
    """The first of `allowed` is the default."""
    text = normalize_setting(value)
    if text == "auto":
        return allowed[0]
    if text not in allowed:
        raise BadSetting(f"{variable} is {quoted(value)}.", f"set it to one of: {', '.join(allowed)}.")
    return text


def version(value: object, variable: str, layer: str) -> Version:
    if isinstance(value, float) and (longer := _with_lost_zero(value, layer)):
        raise BadSetting(
            f"{variable} arrived as the number {value}, which may have been written {longer}.",
            f"""quote it: "{longer}" or "{value}". On a host line of an INI inventory, write '"{longer}"'.""",
            (longer, str(value)),
        )
    found = _VERSION.fullmatch(normalize_setting(value))
    if not found:
        raise BadSetting(f"{variable} is {quoted(value)}, which is not a version.", f"write it as {_EXAMPLES[layer]}.")
    return Version(re.sub("[-_]", ".", found[1] or found[2] or found[3]))


def _with_lost_zero(number: float, layer: str) -> str | None:
    if not re.fullmatch(r"[0-9]{1,6}\.[0-9]{1,2}", str(number)) or number.is_integer():
        return None
    longer = Version(f"{number}0")
    if layer == "driver":
        # A driver's second part has two or three digits, and none has reached 310.
        return str(longer) if longer.minor < 310 else None
    newest = ARCHIVES[-1].version if layer == "cudnn" else SERIES[-1].version
    return str(longer) if longer.major == newest.major and longer <= newest else None
