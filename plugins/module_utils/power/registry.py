"""The protocols by which a BMC is reached."""

from typing import Dict, Type

from .interface import Bmc, Login, PowerControl
from .ipmi import Ipmi
from .redfish import Redfish

PROTOCOLS: Dict[str, Type[PowerControl]] = {one.name: one for one in (Redfish, Ipmi)}


def connect(bmc: Bmc, login: Login) -> PowerControl:
    return PROTOCOLS[bmc.protocol](bmc, login)
