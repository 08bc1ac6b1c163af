"""The operating system's part in a power cycle."""

from typing import Optional

from ..base import journal, process
from ..base.errors import Refused, Unreadable
from ..base.live import LiveMachine
from ..base.machine import Machine
from .identity import Identity

_DMI = "/sys/class/dmi/id"


def identity(machine: Machine) -> Identity:
    return Identity(*(_dmi(machine, name) for name in ("product_uuid", "product_serial", "board_serial")))


def _dmi(machine: Machine, name: str) -> Optional[str]:
    try:
        return machine.read_text(f"{_DMI}/{name}").strip()
    except Unreadable as error:
        if error.kind == Unreadable.DENIED:
            raise Refused("only root can read the host's UUID. Run with --become") from None
        return None


def require_shutdown() -> None:
    if not process.find_program("shutdown"):
        raise Refused("it has no program `shutdown`, which a power cycle needs. Install it")


def shut_down(machine: LiveMachine, boot_id: str) -> None:
    """The boot ID shows that this is the machine that was looked at, whatever the connection leads to now."""
    if journal.boot_id(machine) != boot_id:
        raise Refused("it has restarted since it was last looked at, or the connection leads to another machine")
    output = machine.execute(["shutdown", "-h", "-P", "now", "Power cycle by rdma.fabric, to activate changes"])
    if output.status > 0:  # a signal is the shutdown's own doing
        raise Refused(output.complaint())
