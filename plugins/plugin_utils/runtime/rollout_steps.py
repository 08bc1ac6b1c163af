"""A rollout's steps, with Ansible behind each service that they need."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING

from ..rollout import gate, steps
from ..rollout.host import HostRollout
from ..rollout.interfaces import Power, Services
from ..store.run import Run
from . import observe
from .clock import WorkerClock
from .preview import preview
from .scheduling import SchedulerNode
from .steps import Steps
from .task import Task
from .terminal import show

if TYPE_CHECKING:
    from ..model.step_results import StepResult


_NAP = 0.25


def open_wave(run: Run, host: str) -> bool:
    return not gate.open_wave_of(run, host, time.time(), show)


def _admit_batch(_task: Task, run: Run) -> StepResult:
    reason = gate.open_batch(run, time.time(), show) if run.info.acts else None
    return {"msg": f"No further host begins: {reason}."} if reason else {}


def _await_turn(task: Task, run: Run) -> StepResult:
    if run.info.lockstep and not run.store.progress.get(task.host):
        return {"admitted": True}  # it goes along, and has its turn once the others have ended
    while not run.store.progress.get(task.host):
        WorkerClock(run).sleep(_NAP)
    return {"admitted": gate.may_begin(run, task.host)}


def _power(step: str, task: Task, run: Run) -> Power | None:
    if step not in ("check_bmc", "turn_on") or not (bmc := run.bmc_of(task.host)):
        return None
    from .power import BmcPower

    return BmcPower(task, run, bmc)


def _of_visit(name: str, task: Task, run: Run) -> StepResult:
    if run.info.check and name == "stage":
        return {**preview(task, run), "outage": False}
    if run.info.check and name in ("identify", "check_bmc"):
        from .power import rehearse

        return rehearse(name, task, run)
    host, target = task.host, task.target
    target.name_run(run.info.id)
    work = run.store.work.get(host)
    target.stateless, target.state_folder = work.stateless if work else None, run.state_folder(host)
    node = SchedulerNode(target, run, host) if work and run.policy_of(host).drains else None
    services = Services(target, partial(observe.look, task, run), node, WorkerClock(run), show, _power(name, task, run))
    return steps.take(HostRollout(run, host, services), name, task.failure.rstrip("."))


STEPS: Steps = {
    "gate": _admit_batch,
    "next_turn": lambda _task, run: gate.next_turn(run, time.time(), show),
    "await_turn": _await_turn,
    "leave": lambda task, run: gate.leave(run, task.host, time.time(), show),
    **{name: partial(_of_visit, name) for name in (*steps.STEPS, *steps.RESCUE_STEPS)},
}
