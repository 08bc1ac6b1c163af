"""Flashing a card of a DevlinkVendor. The driver and the card check the image once more."""

from typing import TYPE_CHECKING

from ..base.errors import FabricError
from ..base.live import LiveMachine
from ..model.makers import Maker
from ..tools import devlink, devlink_flash
from .devlink_facts import release
from .flasher import Contents, Flasher, Workspace, no_backup

if TYPE_CHECKING:
    from ..model.journal_entries import Backup
    from .targets import Target


class DevlinkFlasher(Flasher):
    def __init__(
        self, machine: LiveMachine, target: "Target", workspace: Workspace, maker: Maker, resets_unless_told: bool
    ) -> None:
        super().__init__(machine, target, workspace)
        self._maker, self._resets_unless_told = maker, resets_unless_told
        self._name = ""

    def read(self) -> Contents:
        info = devlink.info(self.machine, self.target.address)
        stored = info.versions["stored"]
        return Contents(info.board_id, release(self._maker, stored), stored.get(self._maker.bundle_key or ""))

    def prepare(self) -> "Backup":
        self._name = self.offer_to_kernel()
        return no_backup("devlink cannot read a flash, so keep the image of the old version.")

    def write(self) -> None:
        output = self.run_devlink(self._name)
        self.note_activation(output.stdout)
        said, failure = devlink_flash.parse_flash(output.stdout), devlink_flash.flash_failure(output)
        if said.refusal and said.cancelled_pending and self.entry["activation"] == "none":
            return  # the running image was the wanted one, and dropping the pending image has restored it
        if said.refusal == devlink_flash.DOWNGRADE and self.entry["downgrade"]:
            self.entry["downgrade_refused"] = said.error or ""
        if failure:
            raise FabricError(failure)

    def note_activation(self, said: str) -> None:
        if self.entry["activation"] == "none":
            return
        flash = devlink_flash.parse_flash(said)
        kind = flash.activation or ("reset" if self._resets_unless_told else "reboot")
        words = [step for step in flash.steps if devlink_flash.parse_flash(step).activation]
        self.entry.update({"activation": kind, "activation_said": words[-1] if words else None})
        self.entry.update({"reboot_asked": kind == "reboot", "power_cycle_asked": kind == "power-cycle"})
