"""The first step of a run: find its hosts and check all that the site gave it, before any host is contacted."""

from __future__ import annotations

import fnmatch
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ...module_utils.base.machine import Data
from ..engine import fact_request, reviewed, validation
from ..engine.planner import Scope
from ..model.policy import Policy
from ..model.variables import BadPolicy
from ..parsing import values
from ..parsing.entries import BadValue, at, suggestion
from ..reports import files
from ..resources.registry import MANAGEABLE
from ..store import leases
from ..store.records import HostRecord, PolicyRecord, RunInfo
from ..store.run import Run
from ..store.run_store import TASK_LEFT_OUT
from . import enrolment, patterns, previous, task_files
from .inventory import Inventory
from .observing import with_known_signatures
from .task import Task

if TYPE_CHECKING:
    from ..model.step_results import StepResult


def begin(task: Task, run: Run) -> StepResult:
    """Begin a run over fabric_hosts or, for a role, over the current batch of its play, as far as `when` chooses."""
    chosen = enrolment.take_enrolled(task, run)
    if not chosen and task.options.get("in_role"):
        raise FabricError(TASK_LEFT_OUT)
    if not chosen and task.has_condition:
        return {"skipped": True, "msg": "The hosts that meet the condition enrol first."}
    _begin(task, run, chosen or task.batch)
    return {}


def _begin(task: Task, run: Run, chosen: Sequence[str]) -> None:
    store, options = run.store, task.options
    mode, in_role = options["mode"], bool(options.get("in_role"))
    inventory = Inventory(task, reads_passwords=mode in ("remediate", "rollback"))
    store.switch_to(task.identity)
    earlier = store.info.get()
    if not (in_role and earlier and earlier.task == task.identity and set(chosen).isdisjoint(store.hosts.names())):
        earlier = None
        store.clear()
    store.is_judged.write(False)
    fleet = inventory.variables(chosen) if in_role else _selected(inventory, chosen)
    info = run.info = RunInfo(
        mode="check" if task.check_mode and mode == "remediate" else mode,
        start=earlier.start if earlier else time.time(),
        variables=validation.run_wide(fleet),
        holder=earlier.holder if earlier else leases.this_run(),
        scope=scope_of(mode, options.get("manage") or MANAGEABLE),
        check=task.check_mode,
        in_role=in_role,
        task=task.identity,
    )

    def check(policy: Policy) -> None:
        _check_files(task, inventory, run, policy)
        _check_partners(inventory, run, policy, is_alone=len(fleet) == 1 and not earlier)

    valid = validation.validate(fleet, info.variables, info.start, check, run.inputs)
    _check_settings(inventory, run, is_next_batch=bool(earlier))
    for host, (_key, overrides) in valid.hosts.items():
        if overrides.power and overrides.power.via:
            _check_via(inventory, host, overrides.power.via)
    for key, policy in valid.policies.items():
        request = with_known_signatures(fact_request.options(policy, info.scope.rolls_back), run.knowledge)
        store.policies[key] = PolicyRecord(valid.variables[key], request)
    for host, (key, overrides) in valid.hosts.items():
        store.hosts[host] = HostRecord(key, inventory.groups(host), overrides)
    store.batch.write(list(fleet))
    has_scheduler = any(policy.drains for policy in valid.policies.values())
    has_snapshots = any(overrides.snapshot for _key, overrides in valid.hosts.values())
    info = replace(info, has_scheduler=has_scheduler, has_snapshots=has_snapshots)
    paths = sorted({path for policy in valid.policies.values() for path in policy.task_files.values()})
    if paths and not in_role and mode in ("remediate", "rollback"):
        from . import lockstep

        uses = [use for path in paths for use in lockstep.uses(task.read_yaml, path)]
        info = replace(info, lockstep=lockstep.reason(uses, bool(run.settings.window)), may_pause=bool(uses))
    store.info.write(info)


def scope_of(mode: str, actions: Sequence[str]) -> Scope:
    if mode == "release":
        return Scope((), only_lifts_drains=True)
    return Scope(actions, activates=mode != "stage", rolls_back=mode == "rollback")


