"""Finding the image in a .bin file or an MFA2 component, and telling its layout."""

from .binary import BadImage, damaged, take
from .fs2 import read_fs2
from .identity import Identity
from .itoc import read_fs3, read_fs4

_OLD_MAGIC = bytes.fromhex("4d544657 8cdfd000 dead9270 4154beef")
_NEW_MAGIC = bytes.fromhex("4d544657 abcdef00 fade1234 5678dead")
# Where a chip looks for firmware. A download starts at 0; a copy of a flash may start at its second slot.
_STARTS = (0, *(1 << power for power in range(16, 26)))
_OLD_FORMAT_BYTE, _NEW_FORMAT_BYTE = 0x24, 0x10
_FS2, _FS3, _FS4, _FS5 = 0, 3, 1, 2


def _starts(data: bytes) -> list[int]:
    return [start for start in _STARTS if data.startswith((_OLD_MAGIC, _NEW_MAGIC), start)]


def holds_image(data: bytes) -> bool:
    return bool(_starts(data))


def read_image(data: bytes) -> Identity:
    starts = _starts(data)
    if not starts:
        cause = mistaken_download(data) or "The file holds no firmware image."
        raise BadImage(f"{cause} Give a .bin, a .bin.zip or an MFA2 archive of adapter firmware.")
    if len(starts) > 1:
        raise BadImage("The file holds more than one image, so it is not clear which would be burnt. Use a download.")
    if len(data) % 4:
        raise damaged("its size is not a multiple of four")
    start = starts[0]
    header = take(data, start, 0x28, "the header")
    if header.startswith(_NEW_MAGIC):
        layout = header[_NEW_FORMAT_BYTE]
        if layout in (_FS4, _FS5):
            return read_fs4(data, start, needs_device_table=layout == _FS4)
    elif header[_OLD_FORMAT_BYTE] == _FS3:
        return read_fs3(data, start)
    elif header[_OLD_FORMAT_BYTE] == _FS2:
        return read_fs2(data[start:])
    raise BadImage("The image has a layout other than FS2, FS3, FS4 and FS5. A newer collection may read it.")


def read_component(data: bytes) -> Identity:
    """Read an image as MFA2 holds it: with its magic words erased, and without the card's own data."""
    header = take(data, 0, 0x28, "the header of a component")
    if header[_OLD_FORMAT_BYTE] == _FS3:
        return read_fs3(data, 0)
    if header[_NEW_FORMAT_BYTE] in (_FS4, _FS5):
        return read_fs4(data, 0, needs_device_table=False)
    raise BadImage("The component is not firmware that devlink can burn on an adapter. Use the card's .bin image.")


def mistaken_download(data: bytes) -> str | None:
    if not data:
        return "The file is empty."
    if data.startswith(b"version https://git-lfs"):
        return "The file is a Git LFS pointer: run `git lfs pull`."
    if data[:256].lstrip().startswith(b"<"):
        return "The file is a web page, perhaps a login or error page saved by a download."
    return None
