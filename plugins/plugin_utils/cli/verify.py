"""`cudafit verify`"""

from __future__ import annotations

import click

from . import report
from . import request as options
from .request import Request


@click.command(short_help="Test each GPU with the stack that is there.")
@options.project
@options.project_on_host
@options.workload
@options.bundle
@options.setting("--seconds", "cuda_verify_seconds", "NUMBER", "How long to load each GPU.")
@options.takes_request
def verify(request: Request) -> int:
    """Prove that each GPU computes correctly and at full speed, on this machine or the hosts that you name.

    It leaves the driver, toolkit and cuDNN as they are. It needs root, and installs the proof's own Python environment
    under /opt/cudafit where that is missing.
    """
    from .playbooks import Playbooks

    return report.finish(request, Playbooks(request, as_root=True).run("verify.yml"))
