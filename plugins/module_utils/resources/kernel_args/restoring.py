"""A host against the arguments from before a journalled change. The module and the planner both ask here."""

from typing import TYPE_CHECKING, Dict, List, Optional, Sequence, Tuple

from ...model import cmdline
from ...model.cmdline import Arguments
from .compare import ACTION, KernelArgsState

if TYPE_CHECKING:
    from ...model.facts import System
    from ...model.journal_entries import BootLine, BootState, JournalEntry, KernelArgsEntry
    from ...model.topic_facts import BootConfig
    from ...model.words import BootLines

_KINDS: "Tuple[BootLines, ...]" = ("entries", "templates")
_Pair = Tuple[List[str], List[str]]


def _by_name(lines: "Optional[Sequence[BootLine]]") -> Dict[str, List[str]]:
    return {line["name"]: cmdline.split(line["cmdline"]) for line in lines or ()}


def _opposite(pairs: Sequence[_Pair]) -> Arguments:
    """Return what turns the second line of each pair into the first."""
    taken = [token for old, new in pairs for token in old if token not in new]
    added = [token for old, new in pairs for token in new if token not in old]
    # Another value of one setting gives way by itself. Forbidding it would also forbid options that both lines have.
    kept = [setting for old, _new in pairs for group in cmdline.settings(old) for setting in group]
    absent = [
        f"{setting.key}={setting.value}" if setting.key in cmdline.OPTION_LISTS and setting.value else token
        for token in added
        for group in cmdline.settings([token])
        for setting in group
        if setting.key not in cmdline.OPTION_LISTS or setting not in kept
    ]
    return Arguments(tuple(dict.fromkeys(taken)), tuple(dict.fromkeys(absent)))


class Restoration:
    """`entry` has `before` and `after`. The running command line must be known."""

    def __init__(
        self, entry: "KernelArgsEntry", journal: "Sequence[JournalEntry]", system: "System", boot: "BootConfig"
    ) -> None:
        self._entry, self._system, self._boot = entry, system, boot
        self._before, self._after = entry["before"], entry["after"]
        own = [one for one in journal if one["action"] == ACTION]
        self._undoing = own[-1] if own[-1].get("restores") == entry["backup"] else None
        entries, templates = map(self._pairs, _KINDS)
        # For the lines that are not in the journal: a kernel that was installed since got those of the templates.
        self.arguments = _opposite(templates or entries)
        self._booted = _opposite(entries or templates)
        self._running = cmdline.split(system["cmdline"] or "")

    def _pairs(self, kind: "BootLines") -> List[_Pair]:
        after = _by_name(self._after[kind])
        return [(old, after[name]) for name, old in _by_name(self._before[kind]).items() if name in after]

    def goal(self) -> str:
        return str(self._booted) or str(self.arguments) or "the former boot files"

    def actual(self) -> str:
        return " ".join(self._booted.concerning(self._running)) or "none of them"

    def former(self, kind: "BootLines") -> "List[BootLine]":
        """Return the present lines as they are to be."""
        known = _by_name(self._before[kind])
        return [
            {"name": name, "cmdline": " ".join(known[name] if name in known else self.arguments.applied_to(tokens))}
            for name, tokens in _by_name(self._boot[kind]).items()
        ]

    def _has(self, state: "BootState", strangers: Arguments) -> bool:
        for kind in _KINDS:
            known = _by_name(state[kind])
            for name, tokens in _by_name(self._boot[kind]).items():
                if not (sorted(tokens) == sorted(known[name]) if name in known else strangers.are_met_by(tokens)):
                    return False
        return True

    def is_stored(self) -> bool:
        """A menu that was generated anew may differ from the former one, so what the undoing left counts too."""
        left = [self._undoing["after"]] if self._undoing and "after" in self._undoing else []
        return any(self._has(state, self.arguments) for state in (self._before, *left))

    def is_as_left(self) -> bool:
        """A new kernel, or an edit that leaves the arguments alone, is no change."""
        return self._has(self._after, Arguments())

    def is_running(self) -> bool:
        boot = self._system["boot_id"]
        if boot and boot == self._entry.get("boot_id"):
            return True  # the change never ran
        kind: "BootLines" = "entries" if self._boot["entries"] else "templates"
        is_stored = self.is_stored()
        lines = _by_name(self._boot[kind] if is_stored else self.former(kind))
        # It is not known which entry boots. Until a reboot has had its chance, only one that changes can vouch.
        if not (is_stored and (not self._undoing or self._undoing.get("boot_id") != boot)):
            after = _by_name(self._after[kind])
            lines = {name: line for name, line in lines.items() if line != after.get(name)} or lines
        now = sorted(self._booted.concerning(self._running))
        return not lines or any(sorted(self._booted.concerning(line)) == now for line in lines.values())

    def blocker(self) -> Optional[str]:
        return KernelArgsState(None, self._booted, self._system, self._boot).blocker(self.is_stored())
