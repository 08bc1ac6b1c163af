"""Resetting a card of a DevlinkVendor."""

from typing import List

from ..base.machine import Output
from ..tools import devlink_flash
from .resets import Reset


class DevlinkReset(Reset):
    _declines_for_good = True

    def _command(self) -> List[str]:
        self._check_activation(self._target.vendor.activation(self._history, self._adapter, self._host, self._stored))
        return devlink_flash.activate_command(self._target.address)

    def _declined(self, output: Output) -> bool:
        return devlink_flash.parse_reload(output.stdout + output.stderr).declined
