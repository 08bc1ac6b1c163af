"""What the plan introduces, fixes and leaves, and in which waves: the same for the summary, the page and Markdown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..engine.judge import STATUSES
from ..engine.prediction import identity
from ..parsing.ranges import fold
from ..parsing.text import counted
from ..resources.firmware.rules import FIRMWARE_PENDING
from . import folding
from .folding import label, where

if TYPE_CHECKING:
    from ..model.report import Draft, FindingEntry, HostEntry

Findings = Mapping[str, Sequence["FindingEntry"]]
_TONES = {"error": "error", "unknown": "error", "warning": "warning"}
_LEFT, _AFTERWARDS = "The plan leaves", "After the plan"


class Item(NamedTuple):
    subject: str
    where: str
    text: str | None = None
    word: str | None = None
    tone: str = ""
    hosts: Collection[str] = ()


class Consequences(NamedTuple):
    """`alarm` sums up what is introduced and counts, for a place that nobody overlooks."""

    alarm: str
    sections: Mapping[str, Sequence[Item]]

    def without_remainder(self) -> Mapping[str, Sequence[Item]]:
        return {title: items for title, items in self.sections.items() if title not in (_LEFT, _AFTERWARDS)}


def of(report: Draft) -> Consequences:
    hosts = {name: host for name, host in report["hosts"].items() if "predicted" in host}
    introduced: Findings = {name: host["predicted"]["introduced"] for name, host in hosts.items()}
    if any(host["outcome"] for host in report["hosts"].values()):
        title = "The changes introduced"
        introduced = {name: _come_true(host) for name, host in hosts.items()}
        sections = {title: _in_full(hosts, introduced)}
    else:
        title = "The plan introduces"
        sections = {
            title: _in_full(hosts, introduced),
            "The plan risks": list(_risks(hosts)),
            "The plan fixes": _by_rule({name: host["predicted"]["fixed"] for name, host in hosts.items()}, "good"),
            _LEFT: _by_rule({name: _staying(host) for name, host in hosts.items()}, ""),
            _AFTERWARDS: list(_statuses(hosts)),
            "Not checked": list(_unchecked(hosts)),
            "Waves": [Item(name, fold(wave, 400), hosts=wave) for name, wave in folding.waves(report)],
        }
    return Consequences(_alarm(title, introduced), {title: items for title, items in sections.items() if items})


def _come_true(host: HostEntry) -> list[FindingEntry]:
    foreseen = set(map(identity, host["predicted"]["introduced"]))
    return [found for found in host["findings"] if identity(found) in foreseen and not _is_only_staged(found)]


def _is_only_staged(found: FindingEntry) -> bool:
    """To store firmware for later is what the operator asked for, and no harm."""
    return found["rule"] == FIRMWARE_PENDING.name and found["severity"] != "error"


def _staying(host: HostEntry) -> list[FindingEntry]:
    return [found for found in host["findings"] if found not in host["predicted"]["fixed"]]


def _alarm(title: str, introduced: Findings) -> str:
    counting = [(name, found) for name, own in introduced.items() for found in own if label(found) in _TONES]
    counting = [(name, found) for name, found in counting if not _is_only_staged(found)]
    rules = ", ".join(sorted({found["rule"] for _name, found in counting}))
    names = {name for name, _found in counting}
    return folding.naming(names, f"{title} {rules} on {fold(names, 60)}.") if counting else ""


def _in_full(hosts: Mapping[str, HostEntry], findings: Findings) -> list[Item]:
    items = []
    for one in folding.findings({name: {**hosts[name], "findings": list(own)} for name, own in findings.items()}):
        found = one.first
        subject, tone = f"{found['rule']} {folding.advisories(one.items, label(found))}", _TONES.get(label(found), "")
        items.append(Item(subject.strip(), where(one.places), found["message"], label(found), tone, one.places))
    return items


def _by_rule(findings: Findings, tone: str) -> list[Item]:
    """The report has these findings in full elsewhere."""
    names: dict[str, set[str]] = defaultdict(set)
    for name, own in findings.items():
        for found in own:
            if label(found) in _TONES:
                names[found["rule"]].add(name)
    return [Item(rule, fold(names[rule], 60), tone=tone, hosts=names[rule]) for rule in sorted(names)]


def _risks(hosts: Mapping[str, HostEntry]) -> Iterator[Item]:
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    for name, host in hosts.items():
        for step in (*host["plan"], *host["pending"]):
            if "risk" in step and not step["blocked"]:
                names[step["action"], step["risk"]].add(name)
    return (Item(action, fold(own, 60), risk, "risk", "warning", own) for (action, risk), own in names.items())


def _statuses(hosts: Mapping[str, HostEntry]) -> Iterator[Item]:
    for status in STATUSES:
        if names := [name for name, host in hosts.items() if host["predicted"]["status"] == status]:
            subject = f"{counted(len(names), 'host')} {status.replace('_', ' ')}"
            yield Item(subject, fold(names, 60), tone="good" if status == "compliant" else "")


def _unchecked(hosts: Mapping[str, HostEntry]) -> Iterator[Item]:
    names: dict[str, list[str]] = defaultdict(list)
    for name, host in hosts.items():
        for text in host["predicted"].get("unchecked", ()):
            names[text].append(name)
    return (Item(fold(own, 60), "", text, hosts=own) for text, own in names.items())
