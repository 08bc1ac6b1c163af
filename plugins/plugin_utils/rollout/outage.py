"""The work on an empty host: activate its changes once, and verify it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from ...module_utils.base.errors import FabricError
from ..engine import activation, stored, verification
from ..engine.planner import Plan
from ..model import history, samples
from ..model.changes import ACTIVATED, DRAIN, DRAINED, EARLY, POWER_CYCLE, REBOOT, RESET, Change
from ..model.context import HostContext
from ..model.target import Applied, ConnectionLost
from ..store.progress import Phase
from . import dpus, staging
from .host import HostRollout
from .phases import Event, advance, may_return

if TYPE_CHECKING:
    from ...module_utils.model.results import ResetResult
    from ..model.step_results import StepResult

_LONGEST_PAUSE = 10.0


def activate(host: HostRollout) -> StepResult:
    """Reset cards, or say how the host is to be restarted. What uses it is looked at again, now that it is empty."""
    if not host.progress.purpose or host.progress.phase is Phase.CALLED_OFF:
        return {"restart": None}
    host.enter(Event.ACTIVATE, "activating")
    context = _renew_record(host, host.observe(stored.TOPICS))
    plan = host.plan(context, drained=True)
    _require_as_staged(host, context, plan)
    if plan.to_make(DRAINED):
        _journal_attempt(host, context, None, [])
        staging.make(host, plan.to_make(DRAINED))
        _note_own_work(host)
    steps = plan.to_activate()
    if not steps:
        waiting = (*plan.activations, *(change for change in plan.changes if change.phase == DRAINED))
        blocker = next((step.blocked for step in waiting if step.blocked), None)
        host.save(replace(host.progress, reason=blocker and blocker.rstrip(".")))
        return {"restart": None}
    if steps[0].activation == DRAIN:
        _journal_attempt(host, context, DRAIN, plan.activated())
        host.record_changes(steps)
        return {"restart": None}
    restart = _reset(host, context, plan) if steps[0].activation == RESET else steps[0]
    if not restart:
        return {"restart": None}
    _journal_attempt(host, context, restart.activation, activation.covered(restart, plan.changes))
    is_cold = restart.activation == POWER_CYCLE
    host.run.note_restart(host.name, *([POWER_CYCLE] if is_cold else []))
    host.enter(Event.RESTART, f"restarting by {restart.activation}")
    host.save(replace(host.progress, boot_before=context.system["boot_id"], restart=restart.step()))
    if is_cold and (bmc := host.run.bmc_of(host.name)):
        return {"restart": POWER_CYCLE, "bmc_host": bmc.via or host.name}
    tasks = host.policy.power_cycle_tasks if is_cold else host.policy.reboot_tasks
    return {"restart": restart.activation, "tasks": str(tasks or ""), "timeout": int(host.policy.reboot_timeout)}


def recheck(host: HostRollout) -> StepResult:
    """Look once more, right before a restart. A driver's package may have flashed a card, and a wave takes time."""
    context = host.observe(stored.TOPICS)
    plan = host.plan(context, drained=True)
    _require_as_staged(host, context, plan)
    if restart := host.progress.restart:
        dpus.shut_down(host, context, plan, restart)  # last, since only the restart undoes it
        host.save(replace(host.progress, changes=[*host.progress.changes, restart]))
        host.changed = True
    return {}


def _require_as_staged(host: HostRollout, context: HostContext, plan: Plan) -> None:
    staged = host.progress.stored or stored.Stored()
    if found := stored.differences(staged, context, plan.changes):
        host.save(replace(host.progress, strays=[*staged.strays, *stored.strays(staged, context)]))
        raise FabricError(f"it has changed since it was staged, so that was not activated: {'; '.join(found)}")


def _note_own_work(host: HostRollout) -> None:
    if host.progress.stored:
        host.save(replace(host.progress, stored=host.progress.stored.after_own_work()))


def _renew_record(host: HostRollout, context: HostContext) -> HostContext:
    """Journal the outage anew if mounts went with the jobs, or if the journal was lost during the drain."""
    before, disturbed = host.progress.baseline, host.progress.disturbed
    if not before:
        return context
    baseline = before if disturbed else verification.without_mounts_of_jobs(context, before)
    journalled = history.open_outage(context)
    if journalled and journalled.before == baseline:
        return context
    host.save(replace(host.progress, baseline=baseline))
    note = host.outage_note(baseline)
    host.append_journal([note, history.note("activate", host.progress.activated)] if disturbed else [note])
    return context if journalled and journalled.before else host.observe(stored.TOPICS)


def _journal_attempt(host: HostRollout, context: HostContext, method: str | None, changes: Sequence[Change]) -> None:
    """Write down what is about to be tried, so that no later run tries it again and again."""
    attempts = [history.Attempt.of(change) for change in changes]
    host.append_journal([history.note("activate", attempts, method)])
    before = host.progress.baseline
    if before:  # what the links counted while the jobs ended is not the change's doing
        before = {**before, "counters": samples.take(context.facts)}
    host.save(advance(replace(host.progress, activated=attempts, baseline=before), Event.DISTURB))


