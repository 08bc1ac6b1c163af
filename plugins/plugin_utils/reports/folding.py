"""Equal findings and steps, folded over the hosts that have them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from ..knowledge.grades import SEVERITIES
from ..model.changes import ACTIVATE, RESUME
from ..model.step_text import format_step
from ..parsing.ranges import fold, natural
from ..parsing.text import counted

if TYPE_CHECKING:
    from ..model.report import Draft, FindingEntry, HostEntry, Label, Outcome, Step

# Each host with its devices. None stands for the host as a whole.
Places = Mapping[str, list[str | None]]
Item = TypeVar("Item", "FindingEntry", "Step")
# The worst first. A state that is not listed comes before them all.
OUTCOME_TONES = {
    "failed": "error",
    "deferred": "warning",
    "not-begun": "warning",
    "staged": "",
    "skipped": "",
    "done": "good",
}
WINDOW = "Sliding window"
_EXTENTS = {
    "partial": "some changes are in effect, and others are blocked or pending",
    "staged": "its changes are stored, and not in effect",
    "untouched": "nothing was changed",
}


@dataclass
class Fold(Generic[Item]):
    """`items` are findings or steps, worst first. Each device of each host in `places` has every one of them."""

    items: list[Item]
    places: dict[str, list[str | None]]
    done: bool = False

    @property
    def first(self) -> Item:
        return self.items[0]


class Sentence(str):
    """A text that names hosts, and may leave some out. The page lists them all."""

    hosts: list[str]


def naming(hosts: Collection[str], text: str) -> Sentence:
    sentence = Sentence(text)
    sentence.hosts = sorted(hosts, key=natural)
    return sentence


def where(places: Places, width: int | None = 60) -> str:
    """Name the hosts, and their devices if those are few and the same on each. Otherwise count the devices."""
    kinds = {frozenset(filter(None, of_host)) for of_host in places.values()}
    details = [counted(len(places), "host")] if len(places) > 2 else []
    if len(kinds) > 1 or any(len(devices) > 2 for devices in kinds):
        details.append(counted(sum(len(set(filter(None, own))) for own in places.values()), "device"))
    else:
        details += sorted(device for devices in kinds for device in devices)
    return fold(places, width) + (f" ({', '.join(details)})" if details else "")


def _fold(bundles: Iterable[tuple[str, list[Item]]], key: Callable[[Item], Hashable]) -> list[Fold[Item]]:
    """A bundle is what one device of a host has. Bundles fold only if all their items have equal keys."""
    folds: dict[Hashable, Fold[Item]] = {}
    for name, items in bundles:
        kind, device = frozenset(map(key, items)), items[0]["device"]
        if kind not in folds:
            folds[kind] = Fold(list({key(item): item for item in items}.values()), {})
        devices = folds[kind].places.setdefault(name, [])
        if device not in devices:
            devices.append(device)
    return list(folds.values())


def _finding_key(found: FindingEntry) -> Hashable:
    """All that an entry says of a finding."""
    words = found["message"], found["remedy"], found["waiver"], found["source"]
    return found["rule"], found["advisory"], found["severity"], label(found), found["cure"], words


def _bundles(hosts: Mapping[str, HostEntry]) -> Iterator[tuple[str, list[FindingEntry]]]:
    """One flash cures all of a card's bulletins, so people read them as one finding."""
    for name, host in hosts.items():
        bulletins: dict[Hashable, list[FindingEntry]] = defaultdict(list)
        for found in host["findings"]:
            if found["rule"] == "firmware-vulnerable":
                bulletins[found["device"], found["remedy"], found["waiver"]].append(found)
            else:
                yield name, [found]
        yield from ((name, bundle) for bundle in bulletins.values())


def advisories(items: Iterable[FindingEntry], heading: Label) -> str:
    """Name the advisories of a fold, with the label of each that does not count as its heading says."""
    named = ((found["advisory"], label(found)) for found in items if found["advisory"])
    return ", ".join(f"{name}" if own == heading else f"{name} ({own})" for name, own in named)


