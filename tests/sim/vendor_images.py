"""Firmware packages for the simulated Broadcom and Intel cards, and the cards' own reading of them."""

import struct
import zlib

from . import vendor_cards

PLDM_UUID = bytes.fromhex("f018878ccb7d49439800a02f059aca02")
E810 = (0x8086, 0x1592, 0, 0)
OROM, NVM, NETLIST = 0x5, 0x6, 0x8
_PCI_DESCRIPTORS = (0x0000, 0x0100, 0x0101, 0x0102)  # vendor, device, subsystem vendor, subsystem
_HEADER, _RECORD, _COMPONENT = (struct.Struct(form) for form in ("<16sBH13sHBB", "<HBIBBH", "<HHIHHIIBB"))
_ASCII, _FIRMWARE = 1, 0x000A
# In 16-bit words, as ice_nvm.c reads a bank: the CSS header has its own length, and a copy of the Shadow RAM follows.
_CSS_DWORDS, _SHADOW_RAM, _VERSION, _EETRACK = 161, 352, 0x18, 0x2D
_PKG_MAGIC = "simulated Broadcom package"


def pldm_package(version, records=(E810,), bundle_id=None):
    """A DSP0267 package of an NVM such as "4.60". A record is four PCI IDs; 0 is any, and None is left out."""
    bank = bytearray(1024)
    struct.pack_into("<I", bank, 4, _CSS_DWORDS)
    struct.pack_into("<H", bank, 2 * (_SHADOW_RAM + _VERSION), vendor_cards.nvm_word(version))
    struct.pack_into("<I", bank, 2 * (_SHADOW_RAM + _EETRACK), bundle_id or vendor_cards.bundle(version))
    components = {NVM: bytes(bank), OROM: b"simulated option ROM", NETLIST: b"simulated netlist"}
    name = b"simulated"
    area = bytes([len(records)]) + b"".join(_record(ids, name) for ids in records) + struct.pack("<H", len(components))
    size = offset = _HEADER.size + len(name) + len(area) + len(components) * (_COMPONENT.size + len(name)) + 4
    header = _HEADER.pack(PLDM_UUID, 1, size, b"", 8, _ASCII, len(name)) + name + area
    for identifier, body in components.items():
        header += _COMPONENT.pack(_FIRMWARE, identifier, 0, 0, 0, offset, len(body), _ASCII, len(name)) + name
        offset += len(body)
    return header + struct.pack("<I", zlib.crc32(header)) + b"".join(components.values())


def _record(ids, name):
    pairs = zip(_PCI_DESCRIPTORS, ids, strict=True)
    descriptors = [struct.pack("<HHH", kind, 2, value) for kind, value in pairs if value is not None]
    rest = bytes([0b111]) + name + b"".join(descriptors)
    return _RECORD.pack(_RECORD.size + len(rest), len(descriptors), 0, _ASCII, len(name), 0) + rest


def pldm_components(data, ids):
    """As lib/pldmfw does: the components of the first record for these PCI IDs, or None. ValueError if damaged."""
    try:
        uuid, revision, size, _date, bits, _kind, length = _HEADER.unpack_from(data)
        at = _HEADER.size + length
        count, at, bitmaps = data[at], at + 1, []
        for _index in range(count):
            at, bitmap, named = _read_record(data, at, bits // 8)
            if all(named.get(kind, 0) in (0, own) for kind, own in zip(_PCI_DESCRIPTORS, ids, strict=True)):
                bitmaps.append(bitmap)
        (count,), at, components = struct.unpack_from("<H", data, at), at + 2, []
        for _index in range(count):
            _class, identifier, *_options, offset, extent, _kind, length = _COMPONENT.unpack_from(data, at)
            components.append((identifier, *struct.unpack_from(f"{extent}s", data, offset)))
            at += _COMPONENT.size + length
        (crc,) = struct.unpack_from("<I", data, at)
    except (struct.error, IndexError):
        raise ValueError("The package is cut short") from None
    if (uuid, revision, size, crc) != (PLDM_UUID, 1, at + 4, zlib.crc32(data[:at])):
        raise ValueError("The package's header is damaged")
    return dict(one for index, one in enumerate(components) if bitmaps[0] >> index & 1) if bitmaps else None


def _read_record(data, start, bitmap_size):
    size, count, _flags, _kind, length, _data_length = _RECORD.unpack_from(data, start)
    at = start + _RECORD.size
    bitmap, named = int.from_bytes(data[at : at + bitmap_size], "little"), {}
    at += bitmap_size + length
    for _index in range(count):
        kind, extent = struct.unpack_from("<HH", data, at)
        named[kind] = int.from_bytes(data[at + 4 : at + 4 + extent], "little")
        at += 4 + extent
    return start + size, bitmap, named


def nvm_identity(bank):
    """The version and the EETRACK. ValueError if the bank is too short to have them."""
    if len(bank) < 2 * (_SHADOW_RAM + _EETRACK + 2):
        raise ValueError("The bank has no Shadow RAM")
    (word,) = struct.unpack_from("<H", bank, 2 * (_SHADOW_RAM + _VERSION))
    return f"{word >> 12:x}.{word & 0xFF:02x}", *struct.unpack_from("<I", bank, 2 * (_SHADOW_RAM + _EETRACK))


def broadcom_package(version, board_id=vendor_cards.BOARDS["bnxt_en"], signed=True):
    """Broadcom's format is not published, so this one is our own. Only the simulated card may read it."""
    return zlib.compress("\n".join([_PKG_MAGIC, version, board_id, "signed" * signed]).encode())


def broadcom_contents(data):
    """The version, the board and whether it is signed. ValueError if it is no package."""
    try:
        magic, version, board_id, signature = zlib.decompress(data).decode().split("\n")
    except zlib.error:
        magic = None
    if magic != _PKG_MAGIC:
        raise ValueError("This is no package")
    return version, board_id, bool(signature)
