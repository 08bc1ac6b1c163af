"""Waiting for a free fork. Ansible looks for one thousands of times a second, which takes a fifth of a core."""

from __future__ import annotations

import multiprocessing
from multiprocessing.connection import wait

from ansible import context
from ansible.executor.process.worker import WorkerProcess

_SECONDS_BETWEEN_LOOKS = 0.5  # a worker's own children can keep its sentinel open
_MOST_LOOKS = 20  # then Ansible polls, and so also answers a worker that waits for it


def await_free_fork() -> None:
    """Sleep while all forks are at work. In a worker, which has no forks of its own, this returns at once."""
    forks = context.CLIARGS.get("forks") or 5  # as in Ansible, for a program that runs playbooks through its API
    for _look in range(_MOST_LOOKS):
        workers = [child for child in multiprocessing.active_children() if isinstance(child, WorkerProcess)]
        if len(workers) < forks or wait([worker.sentinel for worker in workers], _SECONDS_BETWEEN_LOOKS):
            return
