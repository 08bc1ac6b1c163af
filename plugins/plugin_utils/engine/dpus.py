"""Cards that run an operating system of their own: how their changes are activated, and what a restart does to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..model import history
from ..model.changes import POWER_CYCLE, REBOOT, RESET, Change
from ..model.context import HostContext, card_of
from ..parsing.rollout_values import DPU
from . import outage, returning

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter
    from ...module_utils.model.words import ActivationKind

_CONSENT = f"fabric_reboot_consent: [{DPU}]"
_CUT_OFF = "which stops the services on it and all traffic through it"
_WAYS = {
    RESET: "a reset of the card, which restarts its own system",
    REBOOT: "a shutdown of the card's own system and then a reboot of the host",
}


def _cards(host: HostContext) -> list[Adapter]:
    """A card whose mode is unknown may be running a system too."""
    return [card for card in host.adapters if (dpu := card.get("dpu")) and dpu["mode"] != "nic"]


def _is_cycled_by_us(host: HostContext) -> bool:
    """A site's own power-cycle tasks look after the card's system themselves, and may need it running."""
    return host.has_bmc and not host.policy.power_cycle_tasks


def _has_consent(host: HostContext) -> bool:
    """To the orderly ways. The power of a running system is cut only with the role itself."""
    return DPU in host.policy.reboot_consent or _is_cycled_by_us(host)


def shutdown_blocker(host: HostContext, card: Adapter, drained: bool) -> str | None:
    """Say why this host cannot have the card's system off before it restarts."""
    dpu = card.get("dpu")
    if dpu and dpu["os_state"] == "off":
        return None
    if dpu and dpu["trust"] == "restricted":
        return "the card restricts this host"
    if not dpu or dpu["can_shut_down"] is None:
        return "the card did not tell its mode, or how it can be reset"
    if not dpu["can_shut_down"]:
        return "the card does not offer that, or the host's firmware tools are too old for it (4.31 is not)"
    if not host.facts["usage"]:
        return "it is not known what uses the card"
    if uses := outage.lasting_uses(host, card["device"], drained):
        return f"that would cut off {'; '.join(use['detail'] for use in uses)}"
    failed = any(one["action"] == "shutdown" and one["failed"] for one in host.entries_of_this_boot(card["device"]))
    return "that has failed since the last boot" if failed and not host.policy.forget_failures else None


def _card_to_spare(host: HostContext, change: Change, changes: Sequence[Change]) -> Adapter | None:
    """Return the change's card, if only its DPU mode calls for a power cycle."""
    card = card_of(host.facts, change.device)
    if not (card and card.get("dpu") and change.lighter and change.activation == POWER_CYCLE):
        return None
    return None if None in _lighter_kinds(card, changes) else card


def _lighter_kinds(card: Adapter, changes: Sequence[Change]) -> set[ActivationKind | None]:
    return {one.lighter for one in changes if one.device == card["device"] and one.activation == POWER_CYCLE}


def _open_way(
    host: HostContext, card: Adapter, changes: Sequence[Change], drained: bool, may_reset: bool
) -> ActivationKind | None:
    dpu = card["dpu"]
    suffices = may_reset and REBOOT not in _lighter_kinds(card, changes)
    if suffices and dpu and dpu["can_reset"] and not outage.reset_blocker(host, card, drained):
        return RESET
    return None if shutdown_blocker(host, card, drained) else REBOOT


def lightest(host: HostContext, change: Change, changes: Sequence[Change], drained: bool, may_reset: bool) -> Change:
    """Spare a change its power cycle, where the card can do without and the site consents. `changes` are waiting."""
    card = _card_to_spare(host, change, changes)
    if not card:
        return change
    kind = _open_way(host, card, changes, drained, may_reset)
    if kind and _has_consent(host):
        return replace(change, activation=kind, note=f"It is loaded by {_WAYS[kind]}.")
    return replace(change, note=f"{change.note} {_advice(host, card, changes, drained)}")


