"""The lightest reset that an NVIDIA card supports."""

from typing import TYPE_CHECKING, List, Optional, Tuple

from ...base import process
from ...base.errors import Unreadable
from ...base.machine import Output
from ...tools import devlink_flash, mstconfig, mstfwreset, vendor
from ..interface import POWER_CYCLE_ASKED, Activation
from ..resets import LeftPending, Reset
from . import bluefield_facts, loading, pending, traits

if TYPE_CHECKING:
    from ...model.facts import Adapter
    from ...model.words import ActivationKind


class NvidiaReset(Reset):
    def _unloaded_settings(self) -> List[str]:
        return pending.settings(self._history, self._adapter, self._host)

    def _pending_settings(self, now: "Optional[Adapter]") -> List[str]:
        return mstconfig.pending(now["nvconfig"] or {}) if now else []

    def _declined(self, output: Output) -> bool:
        if output.program == "devlink":
            return devlink_flash.parse_reload(output.stdout + output.stderr).declined
        return mstfwreset.parse_reset(output.stdout).declined

    def _command(self) -> List[str]:
        activation = pending.activation(self._history, self._adapter, self._host, self._stored)
        if not activation.manual and pending.needs_power_cycle(self._history, self._adapter, self._settings):
            activation = POWER_CYCLE_ASKED
        if self._options.restart_dpu and activation.lighter == loading.RESET and not self._settings:
            return self._synchronised_command(activation)
        self._check_activation(activation)
        if traits.is_locked_down(self._host):
            return self._devlink_command(activation)
        try:
            program, support = mstfwreset.query(self._machine, self._target.address)
        except Unreadable as failure:
            if failure.kind == Unreadable.MISSING:
                return self._devlink_command(activation)
            if failure.kind == Unreadable.TIMED_OUT or vendor.suggests_semaphore(str(failure)):
                remedy = self._target.remedy(self._host, "mstfwreset", failure)
                raise LeftPending(loading.REBOOT, f"The card gives no answer ({failure}). {remedy}") from None
            raise LeftPending(loading.REBOOT, f"The card names no reset ({failure}). Reboot the host.") from None
        live = not (self._settings or activation.full_reset or self._options.force)  # a live patch loads only code
        argv = mstfwreset.reset_command(program, self._target.address, support, live)
        if not argv:
            raise LeftPending(loading.REBOOT, "The card supports no reset that would load the change. Reboot the host.")
        if mstfwreset.owns_reset(support, live):
            self._remark = _tool_blocker(program, self._adapter)
        return self._devlink_command(activation) if self._remark else argv

    def _synchronised_command(self, otherwise: Activation) -> List[str]:
        """The drivers of the host and of the Arm agree on the reset, and the Arm shuts down before it."""
        if bluefield_facts.is_arm_side(self._machine):
            raise LeftPending(otherwise.kind, "The reset would end this system too. Run it from the card's host.")
        if self._has_failed_before():
            raise LeftPending(otherwise.kind, f"A reset has failed since the last boot. {otherwise.reason}")
        try:
            program, support = mstfwreset.query(self._machine, self._target.address)
        except Unreadable as failure:
            raise LeftPending(otherwise.kind, f"The card names no reset ({failure}). {otherwise.reason}") from None
        if not mstfwreset.offers_synchronised(support):
            raise LeftPending(otherwise.kind, f"The card offers no synchronised reset. {otherwise.reason}")
        self._restarts_system = True
        return mstfwreset.synchronised_command(program, self._target.address, support)

    def _next_way(self) -> "Tuple[ActivationKind, str]":
        if self._restarts_system:
            return loading.POWER_CYCLE, "Shut down the Arm system and power-cycle the host"
        return super()._next_way()

    def _devlink_command(self, activation: Activation) -> List[str]:
        if activation.full_reset:
            raise LeftPending(loading.REBOOT, f"{loading.NO_FULL_RESET} {activation.reason}")
        if not (traits.has_devlink(self._adapter) and process.find_program("devlink")):
            raise LeftPending(loading.REBOOT, "Neither mstfwreset nor devlink can reach the card. Reboot the host.")
        return devlink_flash.activate_command(self._target.address)


def _tool_blocker(program: str, adapter: "Adapter") -> Optional[str]:
    """Why the tool must not own this card's reset. It would delete the VFs before it found out."""
    if traits.is_bluefield(adapter):  # releases from 4.31 say that this is not supported
        return f"This {program} is too old to reset a BlueField: update it."
    if traits.slots(adapter) > 1 and not any(map(process.find_program, mstfwreset.DEVICE_LISTERS)):
        return f"This {program} cannot find the second slot of a Socket Direct card: update it to 4.31 or later."
    missing = [name for name in mstfwreset.PCI_PROGRAMS if not process.find_program(name)]
    return f"{program} needs {' and '.join(missing)}: install pciutils." if missing else None
