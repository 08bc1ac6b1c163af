"""The settings that each card will have stored, and will run with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....module_utils.vendors.nvidia import bluefield, loading, nvconfig
from ...model.changes import NONE, Change
from ...model.context import HostContext
from ...model.resource import Activation
from .check import differences

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter, Port, Settings
    from ....module_utils.model.words import LinkLayer

_BOOLEANS = ("False(0)", "True(1)")
_LINK_TYPES: dict[str, LinkLayer] = {"IB(1)": "infiniband", "ETH(2)": "ethernet"}


def after_changes(host: HostContext, changes: Sequence[Change]) -> HostContext:
    wanted = {change.device: change.module_args["settings"] for change in changes}
    for card in (card for card in host.adapters if card["device"] in wanted):
        settings = dict(card["nvconfig"] or {})
        for one in differences(host, card, wanted[card["device"]]):
            default = settings[one.name]["default"] if one.name in settings else None
            written = _as_printed(one, default)
            settings[one.name] = {"default": default, "current": one.current or one.next_boot, "next_boot": written}
        host = host.with_adapter({**card, "nvconfig": settings})
    return host


def _as_printed(difference: nvconfig.Difference, default: str | None) -> str:
    """Site rules compare a value as mstconfig prints it, which is known only for the values that have been seen."""
    seen = [difference.next_boot, difference.current, default]
    seen += next((kind for kind in (_BOOLEANS, _LINK_TYPES) if difference.next_boot in kind), ())
    return next((text for text in seen if text and nvconfig.same(difference.wanted, text)), difference.argument)


def after_activation(host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
    planned = {change.device: change.activation for change in changes if change.activation != NONE}
    for card in host.adapters:
        needed = planned.get(card["device"]) or loading.activation(card, host.system, None).kind
        if card["nvconfig"] and activation.loads(card["device"], needed):
            host = host.with_adapter(_restarted(card, card["nvconfig"]))
    return host


def _restarted(card: Adapter, before: Settings) -> Adapter:
    """Load the settings. Some of them also show in other facts."""
    now: Settings = {
        name: {**row, "current": row["current"] and (row["next_boot"] or row["current"])}
        for name, row in before.items()
    }
    loaded = {name: row["current"] for name, row in now.items() if row != before[name]}
    pfs = card["pfs"]
    if loaded.keys() & {"SRIOV_EN", "NUM_OF_VFS"}:
        total = nvconfig.in_effect(now, "SRIOV_EN") and nvconfig.in_effect(now, "NUM_OF_VFS")
        pfs = [{**pf, "total_vfs": total} for pf in pfs]
    ports: list[Port] = [
        {**port, "link_layer": _LINK_TYPES.get(loaded.get(f"LINK_TYPE_P{number}") or "", port["link_layer"])}
        for number, port in enumerate(card["ports"], 1)
    ]
    if dpu := card.get("dpu"):
        card = {**card, "dpu": {**dpu, "mode": bluefield.mode(now)}}
    return {**card, "nvconfig": now, "pfs": pfs, "ports": ports}
