"""The topic `link`: each port's error rates and module, from mstlink or else from ethtool."""

from typing import TYPE_CHECKING, List, Optional, Sequence, Tuple

from ...base.threads import parallel_map
from ...facts import netdevs
from ...facts.collector import Collector
from ...facts.pci import GUEST_DRIVERS
from ...tools import ethtool_link, mstlink

if TYPE_CHECKING:
    from ...model.facts import Adapter, Link, OtherDevice, OtherPort

# mstlink needs the registers that came with ConnectX-4.
_WITHOUT_MSTLINK = ("connectx3", "connectx3pro", "connectib")


def gather(collector: Collector, adapters: "Sequence[Adapter]", others: "Sequence[OtherDevice]") -> "List[Link]":
    """Cards are asked side by side. The ports of one share its semaphore, so they take turns."""
    cards = [(_ports(card), _has_mstlink(card)) for card in adapters if not card["virtual"]]
    for other in others:
        address = other["device"]
        if (
            address
            and other["vendor"] != "nvidia"
            and not collector.machine.link_name(f"/sys/bus/pci/devices/{address}/physfn")
        ):
            ports = [(address, netdevs.on_port(collector.machine, address, one["port"]), one) for one in other["ports"]]
            cards.append((ports, False))
    found = parallel_map(lambda card: [_link(collector, *port, has_mstlink=card[1]) for port in card[0]], cards)
    return [link for links in found for link in links if link]


def _has_mstlink(card: "Adapter") -> bool:
    return card["vendor"] == "nvidia" and card["family"] not in _WITHOUT_MSTLINK


def _ports(card: "Adapter") -> "List[Tuple[str, Optional[str], OtherPort]]":
    ours = {pf["address"] for pf in card["pfs"] if pf["driver"] not in GUEST_DRIVERS}
    return [(port["function"], port["netdev"], port) for port in card["ports"] if port["function"] in ours]


def _link(
    collector: Collector, function: str, netdev: Optional[str], port: "OtherPort", has_mstlink: bool
) -> "Optional[Link]":
    """None for a port that neither tool is made for."""
    machine, interface = collector.machine, netdev if port["link_layer"] == "ethernet" else None
    if not (has_mstlink or interface):
        return None
    quality = collector.attempt("mstlink", function, lambda: mstlink.query(machine, function)) if has_mstlink else None
    if interface and not quality:
        quality = collector.attempt(
            "ethtool", function, lambda: ethtool_link.query(machine, function, interface, port["rate"])
        )
    return {
        "function": function,
        "port": port["port"],
        "netdev": netdev,
        "link_layer": port["link_layer"],
        "state": port["state"],
        "physical_state": port["physical_state"],
        "rate": port["rate"],
        **(quality or {**mstlink.parse(""), "tool": None}),
    }
