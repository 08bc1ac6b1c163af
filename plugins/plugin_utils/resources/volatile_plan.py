"""The changes of volatile settings, towards the policy or back to what the journal has, and their making."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from ...module_utils.resources.volatile import Comparison
from ..model import history, undoing
from ..model.changes import DRAIN, DRAINED, Change
from ..model.context import HostContext
from ..model.target import Applied, Target
from ..parsing.selectors import Undecided
from .volatile_settings import Settings

if TYPE_CHECKING:
    from ...module_utils.model.journal_entries import SettingsEntry, SettingsOfPf


def plan(settings: Settings, host: HostContext) -> Iterator[Change]:
    for address, goal in settings.goals(host.policy, host.facts):
        if isinstance(goal, Undecided):
            reason = f"{settings.variable.name} does not decide: {goal}."
            yield Change(settings.name, address, None, None, blocked=reason)
        elif (found := settings.compare(host, address, goal)).old or (found.stores and not found.unread):
            yield _change(settings, host, address, found)


def _change(settings: Settings, host: HostContext, address: str, found: Comparison) -> Change:
    """A PF's settings change together, since a part of them may be worse than either whole."""
    goal, waits = found.goal, settings.interruption(host, address, found.new) if found.new else None
    blocker = settings.blocker(host, address, found.new)
    if found.unread:
        lack = settings.unread(host, address, found.unread[0])
        blocker = f"{lack.message} {lack.remedy}"
    elif settings.profiles(host.facts) is None:
        blocker = f"What restores the {settings.kind.unit.title} at boot could not be read."
    state = {"device": address, "settings": goal["values"], "profile": goal["profile"], "pause": goal.get("pause")}
    words = settings.summarize(found.new)
    change = Change(
        settings.name,
        address,
        found.old_text,
        found.new_text,
        blocked=blocker,
        before={"values": {**goal["values"], **dict.fromkeys(found.unread), **found.old}, "profile": found.profile},
        after=goal,
        details={"summary": f"sets {', '.join(words)}" if words else f"keeps its settings, {found.new_text}"},
        module_args={**state, "allow_disruption": bool(waits)},
    )
    if not waits:
        return change
    return replace(change, activation=DRAIN, phase=DRAINED, drops_link=waits.drops_link, note=waits.reason)


def apply(settings: Settings, target: Target, changes: Sequence[Change]) -> Applied:
    states = [{**change.module_args, "restores": change.undoes} for change in changes]
    result = target.run_module(settings.module, {"states": states, "stateless": target.stateless})
    return Applied.of(changes, result, "pfs")


def undo(settings: Settings, host: HostContext) -> Iterator[Change]:
    own = cast("list[SettingsEntry]", [entry for entry in host.journal if entry["action"] == settings.name])
    for address in (pf["address"] for card in host.adapters for pf in card["pfs"]):
        past = undoing.past(host, settings.name, address, [entry for entry in own if entry["device"] == address])
        if past and (change := _undoing(settings, host, address, past)):
            yield change


def _undoing(settings: Settings, host: HostContext, address: str, past: undoing.Past[SettingsEntry]) -> Change | None:
    """An entry has only the values that it changed, so each goes back to what the first to change it found."""
    befores = [entry["before"] for entry in reversed(past.entries)]
    values = {name: word for before in befores for name, word in before["values"].items()}
    goal: SettingsOfPf = {"values": values, "profile": past.first["before"]["profile"]}
    if pause := next((before["pause"] for before in reversed(befores) if "pause" in before), None):
        goal["pause"] = pause
    found, latest = settings.compare(host, address, goal), (past.later or past.entries)[-1]
    if not (found.differs or found.unread):
        return None
    is_same_boot, in_outage = latest["boot_id"] == host.system["boot_id"], history.open_outage(host) is not None
    if past.later and latest["restores"] and not (latest["failed"] or is_same_boot or in_outage or found.stores):
        return None  # they were given back, and what a later boot has made of them is not ours
    change = _change(settings, host, address, found)
    left = {name: word for entry in past.entries for name, word in entry["after"]["values"].items()}
    lost = settings.after_loss(host, address, restarted=True) if in_outage or not is_same_boot else {}
    is_ours = all(word in (left.get(name), lost.get(name)) for name, word in found.old.items())
    if not (is_ours and (not found.stores or found.profile in (goal["profile"], past.last["after"]["profile"]))):
        what = f"The state of the {settings.kind.unit.title}"
        return undoing.blocked(change, past.changed_since(what, settings.variable.name))
    return change
