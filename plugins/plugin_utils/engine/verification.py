"""What a host had before an outage, and what of that it lacks afterwards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..checks import advisories
from ..checks.hardware import is_active
from ..checks.waivers import apply_waivers
from ..model import samples
from ..model.changes import Change
from ..model.context import HostContext
from ..model.history import Attempt
from ..resources.registry import RESOURCES

if TYPE_CHECKING:
    from ...module_utils.model.facts import KernelLogMatch
    from ...module_utils.model.outage_records import OutageBaseline


def baseline(host: HostContext, changes: Sequence[Change] = ()) -> OutageBaseline:
    """Describe what must come back. The VFs of a PF whose count is being changed are judged by that change."""
    from ..checks import driver_change

    adapters, usage = host.facts["adapters"], host.facts["usage"]
    recounted = {change.device for change in changes if change.governs_vfs}
    return {
        "boot_id": host.system["boot_id"],
        "functions": [function for adapter in adapters for function in adapter["functions"]],
        "ports": {
            f"{port['function']} port {port['port']}": port["rate"]
            for adapter in adapters
            for port in filter(is_active, adapter["ports"])
        },
        "vfs": {
            pf["address"]: pf["num_vfs"]
            for adapter in adapters
            for pf in adapter["pfs"]
            if pf["num_vfs"] and pf["address"] not in recounted
        },
        "switchdev": [pf["address"] for adapter in adapters for pf in adapter["pfs"] if pf["switchdev"]],
        "dpus": [card["device"] for card in adapters if (dpu := card.get("dpu")) and dpu["os_state"] == "running"],
        "subfunctions": {
            pf["address"]: pf["subfunctions"] for adapter in adapters for pf in adapter["pfs"] if pf["subfunctions"]
        },
        "mounts": usage["mounts"] if usage else [],
        "log": {_log_key(match): match["times"] for match in _this_boot(host)},
        "driver": driver_change.baseline(host),
        "counters": samples.take(host.facts),
        "usable": [pf["address"] for adapter in adapters for pf in adapter["pfs"] if pf["verbs"] == "usable"],
    }


def without_mounts_of_jobs(host: HostContext, before: OutageBaseline) -> OutageBaseline:
    """What went away with the drain, such as a pod's volume, is not expected back."""
    still_there = baseline(host)["mounts"]
    return {**before, "mounts": [mount for mount in before["mounts"] if mount in still_there]}


def lost_links(host: HostContext, before: OutageBaseline) -> bool:
    """Tell whether a function or a port is missing, which no end of a job explains."""
    return any(_missing({**before, "vfs": {}, "mounts": []}, baseline(host)))


def _this_boot(host: HostContext) -> list[KernelLogMatch]:
    return [match for match in host.facts["kernel_log"]["matches"] if match["boot"] == "current"]


def _log_key(match: KernelLogMatch) -> str:
    return f"{match['device']} {match['signature']}"


def shortfalls(host: HostContext, before: OutageBaseline | None) -> list[str]:
    """List, in words, what has not come back. With no baseline, nothing is asked for."""
    return (
        [
            *_missing(before, baseline(host)),
            *_new_faults(host, before),
            *_lost(host, before),
            *worsened(host, before),
            *_busy(host),
            *_stopped_dpus(host, before),
        ]
        if before
        else []
    )


def not_in_effect(changes: Sequence[Change], activated: Sequence[Attempt]) -> list[str]:
    """List, in words, what an activation was for and is still to be changed."""
    subjects = [(attempt.action, attempt.device) for attempt in activated]
    left = [change for change in changes if change.subject in subjects]
    left = [one for one in left if not _may_come_later(one) or any(attempt.is_for(one) for attempt in activated)]
    return [f"{' '.join(filter(None, (one.action, one.device)))} is {one.old}, not {one.new}" for one in left]


def _may_come_later(change: Change) -> bool:
    """Like an IOMMU mode that waits for the BIOS, or a setting that has just been unlocked. Not so an unread state."""
    return change.old is not None and bool(change.second_round or (change.blocked and change.new))


def _stopped_dpus(host: HostContext, before: OutageBaseline) -> Iterator[str]:
    """A system that was shut down in this boot counts as off until its card says otherwise."""
    for card in host.adapters:
        dpu = card.get("dpu")
        state = dpu["os_state"] if dpu else None
        was_stopped = any(entry["action"] == "shutdown" for entry in host.entries_of_this_boot(card["device"]))
        if state != "running" and (was_stopped or (state and card["device"] in before.get("dpus", ()))):
            remedy = "reboot the host to start it" if was_stopped else "if it stays so, power-cycle the host"
            yield f"the system on {card['device']} is not running ({remedy})"


def _busy(host: HostContext) -> list[str]:
    """The unit that restores a card's VFs holds its lock for a moment."""
    return sorted({f"{gap['device']} is being changed" for gap in host.facts["gaps"] if gap["kind"] == "busy"})


def _missing(before: OutageBaseline, now: OutageBaseline) -> Iterator[str]:
    yield from (f"{function} is gone" for function in before["functions"] if function not in now["functions"])
    for port, rate in before["ports"].items():
        if port not in now["ports"]:
            yield f"{port} is down"
        elif (now["ports"][port] or 0) < (rate or 0):
            yield f"{port} runs at {now['ports'][port] or 0:g} Gb/s, not {rate:g}"
    for pf, count in before["vfs"].items():
        if now["vfs"].get(pf, 0) < count:
            yield f"{pf} has {now['vfs'].get(pf, 0)} of its {count} VFs"
    yield from (f"{pf} is not in switchdev mode" for pf in before.get("switchdev", []) if pf not in now["switchdev"])
    for pf, count in before.get("subfunctions", {}).items():
        if now["subfunctions"].get(pf, 0) < count:
            yield f"{pf} has {now['subfunctions'].get(pf, 0)} of its {count} subfunctions"
    yield from (f"{mount} is not mounted" for mount in before["mounts"] if mount not in now["mounts"])


def _lost(host: HostContext, before: OutageBaseline) -> list[str]:
    from ..checks import driver_change

    found = apply_waivers(host, driver_change.losses(host, before))
    return [f"{one.message.rstrip('.')} ({one.rule})" for one in found if not one.waived]


def worsened(host: HostContext, before: OutageBaseline) -> list[str]:
    """List, in words, the faults that are new since the baseline, unless the site has waived them or made them info."""
    host = _with_new_lines(host, before)
    found = apply_waivers(host, (one for resource in RESOURCES for one in resource.worsened(host, before)))
    return [
        f"{one.message.rstrip('.')} ({one.rule}: {one.actual})"
        for one in found
        if not one.waived and one.severity != "info"
    ]


def _with_new_lines(host: HostContext, before: OutageBaseline) -> HostContext:
    seen = before["log"] if before["boot_id"] == host.system["boot_id"] else {}
    news = [match for match in _this_boot(host) if match["times"] > seen.get(_log_key(match), 0)]
    return host.with_facts({**host.facts, "kernel_log": {**host.facts["kernel_log"], "matches": news}})


def _new_faults(host: HostContext, before: OutageBaseline) -> Iterator[str]:
    if "current" not in host.facts["kernel_log"]["boots"]:
        yield "the kernel log cannot be read"
    signatures = [rule for rule in (*host.knowledge.advisories, *host.policy.rules) if rule.log]
    found = advisories.raised(_with_new_lines(host, before), signatures)
    yield from (f"the kernel log shows {fault.rule}" for fault in apply_waivers(host, found) if fault.is_error)
