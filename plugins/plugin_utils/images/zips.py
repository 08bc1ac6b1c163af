"""The image files in a zip archive. A member's name is only ever shown, never used as a path."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator

from .binary import MAX_FILE_BYTES, MIB, BadImage, damaged
from .search import is_image_name

ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
MAX_MEMBERS = 2048
MAX_UNPACKED_BYTES = 8192 * MIB
MAX_RATIO = 500
_MEMBER_RECORD = b"PK\x01\x02"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)


def image_members(data: bytes, is_image: Callable[[str], bool] = is_image_name) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each member that is named like an image."""
    # zipfile lists every member before it can be asked how many there are. Some matches are by chance.
    if data.count(_MEMBER_RECORD) > 16 * MAX_MEMBERS:
        raise _too_many()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in _checked(archive.infolist(), len(data), is_image):
                with archive.open(member) as file:
                    # The size bounds the decoder's output; the extra byte reaches the end, and so the CRC.
                    yield _printable(member.filename), file.read(member.file_size + 1)
    except _ZIP_ERRORS as error:
        raise damaged(f"the zip cannot be unpacked ({_printable(str(error))})") from None


def _checked(
    members: list[zipfile.ZipInfo], packed_size: int, is_image: Callable[[str], bool]
) -> list[zipfile.ZipInfo]:
    if len(members) > MAX_MEMBERS:
        raise _too_many()
    names = [member.filename.rpartition("/")[2].lower() for member in members]
    # HPE's .fwpkg can be a zip. Its payload.json describes a file whose name may have any ending.
    is_wanted = _is_payload if "payload.json" in names else is_image
    images = [member for member, name in zip(members, names, strict=True) if is_wanted(name)]
    if not images:
        raise BadImage(
            "The zip holds no .bin or .mfa2 file, and no other archive of firmware. Give the firmware download itself."
        )
    if any(member.flag_bits & 1 for member in images):
        raise BadImage("The zip needs a password. Unpack it and give the folder.")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in images):
        raise BadImage("The zip uses a compression other than deflate. Unpack it and give the folder.")
    sizes = [member.file_size for member in images]
    if max(sizes) > MAX_FILE_BYTES or sum(sizes) > min(MAX_UNPACKED_BYTES, MAX_RATIO * packed_size):
        raise BadImage(
            f"The zip unpacks to more than {MAX_FILE_BYTES // MIB} MiB a file, {MAX_UNPACKED_BYTES // MIB} MiB in all "
            f"or {MAX_RATIO} times its size. If you trust it, unpack it and give the folder."
        )
    return images


def _is_payload(name: str) -> bool:
    return bool(name) and not name.startswith(".") and not name.endswith((".json", ".xml", ".txt", ".pdf", ".compsig"))


def _too_many() -> BadImage:
    return BadImage(f"The zip has more than {MAX_MEMBERS} members. Unpack it and give the folder.")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text[:255])
