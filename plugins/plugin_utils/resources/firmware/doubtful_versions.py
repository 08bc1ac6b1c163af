"""Broadcom and Intel cards that do not show which release they run. That is unknown only if a policy asks."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.model import families, makers
from ...checks.rules import ADAPTER_NOT_COVERED
from ...model.context import HostContext
from ...model.findings import Finding
from . import rules
from .policy import entries

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter


def _is_asked_about(host: HostContext, adapter: Adapter) -> bool:
    return any(one.picks(adapter) is not False for one in (*entries(host.policy), *host.policy.card_matrix))


def of_guest(host: HostContext, adapter: Adapter) -> Finding:
    device = adapter["device"]
    message = f"A VF of {makers.title(adapter['vendor'])}'s does not tell its card's firmware."
    if _is_asked_about(host, adapter):
        remedy = "Audit the hypervisor. Leave this vendor out of fabric_firmware and fabric_matrix for its guests."
        return rules.FIRMWARE_UNREADABLE.finding(device, message, remedy)
    return ADAPTER_NOT_COVERED.finding(device, message, "Audit the hypervisor.")


def of_pending(host: HostContext, adapter: Adapter, found: Finding) -> Finding:
    """For a card whose running and stored release read the same."""
    key = makers.unloaded_component(adapter)
    if not (key and adapter["components"]):
        return found
    running, stored = adapter["components"][key]["running"], adapter["components"][key]["stored"]
    return replace(
        found,
        message=f"{families.title(adapter['family'])} has {adapter['firmware']['stored']} stored, and does not run it "
        f"yet, though its driver says so: {key} is {running}, and {stored} in the flash.",
        actual=f"{key} {running}",
        unknown=_is_asked_about(host, adapter),
    )
