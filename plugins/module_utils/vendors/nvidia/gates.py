"""What may be burnt. Pure, so that the planner and the modules cannot disagree."""

from typing import TYPE_CHECKING, List, Optional, Tuple

from ...model import families
from ...model.versions import Firmware, parse_firmware
from .. import interface
from . import floors
from .traits import RELEASE_NOTES, has_devlink, is_locked_down

if TYPE_CHECKING:
    from typing import Final

    from ...model.facts import Adapter, System
    from ...model.words import ImageFormat

BIN: "Final" = "bin"
MFA2: "Final" = "mfa2"

RESTRICTED_HOST = (
    "This host is restricted by its BlueField (zero-trust mode), so it can neither flash nor configure the card. "
    "Make the change from the Arm side, or lift the restriction there with mlxprivhost."
)
_BLUEFIELD3_DIVIDE = Firmware(32, 38, 1002)
_BLUEFIELD3_SOURCE = f"{RELEASE_NOTES}/bluefield3firmwarev32395050lts/customer+affecting+changes"


def blocker(
    adapter: "Adapter", system: "System", psid: Optional[str], version: str, allow_downgrade: bool
) -> Optional[str]:
    """Say why an image must not be burnt to a card, and what to do instead. None if it may."""
    return (
        card_blocker(adapter, system)
        or image_blocker(adapter, psid, version)
        or _move_blocker(adapter, version, allow_downgrade)
    )


def card_blocker(adapter: "Adapter", system: "System") -> Optional[str]:
    """Say why this host must change nothing on a card."""
    dpu = adapter.get("dpu")
    is_restricted = dpu and dpu["trust"] == "restricted"
    return interface.card_blocker(adapter, system) or (RESTRICTED_HOST if is_restricted else None)


def image_blocker(adapter: "Adapter", psid: Optional[str], version: str) -> Optional[str]:
    """Say why an image is not for this card."""
    if not adapter["psid"]:
        return "The card's PSID could not be read, so no image can be matched to it. Run as root, with mstflint."
    if psid != adapter["psid"]:
        return (
            f"The image is for PSID {psid or 'unknown'}, and the card's is {adapter['psid']}. "
            f"Get the image for {adapter['psid']} from the card's maker; there is no override."
        )
    target = parse_firmware(version)
    if not target:
        return f"{version!r} is not a firmware version. Write it as three numbers, such as 16.35.4030."
    family = families.FAMILIES.get(adapter["family"] or "")
    majors = [family.firmware_major] if family and family.firmware_major else [held.major for held in _held(adapter)]
    if majors and target.major not in majors:
        return (
            f"Firmware {target} is for another family than this card ({families.title(adapter['family'])}), "
            f"whose versions begin with {majors[0]}. Use an image of the card's own family."
        )
    return None


def _held(adapter: "Adapter") -> List[Firmware]:
    """Return the running and the stored version, as far as they are known."""
    firmware = adapter["firmware"]
    return list(filter(None, map(parse_firmware, (firmware["running"], firmware["stored"]))))


def _move_blocker(adapter: "Adapter", version: str, allow_downgrade: bool) -> Optional[str]:
    target, held = parse_firmware(version), _held(adapter)
    if not target or not held:
        return "The card's firmware version could not be read, so this may be a downgrade. Run as root, with mstflint."
    if adapter["family"] == "bluefield3" and held[0] < _BLUEFIELD3_DIVIDE <= target:
        return (
            f"BlueField-3 firmware from {_BLUEFIELD3_DIVIDE} on does not work with older BlueField software. "
            f"Cross that version by hand, in DPU mode and with a BFB image: {_BLUEFIELD3_SOURCE}"
        )
    newest = max(held)
    if target >= newest:
        return None
    below_floor = floors.downgrade_blocker(adapter["family"], adapter["part_number"], target)
    if below_floor or allow_downgrade:
        return below_floor
    state = "running" if str(newest) == adapter["firmware"]["running"] else "stored"
    return f"{target} is a downgrade from the {state} {newest}. Set allow_downgrade if that is meant."


def image_formats(adapter: "Adapter", system: "System") -> "Tuple[ImageFormat, ...]":
    """Name the kinds of image that can reach a card, best first. MFA2 goes through devlink."""
    if not has_devlink(adapter):
        return (BIN,)
    # Lockdown shuts mstflint out, unless the site has given it a signed access module.
    return (MFA2, BIN) if is_locked_down(system) else (BIN, MFA2)
