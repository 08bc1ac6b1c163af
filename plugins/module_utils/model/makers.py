"""The makers of cards, and for those but NVIDIA their RDMA models and version numbers. families.py has NVIDIA's.

Sources: the ID tables of the Linux drivers bnxt_en and ice, pci.ids for which of Broadcom's chips have RDMA, and
Documentation/networking/devlink/bnxt.rst and ice.rst for the versions.
"""

import re
from typing import TYPE_CHECKING, Callable, Dict, NamedTuple, Optional, Tuple

from .versions import parse_firmware

if TYPE_CHECKING:
    from .facts import Adapter
    from .words import FirmwareSlot, ImageFormat, VendorName


class Version(NamedTuple):
    """Order means something only within one vendor and family. `text` is the one spelling."""

    numbers: Tuple[int, ...]
    text: str

    def __str__(self) -> str:
        return self.text


class Family(NamedTuple):
    """`pf_ids` include those of a card that is split into partitions (NPAR)."""

    name: str
    title: str
    vendor: "VendorName"
    pf_ids: Tuple[int, ...]
    aliases: Tuple[str, ...] = ()


class Maker(NamedTuple):
    """A vendor whose cards devlink reaches. The keys are devlink's names for the release and for the exact image."""

    name: "VendorName"
    title: str
    pci_id: int
    vf_ids: Tuple[int, ...]
    driver: str
    rdma_module: str
    version_key: str
    bundle_key: Optional[str]
    parse: Callable[[str], Optional[Version]]
    example: str
    image_format: "ImageFormat"
    component_key: Optional[str] = None  # what the card itself tells, if the driver reads the release from the flash


def _package_version(text: str) -> Optional[Version]:
    if not re.fullmatch(r"[0-9]{1,5}(\.[0-9]{1,5}){3}", text):
        return None
    numbers = tuple(map(int, text.split(".")))
    return Version(numbers, ".".join(map(str, numbers))) if any(numbers) else None


def _nvm_version(text: str) -> Optional[Version]:
    """ice prints two hexadecimal numbers. They are read as a decimal fraction, so 4.6 is short for 4.60."""
    match = re.fullmatch(r"([0-9a-f]{1,2})\.([0-9a-f]{1,2})", text.lower())
    if not match:
        return None
    major, minor = int(match.group(1), 16), int(match.group(2).ljust(2, "0"), 16)
    return Version((major, minor), f"{major:x}.{minor:02x}") if major or minor else None


MAKERS: Dict[str, Maker] = {
    maker.name: maker
    for maker in (
        Maker(
            name="broadcom",
            title="Broadcom",
            pci_id=0x14E4,
            vf_ids=(0x1606, 0x16C1, 0x16DC, 0x16E5, 0x1806, 0x1807, 0x1808, 0x1809, 0x1819),
            driver="bnxt_en",
            rdma_module="bnxt_re",
            version_key="fw",
            bundle_key=None,
            parse=_package_version,
            example="218.1.220.0",
            image_format="pkg",
            component_key="fw.mgmt",
        ),
        Maker(
            name="intel",
            title="Intel",
            pci_id=0x8086,
            vf_ids=(0x1889,),
            driver="ice",
            rdma_module="irdma",
            version_key="fw.psid.api",
            bundle_key="fw.bundle_id",
            parse=_nvm_version,
            example="4.60",
            image_format="pldm",
        ),
    )
}
NAMES: "Tuple[VendorName, ...]" = ("nvidia", *(maker.name for maker in MAKERS.values()))

_BCM5741X = (0x16D6, 0x16D7, 0x16D8, 0x16D9, 0x16E2, 0x16E3, 0x16C0, 0x16CC, 0x16DE, *range(0x16EB, 0x16F0))
FAMILIES = {
    family.name: family
    for family in (
        Family("bcm5731x", "BCM5731x", "broadcom", (0x16CE, 0x16CF, 0x16DF)),
        Family("bcm5741x", "BCM5741x", "broadcom", _BCM5741X),
        Family("bcm5745x", "BCM5745x", "broadcom", (0x1614, 0x16F1, 0x1604, 0x1605)),
        Family("bcm5750x", "BCM5750x", "broadcom", (0x1750, 0x1751, 0x1752, *range(0x1800, 0x1806)), ("thor",)),
        Family("bcm5760x", "BCM5760x", "broadcom", (0x1760, 0x1761, 0x1762, 0x1763), ("thor2",)),
        Family("e810", "E810", "intel", (0x1591, 0x1592, 0x1593, 0x1599, 0x159A, 0x159B), ("e810c", "e810xxv")),
        Family("e830", "E830", "intel", (*range(0x12D1, 0x12D6), 0x12D8, 0x12DA, 0x12DC, 0x12DD, 0x12DE)),
    )
}
_BY_PCI_ID = {(MAKERS[one.vendor].pci_id, device_id): one for one in FAMILIES.values() for device_id in one.pf_ids}


def title(vendor: str) -> str:
    return MAKERS[vendor].title if vendor in MAKERS else "NVIDIA"


def family_by_pci_id(vendor_id: int, device_id: Optional[int]) -> Optional[Family]:
    return _BY_PCI_ID.get((vendor_id, device_id or 0))


def family_by_name(text: str) -> Optional[Family]:
    """Find a family however it is written: BCM5760x, BCM57608 or Thor 2."""
    name = re.sub(r"^(?:bcm)?(57\d\d)[\dx]$", r"bcm\1x", re.sub(r"[^a-z0-9]", "", text.lower()))
    return next((family for family in FAMILIES.values() if name in (family.name, *family.aliases)), None)


def parse_version(vendor: str, text: Optional[str]) -> Optional[Version]:
    if vendor in MAKERS:
        return MAKERS[vendor].parse((text or "").strip())
    firmware = parse_firmware(text)
    return Version(tuple(firmware), str(firmware)) if firmware else None


def bundle(adapter: "Adapter", state: "FirmwareSlot") -> Optional[str]:
    """Return what tells two images of one version apart, on a card that has such a thing."""
    key = MAKERS[adapter["vendor"]].bundle_key if adapter["vendor"] in MAKERS else None
    versions = (adapter["components"] or {}).get(key or "")
    return versions[state] if versions else None


def unloaded_component(adapter: "Adapter") -> Optional[str]:
    """Name the component that runs in another version than the stored one.

    bnxt_en reads the running package's version from the flash when it loads (bnxt_get_pkgver). So after a flash and a
    reload of the driver, only the component shows that the card still runs the old package.
    """
    key = MAKERS[adapter["vendor"]].component_key if adapter["vendor"] in MAKERS else None
    versions = (adapter["components"] or {}).get(key or "")
    if not versions:
        return None
    running, stored = (parse_version(adapter["vendor"], text) for text in (versions["running"], versions["stored"]))
    return key if running and stored and running != stored else None


def is_pending(adapter: "Adapter") -> bool:
    """Tell whether the flash is known to hold another image than the one that runs."""
    firmware = adapter["firmware"]
    pairs = (firmware["running"], firmware["stored"]), (bundle(adapter, "running"), bundle(adapter, "stored"))
    differs = any(running and stored and running != stored for running, stored in pairs)
    return differs or bool(unloaded_component(adapter))
