"""Whether programs can use the cards, and what their links have counted. All from files, and none is ever cleared."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any, Dict, List, Optional

from ..base.errors import Unreadable
from ..base.machine import Machine
from ..base.threads import parallel_map
from . import netdevs, pci, rdma
from .collector import Collector

if TYPE_CHECKING:
    from ..model.facts import Adapter, Counters, Facts, Memlock, Pf, Port, Sensor
    from ..model.words import Verbs

COUNTERS = {
    "counters": """link_downed link_error_recovery symbol_error port_rcv_errors local_link_integrity_errors
        excessive_buffer_overrun_errors port_xmit_discards port_rcv_remote_physical_errors port_xmit_wait""".split(),  # noqa: SIM905
    "hw_counters": """local_ack_timeout_err roce_slow_restart rnr_nak_retry_err packet_seq_err out_of_sequence
        implied_nak_seq_err req_transport_retries_exceeded out_of_buffer""".split(),  # noqa: SIM905
}
# Jobs inherit the limits of these: Slurm's, PBS's, Grid Engine's and LSF's.
DAEMONS = ("slurmd", "pbs_mom", "sge_execd", "sbatchd")
_PROVIDERS = {"bnxt_en": "bnxt_re", "ice": "irdma", "iavf": "irdma"}
_MAD_CLASS = "/sys/class/infiniband_mad"


def add(collector: Collector, facts: "Facts") -> None:
    machine, modules = collector.machine, facts["modules"]
    parallel_map(lambda card: _read_card(collector, card), facts["adapters"])
    nodes = _listing(machine, "/dev/infiniband")
    for card in facts["adapters"]:
        for pf in card["pfs"]:
            pf["verbs"] = _verbs(collector, pf, nodes, modules) if pf["rdma_device"] else None
    _add_mad(machine, [port for card in facts["adapters"] for port in card["ports"]], nodes, modules)
    facts["rdma_cm"] = "rdma_cm" in nodes if nodes else None
    facts["memlock"] = _memlock(machine)


def _listing(machine: Machine, path: str) -> Optional[List[str]]:
    """A folder that does not exist is empty. One that was not read is None."""
    try:
        return machine.list_dir(path)
    except Unreadable as failure:
        return [] if failure.kind == Unreadable.MISSING else None


def _read_card(collector: Collector, card: "Adapter") -> None:
    machine = collector.machine
    for pf in card["pfs"]:
        path = pf["pcie_path"] = pci.bridges_above(machine, pf["address"])
        errors = ((address, _pcie_errors(machine, address)) for address in [*(path or ()), pf["address"]])
        pf["pcie_errors"] = {address: counts for address, counts in errors if counts} or None
    for port in card["ports"]:
        if port["state"]:  # else the card does not answer
            read = partial(_counters, machine, port, card["pfs"][0]["driver"])
            port["counters"] = collector.attempt("counters", card["device"], read)
    if card["pfs"][0]["driver"] in ("mlx5_core", "bnxt_en", "ice"):
        card["sensors"] = _sensors(machine, f"{pci.path(card['device'])}/hwmon") or None


def _pcie_errors(machine: Machine, address: str) -> Dict[str, int]:
    counts = {}
    for kind in ("correctable", "nonfatal", "fatal"):
        total = re.search(r"TOTAL_ERR_\w+ (\d{1,20})", machine.value(f"{pci.path(address)}/aer_dev_{kind}") or "")
        if total:
            counts[kind] = int(total.group(1))
    return counts


def _counters(machine: Machine, port: "Port", driver: Optional[str]) -> "Optional[Counters]":
    found, folder = {}, f"{rdma.CLASS}/{port['rdma_device']}/ports/{port['port']}"
    for group, names in COUNTERS.items() if port["rdma_device"] else ():
        for name in names:
            try:
                text = machine.read_text(f"{folder}/{group}/{name}").strip()
                found[name] = int(text) if text.isdecimal() else None  # "N/A (no PMA)"
            except Unreadable as failure:
                # The first is read within the time limit. If the card fails it, the others would only stall.
                if name == "link_downed" and failure.kind != Unreadable.MISSING:
                    raise
    if port["netdev"]:
        found["carrier_down_count"] = machine.number(f"{netdevs.CLASS}/{port['netdev']}/carrier_down_count")
        if driver in _PROVIDERS:  # their RDMA devices have none of the standard counters
            found["rx_crc_errors"] = machine.number(f"{netdevs.CLASS}/{port['netdev']}/statistics/rx_crc_errors")
    counters: Any = {name: count for name, count in found.items() if count is not None}
    return counters or None


def _sensors(machine: Machine, hwmon: str) -> "List[Sensor]":
    sensors: "List[Sensor]" = []
    for folder in (f"{hwmon}/{name}" for name in machine.entries(hwmon)):
        for name in (entry[:-6] for entry in machine.entries(folder) if re.fullmatch(r"temp\d+_input", entry)):
            now = machine.number(f"{folder}/{name}_input")
            if now:  # an empty cage reads 0
                critical, label = machine.number(f"{folder}/{name}_crit"), machine.value(f"{folder}/{name}_label")
                sensors.append(
                    {"name": label or name, "celsius": now / 1000, "critical": critical / 1000 if critical else None}
                )
    return sensors


def _verbs(collector: Collector, pf: "Pf", nodes: Optional[List[str]], modules: List[str]) -> "Optional[Verbs]":
    """ibv_devices is started only where the files leave a doubt."""
    machine, name = collector.machine, str(pf["rdma_device"])
    devices = _listing(machine, f"{pci.path(pf['address'])}/infiniband_verbs")
    lacks_node = bool(devices) and nodes is not None and set(nodes).isdisjoint(devices or ())
    driver = str(pf["driver"])
    provider = f"{_PROVIDERS.get(driver, driver[:4])}.driver"
    if provider in machine.entries("/etc/libibverbs.d") and devices and not lacks_node:
        return "usable"
    said = collector.shared("ibv_devices.text", lambda: _ibv_devices(machine)) or ""
    if re.search(rf"^\s*{re.escape(name)}\s", said, re.MULTILINE):
        return "usable"
    if lacks_node or "Function not implemented" in said or (devices == [] and "ib_uverbs" not in modules):
        return "no-device"
    if "node GUID" not in said:  # no verbs library here: programs may bring their own, as containers do
        return None
    return "no-device" if devices == [] else "no-provider"


def _ibv_devices(machine: Machine) -> str:
    try:
        output = machine.run("ibv_devices", "", ["ibv_devices"])
    except Unreadable:
        return ""
    return output.stdout + output.stderr


def _add_mad(machine: Machine, ports: "List[Port]", nodes: Optional[List[str]], modules: List[str]) -> None:
    ports = [port for port in ports if port["link_layer"] == "infiniband" and port["rdma_device"]]
    names = _listing(machine, _MAD_CLASS) if ports else None
    if names is not None:
        owners = {machine.value(f"{_MAD_CLASS}/{name}/ibdev"): name for name in names if name.startswith("umad")}
        for port in ports:
            if port["rdma_device"] in owners:
                port["mad"] = nodes is None or owners[port["rdma_device"]] in nodes
            elif "ib_umad" not in modules:
                port["mad"] = False


def _memlock(machine: Machine) -> "List[Memlock]":
    found: "List[Memlock]" = []
    for pid, name in machine.find_processes(DAEMONS).items():
        limit = re.search(r"Max locked memory +(\d{1,20}|unlimited)", machine.value(f"/proc/{pid}/limits") or "")
        if limit:
            found.append({"daemon": name, "bytes": None if limit.group(1) == "unlimited" else int(limit.group(1))})
    return found
