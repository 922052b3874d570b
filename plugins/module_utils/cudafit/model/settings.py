"""The settings that every changing step takes. Their text ends up in configuration files, so it is checked. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

from ..base.findings import CudafitError, Finding
from ..base.paths import DEFAULT_CACHE, HostPath
from ..base.version import Version

_URL = re.compile(r"(?P<scheme>https?://)(?:(?P<login>[^/\s]*)@)?(?P<rest>[\w.:\[\]-]+(?:/[\w.~%+=:,@/-]*)?)", re.I)


@dataclass(frozen=True)
class Settings:
    mirror: str = ""
    mirror_login: tuple[str, str] | None = None
    pip_index: str = ""
    proxy: Mapping[str, str] = field(default_factory=dict)
    checksums: Mapping[str, str] = field(default_factory=dict)
    signing_keys: Mapping[str, str] = field(default_factory=dict)
    add_repositories: bool = True
    cache_dir: str = str(DEFAULT_CACHE)
    wait_seconds: int = 600
    claim: str = ""
    bundle: str = ""  # its folder on the controller

    @property
    def cache(self) -> HostPath:
        """A folder of our own, because it is deleted after success and cache_dir may hold the user's files."""
        return HostPath(self.cache_dir, "cudafit-downloads")

    @property
    def kit(self) -> HostPath:
        """Where the host's part of the bundle lies during a run."""
        return HostPath(self.cache_dir, "cudafit-bundle")

    def mirrored(self, url: str) -> str:
        if not self.mirror or url.startswith(f"{self.mirror}/"):
            return url
        return f"{self.mirror}/{url.split('://', 1)[1]}"

    def mirrored_with_login(self, url: str) -> str:
        """For a program that can be given a login in no other way."""
        login = ":".join(quote(part, safe="") for part in self.mirror_login or ())
        return self.mirrored(url).replace("://", f"://{login}@" if login else "://", 1)


def parse(given: Mapping[str, Any]) -> Settings:
    """`given` has the cudafit_ variables without their prefix. Empty ones are unset."""
    values = {key: value for key, value in given.items() if value not in (None, "")}
    if "mirror" in values:
        url = _url("mirror", values["mirror"])
        values["mirror"] = url["scheme"].lower() + url["rest"].rstrip("/")
        if url["login"]:
            user, _, password = (unquote(part) for part in url["login"].partition(":"))
            if not f"{user}{password}".isprintable() or {" ", '"'} & set(user + password):
                raise _bad("mirror", "a login with no space, double quote or line break")
            values["mirror_login"] = (user, password)
    if "pip_index" in values:
        values["pip_index"] = _url("pip_index", values["pip_index"]).group()
    values["proxy"] = _proxy(values.get("proxy", {}))
    values["checksums"] = _hexadecimal("checksums", values, "sha256:", 64, "a SHA-256 digest")
    values["signing_keys"] = _hexadecimal("signing_keys", values, "0x", 40, "a key's full fingerprint")
    if not re.fullmatch(r"/[\w.+@/-]*", str(values.get("cache_dir", "/"))):
        # NVIDIA's installers and the kernel's makefiles put this path into shell commands, unquoted.
        raise _bad("cache_dir", "an absolute path made of letters, digits and . _ + @ -")
    if not re.fullmatch(r"[0-9]+", str(values.get("wait_seconds", 0)).strip()):
        raise _bad("wait_seconds", "a whole number of seconds")
    values["wait_seconds"] = int(values.get("wait_seconds", Settings.wait_seconds))
    return Settings(**values)


def secrets(given: Mapping[str, Any]) -> Iterator[str]:
    """The passwords and tokens in the settings' addresses, as written and decoded."""
    proxy = given.get("proxy")
    for text in (
        given.get("mirror"),
        given.get("pip_index"),
        *(proxy.values() if isinstance(proxy, dict) else [proxy]),
    ):
        if login := re.search(r"(?:.*?://)?(.+)@", str(text)):
            secret = login[1].partition(":")[2] or login[1]
            yield from (secret, unquote(secret))


def container_toolkit(pin: object) -> Version | None:
    """The version in nvidia_container_toolkit_version, if it names one."""
    text = str(pin).strip().lower().removeprefix("v")
    if text in ("auto", "true", "none", "false", ""):
        return None
    # YAML may have taken a zero from the end of a number.
    version = None if isinstance(pin, float) else Version.leading(text)
    if version is None or text not in (str(version), f"{version}-1"):
        fix = 'give auto, none, or a version in quotes, such as "1.17.8".'
        raise CudafitError(Finding("bad-setting", f"nvidia_container_toolkit_version is {pin!r}.", fix))
    return version


def _proxy(given: Any) -> dict[str, str]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(("http_proxy", "https_proxy"), _url("proxy", _with_scheme(given)).group())
    # Python's libraries key their proxies by scheme.
    names = {key: f"{key}_proxy" if key in ("http", "https") else str(key) for key in given}
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in names.values()):
        raise _bad("proxy", "an address, or a mapping of environment variables such as https_proxy")
    variables = {names[key]: _exported(names[key], value) for key, value in given.items() if value is not None}
    if variables.keys() & {"url", "host", "port", "server", "address"}:
        raise _bad("proxy", "its address as one text, or a mapping of environment variables such as https_proxy")
    # apt and curl read only the lower-case names.
    return {**{key.lower(): value for key, value in variables.items() if key.endswith("_PROXY")}, **variables}


def _exported(name: str, value: Any) -> str:
    if name.lower() == "no_proxy" and isinstance(value, (list, tuple)):
        return ",".join(str(host).strip() for host in value)
    if isinstance(value, (list, tuple, Mapping)):
        raise _bad(f"proxy[{name!r}]", "one text")
    return _with_scheme(value) if name.lower() in ("http_proxy", "https_proxy") else str(value)


def _with_scheme(address: Any) -> str:
    """curl takes host:3128 as it is, and apt does not."""
    text = str(address).strip()
    return f"http://{text}" if re.fullmatch(r"(?:[^/\s]*@)?[\w.:\[\]-]+:[0-9]{1,5}/?", text) else text


def _hexadecimal(name: str, values: Mapping[str, Any], prefix: str, length: int, what: str) -> dict[str, str]:
    given = values.get(name, {})
    if not isinstance(given, Mapping):
        raise _bad(name, f"a mapping from a name to {what}")
    cleaned = {str(key): "".join(str(value).lower().split()).removeprefix(prefix) for key, value in given.items()}
    for key, value in cleaned.items():
        if not re.fullmatch(f"[0-9a-f]{{{length}}}", value):
            raise _bad(f"{name}[{key!r}]", f"{what}: {length} hexadecimal digits, in quotes")
    return cleaned


def _url(name: str, value: Any) -> re.Match[str]:
    found = _URL.fullmatch(str(value).strip())
    if not found:
        raise _bad(name, "an address such as https://host/path, with any sign in a login percent-encoded")
    return found


def _bad(name: str, expected: str) -> CudafitError:
    # The value is left out, because it may hold a password.
    return CudafitError(Finding("bad-setting", f"cudafit_{name} is not valid.", f"give {expected}."))
