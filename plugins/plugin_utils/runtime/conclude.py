"""The steps that write the report."""

from __future__ import annotations

import datetime
import time
from typing import TYPE_CHECKING

from ..model.step_text import format_step
from ..parsing.text import printable
from ..reports import document, publishing, summary
from ..reports.view import View
from ..store.run import Run
from ..store.run_store import Cell
from . import outputs, previous
from .assess import Assessment, assess
from .task import Task
from .terminal import show, warn

if TYPE_CHECKING:
    from ..model.report import Draft, Outcome, Step
    from ..model.step_results import StepResult


def judge(_task: Task, run: Run) -> StepResult:
    """Judge, plan and report. The report is written now, so that it exists however the rollout ends."""
    last = None if run.info.mode == "stage" else _previous(run)
    report = assess(run, run.store.report.get() or document.empty(run.info.mode), last and previous.samples(last))
    if run.info.in_role:
        _note_blocked(run, report)
    if run.info.mode == "stage":  # a role that only stages leaves the report to an audit
        _warn_of_blocked(run, report)
        run.store.is_judged.write(True)
        return {}
    has_work = bool(run.store.waves.get())
    if has_work:
        report["run"] = run.info.id
    is_final = not (has_work or run.store.trials.names())
    result = _publish(run, report, keep=run.info.in_role or not is_final, final=is_final, last=last)
    run.store.report_is_due.write(has_work)
    run.store.is_judged.write(True)
    return result


def _note_blocked(run: Run, report: Draft) -> None:
    for name in run.hosts:
        blocked = [step for step in report["hosts"][name]["plan"] if step["blocked"]]
        if blocked:
            run.store.blocked[name] = [f"{format_step(step)} is blocked. {step['blocked']}" for step in blocked]


def _warn_of_blocked(run: Run, report: Draft) -> None:
    for name in run.hosts:
        host = report["hosts"][name]
        for text in run.store.blocked.get(name) or ():
            warn(printable(f"{name}: {text}"))
        if not host["facts"]:
            run.store.failures[name] = host["findings"][0]["actual"] or ""


def conclude(run: Run) -> StepResult:
    """Report again, with what the rollout did and what the hosts that it visited are like now."""
    if not run.store.report_is_due.get():
        return {}
    report = with_outcomes(run, run.store.report.read(), time.time())
    run.store.report_is_due.write(False)
    return _publish(run, report, keep=run.info.in_role, final=True)


def with_outcomes(run: Run, report: Draft, now: float) -> Draft:
    from ..engine.cost import measure

    hosts = report["hosts"]
    assessment = Assessment(run, {name: host.get("counter_samples", []) for name, host in hosts.items()})
    stopped = run.store.stop_reason.get() or "the run ended first"
    not_begun: Outcome = {"state": "not-begun", "phase": None, "reason": stopped, "extent": "untouched"}
    for name in (name for wave in run.store.waves.read() for name in wave):
        progress = run.store.progress.get(name)
        if progress and (progress.has_begun or progress.ending == "failed"):  # a failure is followed by a new look
            assessment.add(name, progress.node_afterwards(run.store.work[name].scheduler_state))
            if name in assessment.plans:
                assessment.block(name, run.store.work[name].blockers)
            plan = hosts[name]["plan"]  # this and `predicted` stay as they were before the visit
            if run.info.scope.rolls_back:  # by its blocked steps a rollback fails, so it needs those that came later
                plan = [*plan, *_blocked_since(assessment.entries[name]["plan"], plan)]
            hosts[name] = {**hosts[name], **assessment.entries[name], "plan": plan, "changes": list(progress.changes)}
        hosts[name]["outcome"] = (progress and progress.outcome()) or not_begun.copy()
        if cost := measure((progress and progress.times) or run.store.work[name].times, now):
            hosts[name]["cost"] = cost
    return report


def conclude_trials(_task: Task, run: Run) -> StepResult:
    """Under --check, report again with what trying the plans has shown."""
    if not run.store.trials.names():
        return {}
    from .rehearsal import amend

    report = run.store.report.read()
    for name in run.store.trials.names():
        if results := run.store.trials[name].results:
            amend(report["hosts"][name], results)
    return _publish(run, report, keep=False, final=True)


def _blocked_since(now: list[Step], planned: list[Step]) -> list[Step]:
    known = {(step["action"], step["device"]) for step in planned if step["blocked"]}
    return [step for step in now if step["blocked"] and (step["action"], step["device"]) not in known]


def _publish(run: Run, draft: Draft, keep: bool, final: bool, last: previous.Previous | None = None) -> StepResult:
    settings = run.settings
    today = datetime.datetime.now().astimezone().date()
    report = document.conclude(draft, run.knowledge.age(today), settings.fail_on or "error", settings.max_unreachable)
    if keep:
        run.store.report.write(report)
    last = last or _previous(run)
    if keep:
        _kept_previous(run).write(last)
    report["news"] = previous.news(last, report)
    run.store.failures.clear()
    for name in report["offenders"]:
        run.store.failures[name] = summary.failure(report["hosts"][name], report["mode"])
    if settings.advisory:
        from ..reports import answers

        report["answers"] = answers.of(report, run.knowledge, settings.advisory)
    view = View(report)
    contents = publishing.render(view, settings.report_formats)
    publishing.write(contents, settings.report_dir)
    if "run" in report:
        from ..reports import kept_runs

        kept_runs.keep(contents, settings.report_dir, report["run"], settings.keep_runs)
    leave_summary(run, summary.lines(view, publishing.location(contents, settings.report_dir)), final)
    return outputs.announce(run, report) if final else {}


def _kept_previous(run: Run) -> Cell[previous.Previous]:
    return Cell(run.store.folder, "previous report")


def _previous(run: Run) -> previous.Previous:
    """A run that reports again, after its rollout or its next batch, is not compared with its own first report."""
    return _kept_previous(run).get() or previous.read(run.settings)


def leave_summary(run: Run, lines: list[summary.Line], final: bool) -> None:
    run.store.summary.write(lines)
    if final and not run.store.has_callback.get():  # else it is shown last, after Ansible's recap
        show(lines)
