"""The RDMA hardware that a run saw and did not judge, and how to have it judged."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...module_utils.model.makers import MAKERS, NAMES, title

if TYPE_CHECKING:
    from ...module_utils.model.facts import OtherDevice


def vendor_of(other: OtherDevice) -> str | None:
    """Return the name that fabric_vendors would need. In the facts of release 1.0.0, only the driver tells."""
    by_driver = (maker.name for maker in MAKERS.values() if maker.driver == other["driver"])
    return other["vendor"] if "vendor" in other else next(by_driver, None)


def is_a_card(other: OtherDevice) -> bool:
    """Tell a card that is left out from a software device, and from one whose PCI function could not be read."""
    is_nvidias = (other["driver"] or other["name"]).startswith("mlx")
    is_placed = bool(other.get("vendor")) or (not is_nvidias and bool(other["device"] or other["driver"]))
    return is_placed and not other["software"]


def cards(other: OtherDevice) -> str:
    vendor = vendor_of(other)
    return f"{title(vendor)}'s cards" if vendor else f"the cards under {other['driver'] or other['name']}"


def remedy(other: OtherDevice, named: Iterable[str]) -> str:
    """`named` is the host's fabric_vendors."""
    vendor = vendor_of(other)
    if not vendor:
        return "Their vendor or model is not supported. A rule in fabric_rules can judge their firmware."
    wanted = {*named, vendor}
    return f"To have them judged, set fabric_vendors: [{', '.join(name for name in NAMES if name in wanted)}]."
