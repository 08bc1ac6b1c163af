"""The FS2 layout of ConnectX-3, after NVIDIA's mlxfwops/lib/fs2_ops.cpp."""

from .binary import MIB, damaged, take, unseal, words
from .identity import Identity, decode_psid, decode_version

_INFO_POINTER = 0x2C
_SECTION_HEADER_BYTES = 16
_VERSION, _PSID, _END = 1, 4, 0xFF


def read_fs2(image: bytes) -> Identity:
    """Read an image that starts at the first byte."""
    header = take(image, _INFO_POINTER, 8, "the header")
    pointer, image_size = words(header)
    if sum(header[:4]) % 256:
        raise damaged("the pointer to the image information has a wrong checksum")
    if image_size > len(image):
        raise damaged(f"it has {len(image)} of its {image_size} bytes")
    tags = _tags(_section_body(image, pointer & 0xFFFFFF))
    return Identity(decode_psid(tags.get(_PSID, b"")[:16]), decode_version(tags.get(_VERSION, b"")))


def _section_body(image: bytes, body_address: int) -> bytes:
    what = "the image information"
    address = body_address - _SECTION_HEADER_BYTES
    size = 4 * words(take(image, address, _SECTION_HEADER_BYTES, what))[1]
    if size > MIB:
        raise damaged(f"{what} claims {size} bytes")
    return unseal(take(image, address, _SECTION_HEADER_BYTES + size + 4, what), what)[_SECTION_HEADER_BYTES:]


def _tags(body: bytes) -> dict[int, bytes]:
    what = "a tag of the image information"
    tags: dict[int, bytes] = {}
    position = 0
    while _END not in tags:
        tag, size = divmod(words(take(body, position, 4, what))[0], 1 << 24)
        tags[tag] = take(body, position + 4, size, what)
        position += 4 + size // 4 * 4
    return tags
