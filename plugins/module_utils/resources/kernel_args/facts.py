"""The kernel arguments that are stored for the next boot and for future kernels."""

from typing import TYPE_CHECKING, List, Optional, Sequence

from ...base.errors import Refused
from ...base.machine import Machine
from ...facts.collector import Collector
from ...model.addresses import format_pci
from . import detection
from .loaders import Line

if TYPE_CHECKING:
    from ...model.journal_entries import BootLine
    from ...model.topic_facts import BootConfig

_DRIVERS = "/sys/bus/pci/drivers"


def gather(collector: Collector) -> "Optional[BootConfig]":
    return collector.attempt("boot", None, lambda: read(collector.machine))


def read(machine: Machine) -> "BootConfig":
    """Without a `loader` the host is unmanaged. `refusal` says why, or why a loader's files must not be edited."""
    facts: "BootConfig" = {
        "loader": None,
        "refusal": None,
        "entries": [],
        "templates": [],
        "vfio": _held_by_vfio(machine),
    }
    try:
        loader = detection.find(machine)
        entries = loader.entries()
        facts["loader"], facts["entries"] = loader.name, None if entries is None else _as_data(entries)
        facts["templates"] = _as_data(loader.templates())
    except Refused as blocker:
        facts["refusal"] = str(blocker)
    return facts


def _as_data(lines: Sequence[Line]) -> "List[BootLine]":
    return [{"name": _printable(line.name), "cmdline": _printable(" ".join(line.args))} for line in lines]


def _printable(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8")


def _held_by_vfio(machine: Machine) -> List[str]:
    drivers = [name for name in machine.entries(_DRIVERS) if "vfio" in name]
    return sorted(name for driver in drivers for name in machine.entries(f"{_DRIVERS}/{driver}") if format_pci(name))