def advisory_ids(found: FindingEntry) -> list[str]:
    """Release 1.0.0 named a bulletin's further IDs only in the message."""
    if "bulletin" in found:
        return found["bulletin"]["advisories"]
    further = re.findall(r"CVE-\d+-\d+", found["message"]) if found["rule"] == "firmware-vulnerable" else []
    return list(dict.fromkeys([found["advisory"], *further])) if found["advisory"] else []


def findings(hosts: Mapping[str, HostEntry]) -> list[Fold[FindingEntry]]:
    """Fold all findings: the worst first, then the exposed cards', then the most widespread, and the waived last."""
    folds = _fold(_bundles(hosts), _finding_key)
    for one in folds:
        one.items.reverse()  # the newest bulletin leads
        one.items.sort(key=lambda found: SEVERITIES.index(found["severity"]))

    def rank(one: Fold[FindingEntry]) -> tuple[bool, int, bool, bool, int, str]:
        found = one.first
        severity = SEVERITIES.index(found["severity"])
        return (
            found["waived"],
            severity,
            not found["unknown"],
            not any("bulletin" in item and item["bulletin"]["exposed"] for item in one.items),
            -len(one.places),
            found["rule"],
        )

    return sorted(folds, key=rank)


def label(found: FindingEntry) -> Label:
    """Say in one word what a finding counts as."""
    return "waived" if found["waived"] else "unknown" if found["unknown"] else found["severity"]


def as_done(step: Step) -> Step:
    """Drop what a step that was made said of its activation: what still needs one is pending."""
    return {**step, "note": None, "activation": step["activation"] if step["action"] == "activate" else "none"}


def _step_key(step: Step) -> Hashable:
    return (
        step["action"],
        step.get("summary") or (step["from"], step["to"]),
        step["activation"],
        step["blocked"],
        step["note"],
        step.get("image"),
        format_step(step),
    )


def steps(hosts: Mapping[str, HostEntry], part: Literal["plan", "pending", "changes"]) -> list[Fold[Step]]:
    """Fold the steps in one part of each host's entry. As on each host, activations follow the changes."""
    done = part == "changes"
    bundles = ((name, [as_done(step) if done else step]) for name, host in hosts.items() for step in host[part])
    folds = [Fold(one.items, one.places, done) for one in _fold(bundles, _step_key)]
    ranks = {ACTIVATE: 1, RESUME: 2}
    return sorted(folds, key=lambda one: (bool(one.first["blocked"]), ranks.get(one.first["action"], 0)))


def waves(report: Draft) -> list[tuple[str, list[str]]]:
    """Title each wave. The hosts that go through the sliding window are in no wave, and come last."""
    hosts = report["hosts"]
    widths = {name: hosts[name].get("window") for wave in report["waves"] for name in wave if name in hosts}
    proper = filter(None, ([name for name in wave if not widths.get(name)] for wave in report["waves"]))
    titled = [(f"Wave {number}", wave) for number, wave in enumerate(proper, 1)]
    for width in dict.fromkeys(filter(None, widths.values())):
        titled.append((f"{WINDOW}, {width:,} at a time", [name for name in widths if widths[name] == width]))
    return titled


def outcomes(hosts: Mapping[str, HostEntry]) -> list[tuple[str, str | None, list[str]]]:
    """Fold what came of a rollout into states, reasons and hosts, the worst first."""
    alike: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for name, host in hosts.items():
        if host["outcome"]:
            alike[host["outcome"]["state"], _reason(host["outcome"])].append(name)
    ranks = {state: rank for rank, state in enumerate(OUTCOME_TONES)}
    return [(*kind, alike[kind]) for kind in sorted(alike, key=lambda kind: ranks.get(kind[0], -1))]


def _reason(outcome: Outcome) -> str | None:
    """Add how far a host has come, where its state leaves that open."""
    extent = _EXTENTS.get(outcome.get("extent", "")) if outcome["state"] in ("done", "deferred") else None
    reason = outcome["reason"]
    if outcome.get("waits_for") == "turn" and reason:  # it needs nobody's help, so the reason's advice is left out
        reason = f"it waits for its turn ({reason.partition('. ')[0].rstrip('.')})"
    return f"{reason.rstrip('.')}; {extent}" if reason and extent else reason or extent


def outcome_tone(state: str) -> str:
    return OUTCOME_TONES.get(state, "warning")
