"""The part of /sys and /proc that can be told from a sos report."""

from __future__ import annotations

import posixpath
from collections import defaultdict

# Above these, a listing would pass off the little that is known as all there is.
_NEVER_LISTED = ("/", "/sys", "/sys/bus", "/sys/bus/pci", "/sys/class", "/sys/kernel", "/proc", "/etc", "/run")


class Tree:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.links: dict[str, str] = {}
        self.folders: dict[str, set[str]] = defaultdict(set)

    def enter(self, path: str) -> None:
        folder, name = posixpath.split(path)
        if folder not in _NEVER_LISTED:
            self.folders[folder].add(name)
            self.enter(folder)

    def put(self, folder: str, **values: object) -> None:
        """Make a file of each value that is known."""
        for name, value in values.items():
            if value is not None:
                self.files[f"{folder}/{name}"] = value if isinstance(value, bytes) else str(value).encode()
                self.enter(f"{folder}/{name}")

    def link(self, folder: str, **targets: str | None) -> None:
        for name, target in targets.items():
            if target:
                self.links[f"{folder}/{name}"] = target
                self.enter(f"{folder}/{name}")
