"""NVIDIA's cards, behind the interface of every vendor."""

import contextlib
from typing import TYPE_CHECKING, Dict, List, Optional, Sequence, Tuple

from ...base.errors import Refused, Unreadable
from ..interface import Activation, Image, Vendor
from . import gates, pending, traits

if TYPE_CHECKING:
    from ...base.live import LiveMachine
    from ...facts.cards import Card
    from ...facts.collector import Collector
    from ...facts.pci import Function
    from ...model.facts import Adapter, Gap, System
    from ...model.journal_entries import JournalEntry
    from ...model.words import ImageFormat
    from ..flasher import Flasher, Workspace
    from ..resets import Options, Reset
    from ..targets import Target


class Nvidia(Vendor):
    name = "nvidia"
    usual_format = gates.BIN
    sources = ("mstflint", "devlink")
    reads_images = True
    has_split_cards = True  # without an RDMA device, a Socket Direct card looks like two

    def card_blocker(self, adapter: "Adapter", system: "System") -> Optional[str]:
        return gates.card_blocker(adapter, system)

    def image_blocker(self, adapter: "Adapter", image: Image) -> Optional[str]:
        return gates.image_blocker(adapter, image.board_id, image.version)

    def blocker(
        self,
        adapter: "Adapter",
        system: "System",
        image: Image,
        allow_downgrade: bool,
        journal: "Sequence[JournalEntry]" = (),
    ) -> Optional[str]:
        return gates.blocker(adapter, system, image.board_id, image.version, allow_downgrade)

    def image_formats(self, adapter: "Adapter", system: "System") -> "Tuple[ImageFormat, ...]":
        return gates.image_formats(adapter, system)

    def activation(
        self, journal: "Sequence[JournalEntry]", adapter: "Adapter", system: "System", version: Optional[str]
    ) -> Activation:
        return pending.activation(journal, adapter, system, version)

    def remedy(self, gaps: "Sequence[Gap]", adapter: "Adapter", system: "System") -> str:
        from . import remedies

        return remedies.for_gaps(gaps, adapter, system)

    def find(
        self, collector: "Collector", functions: "Sequence[Function]", owners: Dict[str, Optional[str]]
    ) -> "Sequence[Card]":
        from ...facts import cards, pfs

        ours = [function for function in functions if function.is_ours and not function.parent]
        found = [cards.Card(pfs.identify(collector.machine, function, owners)) for function in ours]
        return cards.merge(cards.merge(found, cards.same_slot), cards.same_system_guid)

    def examine(
        self, collector: "Collector", functions: "Sequence[Function]", owners: Dict[str, Optional[str]]
    ) -> "List[Adapter]":
        from . import adapters

        return adapters.gather(collector, functions, owners)[0]

    def topics(self, adapter: "Adapter") -> Tuple[str, ...]:
        return ("nvconfig",) if traits.is_bluefield(adapter) else ()  # only its settings tell a BlueField's mode

    def restriction(self, machine: "LiveMachine", target: "Target") -> Optional[str]:
        from ...tools import mstprivhost
        from . import bluefield_facts

        if not traits.is_bluefield(target.adapter) or bluefield_facts.is_arm_side(machine):
            return None
        with contextlib.suppress(Unreadable):  # the firmware enforces it too, with a poorer message
            if mstprivhost.is_restricted(machine, target.address):
                return gates.RESTRICTED_HOST
        return None

    def identify(self, machine: "LiveMachine", path: str, kind: "ImageFormat", given: Image) -> Image:
        from ...tools import mstflint

        if (given.board_id and given.version) or kind not in (gates.BIN, gates.MFA2):
            return given  # checked against the file before it is burnt
        if kind == gates.MFA2:
            raise Refused(f"An MFA2 archive cannot be read on the host. Give psid and version with {path}.")
        failures = []
        for program in mstflint.PROGRAMS:
            try:
                image = mstflint.query_image(machine, program, path)
            except Unreadable as failure:
                failures.append(str(failure))
            else:
                return Image(given.version or image.stored or "", given.board_id or image.psid)
        raise Refused(f"{path} cannot be read on the host ({'; '.join(failures)}). Give an unpacked .bin file.")

    def tool_blocker(self, target: "Target", system: "System", kind: "ImageFormat") -> Optional[str]:
        if kind not in (gates.BIN, gates.MFA2):
            return f"This NVIDIA card takes a .bin image or an MFA2 archive, and the image's format is {kind}."
        if kind not in gates.image_formats(target.adapter, system):
            return "An MFA2 archive needs devlink, which only mlx5_core offers. Give this card a .bin image."
        if kind == gates.BIN and "mstflint" in target.gaps:
            remedy = target.remedy(system)
            if traits.is_locked_down(system):
                remedy += " Or give an MFA2 archive, which needs no such module."
            return f"mstflint cannot reach the card ({target.gaps['mstflint']['detail']}). {remedy}"
        return None

    def flasher(self, machine: "LiveMachine", target: "Target", workspace: "Workspace") -> "Flasher":
        from .flashers import ByDevlink, ByFlint

        return (ByDevlink if workspace.entry["format"] == gates.MFA2 else ByFlint)(machine, target, workspace)

    def reset(
        self,
        machine: "LiveMachine",
        target: "Target",
        system: "System",
        journal: "List[JournalEntry]",
        options: "Options",
    ) -> "Reset":
        from .resets import NvidiaReset

        return NvidiaReset(machine, target, system, journal, options)
