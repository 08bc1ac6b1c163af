"""The verdict: each host's findings, then those of the fleet, and from them each host's status."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

from ..checks import advisories, fleet, hardware, peers, uncollected, unread, unused, waivers, zero_guids
from ..checks.waivers import apply_waivers
from ..knowledge.grades import SEVERITIES
from ..model.context import HostContext
from ..model.findings import Finding
from ..resources.registry import RESOURCES
from . import remedies
from .rules import RULES

if TYPE_CHECKING:
    from ..model.report import FindingEntry, HostEntry, Status
    from .planner import Plan


STATUSES: tuple[Status, ...] = ("noncompliant", "unknown", "unreachable", "compliant", "not_applicable")
_CHECKS = (
    unread.check,
    uncollected.check,
    hardware.check,
    *(resource.check for resource in RESOURCES),
    zero_guids.check,
    advisories.check,
)
_OF_THE_FLEET = fleet.RULES + peers.RULES + unused.RULES + waivers.RULES


def findings_of(host: HostContext, plan: Plan | None = None) -> list[Finding]:
    """Judge a host. Findings that people will read need its plan, with which their remedies must agree."""
    findings = dict.fromkeys(found for check in _CHECKS for found in check(host))
    judged = apply_waivers(host, founded(host, findings))
    return remedies.reconcile(host, judged, plan) if plan else judged


def founded(host: HostContext, findings: Iterable[Finding]) -> list[Finding]:
    """Drop the findings that may show no more than a hole in a sos report."""
    holes = uncollected.subjects(host)
    return [found for found in findings if found.rule not in RULES or holes.isdisjoint(RULES[found.rule].rests_on)]


def as_data(found: Finding) -> FindingEntry:
    entry = {**vars(found), "evidence": list(found.evidence)}
    del entry["advice"]
    if bulletin := entry.pop("bulletin"):
        entry["bulletin"] = {**bulletin._asdict(), "advisories": list(bulletin.advisories)}
    for key in ("peers", "formerly"):
        if not entry[key]:
            del entry[key]
    return cast("FindingEntry", entry)


def judge_fleet(hosts: Mapping[str, HostEntry], today: datetime.date) -> None:
    """Redo the fleet-wide findings in the hosts of a report, and set each one's status."""
    for host in hosts.values():
        host["findings"] = [found for found in host["findings"] if found["rule"] not in _OF_THE_FLEET]

    def add(name: str, found: Finding) -> None:
        host = hosts[name]
        host["findings"].append(
            as_data(waivers.weigh(found, host["facts"], host["severities"], host["waivers"], today))
        )

    for name, found in fleet.check({name: host["facts"] for name, host in hosts.items() if host["facts"]}):
        add(name, found)
    for name, found in peers.check(hosts):
        add(name, found)
    for name, found in unused.check(hosts):
        add(name, found)
    for name, found in waivers.review(hosts, today):
        add(name, found)
    for host in hosts.values():
        host["findings"].sort(key=_worst_first)
        host["status"] = _status(host)


def _worst_first(found: FindingEntry) -> tuple[bool, int, str, str]:
    return found["waived"], SEVERITIES.index(found["severity"]), found["rule"], found["device"] or ""


def _status(host: HostEntry) -> Status:
    live = [found for found in host["findings"] if not found["waived"]]
    if any(found["rule"] == "host-unreachable" for found in live):
        return "unreachable"
    if any(found["severity"] == "error" for found in live):
        return "noncompliant"
    if any(found["unknown"] for found in live):
        return "unknown"
    return "compliant" if host["facts"] and host["facts"]["adapters"] else "not_applicable"
