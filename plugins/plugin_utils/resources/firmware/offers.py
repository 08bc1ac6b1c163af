"""An image that fits a card, whatever its vendor."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....module_utils.base import journal
from ....module_utils.vendors import interface

if TYPE_CHECKING:
    from ...images.catalogue import Image


@dataclass(frozen=True)
class Offer:
    """`options` name it to hca_firmware. With a `doubt`, another image fits as well, and neither is used."""

    origin: str
    sha256: str
    identity: interface.Image
    options: Mapping[str, object]
    doubt: str | None = None

    @classmethod
    def of(cls, image: Image) -> Offer:
        options = {
            "image": image.path,
            "checksum": image.sha256,
            "psid": image.psid,
            "version": image.version,
            "format": image.format,
            "remote_src": image.path.startswith(f"{journal.STATE_DIR}/backups/"),
        }
        return cls(image.origin, image.sha256, interface.Image(image.version, image.psid), options)
