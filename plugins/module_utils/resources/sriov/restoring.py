"""A PF against a state that the journal recorded. The module and the planner of a rollback both go by this."""

from typing import TYPE_CHECKING, Dict, List, Optional

from ...base.errors import Refused
from ...base.machine import Data
from ...model.addresses import is_assigned
from . import profiles
from .compare import Comparison, compare
from .differences import COUNT, FORGET, REBIND, STORE, Difference, held
from .ports import DEFAULTS, Port, Value
from .wanted import OPTIONS, Wanted

if TYPE_CHECKING:
    from ...model.facts import Vf
    from ...model.journal_entries import PfState, VfState
    from ...model.topic_facts import VfPersistence
    from ...model.words import VfSetting

_NO_MAC = "00:00:00:00:00:00"


def read(options: Data) -> "Optional[PfState]":
    """Return the module's option `restore`, or raise Refused."""
    state: "Optional[PfState]" = options.get("restore")
    if state is None:
        return None
    if any(options.get(name) is not None for name in OPTIONS):
        raise Refused(f"restore says all about a PF. Leave out {', '.join(OPTIONS)}.")
    vfs, keys = state.get("vfs"), {"mac", "node_guid", "port_guid", *DEFAULTS}
    is_whole = isinstance(vfs, list) and all(
        isinstance(vf, dict) and vf.get("index") == index and keys <= set(vf) for index, vf in enumerate(vfs)
    )
    if not (is_whole and isinstance(state.get("profile", 0), (str, type(None)))):
        raise Refused("restore is not a PF's state. Give the `before` of a journal entry, as it was written.")
    return state


def state_of(port: Port, persistence: "Optional[VfPersistence]") -> "PfState":
    stored = profiles.stored(persistence, port.address)
    return {"vfs": [_vf_state(port, vf) for vf in port.vfs], "profile": stored["profile"] if stored else None}


def _vf_state(port: Port, vf: "Vf") -> "VfState":
    """A MAC that the VF made up was never set. Where ip shows no node GUID, the VF's own device tells."""
    node_guid = vf["node_guid"] or (vf["running"]["node_guid"] if port.is_infiniband else None)
    return {
        "index": vf["index"],
        "mac": _NO_MAC if vf["mac_generated"] else vf["mac"],
        "node_guid": node_guid,
        "port_guid": vf["port_guid"],
        "vlan": vf["vlan"],
        "spoofchk": vf["spoofchk"],
        "trust": vf["trust"],
        "link_state": vf["link_state"],
    }


def settings(port: Port, vf: "VfState") -> "Dict[VfSetting, Value]":
    """Return those of a VF's values that were read, and that this PF can set."""
    names: "List[VfSetting]" = [*port.identity_names, *DEFAULTS]
    return {name: vf[name] for name in names if vf[name] is not None and not port.blocker(name)}


def towards(port: Port, goal: "PfState", persistence: "Optional[VfPersistence]", stateless: bool) -> Comparison:
    """Unlike a policy, a recorded state also has addresses that are unset."""
    counted = compare(port, Wanted(vfs=len(goal["vfs"]), persist=False), None, True).differences
    differences = [one for one in counted if one.name == COUNT]
    unread: List[str] = []
    if differences:
        differences += [one for vf in goal["vfs"] for one in _of_new_vf(port, vf)]
    else:
        for vf, former in zip(port.vfs, goal["vfs"]):
            differences += _of_vf(port, vf, former, unread)
    if persistence is None and not stateless:
        unread.append(STORE)
    elif not stateless:
        differences += _of_profile(state_of(port, persistence)["profile"], goal["profile"])
    addresses = [
        (one.vf or 0, str(one.new))
        for one in differences
        if one.name in port.identity_names and is_assigned(str(one.new))
    ]
    return Comparison(differences, list(dict.fromkeys(unread)), goal["profile"], addresses)


def _of_new_vf(port: Port, former: "VfState") -> List[Difference]:
    return [
        Difference(name, former["index"], None, value)
        for name, value in settings(port, former).items()
        if value != _NO_MAC and not port.starts_with(name, value)
    ]


def _of_vf(port: Port, vf: "Vf", former: "VfState", unread: List[str]) -> List[Difference]:
    now, found = settings(port, _vf_state(port, vf)), []
    for name, value in settings(port, former).items():
        if name not in now:
            unread.append(name)
        elif now[name] != value:
            found.append(Difference(name, vf["index"], now[name], value, held(vf)))
    if vf["driver"] and any(one.name in port.identity_names for one in found):
        found.append(Difference(REBIND, vf["index"], "not rebound", "rebound", held(vf)))
    return found


def _of_profile(now: Optional[str], goal: Optional[str]) -> List[Difference]:
    if now == goal:
        return []
    if goal is None:
        return [Difference(FORGET, None, "restored at boot", "not restored at boot")]
    return [Difference(STORE, None, "otherwise at boot" if now else "not restored at boot", "restored at boot")]
