"""A host that an earlier run left out of service: what is known of it, and on what evidence it returns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from ...module_utils.schedulers.interface import HELD, OURS, PREFIXES
from ...module_utils.schedulers.registry import SCHEDULERS
from ..checks import rules
from ..model import history
from ..model.changes import IN_SERVICE, OUT_OF_SERVICE, RESUME, Change
from ..model.context import HostContext
from ..model.findings import Finding
from ..model.history import Outage
from . import node_faults, verification

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import OutageBaseline

# A site's own play can set our mark too, with another reason, and journals no outage.
_DRAINED_BY_ROLLOUT = f"{PREFIXES[OURS]}activate by "
_ACCEPT = "To accept it as it is, set fabric_forget_failures once."


def outage_of(host: HostContext) -> Outage | None:
    """Return the host's open outage, by its journal and its mark. Either is enough, since a journal can be lost."""
    outage, state = history.open_outage(host), host.scheduler_state
    reason = (state.get("reason") or "") if state else ""
    if state and state["mark"] == HELD:
        outage = outage or Outage(None)
        failure = outage.failure or reason.removeprefix(PREFIXES[HELD]) or "no reason was given"
        return replace(outage, disturbed=True, failure=failure)
    if not outage:
        is_marked = state and state["mark"] == OURS and reason.startswith(_DRAINED_BY_ROLLOUT)
        return Outage(None, disturbed=True) if is_marked else None
    if outage.before and not (outage.disturbed or _is_in_service(host)):
        return _with_unrecorded_activation(host, outage, outage.before)
    return outage


def _with_unrecorded_activation(host: HostContext, outage: Outage, before: OutageBaseline) -> Outage:
    """The entry of an activation may be torn off, or somebody may have restarted the drained host."""
    if before["boot_id"] == host.system["boot_id"] and not verification.lost_links(host, before):
        return outage
    return replace(outage, before=verification.without_mounts_of_jobs(host, before), disturbed=True)


def _is_in_service(host: HostContext) -> bool:
    state = host.scheduler_state
    return bool(state and state["known"] and not state["mark"])


def _is_accepted(host: HostContext, outage: Outage) -> bool:
    """An administrator who resumes a held node takes it as it is."""
    return _is_in_service(host) and bool(outage.failure or not outage.before)


def binding_outage(host: HostContext) -> Outage | None:
    """Return an earlier outage whose verification the host has yet to pass, unless the site has let it off."""
    outage = outage_of(host)
    is_binding = outage and outage.disturbed and not (host.policy.forget_failures or _is_accepted(host, outage))
    return outage if is_binding else None


def left_draining(host: HostContext) -> Literal["drained", "resumed"] | None:
    """Tell what has become of a node that a run left draining, if nothing else has happened to it."""
    outage = outage_of(host)
    if not outage or outage.disturbed or not outage.left_draining:
        return None
    return "resumed" if _is_in_service(host) else "drained"


def only_lifting(host: HostContext, resume: Change | None) -> Change | None:
    """release.yml verifies nothing, so it leaves a host alone that has been changed."""
    outage = outage_of(host)
    if not (resume and outage and outage.disturbed):
        return resume
    reason = "Its drain guards a change that has not been verified. Run compliance.yml, or rollback.yml."
    return replace(resume, blocked=resume.blocked or reason)


def blocker(host: HostContext) -> str | None:
    """Say why this run cannot end the host's outage, whatever state the host is in."""
    outage, binding = outage_of(host), binding_outage(host)
    if binding and not binding.before:
        return _no_record(host)
    if binding and binding.needs_traffic and not host.policy.traffic:
        return f"It was held by the traffic test, which this run does not make. Set fabric_traffic. {_ACCEPT}"
    return _other_scheduler(host, outage) if outage else None


def _no_record(host: HostContext) -> str:
    lack = "cannot be read" if host.facts["journal"] is None else "does not say what it had before"
    remedy = "Restore the journal."
    if host.system["stateless"]:
        remedy = "The host is stateless: give fabric_state_dir the folder of the run that took it out."
    return f"It is out of service, and its journal {lack}, so it cannot be verified. {remedy} {_ACCEPT}"


def _other_scheduler(host: HostContext, outage: Outage) -> str | None:
    policy, usage = host.policy, host.facts["usage"]
    running = usage["schedulers"] if usage else []
    # Release 1.0.0 did not journal it, and took no node of a scheduler out without fabric_scheduler.
    drainer = outage.scheduler or (running[0] if running and policy.scheduler == "none" else None)
    is_gone = policy.forget_failures and not (drainer in SCHEDULERS and drainer in running)
    if drainer in (None, "none", policy.scheduler) or is_gone:
        return None
    return (
        f"An earlier run drained it through {drainer}, and with fabric_scheduler {policy.scheduler} it would stay "
        f"drained. Set fabric_scheduler to {drainer}."
    )


def plan(host: HostContext, changes: Sequence[Change], activates: bool) -> tuple[Change | None, list[Finding]]:
    """Return the step that brings the host back, and its finding. An activation may cure what it lacks."""
    outage = outage_of(host)
    if not outage and not (host.scheduler_state and host.scheduler_state["mark"] == OURS):
        return None, []
    resume = Change(RESUME, None, OUT_OF_SERVICE, IN_SERVICE, note="An earlier run left it out of service.")
    if not outage:
        return resume, []
    blocked = blocker(host)
    problems = "; ".join(_problems(host, changes)) if outage.failure and not blocked else ""
    findings = list(_findings(host, outage, problems, blocked))
    if problems and not activates:
        blocked = findings[0].message
    return replace(resume, blocked=blocked), findings


def _problems(host: HostContext, changes: Sequence[Change]) -> list[str]:
    binding = binding_outage(host)
    if not binding:
        return []
    undone = [change for change in changes if any(attempt.is_for(change) for attempt in binding.tried)]
    problems = verification.shortfalls(host, binding.before) + verification.not_in_effect(undone, binding.tried)
    return problems + node_faults.since(binding.before, host.scheduler_state)


def _findings(host: HostContext, outage: Outage, problems: str, blocked: str | None) -> Iterator[Finding]:
    if _is_accepted(host, outage) or (_is_in_service(host) and not outage.disturbed):
        return
    if outage.failure:
        yield rules.HOST_HELD.finding(
            None,
            f"The host failed in a rollout and is kept out of service: {(problems or outage.failure).rstrip('.')}.",
            blocked or f"Repair it and run compliance.yml, or use rollback.yml. {_ACCEPT}",
        )
    elif outage.left_draining and not (outage.disturbed or blocked):
        yield rules.HOST_DRAINING.finding(
            None,
            "A rollout has left the node draining. It takes no new jobs until a later run has activated its changes.",
            "Run compliance.yml again once its jobs have ended, or lift the drain with release.yml.",
        )
    else:
        yield rules.HOST_UNVERIFIED.finding(
            None,
            "A rollout began to take the host out of service, and has not verified and returned it.",
            blocked or "Unless that rollout is still going, run compliance.yml again.",
        )
