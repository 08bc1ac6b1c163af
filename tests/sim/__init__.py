"""Simulated hosts for the collection's playbooks and modules. See README.md."""

from .fleet import Fleet, Result, Run
from .model import Bond, Bridge, Card, Driver, Fault, Host, PciDevice, Pf, Port, Process, Vf, Vlan
from .node import Node
from .session import Unreachable

__all__ = [
    "Bond",
    "Bridge",
    "Card",
    "Driver",
    "Fault",
    "Fleet",
    "Host",
    "Node",
    "PciDevice",
    "Pf",
    "Port",
    "Process",
    "Result",
    "Run",
    "Unreachable",
    "Vf",
    "Vlan",
]
