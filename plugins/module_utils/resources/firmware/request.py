"""The options of hca_firmware, which its action and its module both read."""

import re
from typing import TYPE_CHECKING, List, NamedTuple, Optional

from ...base.errors import Refused
from ...base.machine import Data
from ...model.versions import format_firmware

if TYPE_CHECKING:
    from ...model.results import FlashOptions
    from ...model.words import ImageFormat

_IMAGE: Data = {
    "image": {"type": "str"},
    "checksum": {"type": "str"},
    "psid": {"type": "str"},
    "board_id": {"type": "str"},
    "pci_ids": {"type": "str"},
    "bundle_id": {"type": "str"},
    "version": {"type": "str"},
    "format": {"type": "str", "choices": ["bin", "mfa2", "pldm", "pkg"]},
}
_SWITCHES = ("allow_downgrade", "remote_src")
SPEC: Data = {
    "device": {"type": "str"},
    **_IMAGE,
    **{name: {"type": "bool", "default": False} for name in _SWITCHES},
    "cards": {
        "type": "list",
        "elements": "dict",
        "options": {
            "device": {"type": "str", "required": True},
            **_IMAGE,
            **{name: {"type": "bool"} for name in _SWITCHES},
        },
    },
    "stateless": {"type": "bool"},
    "state_dir": {"type": "str"},
    "collected": {"type": "list", "elements": "str"},
}
RULES: Data = {"mutually_exclusive": [("device", "cards")], "required_one_of": [("device", "cards")]}


class FlashRequest(NamedTuple):
    """An image for a card. Without `remote_src` it is on the controller."""

    device: str
    image: str
    checksum: Optional[str]
    psid: Optional[str]
    version: Optional[str]
    format: "Optional[ImageFormat]"
    allow_downgrade: bool
    remote_src: bool
    board_id: Optional[str] = None
    pci_ids: Optional[str] = None
    bundle_id: Optional[str] = None

    def options(self) -> "FlashOptions":
        return {
            "device": self.device,
            "image": self.image,
            "checksum": self.checksum,
            "psid": self.psid,
            "version": self.version,
            "format": self.format,
            "allow_downgrade": self.allow_downgrade,
            "remote_src": self.remote_src,
            "board_id": self.board_id,
            "pci_ids": self.pci_ids,
            "bundle_id": self.bundle_id,
        }


def requests_of(params: Data) -> List[FlashRequest]:
    return [_request(card, params) for card in ([{}] if params["cards"] is None else params["cards"])]


def _request(card: Data, task: Data) -> FlashRequest:
    request = FlashRequest(*(task[name] if card.get(name) is None else card[name] for name in FlashRequest._fields))
    if not request.device or not request.image:
        raise Refused(f"{request.device or 'A card'} lacks its device or its image. Give both for each card.")
    checksum = None if request.checksum is None else re.sub("^sha256:", "", request.checksum.strip().lower())
    if checksum is not None and not re.fullmatch("[0-9a-f]{64}", checksum):
        raise Refused(f"{request.checksum!r} is not a SHA-256. Give the 64 hexadecimal digits that sha256sum prints.")
    if request.psid and request.board_id not in (None, request.psid):
        raise Refused(f"psid is {request.psid} and board_id is {request.board_id}. Give only one of them.")
    if request.pci_ids is not None and not re.fullmatch(r"(:([0-9a-fA-F]{4}|\*)){4}", f":{request.pci_ids}"):
        raise Refused(f"{request.pci_ids!r} is not four PCI IDs. Write them as 8086:1593:8086:0002, with * for any.")
    version = format_firmware(request.version) or request.version
    return request._replace(checksum=checksum, version=version, bundle_id=_bundle_id(request.bundle_id))


def _bundle_id(text: Optional[str]) -> Optional[str]:
    """Spell it as ice does. YAML turns an unquoted 0x80008e6a into ten decimal digits."""
    if text is None:
        return None
    if not re.fullmatch(r"(0[xX])?[0-9a-fA-F]{8}|[0-9]{10}", text):
        raise Refused(f"{text!r} is not a bundle ID. Write it as devlink shows fw.bundle_id, such as 0x80008e6a.")
    return f"0x{int(text, 10 if len(text) == 10 and text.isdigit() else 16):08x}"
