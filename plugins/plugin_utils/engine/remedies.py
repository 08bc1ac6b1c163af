"""Making a host's remedies agree with one another and with its plan.

A check sees one fault, and advises as if there were no other. Here each card gets one firmware version, and no
remedy asks for a reset or reboot that the plan would refuse.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..model import vendors
from ..model.advice import Activate, Flash, Proposal
from ..model.changes import ACTIVATIONS, ORDERS, POWER_CYCLE, REBOOT, RESET, Change
from ..model.context import HostContext, card_of
from ..model.findings import Finding
from ..resources.registry import MANAGED
from . import activation, outage

if TYPE_CHECKING:
    from ...module_utils.model.words import ActivationKind
    from ..parsing.values import Version
    from .planner import Plan

_DRAINING = "The node is draining. The next rollout activates it once its jobs have ended."


def reconcile(host: HostContext, findings: Sequence[Finding], plan: Plan) -> list[Finding]:
    """Return the same findings, with other remedies where needed."""
    if not any(found.advice for found in findings):
        return list(findings)
    return list(map(_Reconciler(host, findings, plan).revised, findings))


class _Reconciler:
    def __init__(self, host: HostContext, findings: Sequence[Finding], plan: Plan) -> None:
        self._host, self._plan = host, plan
        self._changes = {change.subject: change for change in reversed(plan.changes)}
        self._planned_host = host
        for resource in MANAGED:
            own = [change for change in plan.changes if change.action == resource.name]
            self._planned_host = resource.upcoming(self._planned_host, own)
        demands: dict[str | None, list[Flash]] = {}
        for found in findings:
            if isinstance(found.advice, Flash):
                demands.setdefault(found.device, []).extend([] if found.waived else [found.advice])
        self._demands = demands
        self._proposals: dict[str | None, Proposal | None] = {}

    def revised(self, found: Finding) -> Finding:
        if isinstance(found.advice, Flash):
            return replace(found, remedy=self._flashing(found, found.advice))
        if isinstance(found.advice, Activate):
            return self._activating(found, found.advice)
        return found

    def _proposal(self, device: str | None, advice: Flash) -> Proposal | None:
        if device not in self._proposals:
            asked = {one.version for one in self._demands[device] if one.version and not one.otherwise}
            self._proposals[device] = advice.propose(self._planned_host, asked) if asked else None
        return self._proposals[device]

    def _flashing(self, found: Finding, advice: Flash) -> str:
        card = card_of(self._host.facts, found.device)
        running = vendors.version(card, card["firmware"]["running"]) if card else None
        if running and self._planned_host is not self._host and advice.cures(self._planned_host, running):
            return "The driver that the host is to run next cures this."
        change, best = self._changes.get((advice.action, found.device)), self._proposal(found.device, advice)
        planned = vendors.version(card, change.new) if card and change else None
        target = planned or advice.pin or (best.version if best else None)
        if not target:
            return found.remedy
        if advice.cures(self._planned_host, target):
            remedy = self._curing(found, advice, target, change)
        elif advice.otherwise:
            return advice.otherwise
        else:
            is_cure = best and advice.cures(self._planned_host, best.version)
            remedy = _uncured(advice, target, best.version if best and is_cure else advice.version)
        return f"{remedy} {best.conflict}" if best and best.conflict else remedy

    def _curing(self, found: Finding, advice: Flash, target: Version, change: Change | None) -> str:
        card = card_of(self._host.facts, found.device)
        if change and change.stored:
            return f"{target} is stored. {self._activation(found.device, change.activation, change)[0]}"
        if card and card["firmware"]["stored"] == str(target):
            return f"{target} is stored, and firmware-pending says how to load it."
        is_agreed = all(one.version == target and not one.otherwise for one in self._demands[found.device])
        if is_agreed and advice.version == target and not (change or advice.pin):
            return found.remedy
        remedy = advice.format_remedy(str(target))
        return f"{remedy} The plan says what blocks that." if change and change.blocked else remedy

    def _activating(self, found: Finding, advice: Activate) -> Finding:
        change = self._changes.get((advice.action, found.device))
        if change and not (change.stored or change.blocked) and change.activation != "none":
            return replace(found, remedy=f"Do not load it yet. Run compliance.yml, which first stores {change.new}.")
        stored = change if change and change.stored else None
        kind = max(advice.kind, stored.activation if stored else advice.kind, key=ACTIVATIONS.index)
        remedy, reason = self._activation(found.device, kind, stored)
        if remedy == ORDERS[advice.kind]:  # the check's own words say the same, and more
            return found
        return replace(found, remedy=remedy, evidence=(*found.evidence, *filter(None, [reason])))

    def _activation(self, device: str | None, kind: ActivationKind, change: Change | None) -> tuple[str, str | None]:
        """Say how to load what is stored, and why not by a reset. That reason is peculiar to the host."""
        host, card = self._host, card_of(self._host.facts, device)
        if change and change.blocked:
            return f"The plan does not load it: {change.blocked}", None
        if change and self._plan.left_draining == "drained" and self._plan.to_activate():
            return _DRAINING, None
        if change and change.lighter and change.activation != POWER_CYCLE:  # by hand, a reboot would not do
            return f"Run compliance.yml. {change.note}", None
        # Whoever follows the advice has made none of the planned changes.
        made = [one for one in self._plan.changes if one.stored or one.blocked]
        no_restart = activation.resource_blocker(host, None, made)
        no_reset = outage.reset_blocker(host, card, drained=False) if card else None
        if kind == RESET and not activation.resource_blocker(host, device, made):
            if not host.facts["usage"] and not (change or no_restart):
                return "Reboot the host, or reset the card if you know that nothing uses it.", None
            if not no_reset:
                return f"Reset the card. Do not reboot the host: {no_restart}" if no_restart else ORDERS[RESET], None
        if no_restart:
            return f"Do not restart the host{' or reset the card' if card else ''} yet: {no_restart}", no_reset
        remedy = ORDERS[POWER_CYCLE if kind == POWER_CYCLE else REBOOT]
        is_escalated = kind == RESET or bool(change and "reset_cuts_off" in change.details)
        if no_reset and is_escalated:
            return f"{remedy} Do not reset the card live.", no_reset
        return remedy, None


def _uncured(advice: Flash, target: Version, cure: Version | None) -> str:
    other = f"such as {cure}" if cure else "that does"
    if target == advice.pin:
        return f"fabric_firmware pins {target}, which does not cure this. Pin a version {other}, or waive this."
    return f"The card is to get {target}, which does not cure this. Pin a version {other}, or waive this."
