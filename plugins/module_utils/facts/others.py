"""The RDMA devices that belong to no adapter: those of vendors that were not named, and software ones."""

from typing import TYPE_CHECKING, Collection, Dict, List, Optional, Sequence

from ..base.errors import Unreadable
from ..base.threads import parallel_map
from ..model import makers
from ..model.addresses import format_pci
from ..tools import devlink
from . import netdevs, pci, rdma
from .collector import Collector

if TYPE_CHECKING:
    from ..model.facts import OtherDevice, OtherPort, PfNames
    from ..model.words import VendorName


def vendor_of(function: pci.Function, owners: Dict[str, Optional[str]]) -> "Optional[VendorName]":
    """Name the vendor of a function that can be an adapter. The same VF ID may also be that of a card without RDMA."""
    if function.is_ours:
        return "nvidia"
    for maker in makers.MAKERS.values():
        is_rdma_vf = function.device_id in maker.vf_ids and function.address in owners.values()
        if maker.pci_id == function.vendor_id and (
            is_rdma_vf or makers.family_by_pci_id(maker.pci_id, function.device_id)
        ):
            return maker.name
    return None


def rdma_devices(
    collector: Collector, functions: Sequence[pci.Function], owners: Dict[str, Optional[str]], named: Collection[str]
) -> "List[OtherDevice]":
    vendors = {function.address: vendor_of(function, owners) for function in functions}
    vendors.update({one.address: vendors[one.parent] for one in functions if one.parent in vendors})
    ours = {address for address, vendor in vendors.items() if vendor in named}
    if not owners:
        _note_unlisted(collector)
    unlinked = ours if None in owners.values() else ()
    claimed = {name for address in unlinked for name in collector.machine.entries(f"{pci.path(address)}/infiniband")}
    found = []
    for name, owner in owners.items():
        address = format_pci(owner)
        is_subfunction = (owner or "").startswith("mlx5_core.sf")
        names: "PfNames" = {"address": address or "", "rdma_device": name, "netdevs": []}
        is_ours = address in ours or is_subfunction or (owner is None and name in claimed)
        if not is_ours and not collector.excludes_other_vendor(names):
            found.append((name, address))
    unasked = {function.address for function in functions if function.parent or function.is_ours}
    asked = sorted({address for _name, address in found if address and address not in unasked})
    infos = dict(zip(asked, parallel_map(lambda address: _ask_devlink(collector, address), asked)))
    return [
        _rdma_device(collector, name, address, vendors.get(address or ""), infos.get(address or ""))
        for name, address in found
    ]


def _note_unlisted(collector: Collector) -> None:
    try:
        collector.machine.list_dir(rdma.CLASS)
    except Unreadable as failure:
        if failure.kind != Unreadable.MISSING:
            collector.note("rdma", None, failure)


def _ask_devlink(collector: Collector, address: str) -> Optional[devlink.Info]:
    return collector.attempt("devlink", address, lambda: devlink.info(collector.machine, address))


def _rdma_device(
    collector: Collector,
    name: str,
    address: Optional[str],
    vendor: "Optional[VendorName]",
    info: Optional[devlink.Info],
) -> "OtherDevice":
    machine, folder = collector.machine, f"{rdma.CLASS}/{name}"
    netdev = machine.value(f"{folder}/parent")  # soft-RoCE rides on a network interface
    identity = rdma.identity(machine, name)
    return {
        "name": name,
        "device": address,
        "vendor": vendor,
        "software": address is None and bool(netdev or not (identity.psid or name.startswith("mlx"))),
        "netdev": netdev,
        "driver": machine.link_name(f"{folder}/device/driver"),
        "node_guid": rdma.node_guid(collector, identity),
        "serial_number": info.serial_number if info else None,
        "firmware": {
            "running": (info.running if info else None) or machine.value(f"{folder}/fw_ver"),
            "stored": info.stored if info else None,
        },
        "ports": [_port(collector, name, address, number) for number in rdma.port_numbers(machine, name)],
    }


def _port(collector: Collector, name: str, address: Optional[str], number: int) -> "OtherPort":
    machine = collector.machine
    link_layer, netdev = rdma.link_layer(machine, name, number), netdevs.on_port(machine, address, number)
    return {
        "port": number,
        "link_layer": link_layer,
        **rdma.port_status(collector, name, number),
        "mtu": netdevs.mtu(machine, netdev) if netdev else None,
        "gid_index": rdma.gid_index(machine, name, number) if link_layer == "ethernet" else None,
    }
