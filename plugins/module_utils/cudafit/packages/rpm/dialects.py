"""Where yum 3 and dnf differ: in their options, in how they spell a version, and in their plugin for locks. Pure."""

from __future__ import annotations

from dataclasses import dataclass

from ...base.paths import HostPath


@dataclass(frozen=True)
class Dialect:
    """A package's spellings are templates over its {name}, {epoch} and {version}, which includes the release."""

    program: str
    options: tuple[str, ...]
    replacing: tuple[str, ...]  # lets an installation remove what conflicts with it
    argument: str
    lock_plugin: str
    lock_list: HostPath
    lock: str


DNF = Dialect(
    program="dnf",
    # A host's dnf.conf could otherwise pass over a name that nothing matches, or add 32-bit builds.
    options=("--setopt=install_weak_deps=0", "--setopt=strict=1", "--setopt=multilib_policy=best"),
    replacing=("--allowerasing",),
    argument="{name}-{epoch}:{version}",
    lock_plugin="python3-dnf-plugin-versionlock",
    lock_list=HostPath("/etc/dnf/plugins/versionlock.list"),
    lock="{name}-{epoch}:{version}.*",
)
YUM = Dialect(
    program="yum",
    options=("--setopt=skip_missing_names_on_install=0",),
    replacing=(),
    # yum reads an epoch only together with an architecture.
    argument="{name}-{version}",
    lock_plugin="yum-plugin-versionlock",
    lock_list=HostPath("/etc/yum/pluginconf.d/versionlock.list"),
    lock="{epoch}:{name}-{version}.*",
)


def spell(template: str, name: str, version: str) -> str:
    epoch, _, rest = version.rpartition(":")
    return template.format(name=name, epoch=epoch or "0", version=rest)
