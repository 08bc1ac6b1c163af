"""The one selector that picks cards for every policy variable."""

from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Iterable, List, Mapping, Optional, Tuple

if TYPE_CHECKING:
    from .facts import Nic, Pf, PfNames

Selector = Mapping[str, str]
# Most specific first.
SELECTOR_KEYS = ("device", "psid", "board_id", "part_number", "family", "vendor", "link_layer")
# The one vendor with PSIDs. Release 1.0.0 knew no other, so its facts name none.
DEFAULT_VENDOR = "nvidia"


def vendor_of(card: Mapping[str, object]) -> str:
    return str(card.get("vendor") or DEFAULT_VENDOR)


def board_of(card: Mapping[str, object]) -> Optional[str]:
    board = card.get("psid") or card.get("board_id")
    return board if isinstance(board, str) else None


def selects(selector: Selector, card: "Nic", pf: "Optional[Pf]" = None) -> Optional[bool]:
    """Tell whether a selector picks a card, or one PF of it. None if that hangs on an unread value."""
    verdicts = [_any_fits(selector[key], _candidates(key, card, pf)) for key in SELECTOR_KEYS if selector.get(key)]
    if False in verdicts:
        return False
    return None if None in verdicts else True


def names_function(pattern: str, pf: "PfNames") -> bool:
    """Tell whether a selector's `device` picks a function."""
    return bool(_any_fits(pattern, _names(pf)))


def specificity(selector: Selector) -> Tuple[int, ...]:
    """Sort key: a more specific key beats any number of lesser ones, and an exact value beats a wildcard."""
    return tuple(0 if not selector.get(key) else 1 if has_wildcard(selector[key]) else 2 for key in SELECTOR_KEYS)


def has_wildcard(pattern: str) -> bool:
    return any(character in pattern for character in "*?[")


def _names(pf: "PfNames") -> List[str]:
    short = pf["address"][5:] if pf["address"].startswith("0000:") else None
    return [name for name in (pf["address"], pf["rdma_device"], *pf["netdevs"], short) if name]


def _candidates(key: str, card: "Nic", pf: "Optional[Pf]") -> List[Optional[str]]:
    pfs = [pf] if pf else card["pfs"]
    if key == "device":
        return [name for one in pfs for name in _names(one)]
    if key == "link_layer":
        addresses = [one["address"] for one in pfs]
        return [port["link_layer"] for port in card["ports"] if port["function"] in addresses] or [None]
    if key == "psid" and vendor_of(card) != DEFAULT_VENDOR:
        return []
    value = vendor_of(card) if key == "vendor" else board_of(card) if key == "board_id" else card.get(key)
    # A card with an unknown ID is of no family that can be named.
    return [value if isinstance(value, str) else "" if key == "family" else None]


def _any_fits(pattern: str, values: Iterable[Optional[str]]) -> Optional[bool]:
    unread = False
    for value in values:
        if value is None:
            unread = True
        elif fnmatchcase(value.lower(), pattern.lower()):
            return True
    return None if unread else False
