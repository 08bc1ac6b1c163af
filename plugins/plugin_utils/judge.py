"""The verdict: each host's findings, then those of the fleet, and from them each host's status."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping

from ..module_utils.machine import Data
from . import waiving
from .case import Case
from .checks import (
    advisories,
    driver,
    driver_files,
    expectations,
    firmware,
    fleet,
    hardware,
    kernel_args,
    nvconfig,
    sriov,
    uncollected,
    unread,
    unused,
    zero_guids,
)
from .findings import SEVERITIES, Finding

STATUSES = ("noncompliant", "unknown", "unreachable", "compliant", "not_applicable")
_CHECKS = (
    unread,
    uncollected,
    hardware,
    firmware,
    nvconfig,
    driver,
    driver_files,
    sriov,
    kernel_args,
    zero_guids,
    expectations,
    advisories,
)
_OF_THE_FLEET = fleet.RULES + unused.RULES + waiving.RULES


def weighed(case: Case, findings: Iterable[Finding]) -> list[Finding]:
    """Apply the site's severities and waivers."""
    policy = case.policy
    return [waiving.weigh(found, case.facts, policy.severity, policy.waivers, case.today) for found in findings]


def findings_of(case: Case) -> list[Finding]:
    findings = dict.fromkeys(found for module in _CHECKS for found in module.check(case))
    return weighed(case, uncollected.founded(case, findings))


def is_error(found: Finding) -> bool:
    return found.severity == "error" and not found.waived


def as_data(found: Finding) -> Data:
    return {**vars(found), "evidence": list(found.evidence)}


def judge_fleet(hosts: Mapping[str, Data], today: datetime.date) -> None:
    """Redo the fleet-wide findings in the hosts of a report, and set each one's status."""
    for host in hosts.values():
        host["findings"] = [found for found in host["findings"] if found["rule"] not in _OF_THE_FLEET]

    def add(name: str, found: Finding) -> None:
        host = hosts[name]
        host["findings"].append(
            as_data(waiving.weigh(found, host["facts"], host["severities"], host["waivers"], today))
        )

    for name, found in fleet.check({name: host["facts"] for name, host in hosts.items() if host["facts"]}):
        add(name, found)
    for name, found in unused.check(hosts):
        add(name, found)
    for name, found in waiving.review(hosts, today):
        add(name, found)
    for host in hosts.values():
        host["findings"].sort(key=_worst_first)
        host["status"] = _status(host)


def _worst_first(found: Data) -> tuple[bool, int, str, str]:
    return found["waived"], SEVERITIES.index(found["severity"]), found["rule"], found["device"] or ""


def _status(host: Data) -> str:
    live = [found for found in host["findings"] if not found["waived"]]
    if any(found["rule"] == "host-unreachable" for found in live):
        return "unreachable"
    if any(found["severity"] == "error" for found in live):
        return "noncompliant"
    if any(found["unknown"] for found in live):
        return "unknown"
    facts = host["facts"]
    has_hardware = facts["adapters"] or any(not other["software"] for other in facts["other_devices"])
    return "compliant" if has_hardware else "not_applicable"
