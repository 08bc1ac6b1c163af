"""A host's plan: its changes, the one activation that they need, and its return to service."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from ...module_utils.model.selection import selects
from ..checks import rules
from ..images.catalogue import Catalogue
from ..model import history
from ..model.changes import DRAIN, DRAINED, EARLY, Blockers, Change, Subject, Timing
from ..model.context import HostContext, card_of
from ..model.findings import Finding
from ..model.resource import PlanInputs
from ..resources.registry import MANAGEABLE, MANAGED, resource_of
from . import activation, returning

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter
    from ..model.card_settings import CardSettings
    from ..model.report import Step

_NO_DRAIN = "It is made only on a drained host, and this role drains none. Use compliance.yml, or the role rollout."
_NO_CONSENT_TO_DRAIN = "It is made only on a drained host. Set fabric_activate to reset, reboot or auto."
_NO_CONSENT_TO_REBOOT = "It is made only on a host that is then rebooted. Set fabric_activate to reboot or auto."


@dataclass(frozen=True)
class Scope:
    """What a run sets out to do. A role changes only its own part, and leaves activation to the rollout."""

    actions: Sequence[str]
    activates: bool = True
    rolls_back: bool = False
    only_lifts_drains: bool = False


@dataclass(frozen=True)
class Plan:
    changes: Sequence[Change]
    activations: Sequence[Change]
    resume: Change | None
    findings: Sequence[Finding]
    left_draining: Literal["drained", "resumed"] | None = None

    def steps(self) -> list[Step]:
        """Return the report's plan. What is stored already has no step but its activation."""
        to_make = [change for change in self.changes if change.blocked or not change.stored]
        return [change.step() for change in (*to_make, *self.activations, *filter(None, [self.resume]))]

    def pending(self) -> list[Step]:
        return [change.step() for change in self.changes if change.stored]

    def burns(self) -> list[Change]:
        """Return the changes that store a firmware image."""
        return [change for change in self.changes if change.is_burn]

    def to_make(self, *phases: Timing) -> list[Change]:
        return [change for change in self.changes if change.phase in phases and not (change.blocked or change.stored)]

    def to_activate(self) -> list[Change]:
        return [step for step in self.activations if not step.blocked]

    def activated(self) -> list[Change]:
        return [change for step in self.to_activate() for change in activation.covered(step, self.changes)]

    @property
    def is_out(self) -> bool:
        """A node that was left draining and has been resumed by hand must wait for a place again."""
        return self.resume is not None and self.left_draining != "resumed"

    @property
    def needs_outage(self) -> bool:
        return bool(self.to_activate() or (self.resume and not self.resume.blocked))


def make(host: HostContext, catalogue: Catalogue, scope: Scope, blockers: Blockers, drained: bool = False) -> Plan:
    wanted = list(_changes(host, catalogue, scope, blockers))
    if not scope.activates:
        wanted = [replace(one, blocked=one.blocked or _NO_DRAIN) if one.activation == DRAIN else one for one in wanted]
    wanted = activation.lightened(host, wanted, drained)
    at_activation = _with_former_vfs(host, wanted)
    changes = [activation.escalated(at_activation, change, drained) for change in wanted]
    plan = Plan(changes, [], None, activation.failures(host, wanted))
    if not scope.activates:
        return _with_requirements(plan)
    plan = replace(plan, activations=[] if scope.only_lifts_drains else activation.plan(host, changes, drained))
    if stranded := _stranded(plan):  # what follows them was planned for a state that is not coming
        return make(host, catalogue, scope, {**blockers, **stranded}, drained)
    plan = _with_requirements(plan)
    resume, findings = returning.plan(host, plan.changes, activates=bool(plan.to_activate()))
    if scope.rolls_back and host.adapters and not history.tells_changes(host, MANAGEABLE):
        findings.append(_no_record(host))
    resume = returning.only_lifting(host, resume) if scope.only_lifts_drains else resume
    left = returning.left_draining(host)
    return replace(plan, resume=resume, findings=[*plan.findings, *findings], left_draining=left)


