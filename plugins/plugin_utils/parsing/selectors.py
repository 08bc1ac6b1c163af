"""The selector keys of an entry, and the choice of the entry that governs a card."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from ...module_utils.base.errors import FabricError
from ...module_utils.model import families
from ...module_utils.model.selection import DEFAULT_VENDOR, SELECTOR_KEYS, has_wildcard, selects, specificity, vendor_of
from . import values
from .entries import BadValue, Entry, shown

if TYPE_CHECKING:
    from ...module_utils.model.facts import Nic, Pf

Selector = dict[str, str]
_LINK_LAYERS = {"ib": "infiniband", "eth": "ethernet", "roce": "ethernet"}
_FORMS = {"part_number": r"(?i)(MCX|MCB|MBF|900-)\d.*", "psid": r"(?i:mt_.*)|[A-Z]{2,3}_?(\d{10,}|\d*\*)"}


@dataclass(frozen=True)
class Selective:
    """A policy entry that picks cards."""

    selector: Selector

    @property
    def vendor(self) -> str | None:
        """The one vendor whose cards the entry can govern, by its selector or by what it asks for."""
        return vendor_named(self.selector)

    def picks(self, card: Nic, pf: Pf | None = None) -> bool | None:
        """None if that hangs on an unread value."""
        return selects(self.selector, card, pf) if self.vendor in (None, vendor_of(card)) else False


Chosen = TypeVar("Chosen", bound=Selective)


class Undecided(FabricError):
    """The policy does not say, or the facts do not show, which entry governs a card."""


def read_selector(entry: Entry) -> Selector:
    readers = {
        "device": values.device,
        "psid": _psid,
        "board_id": lambda value: values.text(value).upper(),
        "part_number": lambda value: values.text(value).upper(),
        "family": values.any_family,
        "vendor": values.vendor,
        "link_layer": _link_layer,
    }
    selector = {key: entry.require(key, readers[key]) for key in SELECTOR_KEYS if key in entry}
    implied = _implied_vendors(selector)
    if len(set(implied.values())) > 1:
        remedy = "Only NVIDIA's cards have a PSID: use board_id." if "psid" in implied else "Correct one of them."
        raise BadValue(f"no card has {describe({key: selector[key] for key in implied})}. {remedy}")
    return selector


def _implied_vendors(selector: Selector) -> dict[str, str]:
    implied = {"psid": DEFAULT_VENDOR, "family": DEFAULT_VENDOR, "vendor": selector.get("vendor", "")}
    if "family" in selector and selector["family"] not in families.FAMILIES:
        from ...module_utils.model import makers

        implied["family"] = makers.FAMILIES[selector["family"]].vendor
    return {key: vendor for key, vendor in implied.items() if key in selector}


def vendor_named(selector: Selector) -> str | None:
    return next(iter(_implied_vendors(selector).values()), None)


def names_one_board(selector: Selector) -> bool:
    return "board_id" in selector and not has_wildcard(selector["board_id"])


def vendor_of_version(selector: Selector, version: Any) -> str:
    """Say by whose numbering an entry's version is read.

    Only an entry for certain cards may leave that to the version. Elsewhere it would make a slip in one of NVIDIA's
    versions an entry for other cards.
    """
    named = vendor_named(selector)
    if named or (isinstance(version, str) and (version.count(".") == 2 or "." not in version)):
        return named or DEFAULT_VENDOR
    from . import makers

    meant = makers.vendor_numbering(version)
    if meant and selector.keys().isdisjoint(("device", "board_id", "part_number")):
        raise BadValue(
            f'{shown(version)} is not a firmware version. Give all three numbers in quotes: "16.35.8002". '
            f"If the entry is for another vendor's cards, add vendor: {meant}."
        )
    return meant or DEFAULT_VENDOR


def read_exclusion(value: Any) -> Selector:
    if not isinstance(value, dict):
        meant = isinstance(value, str) and _key_meant(value.strip())
        if meant:  # taken for a device it would pick nothing, and the card would be flashed
            raise BadValue(
                f"{shown(value)} looks like a {meant}, and a bare word is a device. "
                f'Write {{{meant}: "{value}"}}, or {{device: "{value}"}} if an interface has that name.'
            )
        return {"device": values.device(value)}
    entry = Entry(value, SELECTOR_KEYS, '"0000:05:00.0" or {psid: MT_0000000008}')
    entry.at_least_one(*SELECTOR_KEYS)
    return read_selector(entry)


def _key_meant(word: str) -> str | None:
    from ...module_utils.model import makers

    if families.by_name(word) or makers.family_by_name(word):
        return "family"
    if word.lower() in makers.NAMES:
        return "vendor"
    if word.lower() in (*_LINK_LAYERS, *_LINK_LAYERS.values()):
        return "link_layer"
    return next((key for key, form in _FORMS.items() if re.fullmatch(form, word)), None)


def _psid(value: Any) -> str:
    psid = values.text(value).upper()
    if not re.fullmatch(r"[\w*?\[\]!.-]+", psid, re.ASCII):
        raise BadValue(f"{shown(value)} is not a PSID. Give one, like MT_0000000008, without blanks or commas.")
    return psid


def _link_layer(value: Any) -> str:
    return values.one_of(("infiniband", "ethernet"))(_LINK_LAYERS.get(str(value).lower(), value))


def describe(selector: Selector) -> str:
    return ", ".join(f"{key} {value}" for key, value in selector.items()) or "every card"


def choose(entries: Iterable[Chosen], adapter: Nic, pf: Pf | None = None) -> Chosen | None:
    """Return the most specific entry that picks the card, or raise Undecided."""
    verdicts = [(entry, entry.picks(adapter, pf)) for entry in entries]
    possible = [(entry, verdict) for entry, verdict in verdicts if verdict is not False]
    if not possible:
        return None
    leaders = possible
    if len(possible) > 1:
        best = max(specificity(entry.selector) for entry, _verdict in possible)
        leaders = [(entry, verdict) for entry, verdict in possible if specificity(entry.selector) == best]
    winner = leaders[0][0]
    for entry, verdict in leaders:
        if verdict is None:
            raise Undecided(f"the entry for {describe(entry.selector)} may pick this card, but that value is unread")
        if entry is not winner and replace(entry, selector=winner.selector) != winner:
            raise Undecided(
                f"the entries for {describe(winner.selector)} and for {describe(entry.selector)} "
                "both pick this card, and disagree"
            )
    return winner
