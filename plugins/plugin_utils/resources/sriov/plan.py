"""What is to be done to each PF's VFs, and the firmware settings that they need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.model.addresses import is_assigned
from ....module_utils.resources.sriov.compare import compare
from ....module_utils.resources.sriov.differences import STORE, Difference, blockers, describe, sentences
from ....module_utils.resources.sriov.identity import AUTO, MAC_LENGTH, guid_of_mac
from ....module_utils.resources.sriov.ports import DEFAULTS
from ...checks import fleet
from ...model.card_settings import NVCONFIG, CardSettings
from ...model.changes import ACTIVATED, Blockers, Change, Requirement, Subject
from ...model.context import HostContext
from . import pfs, wording
from .check import image_needs
from .pfs import ManagedPf

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ....module_utils.model.topic_facts import VfPersistence


_UNACTIVATED = "They need settings that this run does not activate. Reset the card or reboot, and run again."


def plan(host: HostContext) -> Iterator[Change]:
    managed, undecided = pfs.pfs(host)
    for address, problem in undecided.items():
        yield Change("sriov", address, None, None, blocked=f"fabric_sriov does not decide: {problem}.")
    for pf in managed:
        if _is_prepared(pf) if pf.exceeds_firmware else pf.comparison.differences:
            yield _change(pf)
        if pf.exceeds_firmware:
            yield _after_activation(host, pf)


def _is_prepared(pf: ManagedPf) -> bool:
    """Tell whether a PF that waits for firmware settings has a step before their activation, for its present VFs."""
    return bool(pf.comparison.to_make and not pf.settings_blocker and NVCONFIG in pf.host.policy.manage)


def _shown(pf: ManagedPf) -> Sequence[Difference]:
    return pf.comparison.to_make or pf.comparison.differences


def _change(pf: ManagedPf) -> Change:
    found, address, shown = pf.comparison, pf.port.address, _shown(pf)
    reasons = sentences(blockers(found.differences))
    notes = [f"Left as it is: {reasons}" if reasons and found.to_make else None, image_needs(pf)]
    options = {name: value for name, value in pf.wanted._asdict().items() if value is not None}
    return Change(
        "sriov",
        address,
        describe(shown, "old"),
        describe(shown, "new"),
        note=" ".join(filter(None, notes)) or None,
        blocked=None if found.to_make else reasons,
        before=[[one.vf, one.name, one.old] for one in shown],
        after={"values": [[one.vf, one.name, one.new] for one in shown], "policy": options},
        governs_vfs=True,
        details={"summary": wording.summary(shown, pf.port.num_vfs)},
        module_args={"device": address, **options, "stateless": pf.host.system["stateless"], "strict": False},
    )


def _after_activation(host: HostContext, pf: ManagedPf) -> Change:
    """Plan for the PF as it will be once its card runs the settings: with room for its VFs, and without any."""
    count = pf.wanted.vfs or 0
    present = pf.comparison.differences[:1]
    restarted = replace(pf, port=pf.port._replace(pf={**pf.port.pf, "total_vfs": count}, vfs=[]))
    change = replace(
        _change(restarted),
        old=describe(present, "old"),
        before=[[one.vf, one.name, one.old] for one in present],
        details={"summary": wording.summary(_shown(restarted), pf.port.num_vfs)},
        phase=ACTIVATED,
        requires=Requirement(
            (NVCONFIG, pf.card["device"]), f"Firmware: the PF does not yet allow these VFs. {_UNACTIVATED}"
        ),
    )
    lead = f"Firmware: the PF allows {pf.port.pf['total_vfs'] or 0} VFs, not {count}."
    if pf.settings_blocker:
        return replace(change, blocked=pf.settings_blocker)
    if NVCONFIG not in host.policy.manage:
        return replace(change, blocked=f"{lead} Add nvconfig to fabric_manage, so that its settings may be changed.")
    if host.policy.activate == "never":
        return replace(change, blocked=f"{lead} {_UNACTIVATED}")
    note = f"{lead} So the VFs are made last, once the card runs its new settings. {change.note or ''}"
    return replace(change, note=note.strip())


def _of_card(host: HostContext, adapter: Adapter) -> list[ManagedPf]:
    return [pf for pf in pfs.pfs(host)[0] if pf.card["device"] == adapter["device"]]


def required_settings(host: HostContext, adapter: Adapter) -> CardSettings:
    """Return the firmware settings without which a card cannot have its VFs. NUM_OF_VFS is never lowered."""
    short = [pf for pf in _of_card(host, adapter) if pf.exceeds_firmware and not pf.settings_blocker]
    if not short or NVCONFIG not in host.policy.manage:
        return {}
    allowed = (short[0].setting("NUM_OF_VFS", "current") or 0, short[0].setting("NUM_OF_VFS", "next_boot") or 0)
    return {"SRIOV_EN": True, "NUM_OF_VFS": max(*allowed, *(pf.wanted.vfs or 0 for pf in short))}


def restores_vfs(host: HostContext, adapter: Adapter) -> bool:
    """Tell whether the policy brings back every VF of a card, as it is now, after a reset."""
    restored = {pf.port.address for pf in _of_card(host, adapter) if _is_restored(pf)}
    return "sriov" in host.policy.manage and all(vf["pf"] in restored for vf in adapter["vfs"])


def _is_restored(pf: ManagedPf) -> bool:
    port, wanted = pf.port, pf.wanted
    if wanted.vfs is None or port.is_mlx4 or port.pf["switchdev"]:  # a reset also ends switchdev mode
        return False
    # What the PF would get if it had lost its VFs, given what is stored by then.
    found = pf.comparison
    is_stored_first = any(one.name == STORE for one in found.to_make) and (_is_prepared(pf) or not pf.exceeds_firmware)
    profile = found.profile if is_stored_first else wanted.persist and pf.stored and pf.stored["profile"]
    stored: VfPersistence = {
        "systemd": True,
        "pfs": [{"device": port.address, "profile": profile or "", "intact": True}],
    }
    bare = port._replace(pf={**port.pf, "total_vfs": wanted.vfs}, vfs=[])
    given = {(one.vf, one.name): one.new for one in compare(bare, wanted, stored, stateless=True).to_make}
    for vf in port.vfs[: wanted.vfs]:
        index, identity = vf["index"], wanted.of_vf("identity", vf["index"])
        for name in port.identity_names if identity in (None, AUTO) else ():
            if is_assigned(vf[name]) and given.get((index, name)) != vf[name]:
                return False
        if any(
            vf[name] not in (None, DEFAULTS[name]) and wanted.of_vf(name, index) is None for name in ("vlan", "trust")
        ):
            return False
    return True


def fleet_blockers(
    contexts: Mapping[str, HostContext], changes: Mapping[str, Sequence[Change]]
) -> Mapping[str, Blockers]:
    """Refuse the PFs that are to get an address which something else has, or is to get too."""
    claims: dict[str, list[tuple[str, ManagedPf, int]]] = defaultdict(list)
    for host, planned in changes.items():
        devices = {change.device for change in planned if change.action == "sriov" and not change.undoes}
        for pf in pfs.pfs(contexts[host])[0] if devices else ():
            for index, address in pf.comparison.addresses if pf.port.address in devices else ():
                claims[address].append((host, pf, index))
    places = fleet.identities({host: context.facts for host, context in contexts.items()}) if claims else {}
    blockers: dict[str, dict[Subject, str]] = defaultdict(dict)
    for address, claimants in claims.items():
        spellings = [address, guid_of_mac(address)] if len(address) == MAC_LENGTH else [address]
        holders = sorted(place for spelling in spellings for place in places.get(spelling, ()))
        for host, pf, index in claimants:
            rivals = (
                f"is also meant for {name} {other.port.address}" for name, other, _vf in claimants if other is not pf
            )
            owners = (f"is already on {one.host} {one.device}" for one in holders if not _is_own(one, host, pf, index))
            if clash := next(owners, None) or next(rivals, None):
                reason = f"{address}, for VF {index}, {clash}. Give each VF an address of its own."
                blockers[host].setdefault(("sriov", pf.port.address), reason)
    return dict(blockers)


def _is_own(place: fleet.Place, host: str, pf: ManagedPf, index: int) -> bool:
    """The comparison sorts out the VFs of one PF, and a guest shows the address of the VF that it holds."""
    if place.side == "guest":
        return any(vf["index"] == index and vf["holder"] == "guest" for vf in pf.port.vfs)
    return place.host == host and any(vf["address"] == place.device for vf in pf.port.vfs)
