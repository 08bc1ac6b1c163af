"""Carries packed modules and the collection's bytecode from run to run. They are much of a short run's cost."""

import _imp
import gc
import marshal
import os
import shutil
import sys
from pathlib import Path

from ansible import constants
from ansible.plugins.callback import CallbackBase
from ansible.utils.collection_loader import _collection_finder

DOCUMENTATION = """
name: shortcuts
type: aggregate
short_description: Keep Ansible's cache of packed modules in the folder SIMULATOR_PACKED_MODULES, and compile less
description: Does nothing if the variable is empty.
author: rdma.fabric maintainers (!UNKNOWN)
"""

_BYTECODE = Path(__file__).resolve().parents[1] / "site/__pycache__" / sys.implementation.cache_tag


def _copy(source, target):
    target.mkdir(parents=True, exist_ok=True)
    for path in source.glob("[!.]*"):
        if not (path.name.endswith(("part", ".lock")) or (target / path.name).exists()):
            draft = target / f".{os.getpid()}"
            shutil.copyfile(path, draft)
            draft.replace(target / path.name)


def _precompiled(source, **options):
    try:
        return marshal.loads((_BYTECODE / _imp.source_hash(0, source or b"").hex()).read_bytes())
    except OSError:
        return compile(source, **options)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "shortcuts"
    CALLBACK_NEEDS_ENABLED = False

    _kept = os.environ.get("SIMULATOR_PACKED_MODULES")
    _of_this_run = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")

    def __init__(self):
        super().__init__()
        if self._kept:
            _copy(Path(self._kept), self._of_this_run)
            _collection_finder.compile = _precompiled
            constants.DEFAULT_INTERNAL_POLL_INTERVAL = 0.005  # at its own 1 ms, a waiting Ansible takes much of a core
            gc.set_threshold(100_000)

    def v2_playbook_on_stats(self, stats):
        if self._kept:
            _copy(self._of_this_run, Path(self._kept))
