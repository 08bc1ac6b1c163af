"""Every vendor whose cards can be changed."""

from typing import TYPE_CHECKING, Dict

from .broadcom import Broadcom
from .intel import Intel
from .interface import Vendor
from .nvidia.vendor import Nvidia

if TYPE_CHECKING:
    from ..model.facts import Adapter

VENDORS: Dict[str, Vendor] = {vendor.name: vendor for vendor in (Nvidia(), Broadcom(), Intel())}


def named(name: str) -> Vendor:
    return VENDORS[name]


def of(adapter: "Adapter") -> Vendor:
    return VENDORS[adapter["vendor"]]
