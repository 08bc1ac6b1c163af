"""The entries of fabric_sriov."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ....module_utils.base.errors import Refused
from ....module_utils.model.selection import SELECTOR_KEYS
from ....module_utils.resources.sriov import identity, wanted
from ....module_utils.resources.sriov.wanted import Wanted
from ...model.policy import Policy
from ...model.variables import policy_list
from ...parsing import values
from ...parsing.entries import BadValue, Entry
from ...parsing.selectors import Selective, read_selector

VARIABLE = policy_list("fabric_sriov", "The [VFs](sriov.md) that PFs should have, with their MACs or GUIDs")
_EXAMPLE = '{device: "0000:af:00.0", vfs: 4, identity: auto}'
_RANGE_EXAMPLE = '{first: "02:10:00:00:00:00", host: 17}'


@dataclass(frozen=True)
class Range:
    """One host's share of a site's addresses: a block for each of its PFs."""

    start: str
    pfs_per_host: int
    vfs_per_pf: int

    def block(self, number: int) -> str:
        return identity.after(self.start, number * self.vfs_per_pf)

    def block_of(self, addresses: Sequence[str]) -> int | None:
        """Return the block in which the first of these addresses lies that is in any."""
        distances = (identity.number(one) - identity.number(self.start) for one in addresses)
        blocks = (distance // self.vfs_per_pf for distance in distances)
        return next((block for block in blocks if 0 <= block < self.pfs_per_host), None)


@dataclass(frozen=True)
class SriovEntry(Selective):
    wanted: Wanted
    range: Range | None = None

    @property
    def vfs(self) -> int | None:
        return self.wanted.vfs

    @property
    def takes_any_nic(self) -> bool:
        """Another vendor's card is known by its device alone."""
        return set(self.selector) == {"device"}


@contextmanager
def _as_bad_value() -> Iterator[None]:
    try:
        yield
    except Refused as problem:
        raise BadValue(str(problem)) from None


class SriovEntries(tuple[SriovEntry, ...]):
    """fabric_sriov."""


def entries(policy: Policy) -> tuple[SriovEntry, ...]:
    return policy.of(SriovEntries) or ()


def read_sriov(value: Any) -> SriovEntry:
    entry = Entry(value, (*SELECTOR_KEYS, *wanted.OPTIONS), _EXAMPLE)
    entry.at_least_one(*wanted.OPTIONS)
    options = dict(value)
    site_range = entry.require("identity", _read_range) if isinstance(options.get("identity"), dict) else None
    with _as_bad_value():
        read = wanted.read({**options, "identity": None} if site_range else options)
    if site_range and (read.vfs is None or read.vfs > site_range.vfs_per_pf):
        raise BadValue(f"a range needs vfs, of at most its vfs_per_pf ({site_range.vfs_per_pf}). Set one or the other.")
    return SriovEntry(read_selector(entry), read, site_range)


def _read_range(value: Any) -> Range:
    entry = Entry(value, ("first", "last", "host", "pfs_per_host", "vfs_per_pf"), _RANGE_EXAMPLE)
    first = entry.require("first", _address)
    pfs, vfs = entry.get("pfs_per_host", values.count, 8), entry.get("vfs_per_pf", values.count, 64)
    if not pfs * vfs:
        raise BadValue("a range with no PFs or no VFs is empty. Give 1 or more.")
    skipped = entry.get("host", values.count, 0) * pfs * vfs
    with _as_bad_value():
        wanted.check_range(first, skipped + pfs * vfs)
    last, needed = entry.get("last", _address), identity.after(first, skipped + pfs * vfs - 1)
    if last and (len(last) != len(first) or last < needed):
        raise BadValue(
            f"this host's share ends at {needed}, beyond last ({last}). Widen the range, or shrink the shares."
        )
    return Range(identity.after(first, skipped), pfs, vfs)


def _address(value: Any) -> str:
    with _as_bad_value():
        return wanted.address(value)
