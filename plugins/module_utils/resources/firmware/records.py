"""The record of one burn. It is kept from before the burn until a controller has collected the outcome."""

import contextlib
import json
import os
import re
import shutil
from typing import TYPE_CHECKING, List, Optional, Union

from ...base import journal
from ...base.errors import FabricError, Unreadable
from ...base.live import LiveMachine
from ...tools import devlink_flash
from ...vendors.flasher import Contents, Workspace

if TYPE_CHECKING:
    from ...model.journal_entries import FirmwareEntry, RefusalEntry
    from ...model.results import EndedBurn, Outcome

_SCHEMA = 1
_ID = re.compile(r"[0-9a-f]{24}")
_BACKUPS = f"{journal.STATE_DIR}/backups"
_FOLDERS = {False: f"{journal.STATE_DIR}/burns", True: f"{journal.RUNTIME_DIR}/burns"}


class Record:
    """`entry` is the journal entry to be. `outcome` is None until the burn has ended."""

    def __init__(
        self,
        machine: LiveMachine,
        stateless: bool,
        entry: "FirmwareEntry",
        outcome: "Optional[Outcome]",
        refusal: "Optional[RefusalEntry]" = None,
    ) -> None:
        self._machine = machine
        self.stateless, self.entry, self.outcome, self.refusal = stateless, entry, outcome, refusal
        self.folder = f"{_FOLDERS[stateless]}/{entry['id']}"
        self.workspace = Workspace(
            entry=entry,
            folder=self.folder,
            image=f"{self.folder}/image",
            log=f"{self.folder}/log",
            kernel_image=f"{devlink_flash.FIRMWARE_FOLDER}/rdma-fabric-{entry['id']}.{entry['format']}",
            backups=self.folder if stateless else _BACKUPS,
        )

    def save(self) -> None:
        content = {"schema": _SCHEMA, "entry": self.entry, "outcome": self.outcome or {}, "refusal": self.refusal}
        self._machine.write_file(f"{self.folder}/record.json", json.dumps(content).encode(), 0o600)

    def close(self, card: Optional[Contents], failure: str, note: str = "") -> "EndedBurn":
        """Journal what the flash now holds, if that has changed, and leave the outcome to be collected."""
        stored, bundle_id = (card.version, card.bundle_id) if card else (None, None)
        changed = bool(stored) and (stored, bundle_id) != (self.entry["replaced"], self.entry.get("replaced_bundle_id"))
        if "downgrade_refused" in self.entry:
            self.refusal = _refusal(self.entry)
            try:
                self._journal_once(self.refusal)
            except FabricError as error:
                failure = f"{failure} The refusal is not in the journal. {error}"
        if changed:
            self.entry.update({"to": stored, "failed": bool(failure)})
            if bundle_id:
                self.entry["bundle_id"] = bundle_id
            if "before" in self.entry:  # release 1.0.0 may have begun the burn
                self.entry["after"] = {"running": self.entry["before"]["running"], "stored": stored}
            try:
                self._journal_once(self.entry)
            except FabricError as error:
                failure = f"{failure} {stored} is on the flash, but not in the journal. {error}".strip()
        self.outcome = {"changed": changed, "failed": bool(failure), "msg": failure or note}
        self.save()
        for path in (self.workspace.image, self.workspace.kernel_image):
            with contextlib.suppress(FabricError):
                self._machine.remove_file(path)
        return self.ended(self.outcome)

    def ended(self, outcome: "Outcome") -> "EndedBurn":
        burn: "EndedBurn" = {"entry": self.entry, "outcome": outcome, "stateless": self.stateless}
        if self.refusal:
            burn["refusal"] = self.refusal
        return burn

    def _journal_once(self, new: "Union[FirmwareEntry, RefusalEntry]") -> None:
        # A worker can die between the journal and the record, and the next run then closes the record again.
        if not self.stateless and all(entry.get("id") != new["id"] for entry in journal.read(self._machine)):
            journal.append([new])

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _refusal(burn: "FirmwareEntry") -> "RefusalEntry":
    return {
        "schema": burn["schema"],
        "time": burn["time"],
        "boot_id": burn["boot_id"],
        "run": burn.get("run"),
        "action": "downgrade-refused",
        "id": f"{burn['id']}-refused",
        "device": burn["device"],
        "vendor": burn["vendor"],
        "board_id": burn["board_id"],
        "psid": burn["psid"],
        "serial_number": burn["serial_number"],
        "from": burn["from"],
        "to": burn["to"],
        "reason": burn["downgrade_refused"],
    }


def new_id() -> str:
    return os.urandom(12).hex()


def uncollected(machine: LiveMachine) -> List[Record]:
    """Return the records on this host, oldest first."""
    records = []
    for stateless, folder in _FOLDERS.items():
        for name in filter(_ID.fullmatch, machine.entries(folder)):
            with contextlib.suppress(Unreadable, ValueError):  # being made or removed just now
                content = json.loads(machine.read_text(f"{folder}/{name}/record.json"))
                if content["schema"] != _SCHEMA:
                    raise FabricError(f"{folder}/{name} was written by a newer rdma.fabric. Upgrade the collection.")
                entry, outcome = content["entry"], content["outcome"] or None
                records.append(Record(machine, stateless, entry, outcome, content.get("refusal")))
    return sorted(records, key=lambda record: record.entry["time"])
