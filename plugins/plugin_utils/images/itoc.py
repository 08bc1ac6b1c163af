"""The layouts with a table of contents (ITOC): FS3, FS4 and FS5, after NVIDIA's mlxfwops/lib/fs[345]_ops.cpp."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .binary import BadImage, crc, damaged, pointer_crc, take, unseal, words
from .identity import Identity, decode_psid, decode_version

_SECTOR = 0x1000
_TABLE_MAGIC = bytes.fromhex("04081516 2342cafa bacafe00")
_ENTRY_BYTES = 32
_MAX_ENTRIES = 64
_IMAGE_INFO, _END = 0x10, 0xFF
_INFO_BYTES = 0x400
_INFO = "the image information"
_CRC_IN_ENTRY, _CRC_IN_SECTION = 0, 2

_FS3_BOOT_CODE = 0x38
_FS3_DEFAULT_LOG2_SLOT = 21
_POINTERS = 0x18
_TABLE_POINTER, _TOOLS_POINTER, _INFO_POINTER = 2, 3, 10
_DEVICE_TABLE_OFFSET, _BURN_SIZE = 0x112, 0x12C  # within the image information


@dataclass(frozen=True)
class _Slot:
    """An image within a file. A flash has two slots, and addresses count from the start of the image's own."""

    data: bytes
    start: int
    log2_size: int

    def locate(self, address: int) -> int:
        if not self.start:
            return address
        # NVIDIA's tool makes the same exception: such an image may sit in the upper half of a 16 MiB flash.
        log2_size = 23 if (self.log2_size, self.start) == (22, 1 << 23) else self.log2_size
        if self.start.bit_length() - 1 != log2_size:
            raise damaged(f"the image starts at {self.start:#x}, which is not its second slot")
        chunk, offset = divmod(address, self.start)
        return (2 * chunk + 1) * self.start + offset

    def read(self, address: int, size: int, what: str) -> bytes:
        return take(self.data, self.locate(address), size, what)


class _Section(NamedTuple):
    kind: int
    address: int
    size: int
    crc_place: int
    crc: int


def read_fs3(data: bytes, start: int) -> Identity:
    header = take(data, start, _FS3_BOOT_CODE + 8, "the header")
    slot = _Slot(data, start, header[0x25] or _FS3_DEFAULT_LOG2_SLOT)
    # Nothing points to the table: it is in some sector after the boot code.
    boot_code_end = _FS3_BOOT_CODE + 4 * (words(header)[-1] + 4)
    table = _find_table(slot, range(boot_code_end + -boot_code_end % _SECTOR, len(data), _SECTOR))
    if table is None:
        raise damaged("it has no table of contents")
    return _identity(_info_from_table(slot, _sections(slot, table, fs3=True)))


def read_fs4(data: bytes, start: int, needs_device_table: bool) -> Identity:
    """Read FS4 or FS5: the pointers that matter here are the same in both."""
    tools = take(data, start + _pointer(data, start, _TOOLS_POINTER), 64, "the tools area")
    slot = _Slot(data, start, words(unseal(tools, "the tools area"))[1] >> 16)
    first = _pointer(data, start, _TABLE_POINTER)
    places = (first, first + _SECTOR)
    table = _find_table(slot, places)
    if table is not None:
        info = _info_from_table(slot, _sections(slot, table, fs3=False))
    elif (address := _pointer(data, start, _INFO_POINTER)) and not _resembles_table(slot, places):
        # An encrypted image hides its table and so the section's CRC, but leaves the section legible.
        info = slot.read(address, _INFO_BYTES, _INFO)
        if words(info)[_BURN_SIZE // 4] > len(data):
            raise damaged("it is shorter than its image")
    else:
        raise damaged("it has no table of contents")
    if needs_device_table and not info[_DEVICE_TABLE_OFFSET] and data[-_SECTOR:][:16] != b"DTOC" + _TABLE_MAGIC:
        raise damaged("its last sector is not the table of device data")
    return _identity(info)


def _pointer(data: bytes, start: int, index: int) -> int:
    entry = take(data, start + _POINTERS + 8 * index, 8, "a hardware pointer")
    value, stored_crc = words(entry)
    if value == 0xFFFFFFFF:  # erased flash: older images have fewer pointers
        return 0
    if stored_crc not in (pointer_crc(entry[:6]), crc(entry[:4])):
        raise damaged("a hardware pointer has a wrong CRC")
    return value


def _find_table(slot: _Slot, addresses: Iterable[int]) -> int | None:
    for address in addresses:
        if slot.data.startswith(b"ITOC" + _TABLE_MAGIC, slot.locate(address)):
            unseal(slot.read(address, _ENTRY_BYTES, "the table of contents"), "the table of contents")
            return address
    return None


def _resembles_table(slot: _Slot, addresses: Iterable[int]) -> bool:
    """Tell a damaged table from an encrypted one, which matches six bytes of the signature once in 10^10."""
    signatures = (slot.read(address, 16, "the table of contents") for address in addresses)
    return any(sum(map(operator.eq, signature, b"ITOC" + _TABLE_MAGIC)) >= 6 for signature in signatures)


def _sections(slot: _Slot, table: int, fs3: bool) -> list[_Section]:
    """List the sections of the image proper."""
    what = "an entry of the table of contents"
    sections: list[_Section] = []
    for number in range(1, _MAX_ENTRIES + 1):
        entry = slot.read(table + number * _ENTRY_BYTES, _ENTRY_BYTES, what)
        if entry[0] == _END:
            return sections
        fields = words(unseal(entry, what))
        if fs3 and not fields[5] >> 31:  # the card's own data, at a fixed place outside the slot
            continue
        crc_place = fields[6] >> 16 & (1 if fs3 else 7)
        sections.append(_Section(entry[0], fields[5] & 0x7FFFFFFC, fields[0] & 0xFFFFFC, crc_place, fields[6] & 0xFFFF))
    raise damaged("the table of contents has no end")


def _info_from_table(slot: _Slot, sections: list[_Section]) -> bytes:
    if any(section.size and slot.locate(section.address + section.size - 1) >= len(slot.data) for section in sections):
        raise damaged("a section lies outside the file")
    found = [section for section in sections if section.kind == _IMAGE_INFO]
    if len(found) != 1 or not _INFO_BYTES <= found[0].size <= _SECTOR:
        raise damaged(f"the table of contents does not list {_INFO} properly")
    section = found[0]
    info = slot.read(section.address, section.size, _INFO)
    if section.crc_place == _CRC_IN_SECTION:
        unseal(info, _INFO)
    elif section.crc_place == _CRC_IN_ENTRY and crc(info) != section.crc:
        raise damaged(f"{_INFO} has a wrong CRC")
    return info


def _identity(info: bytes) -> Identity:
    if info[0] != 0:
        raise BadImage(f"The image information has the unknown format {info[0]}. A newer collection may read it.")
    return Identity(decode_psid(info[0x24:0x34]), decode_version(info[4:12]))
