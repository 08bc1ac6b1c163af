"""A PF's profile: the file from which its VFs are restored without a controller."""

from typing import TYPE_CHECKING, Dict, List, Optional, Tuple

from ...tools import ip
from .identity import AUTO, derive
from .ports import MLX5, Port, Value

if TYPE_CHECKING:
    from ...model.topic_facts import StoredPf, VfPersistence
    from ...model.words import VfSetting

_HEADING = "# Written by rdma.fabric, which replaces any edit. ../restore-vfs reads it."
_AUTOMATIC = f"identity {AUTO}"
_SWITCHDEV = "eswitch switchdev"


def stored(persistence: "Optional[VfPersistence]", address: str) -> "Optional[StoredPf]":
    """Pick a PF's entry from the fact vf_persistence."""
    return next((one for one in persistence["pfs"] if one["device"] == address), None) if persistence else None


def render(port: Port, count: int, vfs: "List[Dict[VfSetting, Value]]", automatic: bool) -> str:
    """Derived addresses are not spelled out, so that the file also suits a new card, or a cloned disk."""
    lines, is_personal = [], False
    for index, settings in enumerate(vfs):
        for name, value in settings.items():
            is_derived = port.permanent is not None and value == derive(port.permanent, index)
            is_personal = is_personal or (name in port.identity_names and not is_derived)
            lines.append(f"vf {index} {' '.join(ip.vf_words(name, AUTO if is_derived else value))}")
    owner = [f"owner {port.permanent}"] if is_personal and port.permanent else []
    mode = [_SWITCHDEV] if port.pf["switchdev"] and port.pf["driver"] == MLX5 else []
    return "\n".join([_HEADING, f"count {count}", *mode, *[_AUTOMATIC] * automatic, *owner, *lines, ""])


def sets_switchdev(profile: str) -> bool:
    return _SWITCHDEV in profile.splitlines()


def kept_addresses(port: Port, profile: Optional[str]) -> Dict[Tuple[int, str], str]:
    """Return the addresses that `identity: auto` once found on this card's VFs, and kept."""
    lines = (profile or "").splitlines()
    if _AUTOMATIC not in lines or f"owner {port.permanent}" not in lines:
        return {}
    rows = (line.split() for line in lines if line.startswith("vf "))
    return {
        (int(row[1]), row[2]): row[3]
        for row in rows
        if len(row) == 4 and row[1].isdecimal() and row[2] in port.identity_names and row[3] != AUTO
    }
