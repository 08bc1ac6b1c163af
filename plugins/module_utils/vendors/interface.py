"""What a maker of cards must provide. Locks, the detached worker, the journal and the read-back are not its part.

The planner imports this too, so a vendor imports what only a host needs inside the methods that need it.
"""

import abc
from typing import TYPE_CHECKING, Dict, List, NamedTuple, Optional, Sequence, Tuple

from ..model import makers

if TYPE_CHECKING:
    from ..base.live import LiveMachine
    from ..facts.cards import Card
    from ..facts.collector import Collector
    from ..facts.pci import Function
    from ..model.facts import Adapter, Gap, System
    from ..model.journal_entries import FirmwareEntry, JournalEntry
    from ..model.words import ActivationKind, ImageFormat, VendorName
    from .flasher import Flasher, Workspace
    from .resets import Options, Reset
    from .targets import Target


class Activation(NamedTuple):
    """The lightest step that loads what a card has stored. `full_reset` rules out the live kinds of reset.

    `lighter` may replace a power cycle where the site consents to an outage of the card's own system: a reset that
    restarts that system, or a reboot before which it is shut down.
    """

    kind: "ActivationKind"
    reason: str
    full_reset: bool = False
    lighter: "Optional[ActivationKind]" = None

    @property
    def manual(self) -> bool:
        """Neither a reset nor a reboot of this host will do, so the change is left pending for a person."""
        return self.kind == "power-cycle"


POWER_CYCLE_ASKED = Activation("power-cycle", "The card asked for a power cycle. Power-cycle the host.")
REBOOT_ASKED = Activation("reboot", "The flash did not offer a reset of the card. Reboot the host.")


def asked_by(burn: "FirmwareEntry") -> Optional[Activation]:
    """Return the activation that a burn asked for, if that is more than a reset."""
    return POWER_CYCLE_ASKED if burn.get("power_cycle_asked") else REBOOT_ASKED if burn.get("reboot_asked") else None


class Image(NamedTuple):
    """What an image holds, and for which cards. `board_id` is NVIDIA's PSID. `pci_ids` is like 8086:1593:*:*."""

    version: str
    board_id: Optional[str] = None
    pci_ids: Optional[str] = None

    def fits(self, adapter: "Adapter") -> bool:
        """Whatever the image names must match, and it must name something."""
        if self.board_id and self.board_id != (adapter["psid"] or adapter["board_id"]):
            return False
        if self.pci_ids:
            pairs = zip(self.pci_ids.lower().split(":"), pci_ids(adapter).split(":"))
            return all(wanted in ("*", held) for wanted, held in pairs)
        return bool(self.board_id)


def pci_ids(adapter: "Adapter") -> str:
    """Spell a card's vendor, device, subsystem vendor and subsystem as a PLDM package's records are spelt."""
    maker = makers.MAKERS.get(adapter["vendor"])
    ids = maker and f"{maker.pci_id:04x}", adapter["device_id"], adapter["subsystem_vendor_id"], adapter["subsystem_id"]
    return ":".join(one or "????" for one in ids)


def card_blocker(adapter: "Adapter", system: "System") -> Optional[str]:
    """Say why this host must change nothing on a card, whoever made it."""
    if adapter["virtual"]:
        return "This is a virtual function, which has no flash of its own. Change its card from the hypervisor."
    if system["virtualized"]:
        return "This host is a virtual machine, which cannot reset the card. Change the card from the hypervisor."
    if adapter["recovery"]:
        return (
            "The card is in flash recovery mode, where a burn is not failsafe and no PSID is checked. "
            "Recover it by hand, with the image for the part number on its label."
        )
    if adapter["passed_through"]:
        return "The card is passed through to a guest. Stop the guest and give the card back to the host's driver."
    return None


class Vendor(abc.ABC):
    name: "VendorName"
    usual_format: "ImageFormat"  # of an image whose format is not given
    sources: Tuple[str, ...]  # of a card's firmware versions, the one that knows best first
    reads_images = False  # if not, a task must give an image's SHA-256
    has_split_cards = False  # one card can fill two slots, and sysfs may not show it

    # These are pure, so that the planner and the modules cannot disagree. A blocker says why not, and what to do.

    def card_blocker(self, adapter: "Adapter", system: "System") -> Optional[str]:
        return card_blocker(adapter, system)

    @abc.abstractmethod
    def image_blocker(self, adapter: "Adapter", image: Image) -> Optional[str]:
        """Say why an image is not for this card."""

    @abc.abstractmethod
    def blocker(
        self,
        adapter: "Adapter",
        system: "System",
        image: Image,
        allow_downgrade: bool,
        journal: "Sequence[JournalEntry]" = (),
    ) -> Optional[str]:
        """Say why an image must not be burnt to a card: for the two reasons above, or because of its version."""

    @abc.abstractmethod
    def image_formats(self, adapter: "Adapter", system: "System") -> "Tuple[ImageFormat, ...]":
        """Name the kinds of image that can reach a card, best first."""

    @abc.abstractmethod
    def activation(
        self, journal: "Sequence[JournalEntry]", adapter: "Adapter", system: "System", version: Optional[str]
    ) -> Activation:
        """Tell what loads a version. If that is the pending one, heed what its burn said."""

    @abc.abstractmethod
    def remedy(self, gaps: "Sequence[Gap]", adapter: "Adapter", system: "System") -> str:
        """Say what to do about a card that could not be read."""

    # These run on the host.

    @abc.abstractmethod
    def find(
        self, collector: "Collector", functions: "Sequence[Function]", owners: Dict[str, Optional[str]]
    ) -> "Sequence[Card]":
        """Group this vendor's functions into cards. Ask no card anything, since none is locked yet."""

    @abc.abstractmethod
    def examine(
        self, collector: "Collector", functions: "Sequence[Function]", owners: Dict[str, Optional[str]]
    ) -> "List[Adapter]":
        """Return the facts of this vendor's cards among the functions."""

    def topics(self, adapter: "Adapter") -> Tuple[str, ...]:
        """Name the topics without which this card must not be changed."""
        return ()

    def restriction(self, machine: "LiveMachine", target: "Target") -> Optional[str]:
        """Say why this host must not change a card, where only the card can tell."""
        return None

    @abc.abstractmethod
    def identify(self, machine: "LiveMachine", path: str, kind: "ImageFormat", given: Image) -> Image:
        """Complete what a task says of an image on the host, or raise Refused."""

    @abc.abstractmethod
    def tool_blocker(self, target: "Target", system: "System", kind: "ImageFormat") -> Optional[str]:
        """Say why this kind of image cannot reach the card."""

    @abc.abstractmethod
    def flasher(self, machine: "LiveMachine", target: "Target", workspace: "Workspace") -> "Flasher":
        """Return what writes the workspace's image to the card."""

    @abc.abstractmethod
    def reset(
        self,
        machine: "LiveMachine",
        target: "Target",
        system: "System",
        journal: "List[JournalEntry]",
        options: "Options",
    ) -> "Reset":
        """Return what loads the card's pending changes."""
