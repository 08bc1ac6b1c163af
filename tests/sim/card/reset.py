"""Which resets a card offers, and when it carries one out."""

from .. import topology
from ..tools import resets
from . import config_space
from .firmware import Part
from .memory import LINKS_DOWN, RESET_ASKED
from .register import BAD_PARAMETER

_TRIGGERS = {0: 0x01, 3: 0x08, 4: 0x40}  # by the tool's levels
_FULL_CHIP = 1
_ARM_ONLY, _ARM_SHUTDOWN = 0x02, 4  # a trigger, and a type
_ARM_STATES = {"running": 5, "off": 6}
_LINK_DISABLE, _HOT_RESET = 1, 2
_BY_TOOL, _BY_DRIVER, _BY_FIRMWARE = range(3)
_ONE_SECOND = 1 << 29 | 1


class Registers(Part):
    def _offer(self):
        arm = (1 << 8 + _ARM_SHUTDOWN | _ARM_ONLY) * bool(self.card.is_dpu and self.card.arm_shutdown)
        return arm | _FULL_CHIP << 8 | sum(_TRIGGERS[level] for level in self.card.reset_levels)

    def get_mfrl(self, register):
        register.set(4, self._offer())

    def set_mfrl(self, register):
        """Load what is pending: now, or at the next reset. mstconfig takes a refusal as the need for a power cycle."""
        card, triggers, owner = self.card, register.get(4, 0, 8) & self._offer(), register.get(4, 29, 2)
        if triggers == _ARM_ONLY:
            return self._shut_arm_down() if register.get(4, 24, 3) == _ARM_SHUTDOWN else BAD_PARAMETER
        if card.awaits_power_cycle or not triggers or (owner != _BY_TOOL and owner not in card.reset_syncs):
            return BAD_PARAMETER
        if triggers == _TRIGGERS[0]:
            resets.perform(self.firmware.call, card, 0, _BY_TOOL)
        elif owner == _BY_DRIVER:
            resets.perform(self.firmware.call, card, 3, _BY_DRIVER)
        else:
            self.firmware.memory[RESET_ASKED] = bool(triggers & _TRIGGERS[3])
        return None

    def _shut_arm_down(self):
        with self.firmware.call.edit(redraw=False) as host:
            host.card(self.card.address).arm = "off"

    def get_mrsi(self, register):
        """The state of the Arm's system, if the embedded CPU is asked for."""
        if register.get(0, 0, 4) == 1 and self.card.is_dpu:
            register.set(0x14, _ARM_STATES[self.card.arm])

    def get_mroq(self, register):
        """Also who may own the reset, and its methods."""
        owners = sum(1 << sync for sync in self.card.reset_syncs)
        methods = _LINK_DISABLE | _HOT_RESET * (_BY_FIRMWARE in self.card.reset_syncs)
        register.set(0, methods << 24 | owners << 17 | 1 << 16 | self._offer())

    def get_dtor(self, register):
        """How long each step may take."""
        register.put_words(0, *[_ONE_SECOND] * 16)

    def configure(self, address, offset, data):
        """The chip restarts if it was asked to, when a link comes back after all of its links were down."""
        ports, memory = topology.root_ports(self.card), self.firmware.memory
        if address not in ports or offset != config_space.LINK_CONTROL:
            return
        link, were_down = 1 << ports.index(address), memory[LINKS_DOWN]
        if data[0] & config_space.LINK_DISABLE:
            memory[LINKS_DOWN] = were_down | link
            return
        memory[LINKS_DOWN] = were_down & ~link
        if memory[RESET_ASKED] and were_down.bit_count() == len(ports):
            resets.perform(self.firmware.call, self.card, 3, _BY_TOOL)
