"""The two ways to the flash of an NVIDIA card: mstflint for a .bin image, and devlink for an MFA2 archive."""

import contextlib
from typing import TYPE_CHECKING, Optional

from ...base.errors import FabricError, Refused, Unreadable
from ...base.machine import Output
from ...tools import devlink, mstflint, vendor
from ..flasher import Contents, Flasher, no_backup
from . import backups, loading, remedies

if TYPE_CHECKING:
    from ...model.facts import Adapter
    from ...model.journal_entries import Backup


class _NvidiaFlasher(Flasher):
    def back_up(self, program: str, card: mstflint.Query) -> "Backup":
        self.entry["base_guid"] = card.base_address
        return backups.take(self.machine, self.workspace, program, self.target.address, card)

    def note_activation(self, said: str) -> None:
        if mstflint.asks_for_power_cycle(said):
            self.entry.update({"activation": loading.POWER_CYCLE, "power_cycle_asked": True})


class ByFlint(_NvidiaFlasher):
    program: str
    card: mstflint.Query

    def read(self) -> Contents:
        self.program, self.card = mstflint.query_by(self.machine, self.target.address)
        return Contents(self.card.psid, self.card.stored)

    def prepare(self) -> "Backup":
        image = mstflint.query_image(self.machine, self.program, self.workspace.image)
        if (image.psid, image.stored) != (self.entry["psid"], self.entry["to"]):
            raise Refused(
                f"{self.program} reads the image as {image.stored} for PSID {image.psid}, "
                f"not as {self.entry['to']} for {self.entry['psid']}. Give the right file."
            )
        self.entry["image_verified"] = mstflint.verify_image(self.machine, self.program, self.workspace.image)
        return self.back_up(self.program, self.card)

    def write(self) -> None:
        output = self._burn()
        if output.status != 0 and mstflint.parse_burn(output.stdout).blocked_by_pending_image:
            self._discard_pending_image()
            if self.read().version == self.entry["to"]:  # the running image was the wanted one
                return
            output = self._burn()
        failure = judge_flint(vendor.with_release(self.machine, output), self.target.adapter)
        if failure:
            raise FabricError(failure)
        self.note_activation(output.stdout)

    def _burn(self) -> Output:
        argv = mstflint.burn_command(self.program, self.target.address, self.workspace.image)
        output = self.run(argv)
        # With no answer the tool declines every question. This status shows that the last was the one about an
        # older version, so the yes reaches that question and no other.
        if output.status == mstflint.VERSION_PROMPT_DECLINED and self.entry["downgrade"]:
            output = self.run(argv, mstflint.yes_to_last_question(output.stdout))
        return output

    def _discard_pending_image(self) -> None:
        output = self.run(mstflint.reactivate_command(self.program, self.target.address))
        if output.status != 0:
            complaint = vendor.with_release(self.machine, output).complaint()
            raise FabricError(
                f"The card takes no image while {self.entry['replaced']} is pending, and would not drop it "
                f"({complaint}). Reset the card or reboot, which loads that version, and run again."
            )


def judge_flint(output: Output, adapter: "Adapter") -> Optional[str]:
    """Say why a burn failed. None means only that the tool has no complaint; the fresh query decides."""
    said = mstflint.parse_burn(output.stdout)
    if output.status == 0 and not said.error:
        return None
    if said.prompted and "Aborted by user" in (said.error or ""):
        question = "to burn without the failsafe" if not said.failsafe else "a question that only a person may answer"
        last_words = " ".join(output.stdout.split())[-400:]
        return f"{output.program} asked {question}, and was told no. Burn this card by hand. It said: {last_words}"
    reason = f"{output.program} exited with {output.status}: {said.error}" if said.error else output.complaint()
    remedy = remedies.for_burn(reason, adapter) or "Query the card before any reset or reboot, and run again."
    if mstflint.suspects_pending_image(output.stdout):
        remedy = "Query the card. If an earlier image is pending, load it by a reset or reboot, and run again."
    return f"The burn failed ({reason}). {remedy}"


class ByDevlink(_NvidiaFlasher):
    name: str

    def read(self) -> Contents:
        card = devlink.info(self.machine, self.target.address)
        return Contents(card.psid, card.stored)

    def prepare(self) -> "Backup":
        flint = None
        with contextlib.suppress(Unreadable):
            flint = mstflint.query_by(self.machine, self.target.address)
        self.name = self.offer_to_kernel()
        if flint:
            return self.back_up(*flint)
        return no_backup("mstflint cannot reach the card, and devlink cannot read a flash.")

    def write(self) -> None:
        output = self.run_devlink(self.name)
        if output.status != 0:
            said = " ".join(output.stdout.split())[-400:]
            step = "Reset the card or reboot" if "pending reset" in said else "Query the card"
            remedy = remedies.for_burn(said, self.target.adapter) or f"{step}, and run again."
            raise FabricError(f"The burn failed (devlink exited with {output.status}: {said}). {remedy}")
