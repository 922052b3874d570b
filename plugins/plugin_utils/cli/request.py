"""What a subcommand was asked for, and the options that say it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from . import output
from .hosts import Address, Hosts
from .variables import Variables

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_UPDATABLE = ("driver", "toolkit", "cudnn", "all")


@dataclass(frozen=True)
class Request:
    hosts: Hosts
    variables: Variables
    as_json: bool = False
    verbosity: int = 0
    ask_become_pass: bool = False
    become_password_file: str | None = None
    ask_vault_pass: bool = False


def _gpus(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ...module_utils.cudafit.catalog.ec2 import INSTANCES

    return [row.type for row in INSTANCES if row.type.startswith(start)]


def _systems(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ...module_utils.cudafit.catalog.platforms import PLATFORMS

    return [name for name in (*(it.os_ids[0] + it.os_version for it in PLATFORMS), "wsl2") if name.startswith(start)]


def _frameworks(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ...module_utils.cudafit.workloads import frameworks

    return sorted(name for name in frameworks.names() if name.startswith(start))


def _not_empty(_context: click.Context, _parameter: click.Parameter, value: Any) -> Any:
    """An empty text is what a shell makes of an unset variable."""
    if value == "" or (isinstance(value, tuple) and "" in value):
        raise click.BadParameter("it is empty.")
    return value


def setting(flag: str, variable: str, metavar: str, text: str, **more: Any) -> Decorator:
    """A flag that sets one of the playbooks' variables."""
    return click.option(flag, f"set_{variable}", metavar=metavar, help=text, callback=_not_empty, **more)


def _together(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda done, one: one(done), reversed(decorators), function)


project = setting(
    "--project", "cudafit_project", "DIR", "Read what must run from this project's files.", type=click.Path()
)
project_on_host = _together(
    setting("--project-dest", "cudafit_project_dest", "DIR", "The project's folder on the host."),
    setting("--project-user", "cudafit_project_user", "NAME", "Who owns it there, if not the login user."),
)
workload = setting(
    "--workload",
    "cudafit_workloads",
    "NAME",
    "A framework that must run, such as torch==2.8 or exla==0.9. Repeat it for more.",
    multiple=True,
    shell_complete=_frameworks,
)
bundle = setting("--bundle", "cudafit_bundle", "DIR", "Use this bundle, and no network.", type=click.Path())
gpu = setting("--gpu", "cudafit_gpu", "NAME", "An EC2 type or a GPU, where no GPU is present.", shell_complete=_gpus)
system = setting(
    "--os", "cudafit_os", "NAME", "With --gpu, plan for a fresh host of this system.", shell_complete=_systems
)
stack = _together(
    project,
    project_on_host,
    click.option(
        "--update-environment",
        "set_cudafit_project_environment",
        flag_value="update",
        help="Change the project's Python environment even if it exists.",
    ),
    click.option(
        "--no-environment",
        "set_cudafit_project_environment",
        flag_value="none",
        help="Do not install the project's Python environment.",
    ),
    workload,
    setting("--driver", "nvidia_driver_version", "VERSION", "A branch, a release or a minimum: 580, '>=580.95.05'."),
    setting("--toolkit", "cuda_toolkit_version", "VERSION", "Such as 12.2, or none."),
    setting("--cudnn", "cudnn_version", "VERSION", "Such as 9, or none."),
    setting(
        "--update",
        "cudafit_update",
        "LAYER",
        "Move driver, toolkit, cudnn or all to the newest release that fits.",
        multiple=True,
        shell_complete=lambda _context, _parameter, start: [it for it in _UPDATABLE if it.startswith(start)],
    ),
    setting("--elixir", "cudafit_elixir", "VERSION", "Install Erlang and Elixir: auto, or such as 1.19."),
    setting("--livebook", "cudafit_livebook", "VERSION", "Run Livebook as a service: auto, or a release."),
    click.option("--samples", "set_cuda_toolkit_samples", is_flag=True, help="Build NVIDIA's deviceQuery."),
    gpu,
)
yes = click.option("-y", "--yes", is_flag=True, help="Go ahead without showing what will change and asking.")

_COMMON = _together(
    click.argument("addresses", metavar="[[USER@]HOST[:PORT]]...", nargs=-1),
    click.option("--settings", type=click.Path(), help="Read this file in place of cudafit.yml."),
    click.option("-e", "--extra-vars", multiple=True, metavar="NAME=VALUE", help="Any variable, or @FILE."),
    click.option("-i", "--inventory", multiple=True, type=click.Path(), help="An Ansible inventory."),
    click.option("-l", "--limit", metavar="PATTERN", help="Only these of its hosts."),
    click.option("-u", "--user", metavar="NAME", help="Log in as this user."),
    click.option("--private-key", "--key-file", type=click.Path(), help="Log in with this key."),
    click.option("-K", "--ask-become-pass", is_flag=True, help="Ask for sudo's password."),
    click.option("--become-password-file", type=click.Path(exists=True), help="Read sudo's password from this file."),
    click.option("-J", "--ask-vault-pass", is_flag=True, help="Ask for Ansible Vault's password."),
    output.json_option,
    click.option("-v", "--verbose", count=True, help="Show Ansible's own output; -vv and more add detail."),
)


def takes_request(command: Callable[..., int]) -> Callable[..., None]:
    """Adds the common options. `command` gets a Request and its own options, and returns the exit code."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        flags = {name.removeprefix("set_"): given.pop(name) for name in list(given) if name.startswith("set_")}
        flags = {name: list(value) if isinstance(value, tuple) else value for name, value in flags.items() if value}
        addresses = [Address.parse(text) for text in given.pop("addresses")]
        request = Request(
            Hosts(addresses, *map(given.pop, ("inventory", "limit", "user", "private_key"))),
            Variables.gather(flags, given.pop("extra_vars"), given.pop("settings")),
            *map(given.pop, ("as_json", "verbose", "ask_become_pass", "become_password_file", "ask_vault_pass")),
        )
        click.get_current_context().exit(command(request, **given))

    return _COMMON(run)
