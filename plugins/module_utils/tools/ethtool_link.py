"""ethtool, as it tells of any vendor's Ethernet link: error counts, FEC and the module."""

import re
from typing import TYPE_CHECKING, Dict, List, Optional

from ..base.errors import Unreadable
from ..base.machine import Machine

if TYPE_CHECKING:
    from ..model.topic_facts import LinkQuality, ModuleSensor, Transceiver

_DARK_DBM = -40.0  # what mstlink prints where ethtool has -inf


def query(machine: Machine, function: str, netdev: str, rate: Optional[float]) -> "LinkQuality":
    def ask(option: str) -> str:
        return machine.run(f"ethtool{option} {netdev}", function, ["ethtool", option, netdev]).checked().stdout

    def ask_if_supported(option: str) -> str:
        """An empty cage and a port without FEC both make it fail."""
        try:
            return ask(option)
        except Unreadable as failure:
            if failure.kind != Unreadable.FAILED:
                raise
            return ""

    return parse(ask("-S"), ask_if_supported("--show-fec"), ask_if_supported("-m"), rate)


def _fields(text: str) -> Dict[str, str]:
    pairs = (line.partition(":") for line in text.splitlines())
    return {" ".join(key.lower().split()): value.strip() for key, _colon, value in pairs if value.strip()}


def parse(statistics: str, fec: str, module: str, rate: Optional[float]) -> "LinkQuality":
    """`rate` is the port's, in Gb/s. Only mlx5 counts the bits from which error rates follow."""
    counts = {name: int(value) for name, value in _fields(statistics).items() if re.fullmatch("[0-9]{1,20}", value)}
    bits = counts.get("rx_bits_phy")

    def share(name: str) -> Optional[float]:
        return float(f"{counts[name] / bits:.2g}") if bits and name in counts else None

    return {
        "tool": "ethtool",
        "fec": _fields(fec).get("active fec encoding"),
        "opcode": None,
        "recommendation": None,
        "minutes": round(bits / (rate * 60e9), 1) if bits and rate else None,
        "raw_ber": share("rx_corrected_bits_phy"),
        "effective_ber": share("rx_pcs_symbol_err_phy"),
        "symbol_ber": None,
        "module": parse_module(module, rate),
    }


def parse_module(text: str, rate: Optional[float] = None) -> "Optional[Transceiver]":
    fields = _fields(text)
    if "vendor name" not in fields and "vendor pn" not in fields:
        return None
    # Unlike mstlink, it also lists the lanes that a slower port leaves dark.
    lane_rate = _numbers([fields.get("br, nominal", "")], "M")
    lanes = max(1, round(rate * 1000 / lane_rate[0])) if rate and lane_rate and lane_rate[0] >= 1 else None

    def sensor(reading: str, limit: str, unit: str) -> "Optional[ModuleSensor]":
        pattern = rf"(?:{reading}) ?(?:\(channel \d+\))?"
        readings = _numbers([value for key, value in fields.items() if re.fullmatch(pattern, key)], unit)[:lanes]
        for level in ("warning", "alarm"):
            limits = _numbers([fields.get(f"{limit} {end} {level} threshold", "") for end in ("low", "high")], unit)
            if readings and len(limits) == 2 and limits[0] < limits[1]:
                return {"readings": readings, "low": limits[0], "high": limits[1]}
        return {"readings": readings, "low": None, "high": None} if set(readings) - {0, _DARK_DBM} else None

    received = "rcvr signal avg optical power|receiver signal (?:average optical power|oma)"
    return {
        "vendor": fields.get("vendor name"),
        "part_number": fields.get("vendor pn"),
        "serial_number": fields.get("vendor sn"),
        "revision": fields.get("vendor rev"),
        "firmware": fields.get("active firmware version"),
        "celsius": sensor("module temperature", "module temperature", "degrees C"),
        "volts": sensor("module voltage", "module voltage", "V"),
        "bias_ma": sensor("laser (?:tx )?bias current", "laser bias current", "mA"),
        "rx_dbm": sensor(received, "laser rx power", "dBm"),
        "tx_dbm": sensor("transmit avg optical power|laser output power", "laser output power", "dBm"),
    }


def _numbers(values: List[str], unit: str) -> List[float]:
    found = (re.search(rf"(?<![\d.])(-inf|-?\d{{1,9}}(?:\.\d{{1,9}})?) ?{unit}", value) for value in values)
    return [_DARK_DBM if one.group(1) == "-inf" else float(one.group(1)) for one in found if one]
