"""fabric_driver."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from ...module_utils.versions import Driver
from ..knowledge.releases import Releases
from ..reading import values
from ..reading.entries import BadValue, Entry


@dataclass(frozen=True)
class DriverPolicy:
    """`versions` are the builds that count as the pinned release: a DOCA release can have several."""

    stack: str | None
    versions: tuple[Driver, ...]
    minimum: Driver | None

    def __str__(self) -> str:
        version = " or ".join(map(str, self.versions)) or (f"{self.minimum} or later" if self.minimum else "")
        return f"{self.stack or 'a vendor driver'} {version}".strip()


def read_driver(value: Any, releases: Releases) -> DriverPolicy:
    entry = Entry(value, ("stack", "version", "minimum"), '{stack: doca, minimum: "24.10-3.2.5"}')
    entry.at_least_one("stack", "version", "minimum")
    entry.at_most_one("version", "minimum")
    stack = entry.get("stack", values.one_of(values.STACKS))
    if stack == "inbox" and ("version" in entry or "minimum" in entry):
        raise BadValue("an inbox driver has no version of its own. Remove it, and judge the kernel in fabric_rules.")
    read = partial(releases.read_drivers, stack=stack)
    return DriverPolicy(stack, entry.get("version", read, ()), min(entry.get("minimum", read, ()), default=None))
