"""What sets a card or a host apart when firmware is changed."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...model.facts import Adapter, System

RELEASE_NOTES = "https://docs.nvidia.com/networking/display"


def has_devlink(adapter: "Adapter") -> bool:
    return any(pf["driver"] == "mlx5_core" for pf in adapter["pfs"])


def is_mlx4(adapter: "Adapter") -> bool:
    return adapter["family"] in ("connectx3", "connectx3pro")


def is_bluefield(adapter: "Adapter") -> bool:
    return str(adapter["family"]).startswith("bluefield")


def slots(adapter: "Adapter") -> int:
    return len({address.rpartition(".")[0] for address in adapter["functions"]})


def is_locked_down(system: "System") -> bool:
    return system["lockdown"] not in (None, "none")


def is_multi_host(adapter: "Adapter") -> bool:
    """Only its description gives such a card away. One sold for either use is Socket Direct if it fills two slots."""
    description = re.sub(r"[^a-z]", "", (adapter["description"] or "").lower())
    return "multihost" in description and not ("socketdirect" in description and slots(adapter) > 1)
