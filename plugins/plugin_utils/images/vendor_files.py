"""What a file, or each member of a zip, is to a card that devlink flashes. The content decides, never the name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from . import intel, pldm
from .binary import BadImage
from .cache import Cache, sha256, stamp
from .contents import read_file
from .layouts import holds_image, mistaken_download
from .mfa import MFA_MAGIC
from .mfa2 import MFA2_MAGIC
from .packages import DEB_MAGIC, RPM_MAGIC
from .search import is_image_name
from .zips import ZIP_MAGICS, image_members

if TYPE_CHECKING:
    from ...module_utils.model.words import VendorName

_NVIDIA, _BROADCOM = 0x15B3, 0x14E4
_WRAPPERS = (*ZIP_MAGICS, DEB_MAGIC, RPM_MAGIC, b"\x1f\x8b", b"\xfd7zXZ\0", b"\x7fELF", b"#!/")


@dataclass
class VendorFile:
    """`vendor` is None where the content does not tell, as with Broadcom's packages."""

    member: str | None
    path: str
    sha256: str
    vendor: VendorName | None = None
    version: str | None = None
    bundle_id: str | None = None
    pci_ids: list[str] = field(default_factory=list)
    problem: str | None = None


def is_package_name(name: str) -> bool:
    return name.lower().endswith(".pkg") and not name.startswith(".")


def is_wanted(name: str) -> bool:
    return is_package_name(name) or is_image_name(name)


def files_in(path: str, cache: Cache) -> tuple[str, list[VendorFile]]:
    """Return a file's SHA-256 and what it holds. Raises BadImage if it cannot be read, or unpacked."""
    notes = Cache(cache.folder, "vendor-notes")
    if note := notes.recall(path):
        return note["sha256"], [VendorFile(**one) for one in note["files"]]
    before, data = stamp(path), read_file(path)
    digest = sha256(data)
    files = (
        list(_members(data, cache)) if data.startswith(ZIP_MAGICS) else [_read(VendorFile(None, path, digest), data)]
    )
    extracted = [one.path for one in files if _is_usable(one)]
    notes.remember(path, before, extracted, {"sha256": digest, "files": list(map(asdict, files))})
    return digest, files


def _is_usable(file: VendorFile) -> bool:
    return file.vendor != "nvidia" and not file.problem


def _members(data: bytes, cache: Cache) -> Iterator[VendorFile]:
    for name, member in image_members(data, is_wanted):
        digest = sha256(member)
        file = _read(VendorFile(name, cache.path_of(digest), digest), member)
        if _is_usable(file):
            cache.store(member)
        yield file


def _read(file: VendorFile, data: bytes) -> VendorFile:
    if data.startswith((b"MTFW", MFA2_MAGIC, MFA_MAGIC)) or holds_image(data):
        file.vendor = "nvidia"
    elif data.startswith(pldm.PLDM_MAGICS):
        try:
            _read_pldm(file, pldm.read_package(data))
        except BadImage as error:
            file.problem = str(error)
    elif data.startswith(_WRAPPERS):
        file.problem = "The file is an archive or a program, which no card takes. Unpack it and give the image."
    elif mistake := mistaken_download(data):
        file.problem = f"{mistake} Give the image itself."
    return file


def _read_pldm(file: VendorFile, package: pldm.Package) -> None:
    makers = {record.pci.vendor for record in package.records}
    if _NVIDIA in makers or any("PSID" in record.vendor_defined for record in package.records):
        file.vendor = "nvidia"
    elif intel.PCI_VENDOR in makers:
        file.vendor = "intel"
        file.pci_ids, (file.version, file.bundle_id) = intel.read_nvm_package(package)
    elif _BROADCOM in makers:
        file.vendor = "broadcom"
        raise BadImage("This PLDM package is for Broadcom, whose driver takes only a .pkg. Give that, with a manifest.")
    else:
        raise BadImage("No device record of this PLDM package is for an adapter of NVIDIA or Intel.")
