"""The site's firmware images, by what each one says about itself."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...module_utils.model.versions import numbers

if TYPE_CHECKING:
    from ...module_utils.model.words import ImageFormat


@dataclass(frozen=True)
class Source:
    """An entry of fabric_firmware_images: a file or directory on the controller, or a URL and its SHA-256.

    With a `version` it is a manifest's entry, and describes one file of another vendor than NVIDIA.
    """

    path: str | None = None
    url: str | None = field(default=None, repr=False)  # it may hold credentials
    sha256: str | None = None
    version: str | None = None
    board_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Image:
    psid: str
    version: str
    format: ImageFormat
    sha256: str  # of the file that a host receives
    path: str  # of that file, on the controller
    origin: str  # for people; free of credentials
    is_bundled: bool = False  # it came out of an MFA archive or a PLDM package


@dataclass(frozen=True)
class VendorImage:
    """An image for Broadcom or Intel. A card must fit both its `board_ids` and its `pci_ids`, as far as it has any."""

    vendor: str
    version: str
    format: ImageFormat
    sha256: str
    path: str
    origin: str
    board_ids: tuple[str, ...] = ()
    pci_ids: tuple[str, ...] = ()  # vendor:device:subsystem vendor:subsystem, with * for any
    bundle_id: str | None = None

    def cards(self) -> list[tuple[str | None, str | None]]:
        """Return the pairs of board and PCI IDs, of which a card must fit one."""
        return [(board, ids) for board in self.board_ids or [None] for ids in self.pci_ids or [None]]

    def meant_for(self) -> str:
        names = (("board", self.board_ids), ("the PCI IDs", self.pci_ids))
        return " with ".join(f"{word} {' or '.join(values[:3])}" for word, values in names if values)

    def options(self, board_id: str | None, pci_ids: str | None) -> dict[str, Any]:
        """Name the image to hca_firmware, for one of its `cards`."""
        own = {"image": self.path, "checksum": self.sha256, "version": self.version, "format": self.format}
        card = {"psid": None, "board_id": board_id, "pci_ids": pci_ids}
        return {**own, **card, "bundle_id": self.bundle_id, "remote_src": False}


@dataclass(frozen=True)
class Skipped:
    origin: str
    reason: str
    # What a manifest meant the file to be.
    version: str | None = None
    board_ids: tuple[str, ...] = ()
    pci_ids: tuple[str, ...] = ()  # of a PLDM package's records


@dataclass(frozen=True)
class Catalogue:
    images: tuple[Image, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    others: tuple[VendorImage, ...] = ()

    def for_psid(self, psid: str) -> list[Image]:
        """Return a board's images, oldest first, and a .bin before an MFA2 of the same version."""
        images = (image for image in self.images if image.psid == psid)
        return sorted(images, key=lambda image: (numbers(image.version), image.format))
