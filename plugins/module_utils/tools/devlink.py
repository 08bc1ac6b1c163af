"""devlink, the kernel's own way to a card's firmware. It needs no vendor tool, and works under lockdown."""

import json
from typing import Any, Dict, NamedTuple, Optional

from ..base.errors import Unreadable
from ..base.machine import Data, Machine
from ..model.versions import format_firmware

_VERSION_KEYS = ("fw.version", "fw", "fw.mgmt")


class Info(NamedTuple):
    driver: Optional[str]
    serial_number: Optional[str]
    psid: Optional[str]
    running: Optional[str]
    stored: Optional[str]
    board_id: Optional[str]
    versions: Dict[str, Dict[str, str]]  # fixed, running and stored, each by name and as printed


def handle(device: str) -> str:
    """A device is a PCI address, or a handle on any bus."""
    return device if "/" in device else f"pci/{device}"


def info(machine: Machine, device: str) -> Info:
    name = handle(device)
    devices = parse_info(machine.run("devlink.info", device, ["devlink", "-j", "dev", "info", name]).checked().stdout)
    if name not in devices:
        raise Unreadable(Unreadable.FAILED, f"devlink told nothing about {name}")
    return devices[name]


def parse_info(text: str) -> Dict[str, Info]:
    """Read `devlink dev info`, as JSON or as text, into an Info per handle."""
    try:
        devices = _mapping(_mapping(json.loads(text)).get("info"))
    except (ValueError, RecursionError):
        devices = _from_text(text)
    return {name: _info(_mapping(device)) for name, device in devices.items()}


def _from_text(text: str) -> Data:
    devices: Data = {}
    device: Data = {"versions": {}}
    section = device
    for line in filter(str.strip, text.splitlines()):
        key, _blank, value = line.strip().partition(" ")
        if key.endswith(":") and "/" in key:
            section = device = devices.setdefault(key[:-1], {"versions": {}})
        elif key in ("fixed:", "running:", "stored:"):
            section = device["versions"].setdefault(key[:-1], {})
        elif value and key != "versions":
            section[key] = value.strip()
    return devices


def _info(device: Data) -> Info:
    fields, printed = _texts(device), _mapping(device.get("versions"))
    versions = {kind: _texts(printed.get(kind)) for kind in ("fixed", "running", "stored")}
    is_ours = fields.get("driver", "mlx").startswith("mlx")
    return Info(
        driver=fields.get("driver"),
        # mlx5's plain serial_number is a UUID, and not what the label says.
        serial_number=fields.get("board.serial_number") or (None if is_ours else fields.get("serial_number")),
        psid=versions["fixed"].get("fw.psid"),
        running=_firmware(versions["running"], is_ours),
        stored=_firmware(versions["stored"], is_ours),
        board_id=versions["fixed"].get("board.id"),
        versions=versions,
    )


def _firmware(section: Dict[str, str], is_ours: bool) -> Optional[str]:
    """Other vendors number their firmware in their own ways, so theirs stays as printed."""
    printed = map(section.get, _VERSION_KEYS)
    return next(filter(None, map(format_firmware, printed) if is_ours else printed), None)


def _mapping(value: Any) -> Data:
    return value if isinstance(value, dict) else {}


def _texts(section: Any) -> Dict[str, str]:
    return {key: text.strip() for key, text in _mapping(section).items() if isinstance(text, str) and text.strip()}


def is_switchdev(machine: Machine, address: str) -> bool:
    output = machine.run("devlink.eswitch", address, ["devlink", "dev", "eswitch", "show", handle(address)])
    return " mode switchdev" in output.checked().stdout
