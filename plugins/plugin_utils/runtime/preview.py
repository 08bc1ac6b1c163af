"""Under --check, a host's plan is tried. The host counts as changed, and --diff shows its steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..reports import step_detail
from ..store.run import Run
from .task import Task

if TYPE_CHECKING:
    from ...module_utils.model.results import Diff
    from ..model.report import Step
    from ..model.step_results import StepResult


def preview(task: Task, run: Run) -> StepResult:
    steps = run.store.previews.get(task.host) or []
    if trial := run.store.trials.get(task.host):
        from . import rehearsal

        steps = rehearsal.with_blockers(steps, rehearsal.rehearse(task, run, trial))
    result: StepResult = {"changed": bool(steps), "plan": steps}
    if diffs := [_diff(step) for step in steps if not step["blocked"]]:
        result["diff"] = diffs
    return result


def _diff(step: Step) -> Diff:
    header = f"{step['action']} {step['device'] or ''}".strip()
    before, after = ("".join(f"{line}\n" for line in side if line) for side in step_detail.sides(step))
    return {"before_header": header, "after_header": header, "before": before, "after": after}
