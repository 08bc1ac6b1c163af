"""What differs between an earlier report and this one. Nothing counts as fixed or gone for being unreadable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from . import gist
from .gist import Board, Earlier, Gist, Seen

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ..model.report import EventEntry, EventKind, Label, Report
    from .gone import Gone

KINDS: tuple[EventKind, ...] = (
    "vanished",
    "swapped",
    "new",
    "changed",
    "unjudged",
    "fixed",
    "moved",
    "added",
    "absent",
)
_LABELS = (None, "error", "unknown", "warning", "info", "waived")


class Event(NamedTuple):
    """`subject` is a rule, "card", "host" or the name of a value. Only a rule's events have a severity."""

    kind: EventKind
    subject: str
    old: str | None = None
    new: str | None = None
    advisory: str | None = None
    severity: Label | None = None
    reason: str | None = None

    def entry(self, hosts: dict[str, list[str | None]]) -> EventEntry:
        return {
            "kind": self.kind,
            "subject": self.subject,
            "old": self.old,
            "new": self.new,
            "advisory": self.advisory,
            "severity": self.severity,
            "reason": self.reason,
            "hosts": hosts,
        }


Placed = tuple[Event, str | None]


def events(earlier: Earlier, report: Report) -> list[EventEntry]:
    """Compare two reports, and fold equal events over hosts."""
    comparison = _Comparison(earlier, report)
    places: dict[Event, dict[str, list[str | None]]] = defaultdict(lambda: defaultdict(list))
    for name in report["hosts"]:
        for event, device in comparison.of_host(name):
            places[event][name].append(device)
    for name in earlier["hosts"]:
        if name not in report["hosts"]:
            places[Event("absent", "host")][name].append(None)

    def rank(event: Event) -> tuple[int, int, int]:
        return KINDS.index(event.kind), _LABELS.index(event.severity), -len(places[event])

    return [event.entry(dict(places[event])) for event in sorted(places, key=rank)]


class _Comparison:
    def __init__(self, earlier: Earlier, report: Report) -> None:
        self._earlier: Earlier = {
            **earlier,
            "hosts": {name: gist.revived(old) for name, old in earlier["hosts"].items()},
        }
        self._report = report

    @cached_property
    def _gone(self) -> Gone:
        from .gone import Gone  # most runs lose no finding, and need not compile it

        return Gone(self._earlier, self._report)

    def of_host(self, name: str) -> Iterator[Placed]:
        host, old = self._report["hosts"][name], self._earlier["hosts"].get(name)
        new = gist.outline(host)
        if old is None:
            yield Event("added", "host"), None
            old = Gist(values={}, findings=[], cards=None, grounds=None, samples=[])
        for subject, value in new["values"].items():
            if value and old["values"].get(subject) not in (None, value):
                yield Event("changed", subject, old["values"][subject], value), None
        if host["facts"] and old["cards"] is not None and old["cards"] != new["cards"]:
            before, after = old["cards"], new["cards"] or []
            named = [set((one["values"].get(gist.VENDORS) or "").split(", ")) for one in (old, new)]
            if named[0] != named[1]:  # a card that is judged in only one report has neither come nor gone
                before, after = (
                    [one for one in cards if one.vendor in named[0] & named[1]] for cards in (before, after)
                )
            yield from _of_cards(before, after, host["facts"])
        yield from self._of_findings(name, old["findings"], new["findings"])

    def _of_findings(self, name: str, before: list[Seen], after: list[Seen]) -> Iterator[Placed]:
        kept = set(before) & set(after)
        gone: dict[tuple[str | None, ...], list[Seen]] = defaultdict(list)
        for old in before:
            if old not in kept:
                gone[old[:3]].append(old)
        for new in (new for new in after if new not in kept):
            alike = gone[new[:3]]
            if not alike:
                yield Event("new", new.rule, None, new.message, new.advisory, new.label), new.device
                continue
            old = next((one for one in alike if one.message == new.message), alike[0])
            alike.remove(old)
            if old.message != new.message:
                yield Event("changed", new.rule, old.message, new.message, new.advisory, new.label), new.device
            elif old.label != new.label:
                yield Event("changed", new.rule, old.label, new.label, new.advisory, new.label), new.device
        for old in (old for alike in gone.values() for old in alike):
            if not self._gone.went_with_its_card(name, old):
                reason = self._gone.why_unjudged(name, old)
                kind: EventKind = "unjudged" if reason else "fixed"
                yield Event(kind, old.rule, old.message, None, old.advisory, old.label, reason), old.device


def _is_same(old: Board, new: Board) -> bool | None:
    """Tell whether these are one card, or None if nothing says."""
    if old.serial and new.serial:
        return old.serial == new.serial
    if old.guid and new.guid:
        return old.guid == new.guid
    return False if old.psid and new.psid and old.psid != new.psid else None


def _of_cards(before: list[Board], after: list[Board], facts: Facts) -> Iterator[Placed]:
    unmatched = {card.device: card for card in after}
    lost = []
    for old in before:
        # Its own slot first: some vendors give all their cards one serial number.
        candidates = sorted(unmatched.values(), key=lambda card: card.device != old.device)
        if new := next((card for card in candidates if _is_same(old, card)), None):
            yield from _of_card(old, unmatched.pop(new.device))
        else:
            lost.append(old)
    scan_is_whole = not any(gap["source"] == "pci" for gap in facts["gaps"])
    for old in lost:
        new = unmatched.pop(old.device, None)
        if new and _is_same(old, new) is None:
            yield from _of_card(old, new)
        elif new:
            yield Event("swapped", "card", str(old), str(new)), old.device
        elif scan_is_whole and old.device not in facts["excluded"]:
            yield Event("vanished", "card", str(old)), old.device
    for new in unmatched.values():
        yield Event("added", "card", None, str(new)), new.device


def _of_card(old: Board, new: Board) -> Iterator[Placed]:
    if old.device != new.device:
        yield Event("moved", "card", old.device, new.device), new.device
    values = [(new.id_name, old.psid, new.psid), ("firmware", old.running, new.running)]
    if new.stored != new.running:
        values.append(("stored firmware", old.stored, new.stored))
    for name, was, now in values:
        if was and now and was != now:
            yield Event("changed", name, was, now), new.device