def _with_former_vfs(host: HostContext, changes: Sequence[Change]) -> HostContext:
    """VFs that a rollback removes before the outage are no reason to reboot the host in place of a reset."""
    for change in changes:
        if change.undoes and change.governs_vfs and change.phase == EARLY and not change.blocked:
            host = resource_of(change.action).after_changes(host, [change])
    return host


def reboot_hazard(host: HostContext, plan: Plan) -> str | None:
    return next(filter(None, (resource.reboot_hazard(host, plan.changes) for resource in MANAGED)), None)


def fleet_blockers(hosts: Mapping[str, HostContext], plans: Mapping[str, Plan]) -> dict[str, dict[Subject, str]]:
    """Return, by host, the changes that clash with another host's state or plan."""
    changes = {name: plan.changes for name, plan in plans.items()}
    found: dict[str, dict[Subject, str]] = {}
    for resource in MANAGED:
        for name, blockers in resource.fleet_blockers(hosts, changes).items():
            found.setdefault(name, {}).update(blockers)
    return found


def _changes(host: HostContext, catalogue: Catalogue, scope: Scope, blockers: Blockers) -> Iterator[Change]:
    managed = set(scope.actions) & set(host.policy.manage)

    def settings_for(context: HostContext, card: Adapter) -> CardSettings:
        needed = (resource.firmware_settings(context, card) for resource in MANAGED if resource.name in managed)
        return {name: value for settings in needed for name, value in settings.items()}

    inputs = PlanInputs(catalogue, managed, settings_for)
    for resource in MANAGED:
        if scope.rolls_back:
            undone = resource.undo(host, inputs) if resource.name in host.policy.rollback else ()
            planned: Iterable[Change] = (replace(change, undoes=True) for change in undone)
        else:
            planned = resource.plan(host, inputs) if resource.is_planned(managed) else ()
        changes = [_with_blocker(host, change, blockers) for change in planned]
        for change in changes:
            resource_of(change.action)  # raises: nothing would apply it
        yield from changes
        host = host if scope.rolls_back else resource.upcoming(host, changes)
    if scope.rolls_back:
        from .rollback import of_absent_devices

        yield from of_absent_devices(host)


def _with_blocker(host: HostContext, change: Change, blockers: Blockers) -> Change:
    blocker = blockers.get(change.subject)
    adapter = card_of(host.facts, change.device)
    if adapter and any(selects(selector, adapter) is None for selector in host.policy.exclude):
        blocker = "fabric_exclude may name this card, by a value that could not be read."
    if host.scheduler_state and host.scheduler_state["interruption"]:
        blocker = host.scheduler_state["interruption"]
    if host.facts["journal"] is None:
        blocker = "The host's journal could not be read, so it is not known what earlier runs did."
    return replace(change, blocked=change.blocked or blocker)


def _stranded(plan: Plan) -> Blockers:
    """Block a change that is made only in an outage, if no outage will activate it."""
    reason = next((step.blocked for step in plan.activations if step.blocked), None)
    return {
        change.subject: reason or (_NO_CONSENT_TO_DRAIN if change.activation == DRAIN else _NO_CONSENT_TO_REBOOT)
        for change in plan.to_make(DRAINED)
        if change not in plan.activated()
    }


def _with_requirements(plan: Plan) -> Plan:
    """Block the changes that wait for another, which this run will not put into effect."""
    ready = {change.subject for change in plan.activated()}
    changes = [
        replace(change, blocked=change.blocked or change.requires.blocker)
        if change.requires and change.requires.subject not in ready
        else change
        for change in plan.changes
    ]
    return replace(plan, changes=changes)


def _no_record(host: HostContext) -> Finding:
    remedy = "give fabric_state_dir the folder of that run" if host.system["stateless"] else "restore its journal"
    return rules.JOURNAL_MISSING.finding(
        None,
        "The host's journal is missing or lacks a change, and what it does not tell is not rolled back.",
        f"If a rollout has changed the host, {remedy}, or pin the old version with allow_downgrade.",
    )