def _reset(host: HostRollout, context: HostContext, plan: Plan) -> Change | None:
    """Reset the cards. Return the reboot that is to follow if one of them declines or fails, and the site consents."""
    steps, changes = plan.to_activate(), plan.activated()
    _journal_attempt(host, context, RESET, changes)
    devices = [step.device for step in steps]
    options = {"devices": devices, "allow_disruption": True, "journal": not host.target.stateless}
    of_dpus = {change.device for change in changes if change.lighter}
    slow = {"restart_dpu": True, "timeout": host.policy.reboot_timeout} if of_dpus else {}
    answer = host.target.run_module("hca_reset", {**options, **slow})
    if "cards" not in answer:
        raise FabricError(str(answer.get("msg") or "hca_reset gave no result"))
    result = cast("ResetResult", answer)
    left = {card["device"]: card for card in result["cards"] if card["outcome"] in ("left-pending", "failed")}
    host.record(Applied.of([], answer)._replace(made=[step for step in steps if step.device not in left]))
    if of_dpus & left.keys():  # the journal now rules the reset out, so the plan has the next way
        following = host.plan(host.observe(stored.TOPICS), drained=True).to_activate()
        if following and following[0].activation in (REBOOT, POWER_CYCLE):
            _note_own_work(host)
            return following[0]
    needs_reboot = any(card["needs"] == REBOOT for card in left.values())
    if needs_reboot and not activation.restart_blocker(context, REBOOT, plan.changes, drained=True):
        _note_own_work(host)
        details = steps[0].details.copy()
        details.pop("stops_dpus", None)  # this reboot leaves a DPU's system running
        return replace(steps[0], device=None, activation=REBOOT, note="A reset did not suffice.", details=details)
    if result.get("failed"):
        raise FabricError(result["msg"])
    activated = [history.Attempt.of(change) for change in changes if change.device not in left]
    reason = " ".join(card["msg"] for card in left.values()).rstrip(".") or None
    host.save(replace(host.progress, activated=activated, reason=reason))
    return None


def verify(host: HostRollout) -> StepResult:
    """Wait until the host runs what was activated, and has all back that it had."""
    if may_return(host.progress):  # its outage was called off in time
        return {}
    was_restarted, clock = host.progress.is_restarting, host.clock
    is_empty = was_restarted or host.progress.phase is Phase.ACTIVATING
    host.enter(Event.VERIFY, "verifying")
    context = _await_new_boot(host) if was_restarted else host.observe()
    deadline, pause = clock.monotonic() + host.policy.settle_time, 1.0
    plan = host.plan(context, drained=True)
    # What the activation has made possible, or has deleted.
    due_now = staging.volatile(plan.to_make(EARLY, DRAINED, ACTIVATED) if is_empty else plan.to_make(EARLY, ACTIVATED))
    others = [change for change in plan.changes if change not in due_now]
    if due_now and not _not_in_effect(host, replace(plan, changes=others)):
        staging.make(host, due_now)
        context = host.observe()
    has_said_why = False
    while problems := _problems(host, context):
        left = deadline - clock.monotonic()
        if left <= 0:
            raise FabricError("; ".join(problems))
        if pause == _LONGEST_PAUSE and not has_said_why:  # a short wait is usual, and not worth a line
            host.announce(f"waiting up to {left:.0f} s more: {'; '.join(problems)}")
            has_said_why = True
        clock.sleep(min(pause, left))
        pause = min(pause * 2, _LONGEST_PAUSE)
        context = host.observe()
    host.advance(Event.PASS)
    return {}


def _await_new_boot(host: HostRollout) -> HostContext:
    """A site's own restart tasks may return before the host has even gone."""
    deadline = host.clock.monotonic() + host.policy.reboot_timeout
    while True:
        try:
            context = host.observe()
            if context.system["boot_id"] != host.progress.boot_before or not context.system["boot_id"]:
                return context
            trouble = "it has not restarted"
        except (ConnectionLost, FabricError) as error:
            trouble = f"it has not come back ({error})"
        if host.clock.monotonic() >= deadline:
            raise FabricError(f"after fabric_reboot_timeout, {trouble}")
        host.clock.sleep(min(_LONGEST_PAUSE, host.policy.reboot_timeout / 20))
        host.target.reconnect()


def _not_in_effect(host: HostRollout, plan: Plan) -> list[str]:
    return verification.not_in_effect(plan.changes, host.progress.activated)


def _problems(host: HostRollout, context: HostContext) -> list[str]:
    undone = _not_in_effect(host, host.plan(context, drained=True))
    # Something may have come between the last look and the activation, or have flashed a card at boot.
    staged = host.progress.stored if host.progress.disturbed else None
    strays = stored.differences(staged.after_own_work(), context, []) if staged else []
    return list(dict.fromkeys([*undone, *verification.shortfalls(context, host.progress.baseline), *strays]))
