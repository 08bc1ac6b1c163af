"""The proof, before any reboot, that the next boot will run the driver and all that depends on it."""

import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Dict, Iterator, List

from ...base.machine import Machine
from ...model.families import CORES
from ...tools import modinfo
from . import facts as driver_files
from . import next_boot
from .history import format_stack
from .next_boot import Flaw
from .request import InstallRequest

if TYPE_CHECKING:
    from ...model.facts import Driver
    from ...model.topic_facts import DriverFiles

# Between them, the stack's own users of the RDMA core import most of what a third party's module does.
_CORE_USERS = ("rdma_ucm", "rdma_cm", "ib_uverbs", "ib_ipoib", "mlx5_ib")
_RDMA_SYMBOL = re.compile(r"_*(ib|rdma)_")


def flaws(
    machine: Machine, request: InstallRequest, driver: "Driver", outline: "DriverFiles", modules: List[str]
) -> List[Flaw]:
    files = driver_files.examined(machine, outline, modules, request.stack)
    found = next_boot.flaws(files, request.stack or "", request.is_release)
    if found:
        return found
    if not request.is_met_by(driver["stack"], driver["installed"]):
        installed = format_stack(driver["stack"], driver["installed"])
        return [Flaw(f"The installed driver is {installed}, not {request.title}.", "Check the source and the stack.")]
    if files["needs_signatures"] and files["trusted_keys"] is None and request.stack != "inbox":
        return [Flaw("Secure Boot is on, and /proc/keys does not tell whom it trusts.", "Check that root can read it.")]
    return [*_dropped_devices(machine, files), *_mismatched_modules(machine, files)]


def _dropped_devices(machine: Machine, files: "DriverFiles") -> Iterator[Flaw]:
    """Whatever the vendor's documents say, a card is lost if the new module does not list its PCI ID."""
    for core in (module["name"] for module in files["modules"] or () if module["name"] in CORES):
        aliases = (modinfo.describe(machine, files["next_kernel"], core) or {}).get("alias", [])
        for address in machine.entries(f"/sys/bus/pci/drivers/{core}"):
            device = machine.value(f"/sys/bus/pci/devices/{address}/modalias")
            if device and not any(fnmatchcase(device, alias) for alias in aliases):
                yield Flaw(f"The new {core} does not drive the card at {address}.", "Install a release that does.")
                break


def _mismatched_modules(machine: Machine, files: "DriverFiles") -> Iterator[Flaw]:
    """The kernel refuses a module that has another checksum for a symbol than the stack has."""
    if not files["third_party"]:
        return
    checksums: Dict[str, str] = {}
    for name in _CORE_USERS:
        path = driver_files.module_file(machine, files["next_kernel"], name)["path"]
        checksums.update(modinfo.needed_symbols(machine, path) if path else {})
    for module in (module for module in files["modules"] or () if module["name"] in files["third_party"]):
        needed = modinfo.needed_symbols(machine, module["path"] or "")
        wrong = sorted(name for name in needed if checksums.get(name, needed[name]) != needed[name])
        symbol = next(filter(_RDMA_SYMBOL.match, wrong), None)
        if symbol:
            problem = f"{module['name']} was built against another RDMA core, and disagrees about {symbol}."
            yield Flaw(problem, "Supply a build for this driver in module_packages.")
