"""A PF against what is wanted of it. The module, the check and the planner all go by this one comparison."""

from typing import TYPE_CHECKING, Dict, List, NamedTuple, Optional, Tuple

from ...model.addresses import is_assigned
from . import profiles
from .differences import COUNT, FORGET, REBIND, STORE, Difference, held, sentences
from .identity import AUTO, MAC_LENGTH, derive, guid_of_mac
from .ports import DEFAULTS, MLX5, Port, Value, present
from .wanted import SETTINGS, Wanted

if TYPE_CHECKING:
    from ...model.facts import Vf
    from ...model.topic_facts import VfPersistence
    from ...model.words import VfSetting

_GUEST_HOLDERS = ("guest", "container")
_BONDED = "A bonded switchdev PF is only audited. Change its VFs where the bond is set up."
_DUPLICATE = "{} would be on two VFs of this PF. Give each its own."
_NO_INTERFACE = "Kernel: the PF has no interface. On InfiniBand, load ib_ipoib."


class Comparison(NamedTuple):
    """What `compare` finds.

    `differences` are in the order in which they are fixed. `profile` is what would restore the wanted VFs.
    `addresses` are the ones that a VF is to get, and does not have.
    """

    differences: List[Difference]
    unread: List[str]
    profile: Optional[str]
    addresses: List[Tuple[int, str]]

    @property
    def to_make(self) -> List[Difference]:
        return [one for one in self.differences if not one.blocker]


def compare(port: Port, wanted: Wanted, persistence: "Optional[VfPersistence]", stateless: bool) -> Comparison:
    return _Comparer(port, wanted, persistence, stateless).result()


