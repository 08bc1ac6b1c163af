"""Has Ansible pack the facts module while the run starts up on another core. Else the first hosts wait for it."""

from __future__ import annotations

import multiprocessing
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from ansible import constants
from ansible.executor.module_common import modify_module
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from .garbage import seldom_collected

_NAME = "rdma.fabric.hca_facts"
_MODULE = Path(__file__).parents[2] / "modules" / "hca_facts.py"


def start() -> None:
    with suppress(ImportError):  # ansible-core 2.16 would give a user's own task of this module another lock
        locks = import_module("ansible.executor.action_write_locks").action_write_locks
        locks.setdefault(_NAME, locks[None])
    multiprocessing.get_context("fork").Process(target=_pack, daemon=True).start()


@seldom_collected()
def _pack() -> None:
    """Ansible keeps the result for the whole run, under a lock. If this fails, the first task packs as usual."""
    with suppress(Exception, KeyboardInterrupt):
        modify_module(
            module_name=_NAME,
            module_path=str(_MODULE),
            module_args={},
            templar=Templar(loader=DataLoader()),
            task_vars={"ansible_python_interpreter": "python3"},
            module_compression=vars(constants)["DEFAULT_MODULE_COMPRESSION"],
        )
