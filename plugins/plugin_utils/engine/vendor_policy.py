"""Refusing a policy for cards that fabric_vendors leaves out, since it would pass without a look at them."""

from __future__ import annotations

from collections.abc import Iterator

from ..model import vendors
from ..model.policy import Policy
from ..model.variables import PREFIX
from ..parsing.selectors import Selective, describe
from ..resources.registry import RESOURCES


def problems(policy: Policy) -> list[str]:
    return [
        f"{subject} is for {vendors.named(vendor).title}'s cards, and fabric_vendors leaves those out. "
        f"Set fabric_vendors: [{', '.join((*policy.vendors, vendor))}], or remove it."
        for subject, vendor in dict.fromkeys(_subjects(policy))
        if vendor and vendor not in policy.vendors
    ]


def _subjects(policy: Policy) -> Iterator[tuple[str, str | None]]:
    demands = {**policy.wanted, "matrix": (*policy.matrix, *policy.card_matrix)}
    for name, wanted in demands.items():
        for entry in wanted if isinstance(wanted, tuple) else ():
            if isinstance(entry, Selective):
                yield f"{PREFIX}{name}: the entry for {describe(entry.selector)}", entry.vendor
    yield from ((PREFIX + one.name, one.vendor) for one in RESOURCES if one.name in policy.wanted)
