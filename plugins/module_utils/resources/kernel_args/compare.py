"""A host's wanted, stored and running kernel arguments. The check, the planner and the module all ask here."""

from typing import TYPE_CHECKING, List, Optional, Sequence

from ...model import cmdline
from ...model.cmdline import Arguments
from . import iommu

if TYPE_CHECKING:
    from typing import Final

    from ...model.facts import System
    from ...model.journal_entries import BootLine, JournalEntry
    from ...model.topic_facts import BootConfig
    from ...model.words import BootLines

ACTION: "Final" = "kernel_args"
_BIOS_NAMES = {"intel": "VT-d", "amd": "IOMMU or AMD-Vi", "arm": "SMMU"}


class KernelArgsState:
    """`system` and `boot` are the facts of those names. The mode in effect and the command line must be known."""

    def __init__(
        self, mode: Optional[str], arguments: Arguments, system: "System", boot: "Optional[BootConfig]"
    ) -> None:
        self.mode, self.arguments, self._system, self._boot = mode, arguments, system, boot
        self._cpu = system["cpu_vendor"]
        self.running = cmdline.split(system["cmdline"] or "")
        self.for_mode = (iommu.arguments(mode, self._cpu) if mode else None) or Arguments()
        self.mode_in_effect = mode in (None, system["iommu"]["mode"])
        self.arguments_in_effect = arguments.are_met_by(self.running)
        self.in_effect = self.mode_in_effect and self.arguments_in_effect

    def goal(self) -> str:
        """Format what is wanted, the same way before and after a reboot: the journal is searched for it."""
        named = Arguments(self.for_mode.present).plus(self.arguments)
        return str(named) or f"IOMMU {self.mode}"

    def actual(self) -> str:
        """Format what the running kernel has of the arguments that matter."""
        tokens = " ".join(self.for_mode.plus(self.arguments).concerning(self.running))
        mode = f"IOMMU {self._system['iommu']['mode']}" if self.mode else ""
        return ", ".join(filter(None, (mode, tokens))) or "none of them"

    def to_write(self) -> Arguments:
        """A mode that the kernel has by itself, and will keep, needs no arguments."""
        stored = [cmdline.split(line["cmdline"]) for line in self._lines("entries") + self._lines("templates")]
        is_settled = self.mode_in_effect and all(map(self._gives_mode, stored))
        return self.arguments if is_settled else self.for_mode.plus(self.arguments)

    def _lines(self, kind: "BootLines") -> "List[BootLine]":
        return self._boot[kind] or [] if self._boot else []

    def _gives_mode(self, tokens: List[str]) -> bool:
        if self.mode and self.mode_in_effect:
            return iommu.keeps(self.mode, self.running, tokens, self._cpu)
        return self.for_mode.are_met_by(tokens)

    def lacking(self, kind: "BootLines") -> List[str]:
        """Name the `entries` or `templates` that are not as wanted."""
        stored = [(line["name"], cmdline.split(line["cmdline"])) for line in self._lines(kind)]
        return [name for name, args in stored if not (self._gives_mode(args) and self.arguments.are_met_by(args))]

    def is_stored(self, journal: "Sequence[JournalEntry]") -> bool:
        if not self._boot or not self._boot["loader"] or self._system["stateless"]:
            return False
        if self.lacking("entries") or self.lacking("templates"):
            return False
        if self._boot["entries"] is None and not self.in_effect:  # out of sight; the module saw them when it wrote
            own = [entry for entry in journal if entry["action"] == ACTION]
            return bool(own) and own[-1].get("to") == self.goal()
        return True

    def is_lost_at_reboot(self) -> bool:
        return not self._system["stateless"] and bool(self.lacking("entries") or self.lacking("templates"))

    def is_off_in_bios(self) -> bool:
        found = self._system["iommu"]
        return not self.mode_in_effect and found["mode"] == iommu.DISABLED and found["in_bios"] is False

    def mode_blocker(self) -> Optional[str]:
        """Say why no argument and no reboot would bring the wanted mode."""
        if self.mode_in_effect:
            return None
        if self.is_off_in_bios():
            if self._system["virtualized"]:
                return "The hypervisor gives this guest no IOMMU. Add a virtual one, or unset fabric_iommu for it."
            return f"The IOMMU is off in the BIOS. Turn on {_BIOS_NAMES.get(self._cpu or '', 'the IOMMU')} there."
        if not self.for_mode.present:
            return f"No kernel argument makes the IOMMU {self.mode} on this CPU ({self._cpu}). Use the BIOS."
        if self.for_mode.are_met_by(self.running):
            return (
                f"The kernel was booted with {' '.join(self.for_mode.present)} and did not follow, so a reboot "
                "would not help. Look for DMAR, AMD-Vi or iommu in its log, and check the BIOS."
            )
        return None

    def blocker(self, is_stored: bool) -> Optional[str]:
        """Say why the arguments may not be written or, if they are stored, booted."""
        named = Arguments(self.to_write().present, self.arguments.absent)
        if self._system["stateless"]:
            return f"The host is stateless. Have its image or boot server boot it with: {named}."
        if not self._boot:
            return "The boot configuration could not be read."
        if not self._boot["loader"]:
            return f"{self._boot['refusal']} Have its image or boot server boot it with: {named}."
        is_on = self._system["iommu"]["mode"] != iommu.DISABLED
        if self._boot["vfio"] and is_on and iommu.may_turn_off(self.to_write(), self.running, self._cpu):
            return f"VFIO holds {', '.join(self._boot['vfio'])}, and needs the IOMMU. Release them first."
        return None if is_stored else self._boot["refusal"]
