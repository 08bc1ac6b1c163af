"""Back to the firmware that each card ran before a journalled burn."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ...images.catalogue import Catalogue, Image
from ...model import undoing, vendors
from ...model.changes import Change
from ...model.context import HostContext
from . import plan as firmware
from .offers import Offer

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ....module_utils.model.journal_entries import FirmwareEntry


def plan(host: HostContext, catalogue: Catalogue) -> Iterator[Change]:
    for adapter in host.adapters:
        burns = [one for one in host.journal if one["action"] == "firmware" and undoing.is_about(one, adapter)]
        past = undoing.past(host, "firmware", adapter["device"], burns)
        if past and (change := _change(host, adapter, past, catalogue)):
            yield change


def _change(
    host: HostContext, adapter: Adapter, past: undoing.Past[FirmwareEntry], catalogue: Catalogue
) -> Change | None:
    entry, stored = past.first, adapter["firmware"]["stored"]
    target = vendors.version(adapter, entry.get("from"))
    if not target:
        reason = "The card's version could not be read before the burn. Pin one in fabric_firmware."
        return Change("firmware", adapter["device"], stored, None, blocked=reason)
    if set(adapter["firmware"].values()) == {str(target)} and not vendors.only_names_running(adapter):
        return None
    # The vendor's own file comes first: a backup is only as good as the flash that it was read from.
    image = firmware.usable_images(host, adapter, catalogue).get(target) or _backup(entry)
    change = firmware.burn(host, adapter, target, image, allow_downgrade=True, images=catalogue)
    if stored not in (None, str(target), past.last.get("to")):
        reason = past.changed_since(f"The card's firmware, now {stored},", "fabric_firmware")
        return undoing.blocked(replace(change, details=vendors.step_details(adapter)), reason)
    if change.details.get("image", "") is None:
        reason = f"There is neither a backup of {target} nor an image for {vendors.board_label(adapter)}."
        hints = [] if vendors.of(adapter).has_psid else firmware.image_hints(adapter, target, catalogue)
        remedy = "Add the image to fabric_firmware_images."
        return replace(change, blocked=" ".join(filter(None, (reason, entry.get("backup_note"), remedy, *hints))))
    return change


def _backup(entry: FirmwareEntry) -> Offer | None:
    path, digest = entry.get("backup"), entry.get("backup_sha256")
    if not (path and digest):
        return None
    return Offer.of(Image(entry["psid"] or "", entry["from"] or "", "bin", digest, path, f"backup {path}"))
