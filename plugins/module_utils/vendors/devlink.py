"""A vendor whose cards the kernel's devlink reads, flashes and resets."""

from typing import TYPE_CHECKING, Dict, List, Optional, Sequence, Tuple

from ..base.errors import Refused, Unreadable
from ..model import makers
from .interface import Activation, Image, Vendor, asked_by, pci_ids

if TYPE_CHECKING:
    from ..base.live import LiveMachine
    from ..facts.cards import Card
    from ..facts.collector import Collector
    from ..facts.pci import Function
    from ..model.facts import Adapter, Gap, System
    from ..model.journal_entries import JournalEntry, OfBoard
    from ..model.words import ImageFormat
    from .flasher import Flasher, Workspace
    from .resets import Options, Reset
    from .targets import Target


class DevlinkVendor(Vendor):
    maker: makers.Maker
    image_title: str
    resets_unless_told: bool  # whether a reset is tried after a flash that names no activation
    sources = ("devlink",)

    def __init__(self) -> None:
        self.name, self.usual_format = self.maker.name, self.maker.image_format

    def image_blocker(self, adapter: "Adapter", image: Image) -> Optional[str]:
        board = adapter["board_id"]
        if not (image.board_id or image.pci_ids):
            return f"Nothing says which board the image is for. Give its board_id; the card's is {board or 'unknown'}."
        if image.board_id and not board:
            return f"The card's board ID could not be read, so no image can be matched to it. {self._check()}"
        if not image.fits(adapter):
            is_other_board = image.board_id and image.board_id != board
            what, theirs, ours = (
                ("board", image.board_id, board) if is_other_board else ("PCI ID", image.pci_ids, pci_ids(adapter))
            )
            return (
                f"The image is for {what} {theirs}, and this {self.maker.title} card's is {ours}. "
                "Get the card's own image from its maker; there is no override."
            )
        if not self.maker.parse(image.version):
            return f"{image.version!r} is not a firmware version of {self.maker.title}, such as {self.maker.example}."
        return None

    def blocker(
        self,
        adapter: "Adapter",
        system: "System",
        image: Image,
        allow_downgrade: bool,
        journal: "Sequence[JournalEntry]" = (),
    ) -> Optional[str]:
        reason = self.card_blocker(adapter, system) or self.image_blocker(adapter, image)
        firmware = adapter["firmware"]
        target, running, stored = (
            self._parse(text) for text in (image.version, firmware["running"], firmware["stored"])
        )
        if reason or not (target and running and stored):
            return reason or (
                f"devlink does not give the card's running and stored {self.maker.version_key}, so a flash could not "
                f"be verified. {self._check()} If it lists no such version, use {self.maker.title}'s own updater."
            )
        if target >= max(running, stored):
            return None
        refusal = self._refusal(journal, adapter, target)
        if refusal or allow_downgrade:
            return refusal
        state, newest = ("running", running) if running >= stored else ("stored", stored)
        return f"{target} is a downgrade from the {state} {newest}. Set allow_downgrade if that is meant."

    def _refusal(self, journal: "Sequence[JournalEntry]", adapter: "Adapter", target: makers.Version) -> Optional[str]:
        """A card that has refused to go back to one version refuses every older one too."""
        for entry in reversed(journal):
            if entry["action"] == "downgrade-refused" and _is_about(entry, adapter):
                refused = self._parse(entry["to"])
                if refused and target <= refused:
                    return (
                        f"The card forbids going back to {target}: on {entry['time'][:10]} it refused {refused} "
                        f"({entry['reason']}). There is no override. Choose a newer version."
                    )
        return None

    def _parse(self, text: Optional[str]) -> Optional[makers.Version]:
        return makers.parse_version(self.name, text)

    def _check(self) -> str:
        return f"Check that {self.maker.driver} is bound to the card, and that `devlink dev info` lists it."

    def image_formats(self, adapter: "Adapter", system: "System") -> "Tuple[ImageFormat, ...]":
        return (self.usual_format,)

    def activation(
        self, journal: "Sequence[JournalEntry]", adapter: "Adapter", system: "System", version: Optional[str]
    ) -> Activation:
        burns = [entry for entry in journal if entry["action"] == "firmware" and _is_about(entry, adapter)]
        is_pending = makers.is_pending(adapter) and version == adapter["firmware"]["stored"]
        asked = asked_by(burns[-1]) if burns and is_pending and burns[-1]["to"] == version else None
        return asked or Activation("reset", "Reset the card, or reboot the host.")

    def remedy(self, gaps: "Sequence[Gap]", adapter: "Adapter", system: "System") -> str:
        kinds = {gap["kind"] for gap in gaps}
        if Unreadable.BUSY in kinds:
            from ..base import locks

            return locks.BUSY
        if Unreadable.MISSING in kinds:
            return "Install devlink, which comes with iproute2."
        if Unreadable.DENIED in kinds:
            return "Run as root."
        if Unreadable.TIMED_OUT in kinds:
            return "Look in the kernel log for a stuck card."
        if adapter["components"]:
            return (
                f"devlink lists the card without {self.maker.version_key}, and no other version stands for it. "
                f"Check the firmware with {self.maker.title}'s own tool, and name the card in fabric_exclude."
            )
        if any(pf["driver"] == self.maker.driver for pf in adapter["pfs"]):
            return (
                f"Run `devlink dev info` on the host. If it shows no versions for the card, the kernel's "
                f"{self.maker.driver} is too old to tell them: update the kernel or the driver."
            )
        return self._check()

    def find(
        self, collector: "Collector", functions: "Sequence[Function]", owners: Dict[str, Optional[str]]
    ) -> "Sequence[Card]":
        from . import devlink_facts

        return devlink_facts.find(collector, functions, owners, [self.name])

    def examine(
        self, collector: "Collector", functions: "Sequence[Function]", owners: Dict[str, Optional[str]]
    ) -> "List[Adapter]":
        from . import devlink_facts

        return devlink_facts.gather(collector, functions, owners, [self.name])[0]

    def identify(self, machine: "LiveMachine", path: str, kind: "ImageFormat", given: Image) -> Image:
        if not given.version:
            raise Refused(f"{self.maker.title}'s images cannot be read on the host. Give version with {path}.")
        return given._replace(version=str(self._parse(given.version) or given.version))

    def tool_blocker(self, target: "Target", system: "System", kind: "ImageFormat") -> Optional[str]:
        if kind == self.usual_format:
            return None
        return f"This {self.maker.title} card takes {self.image_title}, and the image's format is {kind}."

    def flasher(self, machine: "LiveMachine", target: "Target", workspace: "Workspace") -> "Flasher":
        from .devlink_flasher import DevlinkFlasher

        return DevlinkFlasher(machine, target, workspace, self.maker, self.resets_unless_told)

    def reset(
        self,
        machine: "LiveMachine",
        target: "Target",
        system: "System",
        journal: "List[JournalEntry]",
        options: "Options",
    ) -> "Reset":
        from .devlink_reset import DevlinkReset

        return DevlinkReset(machine, target, system, journal, options)


def _is_about(entry: "OfBoard", adapter: "Adapter") -> bool:
    """A card that was put into another's slot has none of that card's history."""
    pairs = (entry.get("serial_number"), adapter["serial_number"]), (entry.get("board_id"), adapter["board_id"])
    return entry.get("device") in adapter["functions"] and not any(then and now and then != now for then, now in pairs)
