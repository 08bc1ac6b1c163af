"""What a report says of the cards that went unjudged."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..model import unjudged
from ..model.policy import DEFAULT_VENDORS
from ..parsing.ranges import fold
from .folding import naming

if TYPE_CHECKING:
    from ..model.report import HostEntry


def sentences(hosts: Mapping[str, HostEntry]) -> list[str]:
    places: dict[tuple[str, str], dict[str, None]] = {}
    for name, host in hosts.items():
        for other in filter(unjudged.is_a_card, host["facts"]["other_devices"] if host["facts"] else ()):
            remedy = unjudged.remedy(other, host.get("vendors", DEFAULT_VENDORS))
            places.setdefault((unjudged.cards(other), remedy), {})[name] = None
    return [
        naming(names, f"Not judged: {cards} on {fold(names, 60)}. {remedy}")
        for (cards, remedy), names in places.items()
    ]
