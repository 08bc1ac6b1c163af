"""fabric_firmware."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ....module_utils.model.selection import DEFAULT_VENDOR, SELECTOR_KEYS
from ....module_utils.model.versions import Firmware
from ...model.policy import Policy
from ...model.variables import policy_list
from ...parsing import values
from ...parsing.entries import Entry
from ...parsing.selectors import Selective, Selector, names_one_board, read_selector, vendor_named, vendor_of_version

if TYPE_CHECKING:
    from ...parsing.values import Version

VARIABLE = policy_list(
    "fabric_firmware",
    "The [firmware](policy.md#firmware-and-driver) that cards should run. A card is flashed only if an entry picks it",
    ("fw", "fw_version", "min_firmware", "minimum_firmware"),
)


@dataclass(frozen=True)
class FirmwareEntry(Selective):
    """With neither a version nor a minimum, the card follows the matrix and the bulletins."""

    version: Version | None
    minimum: Version | None
    allow_downgrade: bool

    @property
    def vendor(self) -> str | None:
        """An entry that names neither vendor nor board is for the cards that its version is for, or else NVIDIA's."""
        wanted = self.version or self.minimum
        if names_one_board(self.selector) and (wanted is None or isinstance(wanted, Firmware)):
            return vendor_named(self.selector)
        return vendor_of_version(self.selector, str(wanted or ""))


class FirmwareEntries(tuple[FirmwareEntry, ...]):
    """fabric_firmware."""


def entries(policy: Policy) -> tuple[FirmwareEntry, ...]:
    return policy.of(FirmwareEntries) or ()


def _version(selector: Selector, value: Any) -> Version:
    vendor = vendor_of_version(selector, value)
    if vendor == DEFAULT_VENDOR:
        return values.firmware(value, selector.get("family"))
    from ...parsing import makers

    return makers.version(value, vendor)


def read_firmware(value: Any) -> FirmwareEntry:
    keys = (*SELECTOR_KEYS, "version", "minimum", "allow_downgrade")
    entry = Entry(value, keys, '{psid: MT_0000000008, version: "16.35.8002"}')
    entry.at_least_one("version", "minimum")
    selector = read_selector(entry)
    version = partial(_version, selector)
    pinned = entry.get("version", lambda given: None if str(given).strip().lower() == "auto" else version(given))
    if pinned:
        entry.at_most_one("version", "minimum")
    return FirmwareEntry(
        selector, pinned, entry.get("minimum", version), entry.get("allow_downgrade", values.boolean, False)
    )
