"""Check mode, for the modules that only look."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Never changes anything, so it runs the same in check mode.
    support: full
"""
