"""The images that one file holds, whatever its kind. The content decides the kind, never the name."""

from __future__ import annotations

import os
import stat
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from .binary import MAX_FILE_BYTES, MIB, BadImage
from .cache import Cache, sha256, stamp
from .identity import Identity
from .layouts import read_image
from .mfa2 import MFA2_MAGIC, read_mfa2
from .zips import ZIP_MAGICS, image_members

if TYPE_CHECKING:
    from ...module_utils.model.words import ImageFormat


@dataclass
class Part:
    """A file that a host could receive: the file itself, or one that is packed in it."""

    member: str | None
    path: str
    sha256: str
    format: ImageFormat = "bin"
    identities: list[Identity] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    is_bundled: bool = False
    archive: str | None = None  # the MFA from which the file at `path` is unpacked when a host needs it


@dataclass
class Contents:
    sha256: str
    parts: list[Part]


def contents_of(path: str, cache: Cache) -> Contents:
    """Read a file, or recall it. Raises BadImage only if its bytes are not to be had."""
    note = cache.recall(path)
    if note is not None:
        return _from_note(note)
    before = stamp(path)
    data = read_file(path)
    digest = sha256(data)
    whole = Part(None, path, digest)
    parts = _unzip(whole, data, cache) if data.startswith(ZIP_MAGICS) else _parts(whole, data, cache)
    contents = Contents(digest, parts)
    cache.remember(path, before, [part.archive or part.path for part in parts if part.identities], asdict(contents))
    return contents


def read_file(path: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise BadImage("This is not a regular file. Give the image itself.")
        if status.st_size > MAX_FILE_BYTES:
            raise BadImage(f"The file is larger than {MAX_FILE_BYTES // MIB} MiB. If it is an archive, split it.")
        with open(path, "rb") as file:
            return file.read(status.st_size)
    except OSError as error:
        raise unreadable(error) from None


def unreadable(error: OSError) -> BadImage:
    return BadImage(f"It cannot be read: {error.strerror}. Check its permissions and any link that leads to it.")


def _parts(part: Part, data: bytes, cache: Cache) -> list[Part]:
    if not data.startswith((b"MTFW", MFA2_MAGIC)):  # the usual kinds are spared the import
        from . import bundles

        if bundles.is_bundle(data):
            return bundles.parts_of(part, data, cache)
    return [_identified(part, data)]


def _identified(part: Part, data: bytes) -> Part:
    try:
        if data.startswith(MFA2_MAGIC):
            part.format = "mfa2"
            part.identities, part.problems = read_mfa2(data)
        elif data.startswith(ZIP_MAGICS):
            part.problems = ["A zip within a zip is not opened. Unpack the outer one and give the folder."]
        else:
            part.identities = [read_image(data)]
    except BadImage as error:
        part.problems = [str(error)]
    return part


def _unzip(whole: Part, data: bytes, cache: Cache) -> list[Part]:
    parts = []
    try:
        for name, member in image_members(data):
            digest = sha256(member)
            inner = _parts(Part(name, cache.path_of(digest), digest), member, cache)
            if any(part.identities and not part.is_bundled for part in inner):
                cache.store(member)
            parts += inner
    except BadImage as error:
        whole.problems = [str(error)]
        return [whole]
    return parts


def _from_note(note: Any) -> Contents:
    parts = [
        Part(**part | {"identities": [Identity(**identity) for identity in part["identities"]]})
        for part in note["parts"]
    ]
    return Contents(note["sha256"], parts)
