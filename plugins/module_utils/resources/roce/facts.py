"""The facts of the topic roce: each Ethernet port's PFC, DSCP map and ToS, and what restores them at boot."""

from typing import TYPE_CHECKING, List, Sequence

from ...base.threads import parallel_map
from ...facts.collector import Collector
from ...tools import dcb
from .. import boot_profiles

if TYPE_CHECKING:
    from ...model.facts import Adapter, Port
    from ...model.topic_facts import Roce, RocePort


def gather(collector: Collector, adapters: "Sequence[Adapter]") -> "Roce":
    ports = [port for card in adapters for port in card["ports"] if port["link_layer"] == "ethernet"]
    profiles = collector.attempt("boot-profiles", None, lambda: boot_profiles.read(collector.machine, "roce"))
    return {"ports": read(collector, ports), "profiles": profiles}


def read(collector: Collector, ports: "Sequence[Port]") -> "List[RocePort]":
    devices = sorted({port["rdma_device"] for port in ports if port["rdma_device"]})
    tos = (collector.probe("cm-tos", *devices) if devices else None) or {}
    return parallel_map(lambda port: _of_port(collector, port, tos.get(port["rdma_device"], "")), ports)


def _of_port(collector: Collector, port: "Port", tos: str) -> "RocePort":
    machine, function, netdev = collector.machine, port["function"], port["netdev"] or ""
    pfc = collector.attempt("dcb", function, lambda: dcb.pfc(machine, netdev)) if netdev else None
    has_dcb = pfc is not None
    return {
        "function": function,
        "netdev": port["netdev"],
        "rdma_device": port["rdma_device"],
        "dcbx": collector.attempt("dcb", function, lambda: dcb.owner(machine, netdev)) if has_dcb else None,
        "pfc": pfc,
        "dscp": collector.attempt("dcb", function, lambda: dcb.dscp(machine, netdev)) if has_dcb else None,
        "tos": int(tos) if tos.isdecimal() and len(tos) < 4 else None,
    }
