"""One burn, from the last checks to the fresh query. It runs in a detached worker that holds the card's lock."""

from typing import TYPE_CHECKING, Optional

from ...base import journal
from ...base.errors import FabricError, Refused, Unreadable
from ...vendors.flasher import Contents, Flasher
from . import backups
from .records import Record

if TYPE_CHECKING:
    from ...model.journal_entries import FirmwareEntry
    from ...model.results import EndedBurn


def burn(flasher: Flasher, record: Record) -> "EndedBurn":
    """Burn the record's image, close the record, and return what it then holds."""
    entry = record.entry
    try:
        _check_card(flasher.read(), entry)
        backups.note(entry, flasher.prepare())
        if not entry["backup"] and not record.stateless:
            backups.note(entry, backups.earlier(journal.read(flasher.machine), entry))
        record.save()
    except FabricError as error:
        return record.close(None, f"{error} Nothing was burnt.")
    return _write(flasher, record)


def _check_card(card: Contents, entry: "FirmwareEntry") -> None:
    """NVIDIA's tools skip their own check of the board in some cases, and newer ones allow some changes unasked."""
    label, board = ("PSID", entry["psid"]) if entry["psid"] else ("board ID", entry.get("board_id"))
    if card.board_id != board:
        raise Refused(
            f"The card's flash has {label} {card.board_id or 'unknown'}, and the image is for {board}. "
            f"Get the image for the card's {label} from its maker; there is no override."
        )
    if not holds(card, entry["replaced"], entry.get("replaced_bundle_id")):
        raise Refused(f"The flash now holds {describe(card)}, and no longer {_replaced(entry)}. Run again.")


def _write(flasher: Flasher, record: Record) -> "EndedBurn":
    entry, failure, card = record.entry, "", None
    try:
        flasher.write()
    except FabricError as error:
        failure = str(error)
    try:
        card = flasher.read()
    except Unreadable as error:
        failure += f" The card gives no answer after the burn ({error}). Query it before any reset or reboot."
    if card and not holds(card, entry["to"], entry.get("bundle_id")):
        held = describe(card)
        if not failure:
            failure = f"The tool reported success, but the flash holds {held} and not {wanted(entry)}. "
            failure += "Run again." if flasher.target.vendor.reads_images else _doubt_description(card, entry)
        if card.version and not holds(card, entry["replaced"], entry.get("replaced_bundle_id")):
            state = "stored" if entry["replaced"] == entry["from"] else "pending"
            failure += f" The {state} {_replaced(entry)} is gone, and the flash holds {held}."
    return record.close(card, failure.strip())


def _doubt_description(card: Contents, entry: "FirmwareEntry") -> str:
    """A version that the card never had can only have come from the image."""
    if card.version in (None, entry["to"], entry["from"], entry["replaced"]):
        return "If a manifest gives the image's version, check it. Then run again."
    entry["described_as"] = entry["to"]
    return f"So the image is of another version. Correct its manifest, or get the image of {entry['to']}."


def holds(card: Contents, version: Optional[str], bundle_id: Optional[str]) -> bool:
    return card.version == version and bundle_id in (None, card.bundle_id)


def describe(card: Contents) -> str:
    return f"{card.version} ({card.bundle_id})" if card.bundle_id else str(card.version)


def wanted(entry: "FirmwareEntry") -> str:
    return describe(Contents(None, entry["to"], entry.get("bundle_id")))


def _replaced(entry: "FirmwareEntry") -> str:
    return describe(Contents(None, entry["replaced"], entry.get("replaced_bundle_id")))
