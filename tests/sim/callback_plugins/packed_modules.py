"""Carries the modules that Ansible has packed from one run to the next. Packing is much of what a short run costs."""

import os
import shutil
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: packed_modules
type: aggregate
short_description: Keep Ansible's cache of packed modules in the folder SIMULATOR_PACKED_MODULES
description: Does nothing if the variable is empty.
author: rdma.fabric maintainers (!UNKNOWN)
"""


def _copy(source, target):
    target.mkdir(parents=True, exist_ok=True)
    for path in source.glob("[!.]*"):
        if not (target / path.name).exists():
            draft = target / f".{os.getpid()}"
            shutil.copyfile(path, draft)
            draft.replace(target / path.name)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "packed_modules"
    CALLBACK_NEEDS_ENABLED = False

    _kept = os.environ.get("SIMULATOR_PACKED_MODULES")
    _of_this_run = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")

    def v2_playbook_on_start(self, playbook):
        if self._kept:
            _copy(Path(self._kept), self._of_this_run)

    def v2_playbook_on_stats(self, stats):
        if self._kept:
            _copy(self._of_this_run, Path(self._kept))
