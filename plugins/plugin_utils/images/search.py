"""Finding image files under a directory."""

import os
from collections.abc import Callable, Iterator

from ...module_utils.base.errors import FabricError

MAX_ENTRIES = 200_000
_ENDINGS = (".bin", ".zip", ".mfa2", ".mfa", ".fwpkg", ".pldm")
UPDATER, UPDATER_PROGRAM = "mlnx-fw-updater", "mlxfwmanager_sriov_dis"


def is_image_name(name: str) -> bool:
    """Hidden files are left alone: macOS, rsync and editors keep theirs beside the real ones."""
    return is_updater_name(name) or (name.lower().endswith(_ENDINGS) and not name.startswith("."))


def is_updater_name(name: str) -> bool:
    return name.startswith(UPDATER_PROGRAM) or (name.startswith(UPDATER) and name.lower().endswith((".deb", ".rpm")))


def find_files(
    top: str, is_wanted: Callable[[str], bool], exclude: str, on_error: Callable[[OSError], None]
) -> Iterator[str]:
    """Yield the files whose names are wanted, in order. Links are followed, and each directory is entered once."""
    visited = {os.path.realpath(exclude)}
    entries = 0
    for folder, folders, files in os.walk(top, onerror=on_error, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        entries += len(folders) + len(files)
        if entries > MAX_ENTRIES:
            raise FabricError(f"{top} holds more than {MAX_ENTRIES} files. Name a directory further down.")
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (os.path.join(folder, name) for name in sorted(files) if is_wanted(name))


def shown_path(path: str) -> str:
    """A name that is not UTF-8 must not break a report."""
    return os.fsencode(path).decode(errors="replace")
