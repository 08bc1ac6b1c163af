"""The host that differs: among like hosts, the few whose value is not that of most."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ...module_utils.model import families
from ...module_utils.model.versions import numbers
from ..model import vendors
from ..model.findings import Finding
from ..model.peers import USUAL
from . import rules
from .peer_values import FIRMWARE, MTU, VALUES, Compared, Host, Reading, Value

if TYPE_CHECKING:
    from ..model.report import HostEntry, PeerComparison

RULES = ("firmware-skew", "peer-outlier")
BANDWIDTH = "The bandwidth is"
_MOST_VALUES_LISTED = 8
_BY_DESIGN = "If it is meant to differ, say so in fabric_peers."


class Holder(NamedTuple):
    name: str
    entry: HostEntry
    reading: Reading


def check(hosts: Mapping[str, HostEntry]) -> Iterator[tuple[str, Finding]]:
    """Yield findings with their hosts. The time is linear in the number of hosts."""
    seen = [(name, entry, Host(entry, entry["facts"])) for name, entry in hosts.items() if entry["facts"]]
    for compared in VALUES:
        # Equal readings are kept together, so a card's hundreds of settings are counted once for all that share them.
        places: dict[Hashable, dict[tuple[tuple[str, Value | None], ...], list[Holder]]]
        places = defaultdict(lambda: defaultdict(list))
        for name, entry, host in seen:
            policy = entry.get("peers", USUAL)
            for reading in compared.read(host) if host.cards and compared.name not in policy["ignore"] else ():
                alike = places[policy["group"], reading.place][tuple(reading.values.items())]
                alike.append(Holder(name, entry, reading._replace(values={})))
        for variants in places.values():
            subjects: dict[str, dict[Value, list[list[Holder]]]] = defaultdict(lambda: defaultdict(list))
            for values, holders in variants.items() if len(variants) > 1 else ():
                for subject, value in values:
                    if value is not None:
                        subjects[subject][value].append(holders)
            for subject, spread in subjects.items():
                if len(spread) > 1:
                    joined = {value: [one for part in parts for one in part] for value, parts in spread.items()}
                    yield from Spread(compared, subject, joined).findings()
    yield from ((name, found) for name, entry in hosts.items() for found in _bandwidth(entry))


def _bandwidth(entry: HostEntry) -> Iterator[Finding]:
    """The traffic test has compared the figures itself, since it alone can tell which side of a pair is slow."""
    for port in entry.get("traffic", ()):
        if (peers := port.get("peers")) and peers["far_below"]:
            own, usual = f"{port['gbps'] or 0:.0f} Gb/s", f"{peers['gbps']:.0f} Gb/s"
            found = rules.PEER_OUTLIER.finding(
                port["device"],
                f"{BANDWIDTH} {own} here, and {usual} on most ports of {port.get('rate') or 0:g} Gb/s.",
                f"Check its PCIe link, MTU and error counters, and that nothing else was using it. {_BY_DESIGN}",
                expected=usual,
                actual=own,
            )
            comparison: PeerComparison = {
                "name": "bandwidth",
                "subject": "bandwidth",
                "port": port["port"],
                "own": own,
                "usual": usual,
                "total": peers["ports"],
                "counts": [],
            }
            yield replace(found, peers=comparison)


def _size(value: Value) -> tuple[float, ...]:
    return numbers(value) if isinstance(value, str) else (value,)


def _groups(holder: Holder) -> set[str]:
    return set(holder.entry["groups"]) - {"all", "ungrouped"}


class Spread:
    """Who has which value of one subject, in one place."""

    def __init__(self, compared: Compared, subject: str, holders: Mapping[Value, list[Holder]]) -> None:
        self._compared, self._subject, self._holders = compared, subject, holders
        self._ranked = sorted(holders, key=lambda value: (len(holders[value]), _size(value), str(value)), reverse=True)
        self._usual = self._ranked[0]

    def findings(self) -> Iterator[tuple[str, Finding]]:
        odd = [(value, holder) for value in self._ranked[1:] for holder in self._holders[value]]
        if self._compared is FIRMWARE:  # one board needs one version, whatever its host is for
            yield from ((holder.name, self._skew(value, holder)) for value, holder in odd)
            return
        odd = [(value, holder) for value, holder in odd if not self._has_another_role(holder)]
        for value, holder in odd:
            if self._are_few(len(odd), holder.entry.get("peers", USUAL)["few"]):
                yield holder.name, self._outlier(value, holder)

    def _are_few(self, odd: int, percent: float) -> bool:
        """One against two is few. So is one against one for the MTU, where the difference is itself the fault."""
        usual = len(self._holders[self._usual])
        return odd * 100 <= percent * (odd + usual) or (odd == 1 and (usual > 1 or self._compared is MTU))

    @cached_property
    def _usual_groups(self) -> tuple[set[str], set[str]]:
        """The inventory groups of all hosts with the usual value, and those of any."""
        groups = list(map(_groups, self._holders[self._usual]))
        return set.intersection(*groups), set.union(*groups)

    def _has_another_role(self, holder: Holder) -> bool:
        """It is outside a group that the usual hosts are all in, and in one that none of them is in."""
        of_all, of_any = self._usual_groups
        is_left_to_us = holder.entry.get("peers", USUAL)["group"] is None
        return is_left_to_us and bool(of_all - _groups(holder) and _groups(holder) - of_any)

    @cached_property
    def _total(self) -> int:
        return sum(map(len, self._holders.values()))

    def _comparison(self, value: Value, holder: Holder) -> PeerComparison:
        listed = dict.fromkeys((*self._ranked[:_MOST_VALUES_LISTED], value))
        return {
            "name": self._compared.name,
            "subject": self._subject,
            "port": holder.reading.port,
            "own": self._compared.shown(value),
            "usual": self._compared.shown(self._usual),
            "total": self._total,
            "counts": [{"value": self._compared.shown(one), "count": len(self._holders[one])} for one in listed],
        }

    def _outlier(self, value: Value, holder: Holder) -> Finding:
        compared, own, usual = self._compared, self._compared.shown(value), self._compared.shown(self._usual)
        count = len(self._holders[self._usual])
        is_harmless = compared.more_is_harmless and _size(value) > _size(self._usual)
        found = rules.PEER_OUTLIER.finding(
            holder.reading.device,
            f"The {self._subject} is {own} here, and {usual} on {'most like hosts' if count > 1 else 'the like host'}.",
            _BY_DESIGN if is_harmless else f"{compared.remedy} {_BY_DESIGN}",
            expected=usual,
            actual=own,
            severity="info" if is_harmless else compared.severity,
            cure=compared.cure,
        )
        evidence = f"{holder.reading.port or holder.name} has {own}; {count} of {self._total} have {usual}."
        return replace(found, evidence=(evidence,), peers=self._comparison(value, holder))

    def _skew(self, value: Value, holder: Holder) -> Finding:
        facts, device = holder.entry["facts"], holder.reading.device
        card = next(card for card in (facts["adapters"] if facts else ()) if card["device"] == device)
        title, board = families.title(card["family"]), vendors.board_label(card)
        own, usual = (vendors.version(card, str(one)) for one in (value, self._usual))
        found = rules.FIRMWARE_SKEW.finding(
            device,
            f"{title} runs {value}, while the usual version for {board} is {self._usual}.",
            self._compared.remedy,
            expected=self._usual,
            actual=value,
            severity="warning" if own and usual and own < usual else "info",
        )
        return replace(found, peers=self._comparison(value, holder))
