"""podman, with settings that work on nested and restricted machines."""

import functools
import subprocess

from . import fetch

# crun fails with hybrid cgroups, and podman's default limits can be above a machine's hard ones.
_SETTINGS = """\
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
"""
_WRAPPER = '#!/bin/sh\nCONTAINERS_CONF=${CONTAINERS_CONF:-${0%/*}/containers.conf} exec podman "$@"\n'


@functools.cache
def program():
    """A podman that has the settings, whoever calls it. The user's own CONTAINERS_CONF wins."""

    def write(folder):
        (folder / "containers.conf").write_text(_SETTINGS)
        (folder / "podman").write_text(_WRAPPER)
        (folder / "podman").chmod(0o755)

    return str(fetch.cached("podman", (_SETTINGS, _WRAPPER), write) / "podman")


def run(*arguments):
    return fetch.run(program(), *arguments)


def attempt(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace", **options}
    return subprocess.run([program(), *map(str, arguments)], **options)


def has_image(name):
    return attempt("image", "exists", name).returncode == 0


def remove(container):
    attempt("rm", "--force", "--time=0", container)


def connection(container):
    """The inventory variables that reach a container."""
    return {
        "ansible_connection": "containers.podman.podman",
        "ansible_host": container,
        "ansible_podman_executable": program(),
    }
