"""What a change of driver can lose although every port comes back: the RDMA devices' names, and GPU peer memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..model.context import HostContext
from ..model.findings import Finding
from . import rules

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import DriverBaseline, OutageBaseline

_PEER_MEMORY = ("nvidia_peermem", "nv_peer_mem")


def baseline(host: HostContext) -> DriverBaseline:
    pfs = (pf for adapter in host.adapters for pf in adapter["pfs"])
    return {
        "stack": host.facts["driver"]["loaded_stack"],
        "version": host.facts["driver"]["loaded"],
        "rdma_devices": {pf["address"]: pf["rdma_device"] for pf in pfs if pf["rdma_device"]},
        "peer_memory": [module for module in _PEER_MEMORY if module in host.facts["modules"]],
    }


def risks(host: HostContext, stack: str | None) -> str | None:
    """Say, for a plan, what going to a release of this stack may lose."""
    now, notes = baseline(host), []
    if now["rdma_devices"] and now["stack"] != stack:
        notes.append("Another stack may rename the RDMA devices, which breaks NCCL_IB_HCA and the like.")
    if now["peer_memory"]:
        notes.append(
            f"{now['peer_memory'][0]} may not load until the GPU driver is rebuilt, and GPUDirect may need it."
        )
        if (state := host.facts["peer_memory"]) and not state["at_boot"]:
            notes.append("No file in /etc/modules-load.d names it, so the reboot may not load it.")
    return f"{' '.join(notes)} If that happens, the host is held out of service." if notes else None


def losses(host: HostContext, before_outage: OutageBaseline) -> Iterator[Finding]:
    before, now = before_outage.get("driver"), baseline(host)
    if not before or (before["stack"], before["version"]) == (now["stack"], now["version"]):
        return
    if before["peer_memory"] and not now["peer_memory"]:
        module = before["peer_memory"][0]
        yield rules.GPUDIRECT_IMPAIRED.finding(
            None,
            f"{module} was loaded before the change of driver, and is not now.",
            "Load it, and name it in /etc/modules-load.d/. If it does not load, rebuild the GPU driver against the new "
            "stack. If your programs use dma-buf, waive this.",
            expected=module,
            cure="driver",
        )
    for function, old in before["rdma_devices"].items() if before["stack"] != now["stack"] else ():
        if (name := now["rdma_devices"].get(function, old)) != old:
            yield rules.RDMA_DEVICE_RENAMED.finding(
                function,
                f"The RDMA device {old} is now {name}.",
                "Give it its name back with a udev rule for rdma_rename. If no job names it, waive this.",
                expected=old,
                actual=name,
            )