def _selected(inventory: Inventory, in_play: Sequence[str]) -> dict[str, Data]:
    """Return the variables of fabric_hosts. Those may name a localhost that is not in the inventory."""
    if inventory.has_host("all"):
        raise BadPolicy(["The inventory has a host named all, which hides the others from every play. Rename it."])
    listed = set(inventory.matching(["all"]))
    fleet = inventory.variables([host for host in in_play if host in listed] or in_play)
    named = {host: {"fabric_hosts": variables.get("fabric_hosts")} for host, variables in fleet.items()}
    with at("fabric_hosts"):
        pattern = validation.run_wide(named).get("fabric_hosts")
        wanted = values.several(values.text)("all" if pattern is None else pattern)
    playing = {*in_play, *({"localhost"} - listed)}
    hosts = [host for host in inventory.matching(wanted) if host in playing]
    if not hosts:
        raise BadPolicy(
            [f"fabric_hosts ({', '.join(wanted)}) matches no host. Check it, the inventory (-i), --limit and `when`."]
        )
    for name in set(inventory.group_names()).intersection(hosts):
        if patterns.of_host(name) != name:
            raise BadPolicy([f"{name} is both a host and a group, and no play can tell them apart. Rename one."])
    fleet.update(inventory.variables([host for host in hosts if host not in fleet]))
    return {host: fleet[host] for host in hosts}


def _check_files(task: Task, inventory: Inventory, run: Run, policy: Policy) -> None:
    if run.info.mode == "snapshot":
        return
    for name, path in policy.task_files.items():
        with at(name):
            task_files.check(task, path)
    if policy.scheduler_host and not inventory.has_host(policy.scheduler_host):
        raise BadValue(
            f"fabric_scheduler_host: {policy.scheduler_host} is not in the inventory. Add it, or use localhost."
        )
    try:
        run.catalogue(policy)
    except BadPolicy:
        return  # a run-wide variable is wrong, which has a message of its own
    except FabricError as error:
        raise BadValue(f"fabric_firmware_images: {error}") from None


def _check_via(inventory: Inventory, host: str, via: str) -> None:
    if via == host:
        raise BadValue(f"fabric_power: via names {host} itself, which cannot turn itself on. Name another host for it.")
    if not inventory.has_host(via):
        raise BadValue(f"fabric_power: via ({via}) is not in the inventory. Add it, or remove the key.")


def _check_partners(inventory: Inventory, run: Run, policy: Policy, is_alone: bool) -> None:
    traffic = policy.traffic
    if not (traffic and traffic.enabled and run.info.mode in ("verify", "check", "remediate", "rollback")):
        return
    if traffic.partners and not inventory.matching_beyond_limit(traffic.partners):
        raise BadValue(f"fabric_traffic: partners ({', '.join(traffic.partners)}) matches no host. Check the pattern.")
    if is_alone and not traffic.partners and policy.activate != "never" and run.info.mode != "verify":
        raise BadValue(
            "fabric_traffic: this run has one host, which could prove no traffic and would stay out of service. "
            "Name other hosts in partners, which reaches beyond --limit and the batch, or set fabric_traffic to false."
        )


def _check_settings(inventory: Inventory, run: Run, is_next_batch: bool) -> None:
    settings, groups = run.settings, inventory.group_names()
    for name, named in (("group_limits", settings.group_limits), ("exclusive_groups", settings.exclusive_groups)):
        for pattern in named:
            if not fnmatch.filter(groups, pattern):
                raise BadValue(f"fabric_{name}: {pattern} is no group of the inventory. {suggestion(pattern, groups)}")
    if settings.keep_on and not inventory.has_host(settings.keep_on.host):
        raise BadValue(
            f"fabric_keep_on: {settings.keep_on.host} is not in the inventory. "
            "Add it, and leave it out of fabric_hosts if it is not to be audited."
        )
    if run.kept_plan and not is_next_batch:
        run.store.reviewed.write({})  # nothing is approved until the plan has been fetched
    elif settings.plan and not is_next_batch:
        with at("fabric_plan"):  # kept now, since this run may write its own report over that one
            run.store.reviewed.write(reviewed.steps_of(files.read(settings.plan)))
    if run.info.mode not in ("snapshot", "stage"):
        if not is_next_batch:
            previous.check(settings)
        folder = next(path for path in (settings.report_dir, *settings.report_dir.parents) if os.path.lexists(path))
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise BadValue(f"fabric_report_dir: {folder} is not a folder that this user can write to. Choose another.")
