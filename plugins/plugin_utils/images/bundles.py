"""The images in the files that no host can take whole: MFA archives, the vendor's updater, and PLDM packages."""

from __future__ import annotations

import fcntl
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ...module_utils.base.files import replace_file
from . import pldm, updater
from .binary import BadImage
from .cache import Cache, sha256
from .identity import Identity, decode_psid
from .layouts import read_component, read_image
from .mfa import read_mfa
from .mfa2_writing import as_mfa2

if TYPE_CHECKING:
    from .contents import Part

_NIC_FIRMWARE = (0x0001, 0x3001)  # the component's identifier, from NVIDIA's pldmlib/pldm_utils.h
_IN_ARCHIVE = re.compile(r"(.*/files/[0-9a-f]{64})-([0-9]+)", re.DOTALL)


def is_bundle(data: bytes) -> bool:
    return data.startswith((*updater.MAGICS, *pldm.PLDM_MAGICS))


def parts_of(whole: Part, data: bytes, cache: Cache) -> list[Part]:
    try:
        if data.startswith(pldm.PLDM_MAGICS):
            return list(_of_pldm(whole, pldm.read_package(data), cache))
        programs = updater.programs_in(data)
        return [part for name, program in programs for part in _of_program(_inside(whole, name), program, cache)]
    except BadImage as error:
        return [replace(whole, problems=[str(error)])]


def _inside(outer: Part, name: str | None) -> Part:
    return replace(outer, member="!".join(filter(None, (outer.member, name))) or None, is_bundled=True)


def _of_program(whole: Part, program: bytes, cache: Cache) -> list[Part]:
    """An archive unpacks to many gigabytes. So each image is checked now, and stored only when a host needs it."""
    try:
        data = updater.archive_in(program)
        archive = read_mfa(data)
        path, numbers = cache.store(data), {board: number for number, board in enumerate(archive.boards)}
        parts = [replace(whole, problems=archive.left_out)]
        for board, image in archive.images(archive.boards):
            part = _inside(whole, board.psid)
            try:
                identity = _as_listed(read_image(image), board.psid, board.version)
                own = f"{path}-{numbers[board]}"
                parts.append(replace(part, path=own, sha256=sha256(image), identities=[identity], archive=path))
            except BadImage as error:
                parts.append(replace(part, problems=[str(error)]))
    except BadImage as error:
        return [replace(whole, problems=[str(error)])]
    return parts


def _as_listed(identity: Identity, psid: str, version: str | None = None) -> Identity:
    if identity.psid != psid or version not in (None, identity.version):
        raise BadImage(
            f"It is listed as {version or 'firmware'} for PSID {psid}, and is {identity.version} for {identity.psid}. "
            "Give the board's image as a .bin."
        )
    return identity


def unpack_if_bundled(path: str, digest: str) -> None:
    """Put an image of an MFA archive into the cache, unless it is there. Any other path is left alone."""
    match = _IN_ARCHIVE.fullmatch(path)
    if not match:
        return
    try:
        with open(match[1], "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # the hosts of a wave all ask at once
            if os.path.exists(path) and sha256(Path(path).read_bytes()) == digest:
                return
            archive = read_mfa(file.read())
            for _board, image in archive.images([archive.boards[int(match[2])]]):
                replace_file(path, image, mode=0o600)
    except (OSError, BadImage):
        raise FabricError(f"{match[1]} has gone from the cache, or is damaged. Run again to rebuild it.") from None


def _of_pldm(whole: Part, package: pldm.Package, cache: Cache) -> Iterator[Part]:
    records = [record for record in package.records if "PSID" in record.vendor_defined]
    if not records:
        raise BadImage("No device record of this PLDM package names a PSID, so it fits no NVIDIA adapter.")
    for record in records:
        part = _inside(whole, None)
        try:
            psid = decode_psid(record.vendor_defined["PSID"])
            part = _inside(whole, psid)
            yield _of_record(part, psid, record, cache)
        except BadImage as error:
            yield replace(part, problems=[str(error)])


def _of_record(part: Part, psid: str, record: pldm.DeviceRecord, cache: Cache) -> Part:
    firmware = [one for one in record.components if one.identifier in _NIC_FIRMWARE]
    if len(firmware) != 1:
        raise BadImage(f"The record has {len(firmware)} components of adapter firmware. Give the image as a .bin.")
    content = bytes(firmware[0].content)
    try:
        identity = _as_listed(read_image(content), psid)
    except BadImage:  # without the card's own data it is what MFA2 holds, and only the firmware can take it
        identity = _as_listed(read_component(content), psid)
        content, part = as_mfa2(psid, content), replace(part, format="mfa2")
    return replace(part, path=cache.store(content), sha256=sha256(content), identities=[identity])
