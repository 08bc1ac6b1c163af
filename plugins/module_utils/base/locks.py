"""One lock per card. A change holds it alone, and reads share it: a query can cancel a burn.

The lock is a file, which the first change after a boot creates. A reader creates nothing, so where it cannot open that
file it locks the card's folder in sysfs. A change holds both. The kernel frees a lock with its last holder.
"""

import contextlib
import fcntl
import os
import time
from typing import Iterable, Iterator, List, Optional

from .errors import FabricError
from .journal import RUNTIME_DIR
from .read_locks import FOLDER, TAKEN, places, share, try_lock

BUSY = "Another run is burning or changing this card. Run again when it has finished."
_DEVLINK_FLASH = f"{RUNTIME_DIR}/devlink-flash.lock"
_READER_SECONDS = 300.0
_POLL_SECONDS = 0.05


def take(functions: Iterable[str], wait: bool, check_mode: bool) -> Optional[List[int]]:
    """Lock each slot of a card, and return the descriptors. None if another changes it and we are not to wait."""
    held: List[int] = []
    with contextlib.ExitStack() as undo:
        undo.callback(release, held)
        for slot in sorted({address.rpartition(".")[0] for address in functions}):
            if not (_read if check_mode else _own)(slot, wait, held):
                return None
            TAKEN.update({descriptor: slot for descriptor in held if descriptor not in TAKEN})
        undo.pop_all()
    return held


def release(descriptors: Iterable[int]) -> None:
    """Close, never unlock: a worker that shares the lock keeps it."""
    for descriptor in descriptors:
        TAKEN.pop(descriptor, None)
        os.close(descriptor)


def await_changes() -> None:
    """Return when the changes that are under way on this host have ended."""
    with contextlib.suppress(OSError):  # no folder, no change
        for slot in os.listdir(FOLDER):
            release(take([f"{slot}.0"], wait=True, check_mode=True) or [])


@contextlib.contextmanager
def devlink_flash() -> Iterator[int]:
    """Wait for a turn. A devlink from before August 2022 exits when it hears of another card's flash."""
    try:
        descriptor = os.open(_DEVLINK_FLASH, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise FabricError(f"Cannot lock {_DEVLINK_FLASH}: {error.strerror}. Fix that, and run again.") from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)


def _read(slot: str, wait: bool, held: List[int]) -> bool:
    if share(slot, held):
        return True
    if wait:
        fcntl.flock(held[-1], fcntl.LOCK_SH)
    return wait


def _own(slot: str, wait: bool, held: List[int]) -> bool:
    path, folder = places(slot)
    try:
        os.makedirs(FOLDER, exist_ok=True)
        held.append(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError as error:
        raise FabricError(f"Cannot lock {path}: {error.strerror}. Changing a card needs root: use become.") from None
    while not wait and not try_lock(held[-1], fcntl.LOCK_EX):  # readers are always waited for
        if not try_lock(held[-1], fcntl.LOCK_SH):
            return False
        fcntl.flock(held[-1], fcntl.LOCK_UN)
        time.sleep(_POLL_SECONDS)
    fcntl.flock(held[-1], fcntl.LOCK_EX)
    with contextlib.suppress(FileNotFoundError):  # the card has left the bus
        held.append(os.open(folder, os.O_RDONLY))
    deadline = time.monotonic() + _READER_SECONDS  # any user can lock the folder
    while not try_lock(held[-1], fcntl.LOCK_EX):
        if time.monotonic() > deadline:
            raise FabricError(
                f"A process keeps {folder} locked. Find it with lslocks, and run again once it has ended."
            )
        time.sleep(_POLL_SECONDS)
    return True
