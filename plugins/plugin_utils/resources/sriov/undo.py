"""Back to the VFs that a PF had before a journalled change, and to what restored them at boot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.resources.sriov import ports, restoring
from ....module_utils.resources.sriov.compare import Comparison
from ....module_utils.resources.sriov.differences import COUNT, blockers, describe, sentences
from ....module_utils.resources.sriov.ports import Port
from ...model import history, undoing
from ...model.card_settings import NVCONFIG
from ...model.changes import ACTIVATED, Change, Requirement
from ...model.context import HostContext, card_of
from . import wording

if TYPE_CHECKING:
    from ....module_utils.model.facts import Nic
    from ....module_utils.model.journal_entries import PfState, SriovEntry


def pfs(host: HostContext) -> dict[str, Port]:
    cards: list[Nic] = [*host.adapters, *(host.facts["other_nics"] or ())]
    return {port.address: port for card in cards for port in ports.of_card(card)}


def comparison(host: HostContext, port: Port, goal: PfState) -> Comparison:
    return restoring.towards(port, goal, host.facts["vf_persistence"], host.system["stateless"])


def plan(host: HostContext) -> Iterator[Change]:
    for address, port in pfs(host).items():
        entries = [one for one in host.journal if one["action"] == "sriov" and one["device"] == address]
        past = undoing.past(host, "sriov", address, entries)
        if past and (change := _change(host, port, past)):
            yield change


def _change(host: HostContext, port: Port, past: undoing.Past[SriovEntry]) -> Change | None:
    if "before" not in past.first:
        reason = f"{undoing.NOT_RECORDED} Name what you want in fabric_sriov."
        return Change("sriov", port.address, past.last.get("to"), past.first.get("from"), blocked=reason)
    goal, now = past.first["before"], restoring.state_of(port, host.facts["vf_persistence"])
    found = comparison(host, port, goal)
    if not (found.differences or found.unread):
        return None
    change = Change(
        "sriov",
        port.address,
        describe(found.differences, "old"),
        describe(found.differences, "new"),
        blocked=sentences(blockers(found.differences)) or None,
        before=now,
        after=goal,
        governs_vfs=True,
        details={"summary": wording.summary(found.differences, port.num_vfs)},
        module_args={"device": port.address, "restore": goal, "stateless": host.system["stateless"]},
    )
    if found.unread:
        return undoing.blocked(change, "The VFs' settings, or what restores them at boot, could not be read.")
    is_undone = bool(past.later and past.later[-1].get("restores") and not past.later[-1].get("failed"))
    is_same_boot = (past.later or past.entries)[-1].get("boot_id") == host.system["boot_id"]
    in_outage = history.open_outage(host) is not None
    if is_undone and _is_made_of(port, past.later[-1]["after"], [goal]) and not (is_same_boot or in_outage):
        return None  # the VFs were given back, and what a later boot has made of them is not ours
    is_lost = not (now["vfs"] or now["profile"]) and (in_outage or not is_same_boot)
    if not (is_lost or _is_made_of(port, now, _known_states(past))):
        return undoing.blocked(change, past.changed_since("The state of the PF's VFs", "fabric_sriov"))
    return _after_settings(host, port, change, goal)


def _known_states(past: undoing.Past[SriovEntry]) -> list[PfState]:
    """Return what the run found and left, and what a rollback left that failed on its way from one to the other."""
    failed = [one for one in past.later if one.get("failed") and one.get("restores")]
    return [past.first["before"], *(one["after"] for one in (past.last, *failed) if "after" in one)]


def _is_made_of(port: Port, now: PfState, known: Sequence[PfState]) -> bool:
    """Tell whether the count, the profile and each value are those of one of the known states."""
    alike = [state["vfs"] for state in known if len(state["vfs"]) == len(now["vfs"])]
    if not alike or now["profile"] not in [state["profile"] for state in known]:
        return False
    return all(
        any(vfs[number][name] in (None, value) for vfs in alike)
        for number, vf in enumerate(now["vfs"])
        for name, value in restoring.settings(port, vf).items()
    )


def _after_settings(host: HostContext, port: Port, change: Change, goal: PfState) -> Change:
    """More VFs than the card now allows have to wait until it runs its former settings."""
    count, card = len(goal["vfs"]), card_of(host.facts, port.address)
    if not card or count <= (port.pf["total_vfs"] or 0) or port.pf["driver"] != ports.MLX5:
        return change
    roomy = comparison(host, port._replace(pf={**port.pf, "total_vfs": count}), goal).differences
    lack = (
        f"Firmware: the PF allows {port.pf['total_vfs'] or 0} VFs, not {count}. "
        "Add nvconfig to fabric_rollback, and let fabric_activate load the former settings."
    )
    return replace(
        change,
        blocked=next((one.blocker for one in roomy if one.name == COUNT), None),
        phase=ACTIVATED,
        requires=Requirement((NVCONFIG, card["device"]), lack),
    )


def activation_blocker(host: HostContext, card: str | None, changes: Sequence[Change]) -> str | None:
    """The former firmware settings may have no room for VFs that could not be taken back."""
    resized = {
        one.device
        for one in changes
        if one.action == NVCONFIG and not one.blocked and {"NUM_OF_VFS", "SRIOV_EN"} & set(one.module_args["settings"])
    }
    for change in changes:
        adapter = card_of(host.facts, change.device) if change.action == "sriov" and change.blocked else None
        if adapter and adapter["vfs"] and adapter["device"] in resized and card in (None, adapter["device"]):
            return f"It would load the former firmware settings, and {change.device} keeps its VFs. {change.blocked}"
    return None
