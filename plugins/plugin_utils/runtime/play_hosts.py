"""Which hosts each play of a playbook is for. Before the run has begun, as under --syntax-check, none."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from ansible import context

from ..model.changes import ACTIVATE, POWER_CYCLE
from ..store.run import Run
from . import patterns

if TYPE_CHECKING:
    from ..model.step_results import Inquiry


def first_play(has_hosts: bool, limit: str) -> list[str]:
    """With localhost, the play runs on an empty inventory too. Elsewhere the user's `when` may be undefined on it."""
    # One string: Ansible would cache ["all", "localhost"] as the hosts of `all` in a batch of localhost.
    return ["all"] if has_hosts and "localhost" not in limit else ["all,localhost"]


def _hosts(run: Run) -> list[str]:
    info = run.store.info.get()
    if info and info.has_snapshots:  # here, in Ansible's main process, so that each worker need not compile it again
        import_module("..store.snapshots", __package__)
    return patterns.of_hosts(run.hosts)


def _waves(run: Run) -> list[list[str]]:
    return run.store.waves.get() or []


def _rollout_hosts(run: Run) -> list[str]:
    hosts = [host for wave in _waves(run) for host in wave]
    if hosts:  # likewise for the workers
        from .steps import steps_of

        steps_of("rollout")
        steps_of("state")
    return patterns.of_hosts(hosts)


def _strategy(run: Run) -> list[str]:
    """Ansible's own where one will do, since newer releases warn of any other."""
    widest = max(map(len, _waves(run)), default=1)
    if widest == 1 or run.info.lockstep:
        return ["ansible.builtin.linear"]
    needs_own = run.info.may_pause or widest > context.CLIARGS["forks"]
    return ["rdma.fabric.rollout" if needs_own else "ansible.builtin.free"]


def _open_wave(run: Run, host: str) -> bool:
    """No task could do this. `free` has no run_once, and can end a play safely only before any task is under way."""
    from .rollout_steps import open_wave

    return open_wave(run, host)


def _previewed(run: Run) -> list[str]:
    planned = set(run.store.previews.names())
    return patterns.of_hosts([host for host in run.hosts if host in planned])


def _verdict(run: Run) -> list[str]:
    """The hosts that fail, and one that passes: were all of a play to fail, an importing playbook would end there."""
    failing = set(run.store.failures.names() if run.store.is_judged.get() else run.hosts)
    passing = next((host for host in run.hosts if host not in failing), None)
    return patterns.of_hosts([host for host in run.hosts if host in failing or host == passing] if failing else [])


def _inquiries(run: Run) -> list[Inquiry]:
    info = run.store.info.get()
    if not (info and info.has_scheduler and info.scope.activates):
        return []
    from .scheduling import inquiries

    return inquiries(run)


def _state_host(run: Run) -> list[str]:
    info = run.store.info.get()
    state_host = run.settings.keep_on if info and info.variables.get("fabric_keep_on") else None
    return [state_host.host] if state_host else []


def _scheduler_host(run: Run, host: str) -> str:
    info = run.store.info.get()
    if not (info and info.has_scheduler and info.acts and run.store.work.get(host)):
        return host
    from .scheduling import delegate

    policy = run.policy_of(host)
    return delegate(policy, host) if policy.drains else host


def bmc_host(run: Run, host: str) -> str:
    """Name the host that a check of the BMC is delegated to, or none if the plan has no use for the BMC."""
    work, is_tried = run.store.work.get(host), run.store.trials.get(host)
    steps = work.steps if work else run.store.previews[host] if is_tried else ()
    cycles = any(
        step["action"] == ACTIVATE and step["activation"] == POWER_CYCLE and not step["blocked"] for step in steps
    )
    bmc = run.bmc_of(host) if cycles else None
    return (bmc.via or host) if bmc else ""


QUERIES: Mapping[str, Callable[[Run], Sequence[object]]] = {
    "hosts": _hosts,
    "preview": _previewed,
    "rollout": _rollout_hosts,
    "sizes": lambda run: [len(wave) for wave in _waves(run)] or [0],
    "strategy": _strategy,
    "verdict": _verdict,
    "inquiries": _inquiries,
    "state_host": _state_host,
}

# For `run_once`, and asked of the batch's first host: Ansible wants one value for all. once.py covers the other case.
FIRST_HOST_QUERIES: Mapping[str, Callable[[Run, str], bool]] = {
    "is_enrolled": lambda run, host: bool(run.store.enrolled.get(host)),
    "is_in_run": lambda run, host: host in run.hosts,
    "shares_traffic_test": lambda run, host: host in run.hosts and not run.info.moves_hosts_apart,
}
HOST_QUERIES: Mapping[str, Callable[[Run, str], bool | str]] = {
    "bmc_host": bmc_host,
    "open_wave": _open_wave,
    "scheduler_host": _scheduler_host,
}
