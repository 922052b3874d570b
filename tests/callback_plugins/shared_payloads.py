"""Ansible packs each module anew in every run, which takes seconds. The runs of one test process share them."""

import os
from contextlib import suppress
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase

SHARED = Path(os.environ["CUDAFIT_TESTS_PAYLOADS"])
OWN = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")


def share(source, target):
    target.mkdir(exist_ok=True)
    for path in source.glob("*"):
        with suppress(OSError):
            if not path.name.endswith("-part"):
                os.link(path, target / path.name)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "shared_payloads"
    CALLBACK_NEEDS_ENABLED = False

    def v2_playbook_on_start(self, playbook):
        share(SHARED, OWN)

    def v2_playbook_on_stats(self, stats):
        share(OWN, SHARED)
