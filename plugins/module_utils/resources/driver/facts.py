"""The driver as the next boot will find it on disk, and what depends on it."""

import re
from typing import TYPE_CHECKING, Dict, List, Optional, Sequence

from ...base.errors import Unreadable
from ...base.machine import Machine
from ...facts import mounts, system
from ...facts.collector import Collector
from ...facts.driver import DRIVER_CONTAINER, PLACEHOLDER, STORAGE_MODULES, is_from_vendor, vendor_version
from ...model.families import CORES
from ...model.versions import compare, numbers
from ...tools import modinfo
from ...tools.mst_names import FLINT
from . import kernels

if TYPE_CHECKING:
    from ...model.facts import Driver
    from ...model.topic_facts import DriverFiles, ModuleFile

_RDMA_CORES = ("ib_core", "ib_uverbs", "ib_cm", "rdma_cm")
_OF_THE_STACK = re.compile(r"mlx|ib_|iw_cm|rdma_|fwctl|irdma|bnxt_re|smc|rds")
_KNOWN_THIRD_PARTIES = ("ko2iblnd", "nvidia_peermem", "nv_peer_mem")
# rdma-core loads the other storage modules on every host with an RDMA device, needed or not.
_LOADED_ON_DEMAND = ("nvme_rdma", "nvmet_rdma")
_VENDOR_FOLDERS = ("updates", "weak-updates", "extra")
_TOOLS = {
    FLINT: (f"/usr/bin/{FLINT}", f"/usr/local/bin/{FLINT}", "/usr/bin/flint"),
    "ibv_devinfo": ("/usr/bin/ibv_devinfo",),
    "rping": ("/usr/bin/rping",),
    "rdma-core": ("/etc/rdma/modules", "/etc/rdma/rdma.conf"),
}


def gather(collector: Collector, driver: "Driver", modules: List[str]) -> "DriverFiles":
    """`modules` in the result is None where no file can differ from what is loaded, so that no tool need be asked."""
    machine = collector.machine
    from_vendor = is_from_vendor(driver)
    running = machine.value("/proc/sys/kernel/osrelease") or ""
    files = outline(machine, modules, running)
    if collector.wants("driver_files"):
        files["missing_tools"] = missing_tools(machine)
    outlives_boot = not (mounts.is_stateless(machine) or machine.entries(DRIVER_CONTAINER))
    if not (from_vendor and outlives_boot and machine.entries(f"/lib/modules/{files['next_kernel']}")):
        return files
    if files["next_kernel"] == running and _is_loaded(driver) and _has_vendor_core(machine, running):
        return files
    return collector.attempt("modinfo", None, lambda: examined(machine, files, modules, driver["stack"])) or files


def outline(machine: Machine, modules: List[str], running: str, named: Sequence[str] = ()) -> "DriverFiles":
    """The `named` modules count as in use, whether or not they are loaded."""
    storage = [name for name in STORAGE_MODULES if name not in _KNOWN_THIRD_PARTIES]
    kernel = kernels.upcoming(machine, running)
    built_in = machine.value(f"/lib/modules/{kernel}/modules.builtin") or ""
    return {
        "next_kernel": kernel,
        "built_in": [core for core in CORES if core in modules and f"/{core}.ko" in built_in],
        "storage_in_use": [
            name for name in storage if name in named or (name in modules and _is_in_use(machine, name))
        ],
        "third_party": sorted(set(named).difference(storage).union(_third_parties(machine, modules))),
        "modules": None,
        "needs_signatures": None,
        "trusted_keys": None,
        "missing_tools": None,
    }


def examined(machine: Machine, files: "DriverFiles", modules: List[str], stack: Optional[str]) -> "DriverFiles":
    """Add the next kernel's files of all the modules that the host needs."""
    cores = [core for core in CORES if core in modules] or [CORES[0]]
    verbs = [name for name in ("mlx5_ib", "mlx4_ib") if name in modules and stack != "mlnx_en"]
    names = [*cores, *verbs, *files["storage_in_use"], *files["third_party"]]
    enforced = needs_signatures(machine)
    return {
        **files,
        "modules": [module_file(machine, files["next_kernel"], name) for name in names],
        "needs_signatures": enforced,
        "trusted_keys": trusted_keys(machine) if enforced else None,
    }


def module_file(machine: Machine, kernel: str, name: str) -> "ModuleFile":
    fields = {key: values[0] for key, values in (modinfo.describe(machine, kernel, name) or {}).items()}
    return {
        "name": name,
        "path": fields.get("filename"),
        "version": vendor_version(fields.get("version")),
        "in_tree": fields.get("intree") == "Y" or fields.get("filename") == "(builtin)",
        "placeholder": PLACEHOLDER in fields.get("description", ""),
        "signer": fields.get("signer") or None,
    }


def _is_loaded(driver: "Driver") -> bool:
    installed, loaded = driver["installed"], driver["loaded"]
    return bool(installed and loaded and not driver["replaced"] and compare(numbers(installed), numbers(loaded)) == 0)


def _has_vendor_core(machine: Machine, kernel: str) -> bool:
    folders = [f"/lib/modules/{kernel}/{name}" for name in reversed(_VENDOR_FOLDERS)]
    while folders:
        folder = folders.pop()
        names = machine.entries(folder)
        if any(name.partition(".ko")[0] in CORES for name in names):
            return True
        folders += [f"{folder}/{name}" for name in names if "." not in name]
    return False


def _is_in_use(machine: Machine, name: str) -> bool:
    return bool(machine.number(f"/sys/module/{name}/refcnt")) or name in _LOADED_ON_DEMAND


def _third_parties(machine: Machine, modules: List[str]) -> List[str]:
    """Name the loaded modules that use the RDMA core, and come neither with the kernel nor with the vendor's stack."""
    rows: Dict[str, List[str]] = {}
    for row in map(str.split, (machine.value("/proc/modules") or "").splitlines()):
        if len(row) >= 6:
            rows[row[0]] = row
    users = {user for core in _RDMA_CORES if core in rows for user in rows[core][3].split(",")}
    foreign = {name for name in users if name in rows and "O" in "".join(rows[name][6:])}
    others = {name for name in foreign if not (_OF_THE_STACK.match(name) or name in STORAGE_MODULES)}
    return sorted(others | set(modules).intersection(_KNOWN_THIRD_PARTIES))


def needs_signatures(machine: Machine) -> bool:
    return system.lockdown(machine) != "none" or machine.value("/sys/module/module/parameters/sig_enforce") == "Y"


def trusted_keys(machine: Machine) -> Optional[List[str]]:
    # /proc/keys also describes users' keys, which have no place in a snapshot.
    output = machine.run("keys", "", ["grep", " asymmetri ", "/proc/keys"])
    return [line.partition(" asymmetri ")[2].strip() for line in output.stdout.splitlines()] or None


def missing_tools(machine: Machine) -> List[str]:
    return [tool for tool, paths in _TOOLS.items() if not any(_exists(machine, path) for path in paths)]


def _exists(machine: Machine, path: str) -> bool:
    """Ask for a link's target: for any other file that fails in another way, and nothing has to be read."""
    try:
        machine.read_link(path)
    except Unreadable as failure:
        return failure.kind != Unreadable.MISSING
    return True
