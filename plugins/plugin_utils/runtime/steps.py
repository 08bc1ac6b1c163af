"""The steps that the roles' tasks name, and the one boundary at which their errors become failed tasks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ..model.variables import BadPolicy
from ..parsing.text import printable
from ..store.run import Run
from . import begin, conclude, enrolment, observe, once, outputs, preview, verdict
from .current import current_run
from .garbage import seldom_collected
from .task import Task

if TYPE_CHECKING:
    from ..model.step_results import StepResult

Steps = Mapping[str, Callable[[Task, Run], "StepResult | None"]]

STEPS: Steps = {
    "enrol": enrolment.enrol,
    "begin": begin.begin,
    "observe": observe.observe,
    "record": observe.record,
    "judge": conclude.judge,
    "preview": preview.preview,
    "conclude_trials": conclude.conclude_trials,
    "conclude": lambda _task, run: conclude.conclude(run),
    "verdict": verdict.of_host,
    "host_status": outputs.set_status_fact,
}
# Where the steps are that have such a word and a dot before their name. Ansible compiles a collection's code anew at
# each start, so an audit imports only those that it takes.
_OTHER_STEPS = {
    "rollout": ".rollout_steps",
    "traffic": ".traffic_steps",
    "scheduler": ".scheduling",
    "state": ".state_sync",
    "baseline": ".baseline",
    "merge": ".merging",
    "knowledge": ".importing",
}


def steps_of(group: str) -> Steps:
    steps: Steps = import_module(_OTHER_STEPS[group], __package__).STEPS if group else STEPS
    return steps


@seldom_collected()
def take(task: Task) -> StepResult:
    run = current_run()
    if once.is_for_all(task.options["name"], run):
        return once.share(task, run, partial(_take, task, run))
    return _take(task, run)


def _take(task: Task, run: Run) -> StepResult:
    group, _dot, name = task.options["name"].rpartition(".")
    try:
        with task.target:
            result = steps_of(group)[name](task, run) or {}
    except FabricError as error:
        if name == "begin" or group == "knowledge":
            outcome = "the import stopped" if group == "knowledge" else "no host was contacted"
            problems = error.problems if isinstance(error, BadPolicy) else [str(error)]
            lines = [("", ""), (f"rdma.fabric: {outcome}, because of this:", "title")]
            run.store.summary.write(lines + [(f"  {printable(problem)}", "error") for problem in problems])
        return {"failed": True, "msg": str(error)}
    result.setdefault("changed", False)
    return result
