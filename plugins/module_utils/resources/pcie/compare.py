"""A PF's PCIe settings as the module and the planner both see them."""

from typing import TYPE_CHECKING, Dict, List, Optional, Sequence

from ...base.errors import Refused
from ...base.machine import Data
from ...model.truth import parse_truth
from ..volatile import Kind, Values
from .boot_script import UNIT

if TYPE_CHECKING:
    from ...model.facts import System
    from ...model.topic_facts import PcieSettings

OPTIONS = ("max_read_request", "acs_redirect")
READ_REQUEST, ACS = "max_read_request", "acs "
ANY_BRIDGE = f"{ACS}*"  # until the bridges are known
SIZES = ("128", "256", "512", "1024", "2048", "4096")


def read(options: Data) -> Values:
    """Read the options of a task, or the keys of a policy entry."""
    size, redirect = map(options.get, OPTIONS)
    values = {}
    if size is not None:
        if str(size).strip() not in SIZES:
            raise Refused(f"max_read_request cannot be {size!r}. Give the size in bytes, one of: {', '.join(SIZES)}.")
        values[READ_REQUEST] = str(size).strip()
    if redirect is not None:
        if parse_truth(redirect) is None:
            raise Refused(f"acs_redirect is {redirect!r}, which is neither true nor false. Use one of those.")
        values[ANY_BRIDGE] = "on" if parse_truth(redirect) else "off"
    return values


def for_bridges(values: Values, bridges: Optional[Sequence[str]]) -> Values:
    """If the bridges are not known, their setting stays under a name that no reading has."""
    if bridges is None or ANY_BRIDGE not in values:
        return values
    others = {name: word for name, word in values.items() if name != ANY_BRIDGE}
    return {**others, **{f"{ACS}{bridge}": values[ANY_BRIDGE] for bridge in bridges}}


def acs_in(values: Values) -> Values:
    return {name[len(ACS) :]: values[name] for name in sorted(values) if name.startswith(ACS)}


def running(settings: "PcieSettings", address: str) -> Dict[str, Optional[str]]:
    size = settings["max_read_request"].get(address)
    bridges = {f"{ACS}{bridge}": word for bridge, word in settings["acs_redirect"].items()}
    return {READ_REQUEST: None if size is None else str(size), **bridges}


def blocker(settings: "PcieSettings", system: "System", family: Optional[str], new: Values) -> Optional[str]:
    acs, held = acs_in(new), settings["guest_functions"]
    if held and set(acs.values()) - {"on"}:
        return (
            f"Guests hold PCI functions of this host ({', '.join(held[:3])}{', ...' if held[3:] else ''}), and ACS "
            "redirection is what isolates them. Leave acs_redirect out for this host, or take the functions back."
        )
    if acs and "config_acs=" in (system["cmdline"] or ""):
        return "The kernel argument pci=config_acs= sets ACS on this host. Leave acs_redirect out, or remove that."
    if acs and (system["architecture"], family) == ("aarch64", "connectx8"):
        return (
            "On Grace, ConnectX-8 needs other ACS bits on each port for Data Direct. Leave acs_redirect out for this "
            "host, and use rdma_topo of rdma-core."
        )
    if new and system["lockdown"] != "none":
        return "The kernel is locked down, as under Secure Boot, and forbids setpci. Make these settings in the BIOS."
    return None


def _describe(values: Values) -> List[str]:
    words = [f"read requests of {values[READ_REQUEST]} bytes"] if READ_REQUEST in values else []
    acs = acs_in(values)
    for state in sorted(set(acs.values())):
        bridges = ", ".join(bridge for bridge, word in acs.items() if word == state)
        words.append(f"ACS redirection {state if state in ('on', 'off') else 'of ' + state} at {bridges}")
    return words


_BRIDGE = r"[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]"
KIND = Kind(UNIT, f"{READ_REQUEST} ({'|'.join(SIZES)})|{ACS}{_BRIDGE} (on|off|requests|completions)", _describe)
