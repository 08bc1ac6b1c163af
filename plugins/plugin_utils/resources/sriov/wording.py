"""A change of VFs in a few words, and in full."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ....module_utils.resources.sriov.differences import COUNT, FORGET, REBIND, STORE, Difference, describe
from ...parsing.text import counted

if TYPE_CHECKING:
    from ...model.report import Step

_NAMES = {"mac": "MAC", "node_guid": "GUID", "port_guid": "GUID", "vlan": "VLAN", "link_state": "link state"}
_AT_BOOT = {STORE: "restored at boot", FORGET: "no longer restored at boot"}


def summary(differences: Sequence[Difference], count_now: int) -> str:
    """Name no address and no VF, so that like PFs read alike."""
    count = next((one for one in differences if one.name == COUNT), None)
    of_vfs = [one for one in differences if one.vf is not None]
    names = ", ".join(dict.fromkeys(_NAMES.get(one.name, one.name) for one in of_vfs if one.name != REBIND))
    vfs = counted(len({one.vf for one in of_vfs}), "VF")
    if count:
        what = f"{count_now} -> {count.new} VF{'s' * (count.new != 1)}" + (f" (sets {names})" if names else "")
    elif of_vfs:
        what = f"sets {names} on {vfs}" if names else f"rebinds {vfs}"
    else:
        what = f"keeps {counted(count_now, 'VF')}"
    return ", ".join([what, *(_AT_BOOT[one.name] for one in differences if one.name in _AT_BOOT)])


def sides(step: Step) -> tuple[list[str], list[str]]:
    return list(_lines(step["before"])), list(_lines(step["after"]))


def _lines(state: Any) -> Iterator[str]:
    """A rollout's step has the values that differ. A rollback's has the PF's whole state."""
    if isinstance(state, dict) and "vfs" in state:
        at_boot = "restored at boot" if state["profile"] else "not restored at boot"
        rows: list[Any] = [[None, COUNT, len(state["vfs"])], [None, STORE, at_boot]]
        rows += ([vf["index"], name, value] for vf in state["vfs"] for name, value in vf.items() if name != "index")
    else:
        rows = state["values"] if isinstance(state, dict) else state
    by_vf: dict[int, list[str]] = {}
    for vf, name, value in rows:
        phrase = describe([Difference(name, None, None, value)], "new")
        if vf is None:
            yield phrase
        elif value is not None:
            by_vf.setdefault(vf, []).append(phrase)
    yield from (f"VF {vf} {', '.join(phrases)}" for vf, phrases in sorted(by_vf.items()))
