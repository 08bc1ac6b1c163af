"""The host's RDMA ports, each with the IP addresses that lead to it."""

import ipaddress
import re
from typing import Dict, List, Optional, Set

from ..facts import netdevs, rdma
from ..machine import Data, Machine

_ADDRESS = re.compile(r"^\s+inet6? ([0-9a-f.:]+)(?:/(\d+))?.* scope (?:global|site)", re.MULTILINE)


def parse_addresses(text: str) -> Dict[str, List[str]]:
    """Map each interface to its addresses with their prefixes, from `ip address`."""
    parts = re.split(r"^\d+: ([^\s:@]+)", text, flags=re.MULTILINE)
    return {
        netdev: [f"{address}/{prefix}" if prefix else address for address, prefix in _ADDRESS.findall(block)]
        for netdev, block in zip(parts[1::2], parts[2::2])
    }


def survey(machine: Machine) -> List[Data]:
    devices = machine.entries(rdma.CLASS)
    ports = [_port(machine, name, number) for name in devices for number in rdma.port_numbers(machine, name)]
    # In switchdev mode each VF's representor is a port without an interface of its own.
    ports = [port for port in ports if port["netdevs"] or port["port"] == 1 or port["infiniband"]]
    listing = machine.run("ip.address", "", ["ip", "address", "show"]).checked().stdout if ports else ""
    for netdev, addresses in parse_addresses(listing).items():
        if addresses:
            _attach(machine, ports, netdev, addresses)
    return ports


def _port(machine: Machine, name: str, number: int) -> Data:
    folder = f"{rdma.CLASS}/{name}"
    parent = machine.value(f"{folder}/parent")  # rxe and siw ride on a network interface
    own = [parent] if parent else machine.entries(f"{folder}/device/net")
    if len(rdma.port_numbers(machine, name)) > 1:
        own = [netdev for netdev in own if netdevs.read(machine, netdev).port == number]
    rate = re.match(r"\d+(\.\d+)?", machine.value(f"{folder}/ports/{number}/rate") or "")
    return {
        "device": name,
        "port": number,
        "function": None if parent else machine.link_name(f"{folder}/device"),
        "virtual": bool(machine.link_name(f"{folder}/device/physfn")),
        "infiniband": rdma.link_layer(machine, name, number) == "infiniband",
        "active": "ACTIVE" in (machine.value(f"{folder}/ports/{number}/state") or ""),
        "rate": float(rate.group()) if rate and not parent else None,  # software runs at the CPU's pace
        "netdevs": own,
        "addresses": [],
        "standby": False,
    }


def _attach(machine: Machine, ports: List[Data], netdev: str, addresses: List[str]) -> None:
    """Give an interface's addresses to the port under it. Of a bond's ports, that is the one in use."""
    stack = _beneath(machine, netdev, set())
    in_use = {machine.value(f"{netdevs.CLASS}/{name}/bonding/active_slave") for name in stack}
    under = [port for port in ports if stack.intersection(port["netdevs"])]
    under.sort(key=lambda port: (not in_use.intersection(port["netdevs"]), not port["active"]))
    for port in under[:1]:
        port["addresses"] += [
            {"address": address, "netdev": netdev, "gid": _gid_index(machine, port, address)} for address in addresses
        ]
    for port in under[1:]:
        port["standby"] = True


def _beneath(machine: Machine, netdev: str, seen: Set[str]) -> Set[str]:
    """Follow an interface down through bonds, VLANs, bridges and IPoIB children."""
    seen.add(netdev)
    folder = f"{netdevs.CLASS}/{netdev}"
    lower = {entry[len("lower_") :] for entry in machine.entries(folder) if entry.startswith("lower_")}
    for name in lower.union((machine.value(f"{folder}/parent") or "").split()) - seen:
        _beneath(machine, name, seen)
    return seen


def _gid_index(machine: Machine, port: Data, address: str) -> Optional[int]:
    """Find an address in a RoCE port's GID table, for RoCE v2 if it is there. The table is long, and fills from 0."""
    folder = f"{rdma.CLASS}/{port['device']}/ports/{port['port']}"
    entries = machine.entries(f"{folder}/gids") if port["active"] and not port["infiniband"] else []
    found = None
    for index in sorted(map(int, entries)):
        if _address_of(machine.value(f"{folder}/gids/{index}")) == address.partition("/")[0]:
            found = index
            if machine.value(f"{folder}/gid_attrs/types/{index}") == "RoCE v2":
                break
    return found


def _address_of(gid: Optional[str]) -> Optional[str]:
    try:
        address = ipaddress.IPv6Address(gid or "::")
    except ValueError:
        return None
    return None if address.is_unspecified else str(address.ipv4_mapped or address)
