"""The VFs that each PF will have, and what will bring them back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar, cast

from ....module_utils.model.addresses import is_assigned
from ....module_utils.resources.sriov import ports, profiles
from ....module_utils.resources.sriov.compare import Comparison
from ....module_utils.resources.sriov.differences import COUNT, FORGET, REBIND, STORE
from ....module_utils.resources.sriov.identity import AUTO, derive, guid_of_mac
from ....module_utils.resources.sriov.ports import DEFAULTS, Port, Value
from ...model.changes import Change
from ...model.context import HostContext
from ...model.resource import Activation
from . import pfs, undo

if TYPE_CHECKING:
    from ....module_utils.model.facts import Nic, Vf
    from ....module_utils.model.topic_facts import StoredPf

Card = TypeVar("Card", bound="Nic")
_NO_MAC, _NO_GUID = ":".join(["00"] * 6), ":".join(["00"] * 8)


def after_changes(host: HostContext, changes: Sequence[Change]) -> HostContext:
    devices = {change.device for change in changes if not change.undoes}
    for pf in pfs.pfs(host)[0]:
        host = _changed(host, pf.port, pf.comparison) if pf.port.address in devices else host
    for options in (change.module_args for change in changes if change.undoes):
        port = undo.pfs(host)[options["device"]]
        host = _changed(host, port, undo.comparison(host, port, options["restore"]))
    return host


def _changed(host: HostContext, port: Port, found: Comparison) -> HostContext:
    count = next((int(one.new or 0) for one in found.to_make if one.name == COUNT), None)
    vfs = port.vfs if count is None else [_new_vf(port, index) for index in range(count)]
    values = {(one.vf, one.name): one.new for one in found.to_make}
    host = _with_vfs(host, port, [_set(port, vf, values) for vf in vfs])
    persistence = host.facts["vf_persistence"]
    if not (persistence and values.keys() & {(None, STORE), (None, FORGET)}):
        return host
    stored: list[StoredPf] = [one for one in persistence["pfs"] if one["device"] != port.address]
    if found.profile:
        stored.append({"device": port.address, "profile": found.profile, "intact": True})
    return host.with_facts({**host.facts, "vf_persistence": {**persistence, "pfs": stored}})


def after_activation(host: HostContext, activation: Activation) -> HostContext:
    """VFs that neither a profile nor the policy counts are the site's, and a rollout requires them to come back."""
    counted = {pf.port.address for pf in pfs.pfs(host)[0] if pf.wanted.vfs is not None}
    cards: list[Nic] = [*host.adapters, *(host.facts["other_nics"] or ())]
    for port in (port for card in cards if activation.loads(card["device"]) for port in ports.of_card(card)):
        stored = profiles.stored(host.facts["vf_persistence"], port.address)
        if stored and stored["intact"]:
            host = _with_vfs(host, port, _restored(port, stored["profile"]))
        elif port.address in counted and not port.is_mlx4:
            host = _with_vfs(host, port, [])
    return host


def _restored(port: Port, profile: str) -> list[Vf]:
    """Read a profile as profiles.render wrote it. Whatever held a VF is taken to hold it again."""
    count, values = 0, dict[tuple[int | None, str], Value]()
    for row in map(str.split, profile.splitlines()):
        match row:
            case ["count", number] if number.isdecimal():
                count = port.num_vfs if port.is_mlx4 else int(number)
            case ["vf", index, name, word] if index.isdecimal():
                values[int(index), "link_state" if name == "state" else name] = _value(port, int(index), name, word)
    if count > (port.pf["total_vfs"] or 0) and not port.is_mlx4:
        return []
    vfs = [_set(port, _new_vf(port, index), values) for index in range(count)]
    for vf, old in zip(vfs, port.vfs, strict=False):
        vf["holder"], vf["held_by"] = old["holder"], old["held_by"]
        vf["running"] = old["running"] if old["holder"] == "guest" else vf["running"]
    return vfs


def _value(port: Port, index: int, name: str, word: str) -> Value:
    if name in port.identity_names and word == AUTO:
        return port.permanent and derive(port.permanent, index)
    return int(word) if word.isdecimal() else {"on": True, "off": False}.get(word, word)


def _new_vf(port: Port, index: int) -> Vf:
    """The facts do not tell where on the bus a further VF will appear, so it is named by its PF."""
    is_mlx5, old = port.pf["driver"] == ports.MLX5, port.vfs[index] if index < port.num_vfs else None
    guid = _NO_GUID if port.is_infiniband else None
    return {
        "address": old["address"] if old else f"VF {index} of {port.address}",
        "pf": port.address,
        "index": index,
        "mac": None if port.is_infiniband else _NO_MAC,
        "node_guid": guid,
        "port_guid": guid,
        "vlan": 0,
        "spoofchk": False,
        "trust": False,
        "link_state": "disable" if port.is_infiniband else "auto",
        "mac_generated": False,
        "driver": port.pf["driver"],
        "holder": None,
        "held_by": None,
        "netdev": None,
        "master": None,
        "rdma_device": None,
        "running": {"mac": None, "node_guid": _NO_GUID if is_mlx5 and port.pf["rdma_device"] else None},
        "port_state": None,
    }


def _set(port: Port, vf: Vf, values: Mapping[tuple[int | None, str], Value]) -> Vf:
    own = {name: value for (index, name), value in values.items() if index == vf["index"]}
    vf = cast("Vf", {**vf, **{name: own[name] for name in (*port.identity_names, *DEFAULTS) if name in own}})
    if own:
        vf["port_state"] = None  # that is up to the subnet manager
    if own.keys().isdisjoint((*port.identity_names, REBIND)):
        return vf
    mac = vf["mac"] if is_assigned(vf["mac"]) else None
    guid = vf["node_guid"] if port.is_infiniband else guid_of_mac(mac) if mac else _NO_GUID
    return {**vf, "mac_generated": False, "running": {"mac": mac, "node_guid": vf["running"]["node_guid"] and guid}}


def _with_vfs(host: HostContext, port: Port, vfs: list[Vf]) -> HostContext:
    def changed(card: Card) -> Card:
        if all(pf["address"] != port.address for pf in card["pfs"]):
            return card
        own = [{**pf, "num_vfs": len(vfs)} if pf["address"] == port.address else pf for pf in card["pfs"]]
        others = [vf for vf in card["vfs"] if vf["pf"] != port.address]
        return cast("Card", {**card, "pfs": own, "vfs": others + vfs})

    adapters, nics = host.facts["adapters"], host.facts["other_nics"]
    return host.with_facts(
        {**host.facts, "adapters": list(map(changed, adapters)), "other_nics": nics and list(map(changed, nics))}
    )
