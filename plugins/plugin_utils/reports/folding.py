"""Equal findings and steps, folded over the hosts that have them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from ...module_utils.machine import Data
from ..findings import SEVERITIES


@dataclass
class Fold:
    """`items` are the distinct findings or steps, worst first. `places` are the hosts and devices that have them."""

    items: list[Data] = field(default_factory=list)
    places: set[tuple[str, str | None]] = field(default_factory=set)

    @property
    def first(self) -> Data:
        return self.items[0]

    @property
    def hosts(self) -> list[str]:
        return sorted({host for host, _device in self.places})

    @property
    def devices(self) -> list[str]:
        return sorted({device for _host, device in self.places if device})


def _fold(pairs: Iterable[tuple[str, Data]], key: Callable[[Data], Hashable]) -> list[Fold]:
    folds: dict[Hashable, Fold] = {}
    for host, item in pairs:
        fold = folds.setdefault(key(item), Fold())
        fold.places.add((host, item.get("device")))
        if all(item.get("advisory") != known.get("advisory") for known in fold.items):
            fold.items.append(item)
    return list(folds.values())


def _finding_key(found: Data) -> Hashable:
    # One flash cures all of a card's bulletins, so people read them as one finding.
    if found["rule"] == "firmware-vulnerable":
        return found["rule"], found["actual"], found["remedy"], found["waiver"]
    return found["rule"], found["severity"], found["message"], found["remedy"], found["waiver"]


def findings(hosts: Mapping[str, Data]) -> list[Fold]:
    """Fold all findings: the worst first, then the most widespread, and the waived last."""
    folds = _fold(((name, found) for name, host in hosts.items() for found in host["findings"]), _finding_key)
    for fold in folds:
        fold.items.reverse()  # the newest bulletin leads
        fold.items.sort(key=lambda found: SEVERITIES.index(found["severity"]))

    def rank(fold: Fold) -> tuple[bool, int, bool, int, str]:
        found = fold.first
        return (
            found["waived"],
            SEVERITIES.index(found["severity"]),
            not found["unknown"],
            -len(fold.hosts),
            found["rule"],
        )

    return sorted(folds, key=rank)


def steps(hosts: Mapping[str, Data], part: str) -> list[Fold]:
    """Fold the steps in one part of each host's entry: plan, pending or changes."""
    pairs = ((name, step) for name, host in hosts.items() for step in host[part])
    keys = ("action", "from", "to", "activation", "blocked", "note", "image")
    folds = _fold(pairs, lambda step: tuple(step.get(key) for key in keys))
    return sorted(folds, key=lambda fold: bool(fold.first["blocked"]))
