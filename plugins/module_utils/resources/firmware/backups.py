"""Backups in the journal's entries."""

from typing import TYPE_CHECKING, Optional, Sequence, Tuple

if TYPE_CHECKING:
    from ...model.journal_entries import Backup, FirmwareEntry, JournalEntry


def earlier(entries: "Sequence[JournalEntry]", entry: "FirmwareEntry") -> "Optional[Backup]":
    """Return the fields of a backup that an earlier burn took of this card's running version."""
    for other in reversed(entries):
        if other["action"] == "firmware" and other.get("backup") and _subject(other) == _subject(entry):
            return {"backup": other["backup"], "backup_sha256": other["backup_sha256"], "backup_note": None}
    return None


def _subject(entry: "FirmwareEntry") -> Tuple[Optional[str], ...]:
    return entry.get("device"), entry.get("serial_number"), entry.get("psid"), entry.get("from")


def note(entry: "FirmwareEntry", backup: "Optional[Backup]") -> None:
    if backup:
        entry["backup"], entry["backup_sha256"] = backup["backup"], backup["backup_sha256"]
        entry["backup_note"] = backup["backup_note"]
