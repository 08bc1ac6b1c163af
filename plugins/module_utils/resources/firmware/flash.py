"""One burn, from the last checks to the fresh query. It runs in a detached worker that holds the card's lock."""

import abc
import contextlib
import os
from typing import TYPE_CHECKING, List, Optional

from ...base import journal
from ...base.errors import FabricError, Refused, Unreadable
from ...base.live import LiveMachine
from ...base.machine import Output
from ...tools import devlink, devlink_flash, mstflint, vendor
from ...vendors.nvidia import gates, loading, remedies
from ...vendors.nvidia.targets import Target
from . import backups
from .records import Record

if TYPE_CHECKING:
    from ...model.facts import Adapter
    from ...model.results import EndedBurn


def burn(machine: LiveMachine, target: Target, record: Record) -> "EndedBurn":
    """Burn the record's image, close the record, and return what it then holds."""
    flasher = (_ByDevlink if record.entry["format"] == gates.MFA2 else _ByFlint)(machine, target, record)
    try:
        flasher.prepare()
    except FabricError as error:
        return record.close(None, f"{error} Nothing was burnt.")
    return _write(flasher, record)


def _write(flasher: "Flasher", record: Record) -> "EndedBurn":
    wanted, failure, stored = record.entry["to"], "", None
    try:
        flasher.write()
    except FabricError as error:
        failure = str(error)
    try:
        stored = flasher.stored()
    except Unreadable as error:
        failure += f" The card gives no answer after the burn ({error}). Query it before any reset or reboot."
    if not failure and stored != wanted:
        failure = f"The tool reported success, but the flash holds {stored} and not {wanted}. Run again."
    if failure and stored and stored not in (wanted, record.entry["replaced"]):
        failure += f" The pending {record.entry['replaced']} is gone, and the flash holds {stored}."
    return record.close(stored, failure.strip())


class Flasher(abc.ABC):
    """What the two ways to a card's flash have in common."""

    def __init__(self, machine: LiveMachine, target: Target, record: Record) -> None:
        self.machine, self.target, self.record = machine, target, record
        self.entry = record.entry

    @abc.abstractmethod
    def prepare(self) -> None:
        """Check the image and the card, and take a backup. The flash is not touched."""

    @abc.abstractmethod
    def write(self) -> None:
        """Burn, and raise FabricError if the tool complains."""

    @abc.abstractmethod
    def stored(self) -> Optional[str]:
        """Ask the card afresh what its flash holds."""

    def run(self, argv: List[str], answer: str = "") -> Output:
        return self.machine.execute_to_end(argv, self.record.log, self.target.locks, answer)

    def check_card(self, psid: Optional[str], stored: Optional[str]) -> None:
        """The tools skip their own PSID check in some cases, and newer ones allow some changes unasked."""
        if psid != self.entry["psid"]:
            raise Refused(
                f"The card's flash has PSID {psid or 'unknown'}, and the image is for {self.entry['psid']}. "
                "Get the image for the card's PSID from its maker; there is no override."
            )
        if stored != self.entry["replaced"]:
            raise Refused(f"The flash now holds {stored}, and no longer {self.entry['replaced']}. Run again.")

    def back_up(self, program: str, card: mstflint.Query) -> None:
        backups.note(self.entry, backups.take(self.machine, self.record, program, self.target.address, card))
        self.entry["base_guid"] = card.base_address

    def save_backup(self) -> None:
        if not self.entry["backup"] and not self.record.stateless:
            backups.note(self.entry, backups.earlier(journal.read(self.machine), self.entry))
        self.record.save()


class _ByFlint(Flasher):
    program = mstflint.PROGRAMS[0]

    def prepare(self) -> None:
        self.program, card = mstflint.query_by(self.machine, self.target.address)
        image = mstflint.query_image(self.machine, self.program, self.record.image)
        if (image.psid, image.stored) != (self.entry["psid"], self.entry["to"]):
            raise Refused(
                f"{self.program} reads the image as {image.stored} for PSID {image.psid}, "
                f"not as {self.entry['to']} for {self.entry['psid']}. Give the right file."
            )
        self.entry["image_verified"] = mstflint.verify_image(self.machine, self.program, self.record.image)
        self.check_card(card.psid, card.stored)
        self.back_up(self.program, card)
        self.save_backup()

    def write(self) -> None:
        output = self._burn()
        if output.status != 0 and mstflint.parse_burn(output.stdout).blocked_by_pending_image:
            self._discard_pending_image()
            if self.stored() == self.entry["to"]:  # the running image was the wanted one
                return
            output = self._burn()
        failure = judge_flint(vendor.with_release(self.machine, output), self.target.adapter)
        if failure:
            raise FabricError(failure)
        if mstflint.asks_for_power_cycle(output.stdout):
            self.entry.update({"activation": loading.POWER_CYCLE, "power_cycle_asked": True})

    def _burn(self) -> Output:
        argv = mstflint.burn_command(self.program, self.target.address, self.record.image)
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

    def stored(self) -> Optional[str]:
        return mstflint.query(self.machine, self.target.address).stored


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


class _ByDevlink(Flasher):
    def prepare(self) -> None:
        card = devlink.info(self.machine, self.target.address)
        self.check_card(card.psid, card.stored)
        self.entry["backup_note"] = "mstflint cannot reach the card, and devlink cannot read a flash."
        flint = None
        with contextlib.suppress(Unreadable):
            flint = mstflint.query_by(self.machine, self.target.address)
        if flint:
            self.back_up(*flint)
        self.save_backup()
        self.machine.write_file(self.record.kernel_image, self.machine.read_whole(self.record.image), 0o600)

    def write(self) -> None:
        output = self.run(devlink_flash.flash_command(self.target.address, os.path.basename(self.record.kernel_image)))
        if output.status != 0:
            said = " ".join(output.stdout.split())[-400:]
            step = "Reset the card or reboot" if "pending reset" in said else "Query the card"
            remedy = remedies.for_burn(said, self.target.adapter) or f"{step}, and run again."
            raise FabricError(f"The burn failed (devlink exited with {output.status}: {said}). {remedy}")

    def stored(self) -> Optional[str]:
        return devlink.info(self.machine, self.target.address).stored
