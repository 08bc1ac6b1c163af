"""Under --check, trying each host's changes in check mode, to find what would stop the real run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ..model.resource import Rehearsal
from ..model.target import ConnectionLost, Target
from ..resources.registry import MANAGED
from ..store.records import Trial
from ..store.run import Run
from .task import Task

if TYPE_CHECKING:
    from ..model.report import HostEntry, Step


def rehearse(task: Task, run: Run, trial: Trial) -> Mapping[str, Rehearsal]:
    if not task.check_mode:  # the modules would make the changes
        return {}
    task.target.stateless, task.target.state_folder = trial.stateless, run.state_folder(task.host)
    results = {**trial.results, **try_changes(task.target, trial)}
    run.store.trials[task.host] = replace(trial, results=results)
    return results


def try_changes(target: Target, trial: Trial) -> dict[str, Rehearsal]:
    results = {}
    for resource in MANAGED:
        changes = [change for change in trial.changes if change.action == resource.name]
        try:
            if changes:
                results[resource.name] = resource.rehearse(target, changes)
        except (ConnectionLost, FabricError) as error:
            results[resource.name] = Rehearsal(unchecked=f"The {resource.name} step could not be tried: {error}")
    return results


def with_blockers(steps: Iterable[Step], results: Mapping[str, Rehearsal]) -> list[Step]:
    """A step that fails ends a host's visit, so one blocker blocks the whole plan."""
    blockers = {action: f"A real run would fail here. {one.blocker}" for action, one in results.items() if one.blocker}
    elsewhere = f"A real run would fail at the {next(iter(blockers))} step." if blockers else None
    return [{**step, "blocked": step["blocked"] or blockers.get(step["action"], elsewhere)} for step in steps]


def amend(entry: HostEntry, results: Mapping[str, Rehearsal]) -> None:
    """Write into a host's entry what its trial has shown."""
    entry["plan"] = with_blockers(entry["plan"], results)
    if any(one.blocker for one in results.values()):
        entry["predicted"] = {"status": entry["status"], "fixed": [], "introduced": []}
    entry["predicted"]["unchecked"] = [one.unchecked for one in results.values() if one.unchecked and not one.blocker]
