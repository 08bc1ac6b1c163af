"""iproute2's `ip address` and `ip route`, as text, which every release prints alike."""

import re
from typing import Dict, List

from ..errors import Unreadable
from ..machine import Machine


def addresses(machine: Machine) -> Dict[str, List[str]]:
    return parse_addresses(machine.run("ip.address", "", ["ip", "address", "show"]).checked().stdout)


def parse_addresses(text: str) -> Dict[str, List[str]]:
    """Map each address to the interfaces that hold it."""
    holders: Dict[str, List[str]] = {}
    parts = re.split(r"^\d+: ([^\s:@]+)", text, flags=re.MULTILINE)
    for netdev, block in zip(parts[1::2], parts[2::2]):
        for address in re.findall(r"^[ \t]+inet6? ([^\s/]+)", block, re.MULTILINE):
            holders.setdefault(address, []).append(netdev)
    return holders


def way_to(machine: Machine, address: str, source: str = "") -> str:
    """Return the interface through which an address is reached. Policy routing makes the source matter."""
    query = [address, "from", source] if source else [address]
    output = machine.run("ip.route", " ".join(query), ["ip", "route", "get", *query]).checked()
    netdev = re.search(r"\bdev (\S+)", output.stdout)
    if not netdev:
        raise Unreadable(Unreadable.FAILED, f"ip gave no route to {address}")
    return netdev.group(1)
