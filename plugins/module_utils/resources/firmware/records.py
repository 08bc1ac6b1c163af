"""The record of one burn. It is kept from before the burn until a controller has collected the outcome."""

import contextlib
import json
import os
import re
import shutil
from typing import TYPE_CHECKING, List, Optional

from ...base import journal
from ...base.errors import FabricError, Unreadable
from ...base.live import LiveMachine
from ...tools import devlink_flash

if TYPE_CHECKING:
    from ...model.journal_entries import FirmwareEntry
    from ...model.results import EndedBurn, Outcome

_SCHEMA = 1
_ID = re.compile(r"[0-9a-f]{24}")
_FOLDERS = {False: f"{journal.STATE_DIR}/burns", True: f"{journal.RUNTIME_DIR}/burns"}


class Record:
    """`entry` is the journal entry to be. `outcome` is None until the burn has ended."""

    def __init__(
        self, machine: LiveMachine, stateless: bool, entry: "FirmwareEntry", outcome: "Optional[Outcome]"
    ) -> None:
        self._machine = machine
        self.stateless, self.entry, self.outcome = stateless, entry, outcome
        self.folder = f"{_FOLDERS[stateless]}/{entry['id']}"
        self.image = f"{self.folder}/image"
        self.log = f"{self.folder}/log"
        self.kernel_image = f"{devlink_flash.FIRMWARE_FOLDER}/rdma-fabric-{entry['id']}.mfa2"

    def save(self) -> None:
        content = {"schema": _SCHEMA, "entry": self.entry, "outcome": self.outcome or {}}
        self._machine.write_file(f"{self.folder}/record.json", json.dumps(content).encode(), 0o600)

    def close(self, stored: Optional[str], failure: str, note: str = "") -> "EndedBurn":
        """Journal what the flash now holds, if that has changed, and leave the outcome to be collected."""
        changed = bool(stored) and stored != self.entry["replaced"]
        if changed:
            self.entry.update({"to": stored, "failed": bool(failure)})
            if "before" in self.entry:  # release 1.0.0 may have begun the burn
                self.entry["after"] = {"running": self.entry["before"]["running"], "stored": stored}
            try:
                self._journal_once()
            except FabricError as error:
                failure = f"{failure} {stored} is on the flash, but not in the journal. {error}".strip()
        self.outcome = {"changed": changed, "failed": bool(failure), "msg": failure or note}
        self.save()
        for path in (self.image, self.kernel_image):
            with contextlib.suppress(FabricError):
                self._machine.remove_file(path)
        return self.ended(self.outcome)

    def ended(self, outcome: "Outcome") -> "EndedBurn":
        return {"entry": self.entry, "outcome": outcome, "stateless": self.stateless}

    def _journal_once(self) -> None:
        # A worker can die between the journal and the record, and the next run then closes the record again.
        if not self.stateless and all(entry.get("id") != self.entry["id"] for entry in journal.read(self._machine)):
            journal.append([self.entry])

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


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
                records.append(Record(machine, stateless, content["entry"], content["outcome"] or None))
    return sorted(records, key=lambda record: record.entry["time"])
