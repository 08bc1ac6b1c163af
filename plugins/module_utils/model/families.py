"""NVIDIA's adapter families, by PCI device ID. Python rather than YAML, because hosts need the table too.

Sources: the ID tables of the Linux mlx4 and mlx5 drivers, pci.ids, and mtcr_ul_com.c of NVIDIA's flash tool.
"""

import re
from typing import NamedTuple, Optional, Tuple

VENDOR_ID = 0x15B3
SHARED_VF_ID = 0x101E
CORES = ("mlx5_core", "mlx4_core")  # the kernel modules that bind the cards


class Family(NamedTuple):
    name: str
    title: str
    firmware_major: Optional[int]
    pf_ids: Tuple[int, ...]
    vf_ids: Tuple[int, ...]
    recovery_ids: Tuple[int, ...]


FAMILIES = {
    family.name: family
    for family in (
        Family("connectx3", "ConnectX-3", 2, (0x1003,), (0x1004,), (0x01F6,)),
        Family("connectx3pro", "ConnectX-3 Pro", 2, (0x1007,), (), (0x01F8,)),
        Family("connectib", "Connect-IB", 10, (0x1011,), (0x1012,), (0x01FF,)),
        Family("connectx4", "ConnectX-4", 12, (0x1013,), (0x1014,), (0x0209,)),
        Family("connectx4lx", "ConnectX-4 Lx", 14, (0x1015,), (0x1016,), (0x020B,)),
        Family("connectx5", "ConnectX-5", 16, (0x1017, 0x1019), (0x1018, 0x101A), (0x020D,)),
        Family("connectx6", "ConnectX-6", 20, (0x101B,), (0x101C,), (0x020F, 0x0210)),
        Family("connectx6dx", "ConnectX-6 Dx", 22, (0x101D,), (), (0x0212, 0x0213)),
        Family("connectx6lx", "ConnectX-6 Lx", 26, (0x101F,), (), (0x0216, 0x0217)),
        Family("connectx7", "ConnectX-7", 28, (0x1021,), (), (0x0218, 0x0219)),
        Family("connectx8", "ConnectX-8", 40, (0x1023,), (), (0x021E, 0x021F)),
        Family("connectx9", "ConnectX-9", 82, (0x1025,), (), (0x0224, 0x0225)),
        Family("bluefield", "BlueField", 18, (0xA2D2,), (0xA2D3,), (0x0211,)),
        Family("bluefield2", "BlueField-2", 24, (0xA2D6,), (), (0x0214, 0x0215)),
        Family("bluefield3", "BlueField-3", 32, (0xA2DC,), (), (0x021C, 0x021D)),
        Family("bluefield4", "BlueField-4", None, (0xA2DF,), (), (0x0220, 0x0221)),
    )
}
_ALIASES = {"connectx5ex": "connectx5", "bluefield1": "bluefield"}
_BY_DEVICE_ID = {
    device_id: family
    for family in FAMILIES.values()
    for device_id in family.pf_ids + family.vf_ids + family.recovery_ids
}
VF_IDS = frozenset([SHARED_VF_ID] + [number for family in FAMILIES.values() for number in family.vf_ids])
RECOVERY_IDS = frozenset(number for family in FAMILIES.values() for number in family.recovery_ids)


def by_device_id(device_id: Optional[int]) -> Optional[Family]:
    return _BY_DEVICE_ID.get(device_id or 0)


def by_firmware_major(major: int) -> Optional[Family]:
    return next((family for family in FAMILIES.values() if family.firmware_major == major), None)


def by_name(text: str) -> Optional[Family]:
    """Find a family however it is written: ConnectX-6 Dx, connectx6dx or CX6-DX."""
    name = re.sub(r"[^a-z0-9]", "", text.lower())
    name = re.sub(r"^bf", "bluefield", re.sub(r"^cx", "connectx", name))
    return FAMILIES.get(_ALIASES.get(name, name))


def title(name: Optional[str]) -> str:
    """Name any vendor's family."""
    if name in FAMILIES:
        return FAMILIES[name].title
    from . import makers

    return makers.FAMILIES[name].title if name in makers.FAMILIES else "Unknown adapter"


def is_vendor_psid(psid: str) -> bool:
    """Tell NVIDIA's own boards from those of server makers, which get their own firmware builds."""
    return psid.startswith(("MT_", "NVD"))
