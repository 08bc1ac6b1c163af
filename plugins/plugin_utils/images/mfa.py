"""MFA archives, read as NVIDIA's libmfa reads them. The format has nothing in common with MFA2."""

from __future__ import annotations

import struct
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...module_utils.model.versions import format_firmware
from .binary import MIB, BadImage, damaged, take
from .identity import decode_psid
from .streams import Stream

MFA_MAGIC = b"MFAR"
MAX_BOARDS = 4096
MAX_TABLE_BYTES = 16 * MIB
MAX_IMAGE_BYTES = 128 * MIB
MAX_HELD_BYTES = 1024 * MIB
MAX_DATA_BYTES = 65536 * MIB
MAX_RATIO = 10_000
_HEADER_BYTES = 16
_SECTION, _BOARD, _POINTER, _CONTENTS = map(struct.Struct, (">B2xBI", ">32sBxH", ">IHxB32s", ">IIHxB4HH2x"))
_XZ = _FIRMWARE = 1


class Piece(NamedTuple):
    offset: int
    size: int


@dataclass(frozen=True)
class Board:
    psid: str
    version: str
    pieces: tuple[Piece, ...]  # which make its image, in this order


class _Section(NamedTuple):
    packed: bytes
    is_plain: bool

    def open(self, limit: int, what: str) -> Stream:
        return Stream(self.packed, limit, what, self.is_plain)

    def table(self, what: str) -> bytes:
        with self.open(MAX_TABLE_BYTES, what) as stream:
            return stream.read(MAX_TABLE_BYTES + 1)


@dataclass(frozen=True)
class Archive:
    boards: list[Board]
    left_out: list[str]  # why any other entry of its map is of no use
    data: _Section

    def images(self, boards: Sequence[Board]) -> Iterator[tuple[Board, bytes]]:
        """Unpack in one pass. A piece is held only until the last board that needs it is complete."""
        users = Counter(piece for board in boards for piece in set(board.pieces))
        completed_by: dict[Piece, list[Board]] = {}
        for board in boards:
            completed_by.setdefault(max(board.pieces), []).append(board)
        held: dict[Piece, bytes] = {}
        held_bytes, limit = 0, min(MAX_DATA_BYTES, MAX_RATIO * len(self.data.packed))
        if sum(piece.size for board in boards for piece in board.pieces) > MAX_DATA_BYTES:
            raise BadImage(f"The archive's images come to more than {MAX_DATA_BYTES // MIB} MiB. Give single images.")
        with self.data.open(limit, "the archive's data") as stream:
            for piece in sorted(users):
                held_bytes += piece.size
                if held_bytes > MAX_HELD_BYTES:
                    raise BadImage("The archive's images are in too many scattered pieces. Give single images.")
                stream.skip_to(piece.offset)
                held[piece] = stream.take(piece.size)
                for board in completed_by.get(piece, ()):
                    yield board, b"".join(held[one] for one in board.pieces)
                    users.subtract(set(board.pieces))
                    held_bytes -= sum(len(held.pop(one)) for one in set(board.pieces) if not users[one])


def read_mfa(data: bytes) -> Archive:
    """Read the tables, which name each board's version. The images stay packed."""
    if not data.startswith(MFA_MAGIC):
        raise BadImage("The file is not an MFA archive. Download it again.")
    if any(take(data, 4, 2, "the header")):
        raise BadImage("The MFA archive has a later format than 1. A newer collection may read it.")
    if zlib.crc32(memoryview(data)[:-4]) != int.from_bytes(data[-4:], "big"):
        raise damaged("the archive has a wrong CRC")
    board_map, contents, images = _sections(data)
    table = contents.table("the table of contents")
    boards, left_out, seen = [], [], set()
    for name, pointers in _entries(board_map.table("the map of boards")):
        try:
            psid = decode_psid(name)
            if psid in seen:
                raise BadImage(f"PSID {psid} is listed again, and the vendor's tools take only its first entry.")
            seen.add(psid)
            boards.append(_board(psid, pointers, table))
        except BadImage as error:
            left_out.append(str(error))
    if not boards and not left_out:
        raise BadImage("The archive holds no image. Download it again.")
    return Archive(boards, left_out, images)


def _sections(data: bytes) -> Iterator[_Section]:
    position = _HEADER_BYTES
    for wanted in (1, 2, 3):
        kind, flags, size = _SECTION.unpack(take(data, position, _SECTION.size, "a section"))
        if kind != wanted:
            raise damaged("its sections are not map, contents and data")
        yield _Section(take(data, position + _SECTION.size, size, "a section"), not flags & _XZ)
        position += _SECTION.size + size


def _entries(board_map: bytes) -> Iterator[tuple[bytes, bytes]]:
    position = 0
    for _number in range(MAX_BOARDS + 1):
        if position == len(board_map):
            return
        name, count, metadata_size = _BOARD.unpack(take(board_map, position, _BOARD.size, "an entry of the map"))
        start = position + _BOARD.size + metadata_size
        position = start + count * _POINTER.size
        yield name, take(board_map, start, position - start, "an entry of the map")
    raise BadImage(f"The archive has more than {MAX_BOARDS} boards. Give single images.")


def _board(psid: str, pointers: bytes, table: bytes) -> Board:
    """Entries with a tag are variants that must be asked for. Of a group's alternatives, the first counts."""
    pieces, versions, last_group = [], set(), None
    for place, image_type, group, tag in _POINTER.iter_unpack(pointers):
        if image_type != _FIRMWARE or tag[0] or group == last_group:
            continue
        last_group = group
        entry = take(table, place, _CONTENTS.size, f"the entry for PSID {psid}")
        offset, size, kind, field_count, major, branch, build, _fourth, high_offset = _CONTENTS.unpack(entry)
        if size:
            pieces.append(Piece(high_offset << 32 | offset, size))
        if kind == _FIRMWARE and field_count:
            versions.add(format_firmware(f"{major}.{branch}.{build}") if field_count == 3 else None)
    version = versions.pop() if len(versions) == 1 else None
    if not pieces or not version:
        raise BadImage(f"PSID {psid} has no image with one plain firmware version. Give its image as a .bin.")
    if sum(piece.size for piece in pieces) > MAX_IMAGE_BYTES:
        raise BadImage(f"The image for PSID {psid} is larger than {MAX_IMAGE_BYTES // MIB} MiB. Give it as a .bin.")
    return Board(psid, version, tuple(pieces))
