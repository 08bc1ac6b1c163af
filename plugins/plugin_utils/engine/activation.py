"""One activation for all of a host's changes: the lightest that suffices, as far as the site consents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..checks import rules
from ..model import history, vendors
from ..model.changes import ACTIVATE, ACTIVATIONS, DRAIN, NONE, POWER_CYCLE, REBOOT, RESET, Change
from ..model.context import HostContext, card_of
from ..model.findings import Finding
from ..resources.registry import MANAGED
from . import outage

if TYPE_CHECKING:
    from ...module_utils.model.words import ActivationKind


def _has_dpu(host: HostContext) -> bool:
    """Other hosts need not compile the code for them."""
    return any(card.get("dpu") for card in host.adapters)


def lightened(host: HostContext, changes: list[Change], drained: bool) -> list[Change]:
    """Give each change of a DPU the lightest way that is open to it. A host that reboots anyway resets no DPU."""
    if not _has_dpu(host):
        return changes
    from . import dpus

    def lightest(may_reset: bool) -> list[Change]:
        return [dpus.lightest(host, change, waiting(changes), drained, may_reset) for change in changes]

    light = lightest(may_reset=host.policy.activate != "reboot")
    reboots = any(escalated(host, change, drained).activation == REBOOT for change in waiting(light))
    reboots = reboots or bool(dpus.left_off(host))
    return lightest(may_reset=False) if reboots and host.policy.activate == "auto" else light


def escalated(host: HostContext, change: Change, drained: bool) -> Change:
    """Give a change the activation that it needs on this host as it is now."""
    tried = history.failed_restarts(host, change) if change.stored else set()
    if has_failed(change, tried):
        if change.device and POWER_CYCLE not in tried:
            return replace(change, activation=POWER_CYCLE, note="A reboot did not activate it. Power-cycle the host.")
        reason = "It did not take effect when the host restarted, and another restart would not help."
        return replace(change, blocked=change.blocked or reason)
    adapter = card_of(host.facts, change.device)
    if change.drops_link and adapter and (cut := outage.lasting_uses(host, adapter["device"], drained)):
        reason = f"The link would drop under: {'; '.join(use['detail'] for use in cut)}."
        return replace(change, activation=REBOOT, note=f"{reason} So the change is made right before a reboot.")
    if change.activation != RESET or not adapter:
        return change
    cut_off = [use["detail"] for use in outage.uses(host, adapter["device"])]
    change = replace(change, details={**change.details, "reset_cuts_off": cut_off})
    blocker = outage.reset_blocker(host, adapter, drained)
    return replace(change, activation=REBOOT, note=f"{blocker} Reboot the host.") if blocker else change


def has_failed(change: Change, tried: set[str]) -> bool:
    return POWER_CYCLE in tried if change.activation == POWER_CYCLE else bool(tried) and change.activation != NONE


def failures(host: HostContext, changes: Sequence[Change]) -> list[Finding]:
    return [
        rules.ACTIVATION_FAILED.finding(
            change.device,
            f"The {change.action} change to {change.new} was stored, and is not in effect after a restart.",
            "Find out why; a card may need a power cycle. To let a run try again, set fabric_forget_failures once.",
            expected=change.new,
            actual=change.old,
        )
        for change in changes
        if change.stored and has_failed(change, history.failed_restarts(host, change))
    ]


def waiting(changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.activation != NONE and not change.blocked]


def covered(activation: Change, changes: Sequence[Change]) -> list[Change]:
    """Return the changes that an activation puts into effect."""
    rank = ACTIVATIONS.index
    return [
        change
        for change in waiting(changes)
        if rank(change.activation) <= rank(activation.activation)
        and (change.activation == DRAIN or activation.device in (None, change.device))
    ]


def plan(host: HostContext, changes: Sequence[Change], drained: bool) -> list[Change]:
    """Return at most one restart that may go ahead, or else resets, or else a drain; and, as blocked, what may not."""
    needed = {change.activation for change in waiting(changes)}
    if not (_has_dpu(host) or (POWER_CYCLE in needed and host.facts["excluded"])):
        return _steps(host, needed, changes, drained)
    from . import dpus

    steps = _steps(host, needed | {REBOOT} if dpus.left_off(host) else needed, changes, drained)
    return [dpus.described(host, step, waiting(changes), drained) for step in steps]


def _steps(host: HostContext, needed: set[ActivationKind], changes: Sequence[Change], drained: bool) -> list[Change]:
    if host.policy.activate == "never" or not needed:
        return []
    if host.policy.activate == "reboot" and RESET in needed:
        needed = needed - {RESET} | {REBOOT}
    steps = []
    for kind in (POWER_CYCLE, REBOOT):
        if kind in needed:
            steps.append(_step(host, kind, None, changes, restart_blocker(host, kind, changes, drained)))
            if not steps[-1].blocked:
                return steps
    cards = dict.fromkeys(change.device for change in waiting(changes) if change.activation == RESET)
    for card in cards if RESET in needed else ():
        blocker = outage.outage_blocker(host) or resource_blocker(host, card, changes)
        steps.append(_step(host, RESET, card, changes, blocker))
    if DRAIN in needed and all(step.blocked for step in steps):
        steps.append(_step(host, DRAIN, None, changes, outage.outage_blocker(host)))
    return steps


def restart_blocker(host: HostContext, kind: str, changes: Sequence[Change], drained: bool) -> str | None:
    if host.policy.activate not in ("reboot", "auto"):
        return f"This needs a {kind}, and fabric_activate is {host.policy.activate}."
    if kind == POWER_CYCLE and not host.can_power_cycle:
        return "This needs a power cycle. Do it by hand, or set fabric_power or fabric_power_cycle_tasks."
    if _has_dpu(host):
        from . import dpus

        if blocker := dpus.restart_blocker(host, kind, drained):
            return blocker
    return outage.outage_blocker(host) or outage.reboot_blocker(host, drained) or resource_blocker(host, None, changes)


def resource_blocker(host: HostContext, card: str | None, changes: Sequence[Change]) -> str | None:
    return next(filter(None, (resource.activation_blocker(host, card, changes) for resource in MANAGED)), None)


def _step(
    host: HostContext, kind: ActivationKind, device: str | None, changes: Sequence[Change], blocked: str | None
) -> Change:
    step = Change(ACTIVATE, device, None, None, activation=kind, blocked=blocked)
    activated = covered(step, changes)
    *first, last = dict.fromkeys(change.action for change in activated) or [""]
    note = f"For the {', '.join(first)} and {last} changes." if first else f"For the {last} change."
    step = replace(step, note=note if last else None, details={"activates": [one.digest for one in activated]})
    others = [] if kind == DRAIN else _unplanned_images(host, device, changes)
    if not others:
        return step
    note = f"{step.note or ''} It also loads {', '.join(others)}.".lstrip()
    return replace(step, note=note, details={**step.details, "also_loads": others})


def _unplanned_images(host: HostContext, device: str | None, changes: Sequence[Change]) -> list[str]:
    burnt = {change.device for change in changes if change.is_burn and not change.blocked}
    return [
        f"{card['firmware']['stored']} on {card['device']}"
        for card in host.adapters
        if device in (None, card["device"]) and card["device"] not in burnt
        if vendors.is_pending(card)
    ]
