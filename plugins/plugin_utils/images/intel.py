"""Intel's NVM packages, read as the ice driver reads them: Linux's lib/pldmfw, ice_fw_update.c and ice_nvm.c."""

from __future__ import annotations

import struct
from typing import NamedTuple

from . import pldm
from .binary import BadImage

PCI_VENDOR = 0x8086
_NVM_COMPONENT = 0x6
# In words of 16 bits. The module begins with its signature's header, and a copy of the Shadow RAM follows.
_HEADER_LENGTH, _AUTHENTICATION_WORDS, _ALIGNMENT = 0x02, 8, 32
_VERSION, _EETRACK = 0x18, 0x2D


class Nvm(NamedTuple):
    """As devlink will show them: fw.psid.api and fw.bundle_id."""

    version: str | None = None
    bundle_id: str | None = None


def read_nvm_package(package: pldm.Package) -> tuple[list[str], Nvm]:
    """Return the PCI IDs that each record fits, and the NVM version if the package shows it."""
    if package.revision != 1:
        raise BadImage(f"The PLDM package is of revision {package.revision}, and the kernel reads only revision 1.")
    records = [record for record in package.records if record.pci.vendor in (None, 0, PCI_VENDOR)]
    if not records:
        raise BadImage("No device record of this PLDM package is for an adapter of Intel.")
    modules = [[one for one in record.components if one.identifier == _NVM_COMPONENT] for record in records]
    nvms = {_version(own[0].content) if len(own) == 1 else Nvm() for own in modules}
    if len({nvm.version for nvm in nvms}) > 1:
        raise BadImage("The records of this PLDM package hold different NVMs. Give the package of one board.")
    nvm = nvms.pop()
    patterns = list(dict.fromkeys(_pattern(record.pci) for record in records))
    return patterns, Nvm(nvm.version) if nvms else nvm  # each board may have an EETRACK of its own


def _pattern(ids: pldm.PciIds) -> str:
    """To the kernel, an ID of zero fits any card, like one that is left out."""
    return ":".join(f"{one:04x}" if one else "*" for one in ids._replace(vendor=PCI_VENDOR))


def _version(module: memoryview) -> Nvm:
    """The package's own labels are free text. The driver writes this module as it is, and reads fw.psid.api from it."""
    try:
        header = 2 * struct.unpack_from("<I", module, 2 * _HEADER_LENGTH)[0] + _AUTHENTICATION_WORDS
        start = header + -header % _ALIGNMENT
        (word,) = struct.unpack_from("<H", module, 2 * (start + _VERSION))
        (eetrack,) = struct.unpack_from("<I", module, 2 * (start + _EETRACK))
    except struct.error:
        return Nvm()
    digits = f"{word:04x}"
    # Other bytes must not pass for a version. The cards that were seen have decimal digits, and an EETRACK like this.
    is_plausible = digits.isdecimal() and digits[1] == "0" and word and eetrack >> 24 == 0x80
    return Nvm(f"{digits[0]}.{digits[2:]}", f"{eetrack:#010x}") if is_plausible else Nvm()
