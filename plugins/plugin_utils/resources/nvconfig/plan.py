"""Which firmware settings each card is to get."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.vendors.nvidia import bluefield, gates, loading, nvconfig, pending, special_settings
from ...model import history
from ...model.card_settings import NVCONFIG, Setting
from ...model.changes import NONE, POWER_CYCLE, Change
from ...model.context import HostContext
from ...model.resource import PlanInputs
from ...parsing.selectors import Undecided, choose
from .check import differences
from .policy import entries

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ...model.report import StepDetails

_MOST_NAMED = 3


def plan(host: HostContext, inputs: PlanInputs) -> Iterator[Change]:
    for adapter in host.adapters:
        if adapter["virtual"] or adapter["recovery"]:
            continue
        try:
            entry = choose(entries(host.policy), adapter) if NVCONFIG in inputs.managed else None
        except Undecided as problem:
            yield Change(
                NVCONFIG, adapter["device"], None, None, blocked=f"fabric_nvconfig does not decide: {problem}."
            )
            continue
        wanted = {**inputs.settings_for(host, adapter), **(entry.settings if entry else {})}
        change = change_to(host, adapter, wanted) if wanted else None
        if change:
            yield change


def change_to(host: HostContext, adapter: Adapter, wanted: Mapping[str, Setting]) -> Change | None:
    if adapter["nvconfig"] is None:
        return replace(_towards(adapter, wanted), blocked="The card's firmware settings could not be read.")
    found = differences(host, adapter, wanted)
    if not found:
        return None
    deferred = _deferred(host, found, wanted)
    found = [one for one in found if one.name not in deferred]
    wanted = {name: value for name, value in wanted.items() if name.strip().upper() not in deferred}
    activation = loading.activation(adapter, host.system, None, [one.name for one in found])
    in_effect = all(nvconfig.same(one.wanted, one.current) for one in found)
    problems = [one.problem or f"{one.name} could not be read." for one in found if one.problem or one.unread]
    problems += filter(None, [bluefield.mode_blocker(adapter, wanted)])
    old = " ".join(f"{one.name}={one.current or one.next_boot}" for one in found)
    later = f" A second round follows for {', '.join(deferred)}, which the card hides until then." if deferred else ""
    later += f" {losses}" if (losses := bluefield.losses(adapter, wanted)) else ""
    details: StepDetails = {"summary": _summary(found)}
    if deferred:
        details["deferred"] = deferred
    change = replace(
        _towards(adapter, wanted),
        old=None if any(one.unread for one in found) else old,
        before={one.name: one.current or one.next_boot for one in found},
        activation=NONE if in_effect else activation.kind,
        lighter=activation.lighter,
        note=activation.reason + later,
        blocked=gates.card_blocker(adapter, host.system) or " ".join(problems) or None,
        stored=all(one.pending for one in found),
        second_round=all(_is_unlocked(one, wanted) for one in found),
        details=details,
        module_args={"device": adapter["device"], "settings": dict(wanted)},
    )
    staged = history.staging_of(host, change) if change.stored else None
    if staged and pending.asked_for_power_cycle(staged):
        note = f"The card asked for a power cycle to load these settings.{later}"
        return replace(change, activation=POWER_CYCLE, lighter=None, note=note)
    return change


def _summary(found: Sequence[nvconfig.Difference]) -> str:
    parts = [_format_difference(one) for one in found]
    more = f" and {len(parts) - _MOST_NAMED} more" if len(parts) > _MOST_NAMED else ""
    return ", ".join(parts[:_MOST_NAMED]) + more


def _format_difference(one: nvconfig.Difference) -> str:
    now, wanted = one.current or one.next_boot, nvconfig.format_value(one.wanted)
    if nvconfig.same(one.wanted, one.current):
        return f"{one.name} stays {wanted}"
    return f"{one.name} {nvconfig.format_value(now) if now else '?'} -> {wanted}"


def _deferred(host: HostContext, found: Sequence[nvconfig.Difference], wanted: Mapping[str, Setting]) -> list[str]:
    """Name the settings that wait for a second round.

    mstconfig shows a setting as soon as its switch is stored. A run that activates plans again at that point, and must
    find the change that it has stored, so the setting still waits. Any other run can write it.
    """
    names = {one.name for one in found if one.unlocked_by}
    if host.policy.activate != "never":
        stored = {one.name for one in found if one.pending}
        settled = stored | {one.name for one in found if one.problem or one.unread}
        for name in {name.strip().upper() for name in wanted} - settled:
            if (switch := special_settings.switch_of(name)) and switch.name in stored:
                names.add(name)
    return sorted(names)


def _towards(adapter: Adapter, wanted: Mapping[str, Setting]) -> Change:
    after = {name: nvconfig.format_value(value) for name, value in wanted.items()}
    return Change(NVCONFIG, adapter["device"], None, nvconfig.format_settings(wanted), after=after)


def _is_unlocked(difference: nvconfig.Difference, wanted: Mapping[str, Setting]) -> bool:
    """Tell whether a setting is still to be written, and is one that another wanted setting unlocks."""
    switch = special_settings.switch_of(difference.name)
    return bool(switch and difference.needs_write and switch.name in map(str.upper, wanted))
