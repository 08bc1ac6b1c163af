"""Hands a tool's accesses to the part of the firmware that answers them."""

import marshal
import os
import sys

from .. import store
from ..record import revive
from . import handshake, register
from .memory import Memory
from .register import Register

# number: the register's name, and its module. The class Registers there has get_NAME, set_NAME or both.
REGISTERS = {
    0x5002: ("pmlp", "link"),
    0x5004: ("ptys", "link"),
    0x5006: ("paos", "link"),
    0x5008: ("ppcnt", "link"),
    0x5012: ("pmaos", "link"),
    0x5027: ("sltp", "link"),
    0x5028: ("slrg", "link"),
    0x5031: ("pddr", "link"),
    0x5036: ("pptt", "link"),
    0x5037: ("pprt", "link"),
    0x9010: ("mfpa", "flash"),
    0x9011: ("mfba", "flash"),
    0x9012: ("mfbe", "flash"),
    0x9020: ("mgir", "identity"),
    0x9024: ("mnvda", "settings"),
    0x9028: ("mfrl", "reset"),
    0x9029: ("mfai", "flash"),
    0x902C: ("mvts", "update"),
    0x902F: ("mroq", "reset"),
    0x9030: ("mnvqc", "settings"),
    0x9033: ("mnvia", "settings"),
    0x9034: ("mnvgc", "settings"),
    0x9060: ("mcqs", "identity"),
    0x9061: ("mcqi", "identity"),
    0x9062: ("mcc", "update"),
    0x9063: ("mcda", "update"),
    0x9064: ("mqis", "identity"),
    0x907F: ("mcam", "identity"),
    0x912A: ("mrsi", "reset"),
    0x9162: ("mirc", "update"),
    0xC00E: ("dtor", "reset"),
}
_QUERY_CAPABILITIES, _ACCESS_REGISTER = 0x8400, 0x9001
_BAD_OPCODE, _BAD_PARAMETER = 1, 4  # statuses of the mailbox
_HARDWARE_ID = 0xF0014
# Each pair says that the firmware owns the flash, which keeps the tools off its hardware. ConnectX-7 has the second.
_FLASH_OWNER = {0xF0408: 1, 0xF040C: 1 << 16, 0xF0484: 1, 0xF0488: 1 << 24}
CONSTANT_WORDS = (_HARDWARE_ID, 0xB0004, 0xB5E04, 0xB5F04)  # the others say whether the firmware is ready
_BARRED_TO_A_RESTRICTED_HOST = ("mcc", "mirc", "mfba", "mfbe", "mnvda", "mnvia", "mfrl")


class Firmware:
    """One card, for the time of one call of a tool. attempt is the record of the burn, if the call is one."""

    def __init__(self, call, card, attempt):
        self.call, self.attempt, self.memory = call, attempt, Memory("", card)
        self.host, self.card = call.host, card
        self.busy_seconds = 0  # for how long the present command leaves the mailbox busy
        self.pf = None  # through which the present command came
        self._parts, self._truth = {}, None

    def refresh(self):
        """Follow the host's truth. Every change replaces its file."""
        if self._truth is None or not os.fstat(self._truth.fileno()).st_nlink:
            self._truth = open(store.path("", "host"), "rb")  # noqa: SIM115
            self.host = revive(marshal.loads(self._truth.read()))
            self.card = self.host.card(self.card.address)

    def has(self, name):
        card = self.card
        lacking = {
            "mcc": not card.fw_ctrl,
            "mcda": not card.fw_ctrl,
            "mirc": not card.fw_ctrl or not card.reactivation,
            "mroq": 2 not in card.reset_syncs,
            "mrsi": not card.family.startswith("bluefield"),
            "mfpa": "secure-fw" in card.security,
        }
        return not lacking.get(name)

    def part(self, module):
        if module not in self._parts:
            self._parts[module] = __import__(f"{__package__}.{module}", fromlist=["*"]).Registers(self)
        return self._parts[module]

    def read(self, address):
        """Return a word of CR space. A ready card has 0 in all others that the tools look at."""
        return self.card.chip.hardware_id if address == _HARDWARE_ID else _FLASH_OWNER.get(address, 0)

    def write(self, address, value):
        """No word of CR space that the tools write has an effect."""

    def configure(self, function, offset, data):
        """Take a write to the configuration space of a function, or of its root port."""
        self.refresh()
        self.part("reset").configure(function, offset, data)

    def command(self, function, opcode, body):
        """Run a command of the mailbox. Return for how many milliseconds it is busy, its status, and the mailbox."""
        self.refresh()
        mailbox, self.busy_seconds = Register(body), 0
        self.pf = next(pf for pf in self.card.pfs if pf.address == function)
        if not self.pf.answers:
            return 0, _BAD_PARAMETER, body
        if opcode == _QUERY_CAPABILITIES:
            mailbox.put_words(0, 0b111101 << 26, 0)  # settings, the PSID, any register, the handshake, MCAM
        elif opcode in (handshake.SET, handshake.GET):
            handshake.command(self, function, opcode, mailbox)
        elif opcode == _ACCESS_REGISTER:
            content = Register(body[0x14:])
            status = self._access(mailbox.get(4, 16, 16), "set" if mailbox.get(4, 8, 7) == 2 else "get", content)
            mailbox.set(0, status, 8, 7)
            mailbox.set(4, 1, 15, 1)  # a response
            mailbox.put(0x14, content)
        else:
            return 0, _BAD_OPCODE, body
        return int(self.busy_seconds * 1000), 0, bytes(mailbox)

    def _access(self, number, method, content):
        name, module = REGISTERS.get(number, (hex(number), None))
        refused, asked = self.card.refused_registers, content[:16]
        if status := refused.get(f"{name} {method}") or refused.get(name):
            pass
        elif name == "mfrl" and "busy" in self.call.faults:
            status = register.BUSY
        elif not module or not self.has(name):
            status = register.NO_SUCH_REGISTER
        elif self.card.restricted and method == "set" and name in _BARRED_TO_A_RESTRICTED_HOST:
            status = register.METHOD_NOT_SUPPORTED
        else:
            answer = getattr(self.part(module), f"{method}_{name}", None)
            status = answer(content) or register.OK if answer else register.METHOD_NOT_SUPPORTED
        if "SIMULATOR_TRACE" in self.host.environment:
            print(method, name, asked.hex(" ", 4), "->", status, file=sys.stderr)
        return status


class Part:
    """Some registers of a Firmware. A method changes the register in place, and returns a status if it refuses."""

    def __init__(self, firmware):
        self.firmware = firmware

    @property
    def card(self):
        return self.firmware.card
