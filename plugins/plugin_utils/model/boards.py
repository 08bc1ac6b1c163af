"""The cards of a set of hosts, grouped by the model of their board."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...module_utils.model import families
from ...module_utils.model.selection import has_wildcard
from ..parsing.ranges import fold
from ..parsing.text import counted
from . import vendors
from .context import HostContext

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter


_PLAIN_PSID = re.compile(r"[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Board:
    """`cards` are pairs of a host's name and one of its adapters."""

    selector: dict[str, str]
    cards: list[tuple[str, Adapter]]

    @property
    def label(self) -> str:
        """A board or a family says enough without its vendor."""
        return ", ".join(value for key, value in self.selector.items() if key != "vendor" or len(self.selector) == 1)

    @property
    def owned(self) -> list[tuple[str, Adapter]]:
        """Without the VFs that a guest sees as its cards."""
        return [(host, card) for host, card in self.cards if not card["virtual"]]

    def __str__(self) -> str:
        card = self.cards[0][1]
        model = " ".join(filter(None, (families.title(card["family"]), card["part_number"])))
        return f"{model}, {counted(len(self.cards), 'card')} on {fold((host for host, _card in self.cards), 60)}"


def of(contexts: Sequence[HostContext]) -> list[Board]:
    by_vendor: dict[vendors.Traits, list[tuple[str, Adapter]]] = defaultdict(list)
    for context in contexts:
        for card in (card for card in context.adapters if not card["recovery"]):
            by_vendor[vendors.of(card)].append((context.name, card))
    ordered = sorted(by_vendor, key=lambda traits: (not traits.has_psid, traits.name))
    return [board for traits in ordered for board in _of_vendor(traits, by_vendor[traits])]


def _of_vendor(traits: vendors.Traits, cards: list[tuple[str, Adapter]]) -> list[Board]:
    """Group by board. An entry by board is undecided for a card that shows none, so one such card means by family."""
    ids = [vendors.board(card) or "" for _host, card in cards]
    by_board = all(_PLAIN_PSID.fullmatch(one) if traits.has_psid else one and not has_wildcard(one) for one in ids)
    groups: dict[str, list[tuple[str, Adapter]]] = defaultdict(list)
    for host, card in cards:
        if value := vendors.board(card) if by_board else card["family"]:
            groups[value].append((host, card))
    key = "family" if not by_board else "psid" if traits.has_psid else "board_id"
    vendor = {} if traits.has_psid else {"vendor": traits.name}
    return [Board({**vendor, key: value}, groups[value]) for value in sorted(groups)]
