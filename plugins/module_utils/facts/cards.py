"""Physical cards: which PCI functions share one flash."""

from typing import TYPE_CHECKING, Callable, Dict, List, Optional, TypeVar

from ..model import families
from ..model.addresses import is_assigned, pci_order
from ..model.versions import parse_firmware
from ..tools import vpd
from .collector import Collector
from .pci import GUEST_DRIVERS, path
from .pfs import Pf

if TYPE_CHECKING:
    from ..model.facts import Adapter, FirmwareVersions, Settings

_Card = TypeVar("_Card", bound="Card")


class Card:
    """The functions of one card, and what is known of it so far. It is NVIDIA's unless a subclass says otherwise."""

    def __init__(self, pf: Pf) -> None:
        self.pfs = [pf]
        self.running = pf.device.firmware if pf.device else None
        self.stored: Optional[str] = None
        self.components: "Optional[Dict[str, FirmwareVersions]]" = None
        self.psid = pf.device.psid if pf.device else None
        self.original_psid: Optional[str] = None
        self.build_date: Optional[str] = None
        self.part_number: Optional[str] = None
        self.serial_number: Optional[str] = None
        self.description: Optional[str] = None
        self.security: Optional[List[str]] = None
        self.nvconfig: "Optional[Settings]" = None
        self.base_address: Optional[str] = None

    def absorb(self, other: "Card") -> None:
        """Take another's functions, and what only it knows."""
        self.pfs = sorted(self.pfs + other.pfs, key=lambda pf: pci_order(pf.function.address))
        vars(self).update({name: value for name, value in vars(other).items() if getattr(self, name) is None})

    @property
    def address(self) -> str:
        return self.pfs[0].function.address

    @property
    def device_id(self) -> Optional[int]:
        return self.pfs[0].function.device_id

    @property
    def is_virtual(self) -> bool:
        """A VF, seen from inside its guest."""
        return self.device_id in families.VF_IDS

    @property
    def management_addresses(self) -> List[str]:
        """The functions through which this host may ask the card, best first. Guests hold the others."""
        ours = [pf.function for pf in self.pfs if pf.function.driver not in GUEST_DRIVERS]
        return [function.address for function in sorted(ours, key=lambda function: function.driver is None)]

    @property
    def is_queried(self) -> bool:
        return not self.is_virtual and bool(self.management_addresses)

    @property
    def system_guid(self) -> Optional[str]:
        guids = (pf.device.system_guid for pf in self.pfs if pf.device)
        return next(filter(is_assigned, guids), None)

    def family(self) -> Optional[str]:
        family = families.by_device_id(self.device_id)
        firmware = parse_firmware(self.running)
        if self.device_id == families.SHARED_VF_ID and firmware:
            family = families.by_firmware_major(firmware.major)
        return family.name if family else None

    def facts(self) -> "Adapter":
        return {
            "device": self.address,
            "functions": [pf.function.address for pf in self.pfs],
            "vendor": "nvidia",
            "device_id": None if self.device_id is None else f"{self.device_id:04x}",
            "subsystem_vendor_id": None,
            "subsystem_id": None,
            "family": self.family(),
            "virtual": self.is_virtual,
            "recovery": self.device_id in families.RECOVERY_IDS,
            "passed_through": not self.management_addresses,
            "firmware": {"running": self.running, "stored": self.stored},
            "components": self.components,
            "build_date": self.build_date,
            "board_id": self.psid,
            "psid": self.psid,
            "original_psid": self.original_psid,
            "part_number": self.part_number,
            "serial_number": self.serial_number,
            "description": self.description,
            "security": self.security,
            "nvconfig": self.nvconfig,
            "sensors": None,
            "driver": None,
            "dpu": None,
            "pfs": [pf.facts for pf in self.pfs],
            "ports": [port for pf in self.pfs for port in pf.ports],
            "vfs": [vf for pf in self.pfs for vf in pf.vfs],
        }


def included(collector: Collector, cards: List[_Card], excluded: List[str]) -> List[_Card]:
    """Take cards out as soon as enough is known of them to tell, and add their functions to `excluded`."""
    out = [card for card in cards if collector.excludes(card.facts())]
    excluded.extend(pf.function.address for card in out for pf in card.pfs)
    return [card for card in cards if card not in out]


def read_label(collector: Collector, card: Card) -> None:
    file = f"{path(card.management_addresses[0])}/vpd"
    label = vpd.parse(collector.attempt("vpd", card.address, lambda: collector.machine.read_bytes(file)) or b"")
    card.part_number, card.serial_number, card.description = label.get("PN"), label.get("SN"), label.get("name")


def merge(cards: List[Card], same: Callable[[Card, Card], bool]) -> List[Card]:
    """Join the cards that are one. Different chips, boards, serial numbers or running firmware never are."""
    return join(cards, lambda one, other: could_be_one(one, other) and same(one, other))


def join(cards: List[_Card], same: Callable[[_Card, _Card], bool]) -> List[_Card]:
    merged: List[_Card] = []
    for card in cards:
        twin = next((other for other in merged if same(other, card)), None)
        if twin:
            twin.absorb(card)
        else:
            merged.append(card)
    return merged


def could_be_one(one: Card, other: Card) -> bool:
    if one.is_virtual or one.device_id != other.device_id:
        return False
    pairs = [(one.running, other.running), (one.psid, other.psid), (one.serial_number, other.serial_number)]
    return not any(ours and theirs and ours != theirs for ours, theirs in pairs)


def same_slot(one: Card, other: Card) -> bool:
    return one.address.rpartition(".")[0] == other.address.rpartition(".")[0]


def same_slot_in_guest(one: Card, other: Card) -> bool:
    """A hypervisor can put the functions of different cards into one slot."""
    differ = one.system_guid and other.system_guid and one.system_guid != other.system_guid
    return same_slot(one, other) and not differ


def same_system_guid(one: Card, other: Card) -> bool:
    """Socket Direct: two slots, one chip. Two cards with cloned GUIDs share their node GUIDs as well."""
    ours, theirs = ({pf.device.node_guid for pf in card.pfs if pf.device} for card in (one, other))
    return one.system_guid is not None and one.system_guid == other.system_guid and not ours & theirs


def same_flash(one: Card, other: Card) -> bool:
    """Neither serial nor GUID is enough alone: some boards hold several chips, and GUIDs get cloned."""
    if one.base_address is None or one.base_address != other.base_address:
        return False
    return bool(one.serial_number and other.serial_number) or not (one.system_guid and other.system_guid)
