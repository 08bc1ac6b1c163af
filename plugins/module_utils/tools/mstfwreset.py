"""mstfwreset, and mlxfwreset, its twin from the vendor's MFT package."""

import re
from typing import Dict, List, NamedTuple, Optional, Tuple

from ..base.machine import Machine
from . import vendor

PROGRAMS = ("mstfwreset", "mlxfwreset")
LIVE_PATCH, ARM_ONLY, PCI_RESET = 0, 1, 3
# To reset a card itself, the tool runs both of these. Debian's mstflint does not bring them.
PCI_PROGRAMS = ("setpci", "lspci")
# It finds a card's second slot with one of these: MFT's, or that of mstflint 4.31 and later.
DEVICE_LISTERS = ("mdevices_info", "mstdevices_info")
_FULL_CHIP, _ARM_SHUTDOWN = 0, 4
_SYNC_BY_TOOL, _SYNC_BY_DRIVER, _SYNC_BY_FIRMWARE = 0, 1, 2
_HOT_RESET = 1
_HEADING = re.compile(r"Reset[- ](levels|types|sync|request)\b", re.IGNORECASE)
_ROW = re.compile(r"(\d{1,2}): .{0,200}-\s*(Not )?Supported\s*(\(default\))?", re.IGNORECASE)
# What the tool says when it stops before it has asked the card to reset.
_DECLINED = (
    "is not supported",
    "supports only reset-level",
    'stop "opensm"',
    "3rd party driver",
    "Unsupported Device",
    "Reset virtual functions failed",
    "fsm register is busy",
    "Failed to get the driver status",
    "Failed to Identify Device",
    "reset state error of negotiation",
    "ARM OS is up and needs to be shut down",
)
_BEGUN = re.compile(r"Stopping Driver|Resetting PCI")
_REQUEST_TAKEN = re.compile(r"Sending Reset Command To Fw\s*-Done")
# A request that only ran out of time may have started the reset.
_REQUEST_REFUSED = re.compile(
    r"Failed to send Register MFRL.{0,80}(bad.param|not.supp|busy|not.av|bad.config)", re.IGNORECASE
)


class Choices(NamedTuple):
    supported: List[int]
    default: Optional[int]


class Support(NamedTuple):
    """What the card can do in its present state. Old releases list only levels."""

    levels: Choices
    types: Choices
    sync: Choices
    methods: Choices


class Reset(NamedTuple):
    """What a reset printed. `claims_loaded` is also printed when the tool does not know, so it proves nothing."""

    level: Optional[int]
    claims_loaded: bool
    reboots_host: bool
    error: Optional[str]
    declined: bool


def query(machine: Machine, address: str) -> Tuple[str, Support]:
    """Ask what a card supports, and name the program that could."""
    output = vendor.ask(machine, PROGRAMS, address, ["query"], "query", usable=_lists_levels)
    return output.program, parse_query(output.stdout)


def _lists_levels(text: str) -> bool:
    return bool(_sections(text).get("levels"))


def parse_query(text: str) -> Support:
    sections = _sections(text)
    return Support(*(_choices(sections.get(name, [])) for name in ("levels", "types", "sync", "request")))


def _sections(text: str) -> Dict[str, List[Tuple[int, bool, bool]]]:
    """Give each heading its rows: the number, and whether it is supported and the default."""
    sections: Dict[str, List[Tuple[int, bool, bool]]] = {}
    rows: List[Tuple[int, bool, bool]] = []
    for line in map(str.strip, text.splitlines()):
        heading, row = _HEADING.match(line), _ROW.fullmatch(line)
        if heading:
            rows = sections.setdefault(heading.group(1).lower(), [])
        elif row:
            rows.append((int(row.group(1)), not row.group(2), bool(row.group(3))))
    return sections


def _choices(rows: List[Tuple[int, bool, bool]]) -> Choices:
    return Choices(
        [number for number, supported, _default in rows if supported],
        next((number for number, _supported, default in rows if default), None),
    )


def reset_command(program: str, address: str, support: Support, live: bool) -> Optional[List[str]]:
    """Return the lightest reset, or None if there is none. Always with a level: left to itself the tool may reboot."""
    if _patches_live(support, live):
        options = ["--level", str(LIVE_PATCH)]
    elif support.sync.supported == [_SYNC_BY_FIRMWARE] or support.methods.default == _HOT_RESET:
        # A hot reset, which on a card with a PCIe switch takes the GPUs and disks behind it too.
        # Where the tool finds their drivers bound it does nothing, and exits with 0.
        return None
    elif PCI_RESET in support.levels.supported:
        options = ["--level", str(PCI_RESET)]
        if _FULL_CHIP in support.types.supported:
            options += ["--type", str(_FULL_CHIP)]
        elif support.types.supported:
            return None
    else:
        return None
    return [program, "-d", address, *options, "-y", "reset"]


def offers_synchronised(support: Support) -> bool:
    """Whether the drivers on both sides of a BlueField can agree on a reset of the whole card."""
    is_full = _FULL_CHIP in support.types.supported and support.methods.default != _HOT_RESET
    return is_full and PCI_RESET in support.levels.supported and _SYNC_BY_DRIVER in support.sync.supported


def synchronised_command(program: str, address: str, support: Support) -> List[str]:
    """With the type: left to itself the tool would reset only the card's network side, if it can."""
    options = ["--level", str(PCI_RESET), "--type", str(_FULL_CHIP)]
    if support.sync.default != _SYNC_BY_DRIVER:  # given the option, 4.31 may own the reset itself instead
        options += ["--sync", str(_SYNC_BY_DRIVER)]
    return [program, "-d", address, *options, "-y", "reset"]


def offers_shutdown(support: Support) -> bool:
    return ARM_ONLY in support.levels.supported and _ARM_SHUTDOWN in support.types.supported


def shutdown_command(program: str, address: str) -> List[str]:
    return [program, "-d", address, "--level", str(ARM_ONLY), "--type", str(_ARM_SHUTDOWN), "-y", "reset"]


def _patches_live(support: Support, live: bool) -> bool:
    return live and LIVE_PATCH in support.levels.supported


def owns_reset(support: Support, live: bool) -> bool:
    """Whether the tool itself would stop the driver and turn the link off, where otherwise the driver does."""
    return not _patches_live(support, live) and support.sync.default in (None, _SYNC_BY_TOOL)


def parse_reset(text: str) -> Reset:
    level = re.search(r"reset level for device.{0,200}\s{1,20}(\d{1,2}):", text)
    error = vendor.error_line(text)
    return Reset(
        level=int(level.group(1)) if level else None,
        claims_loaded="FW was loaded successfully" in text,
        reboots_host="Sending reboot command" in text,
        error=error,
        declined=bool(error) and _is_decline(text),
    )


def _is_decline(text: str) -> bool:
    if _BEGUN.search(text):
        return False
    if "Failed to send Register MFRL" in text:  # once the request is taken, the tool reads that register to watch it
        return bool(_REQUEST_REFUSED.search(text)) and not _REQUEST_TAKEN.search(text)
    return any(phrase in text for phrase in _DECLINED)
