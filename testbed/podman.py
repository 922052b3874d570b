"""podman, with settings that work on nested and restricted machines."""

import functools
import os
import subprocess

from . import fetch

# crun fails with hybrid cgroups, and podman's default limits can be above a machine's hard ones.
_SETTINGS = """\
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
"""


@functools.cache
def settings():
    """The variables that every podman command needs. The user's own CONTAINERS_CONF wins."""
    folder = fetch.cached("podman", _SETTINGS, lambda folder: (folder / "containers.conf").write_text(_SETTINGS))
    return {"CONTAINERS_CONF": os.environ.get("CONTAINERS_CONF") or str(folder / "containers.conf")}


def run(*arguments, **options):
    return fetch.run("podman", *arguments, env={**os.environ, **settings()}, **options)


def attempt(*arguments, **options):
    command = ["podman", *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace", **options}
    return subprocess.run(command, env={**os.environ, **settings()}, **options)


def has_image(name):
    return attempt("image", "exists", name).returncode == 0


def remove(container):
    attempt("rm", "--force", "--time=0", container)


def connection(container):
    """The inventory variables that reach a container."""
    return {"ansible_connection": "containers.podman.podman", "ansible_host": container}
