"""What a host's journal says of earlier activations and outages."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from .changes import POWER_CYCLE, REBOOT, Change
from .context import HostContext

if TYPE_CHECKING:
    from ...module_utils.model.journal_entries import ActivateEntry, HeldEntry, JournalEntry, ReturnedEntry, RolloutNote
    from ...module_utils.model.outage_records import OutageBaseline, StraySetting


# The rollout's own entries. An outage runs from OUTAGE to RETURNED.
OUTAGE: Final = "outage"
ACTIVATE: Final = "activate"
HELD: Final = "held"
RETURNED: Final = "returned"
ROLLBACK: Final = "rollback"


class Attempt(NamedTuple):
    """A change that an activation was for. Entries of release 1.0.0 have no digest."""

    action: str | None
    device: str | None
    to: str | None
    digest: str | None = None

    @classmethod
    def of(cls, change: Change) -> Attempt:
        return cls(change.action, change.device, change.new, change.digest)

    def is_for(self, change: Change) -> bool:
        """`to` may be shortened, so it decides only where there is no digest."""
        same_state = self.digest == change.digest if self.digest else self.to == change.new
        return (self.action, self.device) == change.subject and same_state


def note(action: Literal["activate", "returned"], attempts: Sequence[Attempt], to: str | None = None) -> RolloutNote:
    """The digests are a list of their own, since release 1.0.0 wants three parts in each of `changes`."""
    changes = [[one.action, one.device, one.to] for one in attempts]
    return {"action": action, "to": to, "changes": changes, "digests": [one.digest for one in attempts]}


def _attempts(entry: ActivateEntry | ReturnedEntry) -> list[Attempt]:
    digests = chain(entry.get("digests", []), repeat(None))
    return [Attempt(action, device, to, next(digests)) for action, device, to in entry.get("changes", [])]


def _staged(entry: JournalEntry, change: Change) -> bool:
    return Attempt(entry["action"], entry.get("device"), entry.get("to")).is_for(change)


def _lists(entry: ActivateEntry | ReturnedEntry, change: Change) -> bool:
    return any(attempt.is_for(change) for attempt in _attempts(entry))


def staging_of(host: HostContext, change: Change) -> JournalEntry | None:
    """Return the entry that stored a change, or None if somebody else did."""
    return next((entry for entry in reversed(host.journal) if _staged(entry, change)), None)


def tells_changes(host: HostContext, actions: Collection[str]) -> bool:
    """Tell whether the journal has changes of these kinds, and a burn for each card whose firmware was activated."""
    made = {(entry["action"], entry.get("device")) for entry in host.journal if entry["action"] in actions}
    tried = (attempt for entry in host.journal if entry["action"] == ACTIVATE for attempt in _attempts(entry))
    return bool(made) and all((one.action, one.device) in made for one in tried if one.action == "firmware")


def failed_restarts(host: HostContext, change: Change) -> set[str]:
    """Name the kinds of restart that the host has been through since a change was stored, to no effect."""
    if host.policy.forget_failures or not host.system["boot_id"]:
        return set()
    tried: set[str] = set()
    for entry in host.journal:
        restarted = entry.get("boot_id") not in (None, host.system["boot_id"])
        if _staged(entry, change):
            tried = {REBOOT} if restarted and not change.lighter else set()  # a DPU outlives a plain reboot
        elif entry["action"] == RETURNED and _lists(entry, change):
            tried = set()
        elif entry["action"] == ACTIVATE and restarted and _lists(entry, change):
            tried.update(kind for kind in (REBOOT, POWER_CYCLE) if kind == entry["to"])
    return tried


@dataclass(frozen=True)
class Outage:
    """A host that a rollout took out of service. Once `disturbed`, only verification returns it.

    Without `before`, the record of its beginning is lost.
    """

    before: OutageBaseline | None
    disturbed: bool = False
    failure: str | None = None
    tried: Sequence[Attempt] = ()
    scheduler: str | None = None  # the fabric_scheduler that it began under
    needs_traffic: bool = False
    strays: Sequence[StraySetting] = ()
    left_draining: bool = False
    pending: Sequence[StraySetting] | None = None  # the settings that were pending when it began


def open_outage(host: HostContext) -> Outage | None:
    outage = None
    for entry in host.journal:
        if entry["action"] == OUTAGE:
            is_left = bool(entry.get("left_draining"))
            pending = entry.get("pending", outage.pending if outage else None)
            outage = Outage(
                entry.get("before"), scheduler=entry.get("scheduler"), left_draining=is_left, pending=pending
            )
        elif entry["action"] == RETURNED:
            outage = None
        elif entry["action"] == ACTIVATE:
            outage = outage or Outage(None)
            outage = replace(outage, disturbed=True, tried=[*outage.tried, *_attempts(entry)])
        elif entry["action"] == HELD:
            outage = _held(outage or Outage(None), entry)
        elif outage and entry["action"] == "reset":
            outage = replace(outage, disturbed=True)
    return outage


def _held(outage: Outage, entry: HeldEntry) -> Outage:
    """A repair makes links fall and count errors. So the counters still bind only a host that was held for them."""
    before = outage.before
    if before and before.get("counters") and not entry.get("by_errors"):
        before = {**before, "counters": None}
    return replace(
        outage,
        before=before,
        disturbed=True,
        failure=entry.get("reason") or "no reason was given",
        needs_traffic=outage.needs_traffic or entry.get("by_traffic", False),
        strays=entry.get("strays") or outage.strays,
    )
