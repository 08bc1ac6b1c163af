"""report.json: the one document from which every other report is made."""

from __future__ import annotations

import datetime
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Final

from ..checks.rules import JOURNAL_MISSING
from ..engine import wanted
from ..engine.judge import STATUSES, as_data, judge_fleet
from ..model.findings import Finding
from ..model.policy import DEFAULT_VENDORS, Policy
from ..parsing.ranges import natural
from ..parsing.values import Share

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ..knowledge.provenance import KnowledgeAge
    from ..model.report import Download, Draft, FailOn, FindingEntry, HostEntry, OutcomeState, Report

SCHEMA: Final = 1
_PASSING = ("compliant", "not_applicable")


def host_entry(
    groups: Sequence[str],
    policy: Policy,
    facts: Facts | None,
    findings: Iterable[Finding],
    observed: float | None = None,
) -> HostEntry:
    """Begin a host's entry. It carries its waivers, so that the fleet-wide checks can be redone from reports."""
    entry: HostEntry = {
        "status": "unknown",  # until the fleet is judged
        "observed": stamp(datetime.datetime.fromtimestamp(observed or time.time(), datetime.timezone.utc)),
        "groups": list(groups),
        "facts": facts,
        "counter_samples": [],
        "has_policy": policy.judges,
        "criteria": policy.criteria,
        "wanted": wanted.describe(policy, facts),
        "findings": [as_data(found) for found in findings],
        "plan": [],
        "pending": [],
        "reboot_hazard": None,
        "changes": [],
        "outcome": None,
        "picks": wanted.picks(policy, facts) if facts else {},
        "waivers": list(policy.waivers),
        "severities": policy.severity,
    }
    if policy.vendors != DEFAULT_VENDORS:
        entry["vendors"] = list(policy.vendors)
    if policy.peers:
        entry["peers"] = policy.peers
    return entry


def empty(mode: str) -> Draft:
    return {"schema": SCHEMA, "mode": mode, "waves": [], "skipped_images": [], "merged": [], "news": None, "hosts": {}}


def stamp(when: datetime.datetime) -> str:
    return when.astimezone(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def moment(text: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def observed(host: HostEntry, report: Report) -> str:
    """Release 1.0.0 dated only the report."""
    return host.get("observed", report["generated"])


def outcome_state(host: HostEntry) -> OutcomeState | None:
    return host["outcome"]["state"] if host["outcome"] else None


def conclude(
    draft: Draft, knowledge: KnowledgeAge, fail_on: FailOn, max_unreachable: Share, now: datetime.datetime | None = None
) -> Report:
    """Redo all that depends on the hosts together. They are sorted, so that their order decides nothing."""
    now = now or datetime.datetime.now(datetime.timezone.utc)
    hosts = dict(sorted(draft["hosts"].items(), key=lambda item: natural(item[0])))
    judge_fleet(hosts, now.astimezone().date())
    totals = Counter(host["status"] for host in hosts.values())
    tolerated = totals["unreachable"] <= max_unreachable.of(len(hosts))
    unrecorded = _without_any_journal(hosts) if draft["mode"] == "rollback" and fail_on != "never" else set()
    report: Report = {
        **draft,
        "generated": stamp(now),
        "knowledge": knowledge,
        "fail_on": fail_on,
        "max_unreachable": f"{max_unreachable.amount:g}%" if max_unreachable.is_percentage else max_unreachable.of(0),
        "totals": {status: totals[status] for status in STATUSES},
        "offenders": [
            name
            for name, host in hosts.items()
            if name in unrecorded or _offends(host, draft["mode"], fail_on, tolerated)
        ],
        "downloads": _downloads(hosts),
        "hosts": hosts,
    }
    if has_costs(hosts):
        from . import costs

        costs.add_totals(report)
    return report


def has_costs(hosts: Mapping[str, HostEntry]) -> bool:
    return any("cost" in host or "estimated_cost" in host for host in hosts.values())


def _offends(host: HostEntry, mode: str, fail_on: FailOn, unreachable_is_tolerated: bool) -> bool:
    """Tell whether a host makes the run fail. A rollback is not meant to leave hosts compliant."""
    outcome = outcome_state(host)
    if outcome == "failed":
        return True
    if fail_on == "never":
        return False
    if host["status"] == "unreachable":
        return not unreachable_is_tolerated
    only_waits = bool(host["outcome"] and "waits_for" in host["outcome"])
    if mode in ("rollback", "release"):
        is_left = outcome in ("deferred", "not-begun") and not only_waits
        return not host["facts"] or is_left or any(step["blocked"] for step in host["plan"])
    if only_waits and host["facts"] and "predicted" in host and host["predicted"]["status"] in _PASSING:
        return False
    if mode == "verify" and host["facts"]:  # the audit's findings are there to explain a failure, and cause none
        own = [found for found in host["findings"] if _is_of_traffic(found) and not found["waived"]]
        return any(found["unknown"] or found["severity"] in ("error", fail_on) for found in own)
    warned = any(found["severity"] == "warning" and not found["waived"] for found in host["findings"])
    return host["status"] in ("noncompliant", "unknown") or (fail_on == "warning" and warned)


def _is_of_traffic(found: FindingEntry) -> bool:
    return found["rule"].startswith("traffic-") or ("peers" in found and found["peers"]["name"] == "bandwidth")


def _without_any_journal(hosts: Mapping[str, HostEntry]) -> set[str]:
    """Name the hosts for whose lack of a journal a rollback fails.

    A rollout leaves some hosts alone, but not all. Stateless hosts count apart, since one folder has their journals.
    """
    missing: dict[bool, set[str]] = {True: set(), False: set()}
    recorded, unreadable = set(), set()
    for name, host in hosts.items():
        facts = host["facts"]
        if not (facts and facts["adapters"]):
            continue
        is_stateless = bool(facts["system"]["stateless"])
        if facts["journal"] is None:
            unreadable.add(name)
        elif any(found["rule"] == JOURNAL_MISSING.name and not found["waived"] for found in host["findings"]):
            missing[is_stateless].add(name)
        else:
            recorded.add(is_stateless)
    return unreadable.union(*(names for is_stateless, names in missing.items() if is_stateless not in recorded))


def _downloads(hosts: Mapping[str, HostEntry]) -> list[Download]:
    if not any(step.get("image", "") is None for host in hosts.values() for step in host["plan"]):
        return []
    from . import downloads

    return downloads.of(hosts)
