"""mstreg, and mlxreg, its twin from the vendor's MFT package: reading a register of the firmware."""

import re
from typing import TYPE_CHECKING, Mapping, Optional

from ..base.machine import Machine
from . import vendor

if TYPE_CHECKING:
    from ..model.words import DpuOsState

PROGRAMS = ("mstreg", "mlxreg")
# MRSI of the embedded CPU, by number: older releases do not know its name. See mstflint's reg_access_hca_layouts.h.
_ARM_STATUS = ("--reg_id", "0x912a", "--reg_len", "0x18", "--indexes", "0x0.0:4=1", "--get")
_STATE_WORD = re.compile(r"^0x0*14\s*\|\s*0x([0-9a-f]{8})", re.MULTILINE | re.IGNORECASE)
# Firmware that does not tell the state leaves 0 there.
_STATES: "Mapping[int, Optional[DpuOsState]]" = {0: None, 5: "running", 6: "off"}


def arm_state(machine: Machine, address: str) -> "Optional[DpuOsState]":
    output = vendor.ask(machine, PROGRAMS, address, _ARM_STATUS, "mrsi", lambda text: bool(_STATE_WORD.search(text)))
    return parse_arm_state(output.stdout)


def parse_arm_state(text: str) -> "Optional[DpuOsState]":
    word = _STATE_WORD.search(text)
    return _STATES.get(int(word.group(1), 16) & 0xFF, "other") if word else None
