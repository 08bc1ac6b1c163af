"""The news since an earlier report, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from ..parsing.text import counted
from .folding import where

if TYPE_CHECKING:
    from ..model.report import EventEntry, Report

_TONES = {"vanished": "error", "swapped": "warning", "new": "warning", "unjudged": "warning", "fixed": "good"}


def events(report: Report) -> list[EventEntry]:
    return report["news"]["events"] if report["news"] else []


def title(report: Report) -> str:
    since = report["news"] and report["news"]["since"]
    return f"Since the report of {since}" if since else "Since the previous report"


def gist(report: Report) -> str | None:
    """Sum the news up in one sentence. A first report has none."""
    if not report["news"]:
        return None
    if report["news"]["problem"]:
        return f"Not compared: {report['news']['problem']}"
    counts: Counter[tuple[str, str]] = Counter()
    for event in events(report):
        noun = "finding" if event["severity"] else event["subject"] if event["subject"] in ("card", "host") else "value"
        counts[noun, word(event)] += sum(map(len, event["hosts"].values()))
    parts = [f"{counted(count, noun)} {kind}" for (noun, kind), count in counts.items()]
    return f"{', '.join(parts)}." if parts else "No host or finding has changed."


def word(event: EventEntry) -> str:
    return "no longer judged" if event["kind"] == "unjudged" else event["kind"]


def subject(event: EventEntry) -> str:
    return " ".join(filter(None, (event["subject"], event["advisory"])))


def detail(event: EventEntry) -> str:
    if event["kind"] == "absent":
        return "not in this run"
    if event["kind"] == "unjudged":
        return f"{event['old']} No longer judged: {event['reason']}."
    return " -> ".join(filter(None, (event["old"], event["new"])))


def tone(event: EventEntry) -> str:
    if event["kind"] == "new" and event["severity"] in ("error", "info", "waived"):
        return "error" if event["severity"] == "error" else ""
    return _TONES.get(event["kind"], "")


def sentences(report: Report) -> Iterator[tuple[str, str]]:
    """Yield the gist and then each event, with its tone. A finding's own words are left to the findings."""
    if summed := gist(report):
        yield summed, "warning" if report["news"] and report["news"]["problem"] else ""
    for event in _joined(events(report)):
        head = f"{word(event).capitalize()}: {subject(event)} on {where(event['hosts'])}"
        yield head.replace(": host on ", ": ") + (f": {told}" if (told := _told(event)) else ""), tone(event)


def _told(event: EventEntry) -> str | None:
    return event.get("reason") if event["kind"] in ("new", "fixed", "unjudged") else detail(event)


def _joined(all_events: list[EventEntry]) -> Iterable[EventEntry]:
    """Join the events that would read alike, and then the advisories that came or went on the same devices."""
    alike: dict[Hashable, EventEntry] = {}
    for event in all_events:
        key = event["kind"], event["severity"], subject(event), _told(event)
        hosts = alike.setdefault(key, {**event, "hosts": {}})["hosts"]
        for name, devices in event["hosts"].items():
            hosts[name] = list(dict.fromkeys([*hosts.get(name, ()), *devices]))
    joined: dict[Hashable, EventEntry] = {}
    for event in alike.values():
        places = frozenset((name, device) for name, devices in event["hosts"].items() for device in devices)
        same = event["kind"], event["severity"], event["subject"], bool(event["advisory"]), _told(event), places
        if joined.setdefault(same, event) is not event:
            joined[same]["advisory"] = f"{joined[same]['advisory']}, {event['advisory']}"
    return joined.values()
