"""Whether a host may be taken out of service, a card reset, or the host rebooted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...module_utils.model import uses as card_uses
from ...module_utils.schedulers.registry import SCHEDULERS
from ..model.context import HostContext
from ..resources.registry import MANAGED
from . import returning

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter
    from ...module_utils.model.topic_facts import Use


_UNKNOWN_USE = "It is not known what runs on this host. Audit it live, or take a new snapshot."
# What a drain takes away. It is looked for again afterwards.
_WORKLOAD = ("process", "container")


def _drains(host: HostContext) -> bool:
    return host.policy.drains or bool(host.policy.before_tasks)


def uses(host: HostContext, device: str) -> list[Use]:
    """Return what a reset of this card would cut off."""
    usage = host.facts["usage"]
    return usage["cards"].get(device, []) if usage else []


def lasting_uses(host: HostContext, device: str, drained: bool) -> list[Use]:
    """Return what will still use a card once the host is drained."""
    passing = _WORKLOAD if _drains(host) and not drained else ()
    return [use for use in uses(host, device) if use["kind"] not in passing]


def reset_blocker(host: HostContext, adapter: Adapter, drained: bool) -> str | None:
    """Say why a card is not reset live."""
    usage = host.facts["usage"]
    if not usage:
        return "It is not known what uses the card."
    if in_use := card_uses.reset_blocker(lasting_uses(host, adapter["device"], drained)):
        return in_use
    if any(
        entry["action"] == "reset" and entry.get("failed") for entry in host.entries_of_this_boot(adapter["device"])
    ):
        return "A reset of this card has failed, and is not tried again."
    return next(filter(None, (resource.reset_blocker(host, adapter) for resource in MANAGED)), None)


def outage_blocker(host: HostContext) -> str | None:
    """Say why a host is not taken out of service at all."""
    if not host.facts["usage"]:
        return _UNKNOWN_USE
    if host.scheduler_state and not host.scheduler_state["known"]:
        return (
            "The scheduler knows no node of this name. Set fabric_scheduler_node, "
            "or fabric_scheduler to none for a host that runs no jobs."
        )
    running = host.facts["usage"]["schedulers"]
    if running and host.policy.scheduler not in (*running, "external"):
        return (
            f"This host runs {SCHEDULERS[running[0]].daemons[0]}. Set fabric_scheduler to {running[0]}, "
            "or to external if the site drains it."
        )
    return returning.blocker(host)


def reboot_blocker(host: HostContext, drained: bool) -> str | None:
    usage = host.facts["usage"]
    if not usage:
        return _UNKNOWN_USE
    if host.is_controller:
        return "This host is the controller, which never reboots itself. Reboot it when the run has ended."
    unconsented = [role for role in usage["roles"] if role["kind"] not in host.policy.reboot_consent]
    if unconsented:
        kinds = ", ".join(dict.fromkeys(role["kind"] for role in unconsented))
        details = "; ".join(role["detail"] for role in unconsented)
        return f"Others depend on this host ({details}). Consent with fabric_reboot_consent: [{kinds}]."
    if usage["guests"] and (drained or not _drains(host)):
        return "Guests are running. Move or stop them first, for instance in fabric_before_tasks."
    return None
