"""The controller's image cache: files under their SHA-256, and notes on files already read.

Every entry is one file, replaced atomically, so runs share the cache without a lock. Any of it may be deleted.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...module_utils.base.errors import FabricError
from ...module_utils.base.files import replace_file

# Raise this when the readers would judge a file differently, or the notes change shape.
_NOTES_FORMAT = 3


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def stamp(path: str) -> list[int] | None:
    """What changes when a file does. Images of a family are equally long, and `cp -p` keeps mtime, hence ctime."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class Cache:
    def __init__(self, folder: str, notes: str = "notes") -> None:
        self.folder = os.path.abspath(os.path.expanduser(folder))
        self._notes = os.path.join(self.folder, f"{notes}-{_NOTES_FORMAT}")

    def path_of(self, digest: str) -> str:
        return os.path.join(self.folder, "files", digest)

    def store(self, data: bytes) -> str:
        path = self.path_of(sha256(data))
        with contextlib.suppress(OSError):
            if os.path.getsize(path) == len(data) and Path(path).read_bytes() == data:
                return path  # rewriting it would outdate the notes that name it
        replace_file(path, data, mode=0o600)
        return path

    def remember(self, path: str, stamp_before_reading: list[int] | None, extracted: Iterable[str], note: Any) -> None:
        stamps = {other: stamp(other) for other in extracted} | {path: stamp_before_reading}
        body = json.dumps({"stamps": stamps, "note": note}).encode()
        with contextlib.suppress(FabricError):  # without notes the next run is slower, and no less right
            replace_file(self._note_path(path), sha256(body).encode() + b"\n" + body, mode=0o600, durable=False)

    def recall(self, path: str) -> Any:
        """Return the note on a file, or None if it is damaged, or the file or one extracted from it changed."""
        try:
            digest, _newline, body = Path(self._note_path(path)).read_bytes().partition(b"\n")
        except OSError:
            return None
        if digest != sha256(body).encode():
            return None
        record = json.loads(body)
        unchanged = all(known and stamp(other) == known for other, known in record["stamps"].items())
        return record["note"] if unchanged else None

    def _note_path(self, path: str) -> str:
        # The notes name extracted files by full path, so those of a cache that was copied elsewhere must not match.
        return os.path.join(self._notes, sha256(os.fsencode(f"{self.folder}\0{path}")))
