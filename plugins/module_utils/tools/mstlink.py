"""mstlink, and mlxlink: a port's error rates, its module, and the firmware's verdict on it."""

import json
import math
import re
from typing import TYPE_CHECKING, Dict, Optional

from ..base.errors import Unreadable
from ..base.machine import Machine
from . import vendor

if TYPE_CHECKING:
    from ..model.topic_facts import LinkQuality, ModuleSensor, Transceiver

PROGRAMS = ("mstlink", "mlxlink")
# Other options of the same tool clear the counters or take the port down, so these are never added to.
_ARGUMENTS = ("-m", "-c", "--json")
_NUMBER = r"-?\d{1,9}(?:\.\d{1,9})?"
_SENSOR = re.compile(rf"({_NUMBER}(?:,{_NUMBER})*)(?: *\[({_NUMBER})\.\.({_NUMBER})\])?")
_NO_ERRORS = "15E-255"


def query(machine: Machine, function: str) -> "LinkQuality":
    output = vendor.ask(machine, PROGRAMS, function, _ARGUMENTS, "link", lambda text: "State" in _fields(text))
    quality = parse(output.stdout)
    if output.status and quality["effective_ber"] is None and _fields(output.stdout)["State"] == "Active":
        raise Unreadable(Unreadable.FAILED, f"{output.program} gave no error rates for {function}")
    return quality


def _fields(text: str) -> Dict[str, str]:
    """Return the single values of all sections, without those that the tool calls N/A."""
    try:
        sections = json.JSONDecoder().raw_decode(text, text.index("{"))[0]["result"]["output"].values()
        pairs = [pair for section in sections if isinstance(section, dict) for pair in section.items()]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}
    return {key: value.strip() for key, value in pairs if isinstance(value, str) and value.strip() not in ("", "N/A")}


def parse(text: str) -> "LinkQuality":
    fields = _fields(text)
    opcode = fields.get("Status Opcode", "")
    return {
        "tool": "mstlink",
        "fec": fields.get("FEC"),
        "opcode": int(opcode) if re.fullmatch("[0-9]{1,9}", opcode) else None,
        "recommendation": fields.get("Recommendation"),
        "minutes": _number(fields.get("Time Since Last Clear [Min]")),
        "raw_ber": _number(fields.get("Raw Physical BER")),
        "effective_ber": _number(fields.get("Effective Physical BER")),
        "symbol_ber": _number(fields.get("Symbol BER")),
        "module": _module(fields) if "Vendor Name" in fields or "Vendor Part Number" in fields else None,
    }


def _number(text: Optional[str]) -> Optional[float]:
    try:
        number = 0.0 if text == _NO_ERRORS else float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _module(fields: Dict[str, str]) -> "Transceiver":
    return {
        "vendor": fields.get("Vendor Name"),
        "part_number": fields.get("Vendor Part Number"),
        "serial_number": fields.get("Vendor Serial Number"),
        "revision": fields.get("Rev"),
        "firmware": fields.get("FW Version"),
        "celsius": _sensor(fields.get("Temperature [C]")),
        "volts": _sensor(fields.get("Voltage [mV]"), 1000),
        "bias_ma": _sensor(fields.get("Bias Current [mA]")),
        "rx_dbm": _sensor(fields.get("Rx Power Current [dBm]")),
        "tx_dbm": _sensor(fields.get("Tx Power Current [dBm]")),
    }


def _sensor(text: Optional[str], per_unit: int = 1) -> "Optional[ModuleSensor]":
    """Read `3.5,3.2 [-9.9..6.9]`. A cable without sensors has one value for both limits, and that is no reading."""
    found = _SENSOR.fullmatch(text or "")
    if not found or (found.group(2) and found.group(2) == found.group(3)):
        return None
    low, high = (float(limit) / per_unit if limit else None for limit in found.group(2, 3))
    return {"readings": [float(one) / per_unit for one in found.group(1).split(",")], "low": low, "high": high}
