"""The `cudafit` command."""

from __future__ import annotations

import atexit
import gc
import importlib
import re
from pathlib import Path
from typing import Any

import click

from ...module_utils.cudafit.base.findings import CudafitError
from . import output

# Each is the function of that name in the file of that name.
_SUBCOMMANDS = ("plan", "up", "status", "doctor", "check", "verify", "bundle", "uninstall")


class _Subcommands(click.Group):
    """Imports a subcommand only when it is used, so that none waits for the libraries of another."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f".{cmd_name}", __package__), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # What a command makes is mostly code and tables, which the collector would search again and again in vain.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except CudafitError as error:
            if as_json:
                output.print_json({"findings": [finding.as_dict() for finding in error.findings]})
            else:
                output.print_findings(error.findings, err=True)
            ctx.exit(output.BAD_INPUT)
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(output.INTERRUPTED)


def _print_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        # A clone has no package metadata, and a wheel has this file too.
        collection = (Path(__file__).resolve().parents[3] / "galaxy.yml").read_text()
        click.echo(f"cudafit {re.findall('(?m)^version: (.+)', collection)[0]}")
        ctx.exit()


def _print_completion(ctx: click.Context, _: click.Parameter, shell: str | None) -> None:
    if shell and not ctx.resilient_parsing:
        from click.shell_completion import shell_complete

        ctx.exit(shell_complete(ctx.command, {}, "cudafit", "_CUDAFIT_COMPLETE", f"{shell}_source"))


@click.group(
    name="cudafit",
    cls=_Subcommands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit codes: 0 fine, 1 broken, failed or declined, 2 bad input, 130 interrupted.",
)
@click.option("--version", is_flag=True, expose_value=False, callback=_print_version, help="Show the version and exit.")
@click.option(
    "--completion",
    type=click.Choice(["bash", "zsh", "fish"]),
    expose_value=False,
    callback=_print_completion,
    help="Print a script that completes cudafit's words in this shell.",
)
def main() -> None:
    """Fit an NVIDIA driver, CUDA and cuDNN to your GPU and your program, and prove that it runs."""
