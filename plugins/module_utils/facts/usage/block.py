"""Block storage over the fabric: iSER, SRP and NVMe-oF, as initiator and as target.

rdma-core loads most of these modules on every host, so a module only says where to look.
"""

import os
import re
from typing import TYPE_CHECKING, Callable, List, Optional, Sequence, Tuple

from .. import rdma
from .collector import UsageCollector
from .topology import Cards, join

if TYPE_CHECKING:
    from ...model.topic_facts import UseKind

_LIO = "/sys/kernel/config/target"
_NVMET_PORTS = "/sys/kernel/config/nvmet/ports"


def note(usage: UsageCollector) -> None:
    sources: "Sequence[Tuple[str, Optional[UseKind], str, bool, Callable[[UsageCollector], None]]]" = (
        ("ib_iser", "iser", "an iSER client", False, _iser_sessions),
        ("ib_isert", "iser", "an iSER target", True, _iser_portals),
        ("ib_srp", "srp", "an SRP client", False, _srp_sessions),
        ("ib_srpt", "srp", "an SRP target", True, _srp_ports),
        ("nvme_rdma", "nvme-of", "an NVMe-oF client", False, _nvme_controllers),
        ("nvmet_rdma", "nvme-of", "an NVMe-oF target", True, _nvme_ports),
        ("nvmet_tcp", None, "an NVMe-oF target", True, _nvme_ports),
    )
    for module, kind, subject, serves, look in sources:
        if module in usage.modules:
            with usage.in_doubt(kind, subject, serves):
                look(usage)
    # SCST is loaded only on purpose, and keeps its targets out of configfs.
    if "isert_scst" in usage.modules:
        usage.target("iser", "iSER target (SCST)")
    if {"scst", "ib_srpt"} <= usage.modules:
        usage.target("srp", "SRP target (SCST)")


def _iser_sessions(usage: UsageCollector) -> None:
    machine = usage.machine
    for host in machine.list_dir("/sys/class/iscsi_host"):
        if usage.text(f"/sys/class/scsi_host/{host}/proc_name") != "iscsi_iser":
            continue
        sessions = re.findall(r"\bsession(\d+)", " ".join(machine.entries(f"/sys/class/iscsi_host/{host}/device")))
        peer = machine.value(f"/sys/class/iscsi_connection/connection{sessions[0]}:0/address") if sessions else None
        usage.rdma("iser", f"iSER client of {peer or 'a target'}", usage.topology.towards(peer))


def _portal_groups(usage: UsageCollector, fabric: str) -> List[str]:
    """List LIO's groups of one fabric. Its folder is made on first use, but without configfs nothing shows."""
    if fabric not in usage.machine.list_dir(_LIO):
        return []
    targets = [path for path in usage.children(f"{_LIO}/{fabric}") if not path.endswith("/discovery_auth")]
    return [group for target in targets for group in usage.children(target)]


def _iser_portals(usage: UsageCollector) -> None:
    for group in _portal_groups(usage, "iscsi"):
        for path in usage.children(f"{group}/np"):
            portal = os.path.basename(path)
            if usage.text(f"{path}/iser") != "0":
                usage.target("iser", f"iSER target on {portal}", usage.topology.holding(portal.rpartition(":")[0]))
            else:
                usage.role("storage", f"iSCSI target on {portal}")


def _srp_sessions(usage: UsageCollector) -> None:
    for host in usage.machine.list_dir("/sys/class/scsi_host"):
        folder = f"/sys/class/scsi_host/{host}"
        if usage.text(f"{folder}/proc_name") == "ib_srp":
            device = usage.machine.value(f"{folder}/local_ib_device")
            usage.rdma("srp", f"SRP client (SCSI {host})", usage.topology.of_rdma_device(device))


def _srp_ports(usage: UsageCollector) -> None:
    for group in _portal_groups(usage, "srpt"):
        # A disabled port counts as well: disabling it need not have ended its sessions.
        if f"{group}/enable" in usage.children(group):
            port = group.split("/")[-2]
            usage.target("srp", f"SRP target on {port}", _with_port_guid(usage, port))


def _with_port_guid(usage: UsageCollector, name: str) -> Cards:
    """An SRP target is named after its port's GUID or GID, which ends in the GUID."""
    machine, guid = usage.machine, name.replace(":", "")[-16:].lower()
    return join(
        usage.topology.of_rdma_device(device)
        for device in machine.entries(rdma.CLASS)
        for port in rdma.port_numbers(machine, device)
        if (machine.value(f"{rdma.CLASS}/{device}/ports/{port}/gids/0") or "").replace(":", "").endswith(guid)
    )


def _nvme_controllers(usage: UsageCollector) -> None:
    for controller in usage.machine.list_dir("/sys/class/nvme"):
        folder = f"/sys/class/nvme/{controller}"
        if usage.text(f"{folder}/transport") != "rdma":
            continue
        fields = dict(re.findall(r"(\w+)=([^,]+)", usage.text(f"{folder}/address")))
        peer, own = fields.get("traddr"), fields.get("host_traddr")
        cards = usage.topology.holding(own) if own else usage.topology.towards(peer)
        usage.rdma("nvme-of", f"NVMe-oF client of {peer or 'a target'} ({controller})", cards)


def _nvme_ports(usage: UsageCollector) -> None:
    for port in usage.machine.list_dir(_NVMET_PORTS):
        folder = f"{_NVMET_PORTS}/{port}"
        if not usage.children(f"{folder}/subsystems"):  # a port listens only while it exports something
            continue
        transport, address = usage.text(f"{folder}/addr_trtype"), usage.text(f"{folder}/addr_traddr")
        detail = f"NVMe-oF target on {address} ({transport})"
        if transport == "rdma":
            usage.target("nvme-of", detail, usage.topology.holding(address))
        elif transport != "loop":
            usage.role("storage", detail)
            usage.use("nvme-of", detail, usage.topology.holding(address))
