"""Matrix rows for the vendors whose driver is one kernel module: the site's own, and the few that have a source."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...module_utils.model.makers import FAMILIES, MAKERS, Version
from ...module_utils.model.selection import specificity
from ...module_utils.model.versions import numbers
from ..parsing import makers, values
from ..parsing.documents import parse_yaml
from ..parsing.entries import BadValue, Entry, shown
from ..parsing.selectors import Selective, Selector, Undecided, describe
from .matrix import KINDS, Kind

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter


@dataclass(frozen=True)
class CardRow(Selective):
    """Like a Row. It holds under any driver, unless it names the kernel's own or a `driver` version."""

    maker: str
    is_inbox: bool
    driver: str | None
    kind: Kind
    versions: tuple[Version, ...]
    evidence: str
    source: str

    @property
    def vendor(self) -> str:
        return self.maker

    @property
    def release(self) -> str:
        module = MAKERS[self.maker].driver
        return f"{module} {self.driver}" if self.driver else f"the inbox {module}" if self.is_inbox else "any driver"

    def subject(self) -> str:
        return f"{describe(self.selector)} under {self.release}{' (unsupported)' * (self.kind == 'unsupported')}"

    def demand(self) -> tuple[str, frozenset[Version]]:
        return self.kind, frozenset(self.versions)

    def holds_under(self, card: Adapter) -> bool | None:
        """A version stands for all that begin with its numbers. None if the card's driver was not read."""
        loaded = card.get("driver")
        if not (self.is_inbox or self.driver):
            return True
        if not loaded or loaded["in_tree"] is None:
            return None
        if not self.driver:
            return loaded["in_tree"]
        named = numbers(self.driver)
        return numbers(loaded["version"] or "")[: len(named)] == named


def read_site_row(entry: Entry, selector: Selector, vendor: str) -> CardRow:
    stack = entry.get("stack", values.one_of(values.STACKS))
    if stack not in (None, "inbox"):
        raise BadValue(
            f"{stack} does not drive {MAKERS[vendor].title}'s cards. Write stack: inbox, give the version of "
            f"{MAKERS[vendor].driver} as driver, or leave both out for any driver."
        )
    kind = next(kind for kind in KINDS if kind in entry)
    read_versions = values.some(values.words(partial(makers.version, name=vendor)))
    versions = entry.require(kind, lambda value: read_versions(_with_point(value)))
    driver, source = entry.get("driver", _module_version), entry.get("source", values.text, "fabric_matrix")
    return CardRow(selector, vendor, bool(stack), driver, kind, tuple(sorted(versions)), "site", source)


def _with_point(value: Any) -> Any:
    """A spreadsheet takes Intel's 4.60 for a number, and in many languages saves it as 4,6. That is no list."""
    return value.replace(",", ".") if isinstance(value, str) and re.fullmatch(r"[0-9],[0-9]{1,2}", value) else value


def _module_version(value: Any) -> str:
    text = values.text(value)
    if not re.fullmatch(r"[0-9]{1,9}([.-][0-9]{1,9})+", text):
        raise BadValue(f'{shown(value)} is not a driver version. Give what `ethtool -i` shows, like "1.15.4".')
    return text


@cache
def built_in() -> tuple[CardRow, ...]:
    table = parse_yaml(Path(__file__).with_name("card_matrix.yml").read_text("utf-8"))
    rows = []
    for driver, by_family in table["drivers"].items():
        for family, text in by_family.items():
            selector, vendor = {"family": family}, FAMILIES[family].vendor
            versions = (makers.version(text, vendor),)
            rows.append(
                CardRow(selector, vendor, False, driver, "firmware", versions, table["evidence"], table["source"])
            )
    return tuple(rows)


def governing(rows: Sequence[CardRow], card: Adapter, running: object) -> CardRow | None:
    """Return the most specific row for a card under its driver, or raise Undecided.

    A row that rules firmware out counts only against such firmware, and then wins over its equals.
    """
    speaking = (row for row in rows if row.kind != "unsupported" or _rules_out(row, running))
    possible = [row for row in speaking if False not in (row.picks(card), row.holds_under(card))]
    if not possible:
        return None
    best = max(map(_rank, possible))
    first, *rivals = (row for row in possible if _rank(row) == best)
    for row in (first, *rivals):
        if None in (row.picks(card), row.holds_under(card)):
            raise Undecided(f"the row for {row.subject()} may pick this card, but that value is unread")
        if row.kind != "unsupported" and row.demand() != first.demand():
            raise Undecided(f"the rows for {first.subject()} and for {row.subject()} both pick this card, and disagree")
    return first


def _rules_out(row: CardRow, running: object) -> bool:
    return isinstance(running, Version) and running <= row.versions[-1]


def _rank(row: CardRow) -> tuple[object, ...]:
    return specificity(row.selector), len(numbers(row.driver or "")), row.is_inbox, row.kind == "unsupported"
