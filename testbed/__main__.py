"""Start and stop simulated hosts: python -m testbed up web=ubuntu2204,instance=g4dn.xlarge --inventory hosts.json"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import fetch, hardware, hosts, live, podman
from .platforms import PLATFORMS

_FLAGS = ("ssh", "container", "secure_boot")
_SETTINGS = ("instance", "kernel", "host_driver")


def description(text):
    name, _, rest = text.partition("=")
    platform, *words = (rest or name).split(",")
    options = {}
    for key, equals, value in (word.partition("=") for word in words):
        if key not in (_SETTINGS if equals else _FLAGS):
            known = ", ".join([*(f"{setting}=" for setting in _SETTINGS), *_FLAGS])
            raise argparse.ArgumentTypeError(f"unknown option {key}; choose from {known}")
        options[key] = value if equals else True
    return name.split(",")[0], platform, options


def start(name, platform, options):
    if os.environ.get(live.SWITCH) == "1" and platform != "debian12":
        return live.start(platform, name, options.get("instance", "g4dn.xlarge"))
    return hosts.start(platform, name, **options)


def up(arguments):
    try:
        with ThreadPoolExecutor() as pool:
            started = list(pool.map(lambda wanted: start(*wanted), arguments.hosts))
    except BaseException:
        down(arguments)
        raise
    variables = {host.name: host.variables for host in started}
    inventory = {
        "all": {"hosts": variables},
        "live": {"hosts": {name: {} for name in variables if "testbed_live" in variables[name]}},
    }
    arguments.inventory.parent.mkdir(parents=True, exist_ok=True)
    arguments.inventory.write_text(json.dumps(inventory, indent=1))
    print(f"{', '.join(host.name for host in started)}: up, and listed in {arguments.inventory}")


def down(arguments):
    for name, _, _ in arguments.hosts:
        hosts.Host(name).stop()


def reboot(arguments):
    hosts.Host(arguments.name).reboot()


def shell(arguments):
    options = ["--interactive", *(["--tty"] if sys.stdin.isatty() else []), hosts.Host(arguments.name).container]
    sys.exit(podman.attempt("exec", *options, "bash", "-l", stdout=None, stderr=None).returncode)


def clean(arguments):
    for folder in fetch.CACHE.glob("hosts/*"):
        hosts.Host(folder.name).stop()
    for image in podman.run("images", "--format={{.Repository}}:{{.Tag}}", "localhost/cudafit-testbed/*").split():
        podman.attempt("rmi", image)
    print(f"The hosts and images are gone. Delete {fetch.CACHE} to free the downloads too.")


def main():
    parser = argparse.ArgumentParser(
        prog="python -m testbed",
        description="Simulated hosts for cudafit.",
        epilog=f"Platforms: {', '.join(PLATFORMS)}. Instances: {', '.join(hardware.INSTANCES)}.",
    )
    commands = parser.add_subparsers(required=True)

    def command(action, summary):
        subparser = commands.add_parser(action.__name__, help=summary)
        subparser.set_defaults(action=action)
        return subparser

    starting = command(up, "start hosts, and write an inventory for them")
    starting.add_argument("hosts", nargs="+", type=description, metavar="NAME=PLATFORM[,OPTION...]")
    starting.add_argument("--inventory", type=Path, default=fetch.CACHE / "inventory.json")
    command(down, "remove hosts").add_argument("hosts", nargs="+", type=description, metavar="NAME")
    command(reboot, "boot a host's newest kernel").add_argument("name")
    command(shell, "open a root shell on a host").add_argument("name")
    command(clean, "remove all of the testbed's hosts and images")
    arguments = parser.parse_args()
    try:
        arguments.action(arguments)
    except (ValueError, RuntimeError) as error:
        sys.exit(f"testbed: {error}")


if __name__ == "__main__":
    main()
