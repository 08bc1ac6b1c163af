"""RDMA devices and VFs without a node GUID, on which RDMA CM programs crash."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...module_utils.model.addresses import is_assigned, is_zero
from ..model import vendors
from ..model.context import HostContext
from ..model.findings import Finding
from . import rules
from .unread import unread

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Vf
    from ..knowledge.grades import Cure, Severity


_CRASH = "RDMA CM programs, such as rping, crash or fail on it."
_GIVE_IDENTITY = "Give the VF a MAC (on InfiniBand, GUIDs) on its PF: fabric_sriov with identity: auto does so."


def check(host: HostContext) -> Iterator[Finding]:
    for adapter in host.adapters:
        for pf in adapter["pfs"]:
            if is_zero(pf["node_guid"]):
                yield _own_device(pf["address"], pf["rdma_device"], adapter["virtual"])
            elif pf["rdma_device"] and not pf["node_guid"]:
                yield unread(host, "An RDMA device's node GUID", ["ibv_devices"], pf["address"])
        for vf in adapter["vfs"]:
            yield from _vf(host, adapter, vf)
    for other in host.facts["other_devices"]:
        if is_zero(other["node_guid"]):
            yield _own_device(other["device"] or other["name"], other["name"], virtual=False)


def _zero(device: str, actual: str, message: str, remedy: str, severity: Severity, cure: Cure | None = None) -> Finding:
    return rules.ZERO_NODE_GUID.finding(
        device, message, remedy, expected="a node GUID", actual=actual, severity=severity, cure=cure
    )


def _own_device(device: str, name: str | None, virtual: bool) -> Finding:
    actual = f"{name} has node GUID zero"
    if virtual:
        remedy = "Have the hypervisor give the VF a MAC (on InfiniBand, GUIDs), then reload this guest's driver."
        return _zero(device, actual, f"This guest's VF has no node GUID. {_CRASH}", remedy, "error")
    remedy = "The device's own base GUID is blank. Restore it by hand from the card's label, or ask its maker."
    return _zero(device, actual, f"An RDMA device has no node GUID. {_CRASH}", remedy, "error", "hardware")


def _vf(host: HostContext, adapter: Adapter, vf: Vf) -> Iterator[Finding]:
    # On Ethernet the driver derives the GUID from the MAC.
    has_identity = is_assigned(vf["mac"]) or is_assigned(vf["node_guid"])
    running = vf["running"]["node_guid"]
    if running is None:  # no RDMA device here, so only the PF's record can tell
        if not vendors.of(adapter).vfs_need_identity:
            return
        if has_identity or str(adapter["family"]).startswith("connectx3"):  # mlx4 makes up GUIDs for its VFs
            return
        if vf["mac"] is None and vf["node_guid"] is None:
            if vf["holder"] == "guest":
                yield unread(host, "The identity that the PF holds for a guest's VF", ["ip"], vf["pf"])
            return
    elif not is_zero(running):
        return
    actual = f"VF {vf['index']} of {vf['pf']}" + (f", {vf['held_by']}" if vf["holder"] else "")
    remedy = (
        "The PF holds an identity for it, which it takes on when it is rebound." if has_identity else _GIVE_IDENTITY
    )
    if not vf["holder"]:
        yield _zero(vf["address"], actual, "An idle VF has no node GUID.", remedy, "info")
        return
    remedy += " A VF is not changed while it is in use: release it first."
    if running is None:
        yield _zero(vf["address"], actual, f"A VF that a guest may hold has no node GUID. {_CRASH}", remedy, "warning")
    else:
        yield _zero(vf["address"], actual, f"A VF in use on this host has no node GUID. {_CRASH}", remedy, "error")
