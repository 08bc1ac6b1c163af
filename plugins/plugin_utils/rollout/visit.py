"""The beginning and the end of a host's visit: lease it, stage its changes, and release it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ..engine import node_faults, returning, reviewed, stored, verification
from ..engine.planner import Plan
from ..model import history, undoing
from ..model.changes import ACTIVATIONS, DRAINED, EARLY, POWER_CYCLE
from ..model.step_text import format_step
from ..model.target import ConnectionLost
from ..store.progress import Phase
from . import admission, draining, drains, gate, power, staging
from .host import Deferred, HostRollout
from .phases import Event, advance, must_hold

if TYPE_CHECKING:
    from ...module_utils.model.journal_entries import RolloutNote
    from ..model.context import HostContext
    from ..model.report import Extent
    from ..model.step_results import StepResult

_NOT_REVIEWED = "It needs a power cycle, which fabric_plan lacks. Review the plan again with --check."
_EXPLANATIONS = {
    "staged": "its changes are stored, and wait for their activation",
    "untouched": "nothing was left to do by its turn: the host or its cards have changed",
}


def stage(host: HostRollout) -> StepResult:
    """Make the changes that interrupt nothing, and say whether an outage is to follow."""
    run = host.run
    if not gate.may_begin(run, host.name):
        return {"outage": False, "turns_waited": gate.turns_waited(run, host.name)}
    if reason := gate.called_off(run, host.name):
        raise Deferred(f"the rollout has stopped: {reason}")
    if admission.is_late(run.settings, host.clock.time()):
        raise Deferred(admission.DEADLINE_PASSED)
    if draining.is_still_draining(host):
        host.advance(Event.STAGE)
        draining.leave_draining(host)
        host.end(Event.DEFER, host.progress.reason)
        return {"outage": False}
    host.enter(Event.STAGE, "staging")
    host.renew_lease()
    # The fleet's plan may be hours old, and another run may have been here since.
    draining.require_no_interruption(host)
    plan = host.plan(host.observe())
    new = reviewed.departure(plan.steps(), host.work.steps) or reviewed.newly_blocked(plan.steps(), host.work.steps)
    if new:
        raise Deferred(f"its plan has changed since the run began ({new.rstrip('.')})")
    _make(host, plan)
    if not plan.needs_outage or host.progress.only_waits:
        return {"outage": False}
    context = host.last_seen()
    staged = host.observe(stored.TOPICS) if plan.to_activate() else None
    plan = _as_the_flash_asked(host, plan, staged) if staged else plan
    if not plan.needs_outage:
        return {"outage": False}
    _open_outage(host, plan, context, staged)
    return {
        "outage": True,
        "scheduler_host": host.node.delegate if host.node else host.name,
        "before_tasks": str(host.policy.before_tasks or "") if plan.to_activate() else "",
        "after_tasks": str(host.policy.after_tasks or ""),
        **power.late_check(host),
    }


def _make(host: HostRollout, plan: Plan) -> None:
    scope = host.run.info.scope
    # A role has no outage to wait for, so it installs at once what the rollout would install in one.
    changes = plan.to_make(EARLY) if scope.activates else plan.to_make(EARLY, DRAINED)
    if scope.rolls_back and plan.changes:
        host.append_journal(undoing.notes(host.last_seen(), plan.changes))
    staging.prefetch(host, [change for change in plan.changes if change not in changes])
    if changes and host.progress.prefetched:  # a download takes minutes
        draining.require_no_interruption(host)
    staging.make(host, changes)


def _as_the_flash_asked(host: HostRollout, plan: Plan, staged: HostContext) -> Plan:
    """A card can ask for more than was planned. If the site does not consent to that, the host is not drained.

    That goes for a stored image too: its flash may have outlived an earlier run, and been picked up only now.
    """
    planned = {burn.subject: ACTIVATIONS.index(burn.activation) for burn in plan.burns()}
    now = host.plan(staged) if planned else plan
    burns = (burn for burn in now.burns() if burn.stored and burn.subject in planned)
    if not any(ACTIVATIONS.index(burn.activation) > planned[burn.subject] for burn in burns):
        return plan
    steps = now.activations
    if host.run.store.reviewed.get() is not None and _cycles_power(now) and not _cycles_power(plan):
        steps = [replace(step, blocked=step.blocked or _NOT_REVIEWED) for step in steps]
    if blocker := next((step.blocked for step in steps if step.blocked), None):
        host.save(replace(host.progress, reason=f"The flash asked for more than was planned. {blocker.rstrip('.')}"))
    return replace(plan, activations=steps, resume=now.resume)


def _cycles_power(plan: Plan) -> bool:
    return any(step.activation == POWER_CYCLE for step in plan.to_activate())


def _purpose(plan: Plan) -> str | None:
    """The reason of the drain. A later run knows it by its first words, and the scheduler's users read the rest."""
    how = ", ".join(dict.fromkeys(format_step(step.step()) for step in plan.to_activate()))
    changes = (f"{one.action} {one.new}" if one.is_burn and one.new else one.action for one in plan.activated())
    what = ", ".join(dict.fromkeys(changes))
    return f"{how} for {what}" if what else how or None


