"""The facts of the topic pcie: read request sizes, ACS around the cards, and what restores them at boot."""

from functools import partial
from typing import TYPE_CHECKING, Dict, Iterable, List, Optional, Sequence

from ...base.errors import Unreadable
from ...base.machine import Machine
from ...facts import gpus, pci
from ...facts.collector import Collector
from ...model.addresses import format_pci
from .. import boot_profiles

if TYPE_CHECKING:
    from ...model.topic_facts import PcieSettings
    from ...model.words import Redirection

# By bits 2 and 3 of the ACS control register.
REDIRECTIONS: "Sequence[Redirection]" = ("off", "requests", "completions", "on")
_HEADER_BYTES, _CAPABILITIES, _EXPRESS = 0x40, 0x34, 0x10


def gather(collector: Collector, functions: Sequence[str], more_bridges: Iterable[str] = ()) -> "PcieSettings":
    """GPUs are found by their class, so that a policy is judged whether or not their driver is loaded."""
    machine = collector.machine
    classes = gpus.classes_of(machine)
    gpu_paths = [pci.bridges_above(machine, gpu) for gpu in gpus.find(machine, classes)]
    paths = {function: pci.bridges_above(machine, function) for function in functions}
    between = {
        function: sorted(gpus.between(machine, function, path, gpu_paths, classes)) for function, path in paths.items()
    }
    acs = _acs(collector, set(more_bridges).union(*between.values(), *filter(None, paths.values())))
    sizes = {one: collector.attempt("pci-config", one, partial(_read_request, machine, one)) for one in functions}
    # A recording without the card's registers need not have the GPUs either.
    is_known = {one: None not in ((path, *gpu_paths) if gpu_paths else [sizes[one]]) for one, path in paths.items()}
    bound = (name for driver in pci.GUEST_DRIVERS for name in machine.entries(f"/sys/bus/pci/drivers/{driver}"))
    return {
        "max_read_request": sizes,
        "bridges_to_gpus": {
            function: [one for one in bridges if one in acs] if is_known[function] else None
            for function, bridges in between.items()
        },
        "acs_redirect": acs,
        "guest_functions": sorted(name for name in bound if format_pci(name) == name),
        "profiles": collector.attempt("boot-profiles", None, lambda: boot_profiles.read(machine, "pcie")),
    }


def _config(machine: Machine, address: str) -> bytes:
    config = machine.read_bytes(f"{pci.path(address)}/config")
    if len(config) <= _HEADER_BYTES:
        raise Unreadable(Unreadable.DENIED, f"only root can read the capabilities of {address}")
    if config.startswith(b"\xff\xff\xff\xff") and not machine.link_name(f"{pci.path(address)}/physfn"):
        raise Unreadable(Unreadable.FAILED, f"{address} does not answer")
    return config


def _acs(collector: Collector, bridges: Iterable[str]) -> "Dict[str, Optional[Redirection]]":
    """Leave out the bridges that have no ACS."""
    found: "Dict[str, Optional[Redirection]]" = {}
    for bridge in sorted(bridges):
        config = collector.attempt("pci-config", bridge, partial(_config, collector.machine, bridge))
        control = gpus.acs_control(config) if config else None
        if control is not None or not config:
            found[bridge] = None if control is None else REDIRECTIONS[control >> 2 & 3]
    return found


def _read_request(machine: Machine, address: str) -> int:
    config = _config(machine, address)
    seen: List[int] = []
    offset = config[_CAPABILITIES] & 0xFC
    while _HEADER_BYTES <= offset <= len(config) - 10 and offset not in seen:
        if config[offset] == _EXPRESS:
            return 128 << (config[offset + 9] >> 4 & 7)
        seen.append(offset)
        offset = config[offset + 1] & 0xFC
    raise Unreadable(Unreadable.FAILED, f"{address} shows no PCI Express capability")