class _Comparer:
    def __init__(self, port: Port, wanted: Wanted, persistence: "Optional[VfPersistence]", stateless: bool) -> None:
        self._port, self._wanted, self._persistence, self._stateless = port, wanted, persistence, stateless
        self._count = port.num_vfs if wanted.vfs is None else wanted.vfs
        self._vfs = {vf["index"]: vf for vf in port.vfs}
        self._stored = profiles.stored(persistence, port.address)
        self._kept = profiles.kept_addresses(port, self._stored["profile"] if self._stored else None)
        self._unread: List[str] = []

    def result(self) -> Comparison:
        port, differences = self._port, self._recount()
        goals = [self._goals(index) for index in range(self._count)]
        if differences and not differences[0].blocker:
            differences += [one for index, own in enumerate(goals) for one in self._of_new_vf(index, own)]
        else:
            differences += [one for vf, own in zip(port.vfs, goals) for one in self._of_vf(vf, own)]
        addresses = [
            (index, str(own[name]))
            for index, own in enumerate(goals)
            for name in port.identity_names
            if own.get(name) and own[name] != present(self._vfs.get(index), name)
        ]
        profile = self._profile()
        differences = self._without_duplicates(differences) + self._of_persistence(profile)
        return Comparison(differences, list(dict.fromkeys(self._unread)), profile, list(dict.fromkeys(addresses)))

    def _recount(self) -> List[Difference]:
        port = self._port
        if self._count == port.num_vfs:
            return []
        losses = list(filter(None, map(held, port.vfs)))
        if self._count and port.netdev and any(vf["vlan"] is None for vf in port.vfs):
            losses.append("ip does not tell their settings, so they could not be given back.")
        loss = f"A new count destroys every VF. {sentences(losses)}" if losses else None
        blocker = _BONDED if port.is_bonded_switchdev else port.count_blocker(self._count) or loss
        return [Difference(COUNT, None, port.num_vfs, self._count, blocker)]

    def _goals(self, index: int, lasting: bool = False) -> "Dict[VfSetting, Value]":
        """Return what a VF is to have, now or after a reboot. Addresses come first: mlx4's spoof check needs a MAC."""
        goals = self._identity(index, lasting)
        is_new = lasting or not all(present(self._vfs.get(index), name) for name in goals)
        if goals and is_new and self._port.is_infiniband:
            goals["link_state"] = "auto"  # a new VF's link is down
        settings = {name: self._wanted.of_vf(name, index) for name in SETTINGS}
        return {**goals, **{name: value for name, value in settings.items() if value is not None}}

    def _identity(self, index: int, lasting: bool) -> "Dict[VfSetting, Value]":
        """An address that cannot be built is None."""
        port, vf, identity = self._port, self._vfs.get(index), self._wanted.of_vf("identity", index)
        if identity is None or (identity == AUTO and port.is_mlx4 and port.is_infiniband):  # mlx4 makes up its own
            return {}
        if isinstance(identity, dict):
            return {name: identity.get(name, identity["node_guid"]) for name in port.identity_names}
        if identity != AUTO:
            return dict.fromkeys(port.identity_names, identity)
        if (
            lasting and vf and vf["holder"] in _GUEST_HOLDERS
        ):  # its address is as a rule the guest's or the pod's, and moves on
            vf = None
        return {
            name: present(vf, name)
            or self._kept.get((index, name))
            or (port.permanent and derive(port.permanent, index))
            for name in port.identity_names
        }

    def _impossible(self, name: "VfSetting", value: Value) -> Optional[str]:
        port = self._port
        if value is None:
            return "The PF has no permanent address to build its VFs' addresses from. List them instead."
        if name in port.identity_names and (len(str(value)) == MAC_LENGTH) == port.is_infiniband:
            return "An InfiniBand VF takes GUIDs, and an Ethernet VF a MAC. Give each link_layer its own entry."
        return port.blocker(name)

    def _difference(
        self, index: int, name: "VfSetting", old: Value, new: Value, holder: Optional[str] = None
    ) -> Difference:
        port = self._port
        no_way = None if port.netdev else _NO_INTERFACE
        blocker = _BONDED if port.is_bonded_switchdev else no_way or self._impossible(name, new) or holder
        return Difference(name, index, None if old == "" else old, new, blocker)

    def _of_new_vf(self, index: int, goals: "Dict[VfSetting, Value]") -> List[Difference]:
        """A new count wipes the VFs, so each also gets back what it had and the policy does not name."""
        port = self._port
        unset: "Dict[VfSetting, Value]" = dict.fromkeys(port.identity_names, "")
        settings = {**unset, **port.settings_of(self._vfs.get(index)), **goals}
        return [
            self._difference(index, name, None, value)
            for name, value in settings.items()
            if not (value == "" or port.starts_with(name, value))
        ]

    def _of_vf(self, vf: "Vf", goals: "Dict[VfSetting, Value]") -> List[Difference]:
        port, found = self._port, []
        for name, goal in goals.items():
            value = present(vf, name)
            if value is None and port.blocker(name):
                value = DEFAULTS.get(name, "")
            if value is None and port.netdev:
                self._unread.append(name)
            elif name == "port_guid" and vf[name] is None and value == goals["node_guid"] != goal:
                self._unread.append(name)  # `value` is the node GUID, which stands in for it
            elif goal is None or goal not in (value, vf[name]):
                found.append(self._difference(vf["index"], name, value, goal, held(vf)))
        readdressed = [one for one in found if one.name in port.identity_names]
        if readdressed:
            rebind = bool(vf["driver"]) and not any(one.blocker for one in readdressed)
        else:
            rebind = self._wanted.of_vf("identity", vf["index"]) and self._runs_another_identity(vf)
        if rebind:
            blocker = _BONDED if port.is_bonded_switchdev else held(vf)
            found.append(Difference(REBIND, vf["index"], "not rebound", "rebound", blocker))
        return found

    def _runs_another_identity(self, vf: "Vf") -> bool:
        """An mlx VF reads its address once, when it is bound. Intel's cannot while the PF is down, and ask again."""
        guid, mac = vf["running"]["node_guid"], vf["running"]["mac"]
        if self._port.is_infiniband:
            return is_assigned(vf["node_guid"]) and guid not in (None, vf["node_guid"])
        if not is_assigned(vf["mac"]) or not (self._port.is_mlx4 or self._port.pf["driver"] == MLX5):
            return False
        if not self._port.is_mlx4 and guid is not None:
            return not is_assigned(guid) or (
                mac != vf["mac"] and guid not in (guid_of_mac(vf["mac"] or ""), vf["node_guid"])
            )
        return not vf["holder"] and mac not in (None, vf["mac"])

    def _without_duplicates(self, differences: List[Difference]) -> List[Difference]:
        """Hold back an address that another VF of the PF has, and is going to keep."""
        names = self._port.identity_names
        recounted = any(one.name == COUNT and not one.blocker for one in differences)
        lasting = {} if recounted else self._vfs
        final: Dict[Tuple[Optional[int], str], Value] = {
            (index, name): present(vf, name) for index, vf in lasting.items() for name in names
        }
        final.update({(one.vf, one.name): one.new for one in differences if one.name in names and not one.blocker})
        owners: Dict[Value, List[Optional[int]]] = {}
        for (index, _name), address in final.items():
            owners.setdefault(address, []).append(index)
        duplicates = {
            one.vf: _DUPLICATE.format(one.new)
            for one in differences
            if one.name in names and not one.blocker and len(set(owners[one.new])) > 1
        }
        if not duplicates:
            return differences
        held_back = [
            one._replace(blocker=one.blocker or duplicates.get(one.vf)) if one.name in (*names, REBIND) else one
            for one in differences
        ]
        return self._without_duplicates(held_back)  # a VF that is held back keeps its old address too

    def _profile(self) -> Optional[str]:
        port, wanted = self._port, self._wanted
        if not (wanted.persist and self._count) or port.is_bonded_switchdev:
            return None
        goals = (self._goals(index, lasting=True) for index in range(self._count))
        vfs = [{name: value for name, value in one.items() if not self._impossible(name, value)} for one in goals]
        if port.is_mlx4 and not any(vfs):
            return None
        automatic = any(wanted.of_vf("identity", index) == AUTO for index in range(self._count))
        return profiles.render(port, self._count, vfs, automatic)

    def _of_persistence(self, profile: Optional[str]) -> List[Difference]:
        stored, wanted = self._stored, self._wanted
        if self._stateless or (wanted.persist and wanted.vfs is None and not self._count):
            return []
        if self._persistence is None:
            self._unread.append(STORE)
            return []
        if profile is None:
            return [Difference(FORGET, None, "restored at boot", "not restored at boot")] if stored else []
        if stored and stored["intact"] and stored["profile"] == profile:
            return []
        old = "out of date for the next boot" if stored else "not restored at boot"
        if stored and profiles.sets_switchdev(stored["profile"]) and not self._port.pf["switchdev"]:
            old = "restored in switchdev mode, which the PF is no longer in"
        return [Difference(STORE, None, old, "restored at boot", self._store_blocker(self._persistence))]

    def _store_blocker(self, persistence: "VfPersistence") -> Optional[str]:
        port, wanted = self._port, self._wanted
        if not persistence["systemd"]:
            return "Restoring VFs at boot needs systemd. Do it in the site's own way, and set persist: false."
        if wanted.identity and not port.netdev:  # the link layer, and so the kind of address, is a guess
            return _NO_INTERFACE
        kept = (vf for vf in port.vfs[: self._count] if wanted.of_vf("identity", vf["index"]) == AUTO)
        if any(vf["holder"] not in _GUEST_HOLDERS and present(vf, port.identity_names[-1]) is None for vf in kept):
            return "Nothing is stored while the addresses that the VFs are to keep cannot be read."
        owners: Dict[Value, int] = {}
        for index in range(self._count):
            for address in filter(None, self._identity(index, lasting=True).values()):
                if owners.setdefault(address, index) != index:
                    return _DUPLICATE.format(address)
        # Stored before the activation that allows more VFs, it keeps their addresses and forestalls the old count.
        is_growing = port.pf["driver"] == MLX5 and port.num_vfs
        return None if is_growing or self._count == port.num_vfs else port.count_blocker(self._count)