def _advice(host: HostContext, card: Adapter, changes: Sequence[Change], drained: bool) -> str:
    """Name the least that would spare the card its power cycle."""
    activate = host.policy.activate
    kind = _open_way(host, card, changes, drained, may_reset=activate != "reboot")
    kind = kind or _open_way(host, card, changes, drained, may_reset=True)
    if not kind:
        return f"The host cannot shut the card's system down: {shutdown_blocker(host, card, drained)}."
    lacking = [] if _has_consent(host) else [_CONSENT]
    lacking += [] if activate in ("auto", kind) else ["fabric_activate: auto"]
    when = f"With {' and '.join(lacking)}" if lacking else "Once the host needs no reboot"
    return f"{when}, a rollout needs no power cycle for it, and uses {_WAYS[kind]}."


def left_off(host: HostContext) -> list[str]:
    """Name the cards whose systems went off in an outage whose restart never came. It is due, whatever the policy."""
    earlier = returning.outage_of(host)
    before = earlier.before if earlier and earlier.disturbed else None
    if not before or before["boot_id"] != host.system["boot_id"]:
        return []
    off = (card["device"] for card in _cards(host) if (dpu := card["dpu"]) and dpu["os_state"] == "off")
    return [device for device in off if device in before.get("dpus", ())]


def to_shut_down(host: HostContext, kind: str, changes: Sequence[Change], drained: bool) -> list[str]:
    """Name the cards whose systems must be off before this restart. Any other reboot leaves them running."""
    is_for_one = any(one.lighter and one.activation == REBOOT and not one.blocked for one in changes)
    if not (_is_cycled_by_us(host) if kind == POWER_CYCLE else kind == REBOOT and is_for_one):
        return []
    return [card["device"] for card in _cards(host) if not shutdown_blocker(host, card, drained)]


def _cut_while_running(host: HostContext, kind: str, drained: bool) -> list[str]:
    cards = _cards(host) if kind == POWER_CYCLE and _is_cycled_by_us(host) else []
    return [
        f"The system on {card['device']} would lose power while it runs. The host cannot shut it down: {blocker}."
        for card in cards
        if (blocker := shutdown_blocker(host, card, drained))
    ]


def restart_blocker(host: HostContext, kind: str, drained: bool) -> str | None:
    cut = _cut_while_running(host, kind, drained)
    if not cut or DPU in host.policy.reboot_consent:
        return None
    return f"{' '.join(cut)} Shut it down by hand and power-cycle the host, or consent with {_CONSENT}."


def _ways_out(host: HostContext, blocked: str, changes: Sequence[Change], drained: bool) -> list[str]:
    untried = (one for one in changes if not history.failed_restarts(host, one))
    cards = [card for one in untried if (card := _card_to_spare(host, one, changes))]
    # The blocker may say already why a system cannot be shut down.
    return list(
        dict.fromkeys(
            _advice(host, card, changes, drained)
            for card in cards
            if card["device"] not in blocked or _open_way(host, card, changes, drained, may_reset=True)
        )
    )


def described(host: HostContext, step: Change, changes: Sequence[Change], drained: bool) -> Change:
    """Add to an activation what it does to the cards' systems. `changes` are waiting."""
    if step.activation == RESET:
        stopped = [card["device"] for card in _cards(host) if card["device"] == step.device]
        notes = [f"It restarts the system on {step.device}, {_CUT_OFF}."] if stopped else []
    else:
        stopped = to_shut_down(host, step.activation, changes, drained)
        off = left_off(host)
        notes = [f"It first shuts down the system on {device}, {_CUT_OFF}." for device in stopped if device not in off]
        notes += [f"It starts the system on {device}, which an earlier run left off." for device in off]
        notes += _cut_while_running(host, step.activation, drained)
    if step.activation == POWER_CYCLE and step.blocked:
        step = replace(step, blocked=" ".join([step.blocked, *_ways_out(host, step.blocked, changes, drained)]))
    if step.activation == POWER_CYCLE and _is_cycled_by_us(host) and (excluded := host.facts["excluded"]):
        notes.append(f"The excluded {', '.join(excluded)} lose power too. A DPU among them is not shut down first.")
    step = replace(step, note=" ".join(filter(None, (step.note, *notes))))
    return replace(step, details={**step.details, "stops_dpus": stopped}) if stopped else step
