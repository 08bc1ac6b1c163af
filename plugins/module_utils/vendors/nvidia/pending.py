"""What only the journal knows of pending changes: a need for a power cycle, and on ConnectX-3 any setting at all."""

from typing import TYPE_CHECKING, Collection, List, Optional, Sequence

from ...tools import mstconfig
from ..interface import POWER_CYCLE_ASKED, Activation
from . import loading

if TYPE_CHECKING:
    from ...model.facts import Adapter, System
    from ...model.journal_entries import JournalEntry


def _of_card(entries: "Sequence[JournalEntry]", adapter: "Adapter") -> "List[JournalEntry]":
    return [entry for entry in entries if entry.get("device") in adapter["functions"]]


def unloaded(entries: "Sequence[JournalEntry]", adapter: "Adapter", system: "System") -> List[str]:
    """Name the settings that were written since the card was last reset or the host booted."""
    names: List[str] = []
    for entry in _of_card(entries, adapter):
        if entry["action"] == "reset" and not entry.get("failed"):
            names = []
        elif entry["action"] == "nvconfig" and entry.get("boot_id") == system["boot_id"]:
            names += entry.get("written", [])
    return sorted(set(names))


def settings(entries: "Sequence[JournalEntry]", adapter: "Adapter", system: "System") -> List[str]:
    """Name a card's pending settings. The journal speaks for those that a plain query does not show, as in arrays."""
    rows = adapter["nvconfig"] or {}
    shown = {name for name, row in rows.items() if row["current"] and row["next_boot"]}
    return mstconfig.pending(rows) + [name for name in unloaded(entries, adapter, system) if name not in shown]


def needs_power_cycle(entries: "Sequence[JournalEntry]", adapter: "Adapter", names: Collection[str]) -> bool:
    """Tell whether the card asked for one when any of these settings was last written."""
    writes = [entry for entry in _of_card(entries, adapter) if entry["action"] == "nvconfig"]
    last = {name: entry for entry in writes for name in entry.get("written", [])}
    return any(asked_for_power_cycle(last[name]) for name in names if name in last)


def asked_for_power_cycle(write: "JournalEntry") -> bool:
    return write.get("activation") == loading.POWER_CYCLE and not write.get("lighter")


def activation(
    entries: "Sequence[JournalEntry]", adapter: "Adapter", system: "System", version: Optional[str]
) -> Activation:
    """Tell what loads a version. If that is the pending one, heed what its burn said."""
    usual = loading.activation(adapter, system, version)
    burns = [entry for entry in _of_card(entries, adapter) if entry["action"] == "firmware"]
    is_asked = burns and burns[-1].get("to") == version and burns[-1].get("power_cycle_asked")
    is_pending = version == adapter["firmware"]["stored"] != adapter["firmware"]["running"]
    if not (is_asked and is_pending):
        return usual
    return usual._replace(lighter=None) if usual.manual else POWER_CYCLE_ASKED
