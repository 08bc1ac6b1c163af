"""The steps that talk to the scheduler: take a host out of service, and return it or hold it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ..engine import node_faults
from ..model.changes import IN_SERVICE, OUT_OF_SERVICE, RESUME, Change
from ..model.target import ConnectionLost
from ..store.progress import Drain, DrainEnd
from ..traffic import sharing
from . import drains, gate
from .host import Deferred, HostRollout
from .phases import Event, may_return, must_hold

if TYPE_CHECKING:
    from ...module_utils.model.results import NodeCondition, NodeResult
    from ...module_utils.model.words import NodeState
    from ..model.step_results import StepResult

_LONGEST_PAUSE = 10.0
_NAP = 0.25


def _mark(host: HostRollout, state: NodeState, reason: str) -> NodeResult | None:
    if not host.node:
        return None
    result = host.node.change(state, reason, 0)
    host.changed = host.changed or result["changed"]
    if state == "drained":
        host.saw_work(result["last_busy"])
    return result


def _interruption(state: NodeCondition | None) -> str | None:
    return state["interruption"].rstrip(".") if state and state["interruption"] else None


def look_up(host: HostRollout) -> StepResult:
    """Look at the node before its visit, where its scheduler is reached through another host."""
    if gate.may_begin(host.run, host.name):
        _look_up(host)
    return {}


def _look_up(host: HostRollout) -> None:
    try:
        host.look_up_node()
    except (FabricError, ConnectionLost) as error:
        # An outage must not begin on an unknown mark: it may be all that is left of an earlier hold.
        # A host that only stages may be one that is being installed, and has no scheduler yet.
        if host.work.visit.outage or host.work.scheduler_state:
            raise
        host.announce(f"it is not known what its scheduler has in store for it: {error}")


def require_no_interruption(host: HostRollout) -> None:
    """Defer a host that its scheduler may restart or switch off."""
    if host.node and host.node.delegate == host.name:
        _look_up(host)
    if reason := _interruption(host.work.scheduler_state):
        raise Deferred(reason)


def drain(host: HostRollout) -> StepResult:
    """Only mark the node, so that a whole wave stops taking jobs at once, however few forks there are."""
    if purpose := host.progress.purpose:
        host.enter(Event.DRAIN, "draining")
        if host.node and (marked := _mark(host, "drained", purpose)):
            now = host.clock.time()
            watched = Drain(host.node.siblings[0], purpose, now + host.policy.drain_timeout, marked["mark"], now)
            drains.begin(host.run.store, host.name, watched, marked, now)
    return {}


def is_still_draining(host: HostRollout) -> bool:
    """Tell whether a visit would only find that a node which was left draining must be left so again."""
    visit, state = host.work.visit, host.work.scheduler_state
    waits = host.policy.drain_timeout or (host.node and host.node.evicts)
    is_busy = state and state["busy"] and state["mark"]
    return bool(visit.draining and visit.keeps_draining and is_busy and not (waits or visit.stages))


def leave_draining(host: HostRollout) -> None:
    state = (host.run.store.latest_nodes.get() or {}).get(host.name) or host.work.scheduler_state
    reason = "it is left draining, and a later run activates it once its jobs have ended"
    host.save(replace(host.progress, reason=reason, left_draining=True, busy_until=state and state["busy_until"]))


def await_jobs(host: HostRollout) -> StepResult:
    if host.progress.lifts_drain:
        host.advance(Event.CALL_OFF)
        return {"empty": False}
    if host.progress.purpose and not _await_empty(host):
        host.advance(Event.FIND_BUSY)
        return {"empty": False}
    host.advance(Event.FIND_EMPTY)
    while sharing.is_reserved(host.run.store, host.name):  # it is a partner in another host's traffic test
        host.clock.sleep(_NAP)
    return {"empty": True}


def _await_empty(host: HostRollout) -> bool:
    """Return whether the host may be worked on. If not, its progress has the reason."""
    run, name, node = host.run, host.name, host.node
    while not (reason := gate.called_off(run, name)) and node and name in drains.watched(run.store):
        drains.take_a_turn(run, node, host.clock)
    if reason:
        if watched := drains.watched(run.store).get(name):
            host.saw_work(watched.last_busy)
        if node:
            drains.withdraw(run.store, name, node.siblings[0], host.clock)
        host.save(replace(host.progress, reason=f"the rollout has stopped: {reason}"))
        return False
    return not node or _take_end(host, run.store.drain_ends[name])


def _take_end(host: HostRollout, end: DrainEnd) -> bool:
    if end.failure:
        raise FabricError(end.failure)
    host.saw_work(end.last_busy)
    host.saw_work(end.answer["last_busy"] if end.answer else None)
    answer, progress = end.answer, host.progress
    if answer and answer["outcome"] != "busy":
        if progress.baseline and not progress.disturbed:
            host.save(replace(progress, baseline=node_faults.noted(progress.baseline, answer)))
        return True
    if not (answer and answer["mark"]) or answer["interruption"]:
        host.save(replace(progress, reason=_interruption(answer) or "somebody returned it to service during its drain"))
    elif host.policy.keeps_draining and not progress.disturbed:
        leave_draining(host)
    else:
        host.save(replace(progress, reason=f"its work outlasted fabric_drain_timeout ({answer['detail']})"))
    return False


def confirm(host: HostRollout) -> StepResult:
    """Look at the node once more. It may have waited long for a fork, or for the site's tasks."""
    if not (host.node and host.progress.purpose):
        return {}
    state = host.node.look_up()
    host.saw_work(host.clock.time() if state["busy"] else state["idle_since"])
    reason = _interruption(state)
    if state["busy"] or not state["mark"]:
        reason = "somebody returned it to service, or gave it work, after its drain"
    if reason and host.progress.is_restarting:
        raise FabricError(f"it was not restarted: {reason}")
    if reason:
        host.save(replace(host.progress, reason=reason))
        host.advance(Event.CALL_OFF)
    return {}


