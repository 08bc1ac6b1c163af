"""The rows of the compatibility matrix, built in or the site's own."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

from ...module_utils.model.selection import DEFAULT_VENDOR, SELECTOR_KEYS
from ...module_utils.model.versions import Driver, Firmware
from ..parsing import values
from ..parsing.entries import BadValue, Entry, at, shown
from ..parsing.selectors import Selective, Selector, read_selector, vendor_of_version
from .releases import Releases

if TYPE_CHECKING:
    from .card_matrix import CardRow


@dataclass(frozen=True)
class Evidence:
    """How a pairing is known. Only what binds can make an error."""

    phrase: str
    binds: bool
    inferred: bool = False


EVIDENCE = {
    "site": Evidence("the site's matrix", binds=True),
    "vendor-package": Evidence("the driver's own firmware package", binds=True),
    "vendor-table": Evidence("the vendor's support table", binds=True),
    "vendor-map": Evidence("the vendor's driver-to-firmware map", binds=True),
    "vendor-table-copy": Evidence("a second-hand copy of the vendor's support table", binds=True),
    "vendor-statement": Evidence("the vendor's support", binds=True),
    "vendor-tested": Evidence("a test by the vendor", binds=False),
    "vendor-component-list": Evidence("a component list of the vendor", binds=False),
    "dpdk-tested": Evidence("a test by the DPDK project", binds=False),
    "vendor-tool-table": Evidence("the table of the vendor's firmware tools", binds=False, inferred=True),
    "neighbouring-line": Evidence("the vendor's table for a line nearby", binds=False, inferred=True),
}
Kind = Literal["firmware", "minimum", "unsupported"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SITE_KEYS = ("stack", "driver", *SELECTOR_KEYS, *KINDS, "source", "note")
_BUILT_IN_KEYS = ("driver", "doca", "evidence", *KINDS, "any_family", "boards", "source")
_SITE_EXAMPLE = '{driver: "24.10-3.2.5", family: connectx6dx, firmware: "22.43.8002"}'


@dataclass(frozen=True)
class Row(Selective):
    """Firmware for the cards that the selector picks, under some drivers.

    `kind` firmware pairs these versions; minimum allows anything from them on; unsupported rules them and older out.
    A row for any family has major 0, and speaks only of cards that are already on its branch.
    """

    stack: str | None
    drivers: tuple[Driver, ...]
    exact: bool
    kind: Kind
    versions: tuple[Firmware, ...]
    evidence: str
    source: str
    release: str

    @property
    def vendor(self) -> str:
        return DEFAULT_VENDOR

    def by_major(self) -> list[Row]:
        """Split a row that lists firmware for several families, whose branches must not stand in for one another."""
        majors = dict.fromkeys(version.major for version in self.versions)
        return [replace(self, versions=tuple(one for one in self.versions if one.major == major)) for major in majors]

    def demand(self) -> tuple[str, frozenset[Firmware]]:
        return self.kind, frozenset(self.versions)


def read_site_row(value: Any, releases: Releases) -> Row | CardRow:
    entry = Entry(value, SITE_KEYS, _SITE_EXAMPLE)
    entry.at_least_one(*KINDS)
    entry.at_most_one(*KINDS)
    selector, kind = read_selector(entry), next(kind for kind in KINDS if kind in entry)
    vendor = entry.require(kind, values.some(values.words(partial(vendor_of_version, selector))))[0]
    if vendor != DEFAULT_VENDOR:
        from . import card_matrix

        return card_matrix.read_site_row(entry, selector, vendor)
    entry.at_least_one("driver", "stack")
    stack = entry.get("stack", values.one_of(values.STACKS))
    if stack == "inbox" and "driver" in entry:
        raise BadValue("an inbox driver has no version of its own. Remove driver, or name a vendor stack.")
    drivers = entry.get("driver", partial(releases.read_drivers, stack=stack), ())
    versions = values.some(values.words(partial(values.firmware, of_family=selector.get("family"))))
    return Row(
        selector=selector,
        stack=stack,
        drivers=drivers,
        exact=True,
        kind=kind,
        versions=entry.require(kind, versions),
        evidence="site",
        source=entry.get("source", values.text, "fabric_matrix"),
        release=str(drivers[0]) if drivers else f"the {stack} driver",
    )


def read_built_in_rows(value: Any, releases: Releases) -> list[Row]:
    entry = Entry(value, _BUILT_IN_KEYS, "the entries of the built-in matrix.yml")
    entry.at_least_one("driver", "doca")
    entry.at_least_one(*KINDS, "any_family", "boards")
    evidence = entry.require("evidence", values.one_of([name for name in EVIDENCE if name != "site"]))
    source = entry.require("source", values.text)
    cells = [(kind, *cell) for kind in KINDS for cell in entry.get(kind, _by_family, [])]
    cells += [("firmware", {}, (version,)) for version in entry.get("any_family", values.several(_branch), ())]
    cells += [("firmware", *cell) for cell in entry.get("boards", _by_psid, [])]
    holders: list[tuple[str | None, tuple[Driver, ...], bool, str]] = [
        (None, (driver,), True, str(driver)) for driver in entry.get("driver", values.several(values.driver), ())
    ]
    holders += [
        ("doca", releases.in_doca(doca), releases.is_pinned_down(doca), f"DOCA {doca}")
        for doca in entry.get("doca", values.several(values.text), ())
    ]
    return [
        Row(selector, stack, drivers, exact, kind, versions, evidence, source, release)
        for stack, drivers, exact, release in holders
        for kind, selector, versions in cells
    ]


def _by_family(value: Any) -> list[tuple[Selector, tuple[Firmware, ...]]]:
    if not isinstance(value, dict):
        raise BadValue('it is not a mapping. Write it like {connectx5: "16.35.4030"}.')
    cells = []
    for name, versions in value.items():
        with at(name):
            family = values.family(name)
            read = values.some(values.several(partial(values.firmware, of_family=family)))
            cells.append(({"family": family}, read(versions)))
    return cells


def _by_psid(value: Any) -> list[tuple[Selector, tuple[Firmware, ...]]]:
    if not isinstance(value, dict):
        raise BadValue('it is not a mapping. Write it like {MT_0000000008: "16.35.4030"}.')
    cells = []
    for psid, versions in value.items():
        with at(psid):
            cells.append(({"psid": psid.upper()}, values.some(values.several(values.firmware))(versions)))
    return cells


def _branch(value: Any) -> Firmware:
    match = re.fullmatch(r"xx\.([0-9]{2})\.([0-9x]{4})", values.text(value))
    if not match:
        raise BadValue(f'{shown(value)} is not a version with an open major. Write it like "xx.35.3006".')
    return Firmware(0, int(match[1]), int(match[2].replace("x", "0")))
