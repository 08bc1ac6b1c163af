"""Which entries of a host's journal a rollback takes back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from . import vendors
from .changes import Change, Subject
from .context import HostContext
from .history import ROLLBACK

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter
    from ...module_utils.model.journal_entries import FirmwareEntry, JournalEntry, NvconfigEntry, RolloutNote

Entry = TypeVar("Entry", bound="JournalEntry")
NOT_RECORDED = "Release 1.0.0 made the change, and did not record what was there before."


class Past(Generic[Entry]):
    """What one run did to one thing, and the entries about that thing which came `later`."""

    def __init__(self, entries: Sequence[Entry], later: Sequence[Entry]) -> None:
        self.entries, self.later = entries, later
        self.first, self.last = entries[0], entries[-1]

    def changed_since(self, what: str, variable: str) -> str:
        """Give the blocker for a thing that is neither as the run left it, nor as the run found it."""
        run = self.later[-1].get("run") if self.later else None
        cause = f" The last run that changed it is {run}." if run else ""
        return f"{what} has been changed since {self.last.get('time')}.{cause} Name what you want in {variable}."


def notes(host: HostContext, changes: Sequence[Change]) -> list[RolloutNote]:
    """Return what a rollback journals first, so that no later one takes its entries for a change to undo."""
    run = host.policy.rollback_run
    return [
        {"action": ROLLBACK, "device": one.device, "to": one.new, "resource": one.action, "undoes": run}
        for one in changes
        if not one.blocked
    ]


def past(host: HostContext, resource: str, device: str | None, entries: Sequence[Entry]) -> Past[Entry] | None:
    """Of the journal's entries about one thing, pick those of fabric_rollback_run, or else of its last change."""
    last = host.policy.rollback_run or _last_change(host, (resource, device), entries)
    own = [index for index, entry in enumerate(entries) if last and (entry is last or entry.get("run") == last)]
    return Past([entries[index] for index in own], entries[own[-1] + 1 :]) if own else None


def _last_change(host: HostContext, subject: Subject, entries: Sequence[JournalEntry]) -> str | JournalEntry | None:
    """Return the run of the last change that was no rollback's, or its entry if it has no run.

    After a rollback of a named run it is that run, so that a plain one finishes the work and goes no further.
    """
    last: str | JournalEntry | None = None
    own, rollbacks, announced = set(map(id, entries)), set(), None
    for entry in host.journal:
        run = entry.get("run")
        if entry["action"] == ROLLBACK:
            rollbacks.add(run)
            if (entry.get("resource", "firmware"), entry.get("device")) == subject:
                announced, last = entry.get("to"), entry.get("undoes") or last
        elif id(entry) in own:
            # Without a run's ID, only the note before an entry tells.
            is_rollbacks = run in rollbacks if run else announced and entry.get("to") == announced
            announced, last = None, last if is_rollbacks else run or entry
    return last


def is_about(entry: FirmwareEntry | NvconfigEntry, adapter: Adapter) -> bool:
    """A card that was swapped in has the old one's address, and none of its past."""
    serials = {entry.get("serial_number"), adapter["serial_number"]} - {None}
    board = entry.get("psid") or cast("FirmwareEntry", entry).get("board_id")
    return (entry.get("device"), board) == (adapter["device"], vendors.board(adapter)) and len(serials) < 2


def blocked(change: Change, reason: str) -> Change:
    return replace(change, blocked=reason, stored=False, module_args={})
