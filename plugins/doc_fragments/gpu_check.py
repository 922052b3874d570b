"""The options that the single checks of the proof share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  python:
    description: The Python that runs on the GPU. By default C(/opt/cudafit/proof/bin/python), or else the module's.
    type: path
  user:
    description: Run as this user, in the environment of that user's login shell. By default, as the module runs.
    type: str
  toolkit:
    description: The installed toolkit's folder. By default C(/usr/local/cuda), if it exists.
    type: path
  timeout:
    description: Seconds without progress after which the work on a GPU counts as hung.
    type: float
    default: 120
  ignore_gpus:
    description: PCI ids of GPUs to leave out.
    type: list
    elements: str
    default: []
attributes:
  check_mode:
    description: Changes nothing, but works the GPUs, so check mode skips it.
    support: none
"""
