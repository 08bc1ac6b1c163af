"""Whether a BMC and an operating system describe the same machine."""

import re
import uuid
from typing import NamedTuple, Optional, Set

# What makers leave in place of a value. Every board of a model then has the same one.
_PLACEHOLDER_UUIDS = ("03000200-0400-0500-0006-000700080009", "12345678-1234-5678-90ab-cddeefaabbcc")
_PLACEHOLDER_WORDS = re.compile(
    r"tobefilled|tobeset|default|serial|specified|applicable|available|present|settable|unknown|invalid|empty"
    r"|^(none|null|oem)$"
)
_COUNTING = re.compile(r"0?123456789.*|0?1234(5(6(78?)?)?)?")
_SHORTEST_SERIAL = 4


class Identity(NamedTuple):
    uuid: Optional[str] = None
    serial: Optional[str] = None
    board_serial: Optional[str] = None

    def telling(self) -> "Identity":
        """Leave out what proves nothing."""
        return Identity(_uuid(self.uuid), _serial(self.serial), _serial(self.board_serial))

    def describe(self) -> str:
        named = zip(("UUID", "serial number", "board serial number"), self.telling())
        return " and ".join(f"the {name} {value}" for name, value in named if value) or "no UUID or serial number"


def _byte_orders(text: str) -> Set[bytes]:
    """RFC 4122, SMBIOS and IPMI each order a UUID's bytes in their own way, and BMCs use any of them."""
    value = uuid.UUID(text)
    return {value.bytes, value.bytes_le, value.bytes[::-1], value.bytes_le[::-1]}


def _uuid(text: Optional[str]) -> Optional[str]:
    try:
        value = uuid.UUID((text or "").strip())
    except ValueError:
        return None
    is_placeholder = len(set(value.bytes)) == 1 or any(value.bytes in _byte_orders(one) for one in _PLACEHOLDER_UUIDS)
    return None if is_placeholder else str(value)


def _serial(text: Optional[str]) -> Optional[str]:
    letters = re.sub(r"[^a-z0-9]", "", (text or "").lower())
    if len(letters) < _SHORTEST_SERIAL or len(set(letters)) == 1 or _COUNTING.fullmatch(letters):
        return None
    return None if _PLACEHOLDER_WORDS.search(letters) else " ".join((text or "").upper().split())


def is_same(host: Identity, bmc: Identity) -> Optional[bool]:
    """None if the two have nothing to compare.

    The nodes of one chassis can share a serial number, so that counts only where no UUID or board speaks against it.
    """
    host, bmc = host.telling(), bmc.telling()
    own = []
    if host.uuid and bmc.uuid:
        own.append(uuid.UUID(bmc.uuid).bytes in _byte_orders(host.uuid))
    if host.board_serial and bmc.board_serial:
        own.append(host.board_serial == bmc.board_serial)
    if own:
        return any(own)
    return host.serial == bmc.serial if host.serial and bmc.serial else None