def _open_outage(host: HostRollout, plan: Plan, context: HostContext, staged: HostContext | None) -> None:
    """Journal what the host has, before the drain: a run that is killed from here on leaves a trace to follow."""
    outage, binding = returning.outage_of(context), returning.binding_outage(context)
    disturbed, journalled = bool(outage and outage.disturbed), history.open_outage(context)
    present = node_faults.noted(verification.baseline(context, plan.changes), context.scheduler_state)
    baseline = (binding and binding.before) or present
    was_pending = journalled.pending if journalled and not context.policy.forget_failures else None
    if not (binding and journalled and journalled.disturbed):
        note = host.outage_note(baseline)
        if staged and was_pending is None:
            note["pending"] = stored.pending(staged)
        host.append_journal([note, {"action": "activate"}] if disturbed else [note])
    purpose = _purpose(plan)
    progress = replace(host.progress, baseline=baseline, purpose=purpose, activated=binding.tried if binding else [])
    progress = replace(progress, lifts_drain=bool(plan.left_draining and not (purpose or disturbed)))
    if staged:
        expected = stored.expected(context, plan.burns(), staged, host.plan(staged).changes)
        strays = binding.strays if binding else []
        if was_pending is not None and not progress.activated:  # new firmware may show other settings
            strays = stored.strays_since(strays, was_pending, staged)
        progress = replace(progress, stored=replace(expected, strays=strays))
    host.save(advance(progress, Event.REOPEN_OUTAGE if disturbed else Event.OPEN_OUTAGE))


def finish(host: HostRollout) -> StepResult:
    if not host.progress.leased:
        return {}
    released = advance(host.progress, Event.RELEASE)  # first, so that a visit which is not over keeps its lease
    is_back = released.is_back
    notes = [history.note("returned", released.activated)] if is_back else []
    if released.left_draining and released.baseline:
        notes = [{**host.outage_note(released.baseline), "left_draining": True}]
    host.release_lease(notes)
    host.advance(Event.RELEASE)
    if is_back:
        with suppress(OSError):
            host.run.restart_note(host.name).unlink()
            host.run.restart_note(host.name).parent.rmdir()
    context = host.observe()
    if not host.progress.ending:
        left = host.plan(context)
        host.save(replace(host.progress, extent=_extent(host, left)))
        host.end(Event.FINISH, host.progress.reason)
        host.save(replace(host.progress, reason=host.progress.reason or _EXPLANATIONS.get(host.progress.extent)))
    return {}


def _extent(host: HostRollout, left: Plan) -> Extent:
    """Tell how far a host has come, from what was made and from the plan that it has now."""
    made = {(step["action"], step["device"]) for step in host.progress.changes}
    if not made:
        return "untouched"
    if not left.changes and (host.progress.is_back or not left.resume):
        return "finished"
    in_effect = made - {change.subject for change in left.changes}
    return "partial" if in_effect else "staged"


def fail(host: HostRollout, reason: str) -> StepResult:
    """Record a failure, on the host too if it still answers."""
    host.end(Event.FAIL, reason)
    drains.forget(host.run.store, host.name)
    host.run.store.failures[host.name] = reason
    with suppress(FabricError, ConnectionLost):
        if host.progress.leased:
            host.release_lease(_last_notes(host, reason))
    with suppress(FabricError, ConnectionLost):
        host.observe()
    return {}


def _has_new_errors(host: HostRollout) -> bool:
    before, is_seen = host.progress.baseline, host.run.store.observations[host.name].facts
    return bool(before and is_seen and verification.worsened(host.last_seen(), before))


def _last_notes(host: HostRollout, reason: str) -> list[RolloutNote]:
    progress = host.progress
    if must_hold(progress):
        by_traffic = progress.phase is Phase.TESTING_TRAFFIC
        by_errors, strays = not by_traffic and _has_new_errors(host), list(progress.strays)
        return [
            {"action": "held", "reason": reason, "by_traffic": by_traffic, "by_errors": by_errors, "strays": strays}
        ]
    return [history.note("returned", progress.activated)] if progress.phase is Phase.RESUMED else []