def resume(host: HostRollout) -> StepResult:
    if not may_return(host.progress):
        return {}
    host.enter(Event.RESUME, "returning to service")
    result = _await_return(host)
    # Our drain may lie under a pending reboot, and a host that is about to restart proves nothing.
    if result and result["interruption"] and (result["mark"] or host.progress.disturbed):
        host.save(replace(host.progress, reason=_interruption(result)))
        host.advance(Event.LEAVE_OUT)
        return {}
    host.advance(Event.FIND_RESUMED)
    if result and result["outcome"] == "left":
        host.save(replace(host.progress, still_drained=True))
    if not host.progress.purpose:
        state = "under somebody else's drain" if host.progress.still_drained else IN_SERVICE
        host.record_changes([Change(RESUME, None, OUT_OF_SERVICE, state)])
    if host.node:
        drains.refresh_order(host.run, host.node, host.clock)
    return {}


def _await_return(host: HostRollout) -> NodeResult | None:
    """Lift our mark, and fail a changed host that its scheduler does not take back. It may check the node only now."""
    clock = host.clock
    deadline, pause = clock.monotonic() + host.policy.settle_time, 0.5
    while True:
        result = _mark(host, "resumed", "")
        faults = node_faults.since(host.progress.baseline, result)
        if not (result and faults and host.progress.disturbed) or result["interruption"]:
            return result
        if not result["unready"] or clock.monotonic() >= deadline:
            raise FabricError(f"after its outage, {'; '.join(faults)}")
        clock.sleep(min(pause, max(deadline - clock.monotonic(), 0)))
        pause = min(pause * 2, _LONGEST_PAUSE)


def hold(host: HostRollout, reason: str) -> StepResult:
    """Keep a failed host out of service, with the reason where the scheduler's users see it."""
    gate.count_failure(host.run, host.name)
    if must_hold(host.progress):
        try:
            _mark(host, "held", reason)
        except (FabricError, ConnectionLost) as error:
            return {"msg": f"It keeps the reason of its drain: {error}"}
    return {}
