"""A port's RoCE settings as the module and the planner both see them."""

from typing import TYPE_CHECKING, Dict, List, Optional

from ...base.errors import Refused
from ...base.machine import Data
from ..volatile import Kind, Values, number
from .boot_script import UNIT

if TYPE_CHECKING:
    from ...model.facts import Port
    from ...model.topic_facts import RocePort

OPTIONS = ("pfc", "dscp", "tos")
PFC, DSCP, TOS = "pfc", "dscp ", "tos"
NONE = "none"
DEFAULTS = {PFC: NONE, TOS: "0", **{f"{DSCP}{code}": NONE for code in range(64)}}
SHARED_FUNCTION = "one PCI function has both ports of this card, and RoCE settings are managed by function"


def read(options: Data) -> Values:
    """Read the options of a task, or the keys of a policy entry."""
    pfc, dscp, tos = map(options.get, OPTIONS)
    values = {}
    if pfc is not None:
        given = pfc if isinstance(pfc, list) else pfc.split(",") if isinstance(pfc, str) else [pfc]
        what = "a priority for pfc, which is a list like [3], or [] for none"
        priorities = [number(one, what, 7) for one in given]
        if len(set(priorities)) < len(priorities):
            raise Refused(f"pfc names a priority twice in {pfc!r}. List the priorities that have PFC, like [3].")
        values[PFC] = _listed(priorities)
    if dscp is not None:
        if not (isinstance(dscp, dict) and dscp):
            raise Refused(f"dscp is {dscp!r}, and must map DSCPs to priorities. Write it like {{26: 3, 48: 6}}.")
        if None in dscp.values():
            raise Refused(f"dscp lacks a priority in {dscp!r}. Put a blank after each colon: {{26: 3, 48: 6}}.")
        for code, priority in dscp.items():
            values[f"{DSCP}{number(code, 'a DSCP', 63)}"] = str(number(priority, f"a priority for DSCP {code}", 7))
    if tos is not None:
        values[TOS] = str(number(tos, "a ToS", 255))
    return values


def _listed(priorities: List[int]) -> str:
    return ",".join(map(str, sorted(priorities))) or NONE


def priorities_in(word: str) -> List[str]:
    return [] if word == NONE else word.split(",")


def dscp_in(values: Values) -> Values:
    return {name[len(DSCP) :]: values[name] for name in sorted(values) if name.startswith(DSCP)}


def for_port(values: Values, port: "Port") -> Values:
    """The ports of a bond share one RDMA device, which sits on the first. Only that port has a ToS."""
    has_tos = port["rdma_device"] or not port["bonded"]
    return {name: word for name, word in values.items() if has_tos or name != TOS}


def running(port: "RocePort") -> Dict[str, Optional[str]]:
    pfc, dscp, tos = port["pfc"], port["dscp"], port["tos"]
    entries = {} if dscp is None else {f"{DSCP}{code}": str(dscp.get(str(code), NONE)) for code in range(64)}
    return {PFC: None if pfc is None else _listed(pfc), TOS: None if tos is None else str(tos), **entries}


def blocker(port: "RocePort", driver: Optional[str], new: Values) -> Optional[str]:
    if port["dcbx"] == "firmware" and set(new) - {TOS}:
        return (
            "The card's firmware owns DCB, and takes PFC and the DSCP map from the switch. Set them there. Or hand DCB "
            f"to the host: {_handing_over(driver)}."
        )
    return None


def _handing_over(driver: Optional[str]) -> str:
    if driver == "ice":
        return "run `ethtool --set-priv-flags INTERFACE fw-lldp-agent off`"
    if str(driver).startswith("mlx"):
        return "turn LLDP_NB_DCBX_P1 and LLDP_NB_DCBX_P2 off with fabric_nvconfig"
    return "turn the firmware's DCBX and LLDP agents off with the vendor's own tool"


def _describe(values: Values) -> List[str]:
    words = []
    if PFC in values:
        words.append("no PFC" if values[PFC] == NONE else f"PFC on priority {values[PFC]}")
    entries = dscp_in(values)
    if entries:
        words.append("DSCP " + " ".join(f"{code}:{entries[code]}" for code in sorted(entries, key=int)))
    if TOS in values:
        words.append(f"ToS {values[TOS]}")
    return words


KIND = Kind(UNIT, r"pfc (none|[0-7](,[0-7])*)|dscp [0-9]{1,2} (none|[0-7])|tos [0-9]{1,3}", _describe)
