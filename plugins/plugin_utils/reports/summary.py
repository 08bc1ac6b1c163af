"""The summary in the terminal: totals, folded findings with their remedies, the plan, and what came of it."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator

from ...module_utils.machine import Data
from . import folding, news
from .folding import Fold
from .ranges import fold
from .text import counted, printable

# A line and its tone: error, warning, good, change, title or none.
Line = tuple[str, str]
_WIDTH = 110
_MOST_OF_A_KIND = 4
_MOST_STEPS = 12
_STALE_AFTER_DAYS = 180
_OUTCOME_TONES = {"failed": "error", "deferred": "warning", "not-begun": "warning", "skipped": "", "done": "good"}


def lines(report: Data, location: str) -> list[Line]:
    hosts = report["hosts"]
    folds = folding.findings(hosts)
    body = [
        ("", ""),
        (f"rdma.fabric: {_totals(report)}", "title"),
        *_knowledge(report["knowledge"]),
        *_findings([one for one in folds if one.first["severity"] != "info" and not one.first["waived"]]),
        *_asides("Info", [one for one in folds if one.first["severity"] == "info" and not one.first["waived"]]),
        *_asides("Waived", [one for one in folds if one.first["waived"]]),
        *_plan(report),
        *_images(report),
        *_outcomes(hosts),
        *news.lines(report),
        ("", ""),
        (_totals(report), "title"),
        _verdict(report),
        (f"Report: {location}", ""),
    ]
    return [(printable(text), tone) for text, tone in body]


def _totals(report: Data) -> str:
    counts = ", ".join(f"{count:,} {status.replace('_', ' ')}" for status, count in report["totals"].items() if count)
    return f"{counted(len(report['hosts']), 'host')}: {counts}"


def _verdict(report: Data) -> Line:
    offenders, setting = report["offenders"], f"fabric_fail_on is {report['fail_on']}"
    if offenders:
        return f"The run fails on {fold(offenders, 60)} ({setting}).", "error"
    return f"No host fails the run ({setting}).", "good"


def _knowledge(knowledge: Data) -> Iterator[Line]:
    age = f"Matrix and advisories are as of {knowledge['as_of']}, {counted(knowledge['age_days'], 'day')} old."
    if knowledge["age_days"] > _STALE_AFTER_DAYS:
        yield f"{age} Upgrade the collection, or load newer ones with fabric_knowledge.", "warning"
    else:
        yield age, ""


def _wrapped(text: str, tone: str = "", indent: int = 4) -> Iterator[Line]:
    margin = " " * indent
    for line in textwrap.wrap(text, _WIDTH - indent, break_long_words=False, break_on_hyphens=False):
        yield margin + line, tone


def _where(one: Fold) -> str:
    hosts, devices = one.hosts, one.devices
    details = [counted(len(hosts), "host")] if len(hosts) > 2 else []
    if devices:
        details.append(", ".join(devices) if len(devices) <= 2 else counted(len(one.places), "device"))
    return fold(hosts, 60) + (f" ({', '.join(details)})" if details else "")


def _findings(folds: list[Fold]) -> Iterator[Line]:
    shown: Counter[str] = Counter()
    overflow: dict[str, list[Fold]] = defaultdict(list)
    for one in folds:
        shown[one.first["rule"]] += 1
        if shown[one.first["rule"]] > _MOST_OF_A_KIND:
            overflow[one.first["rule"]].append(one)
        else:
            yield from _finding(one)
    for rule, rest in overflow.items():
        yield "", ""
        yield f"{len(rest):,} more of {rule}, on {fold((host for one in rest for host in one.hosts), 60)}", "warning"


def _finding(one: Fold) -> Iterator[Line]:
    found = one.first
    label = "UNKNOWN" if found["unknown"] else found["severity"].upper()
    yield "", ""
    yield f"{label} {' '.join(filter(None, (found['rule'], found['advisory'])))} on {_where(one)}", found["severity"]
    yield from _wrapped(found["message"])
    if len(one.items) > 1:
        yield from _wrapped(f"Also: {', '.join(other['advisory'] for other in one.items[1:])}.")
    if found["actual"] and found["actual"] not in found["message"] and (found["unknown"] or len(one.places) == 1):
        yield from _wrapped(f"Seen: {textwrap.shorten(found['actual'], 200)}")
    yield from _wrapped(f"Remedy: {found['remedy']}")


def _asides(title: str, folds: list[Fold]) -> Iterator[Line]:
    hosts: dict[str, set[str]] = defaultdict(set)
    for one in folds:
        detail = one.first["waiver"] or (one.first["message"] if one.first["rule"].startswith("waiver-") else None)
        hosts[one.first["rule"] + (f" ({detail})" if detail else "")].update(one.hosts)
    if hosts:
        yield from (("", ""), (title, "title"))
    for subject, names in hosts.items():
        yield from _wrapped(f"{subject} on {fold(names, 60)}", indent=2)


def spell_step(step: Data) -> str:
    if step["action"] == "activate":
        return f"activate by {step['activation']}"
    activation = "" if step["activation"] == "none" else f", needs a {step['activation']}"
    return f"{step['action']} {step['from'] or '?'} -> {step['to'] or '?'}{activation}"


def _steps(title: str, folds: list[Fold]) -> Iterator[Line]:
    if folds:
        yield from (("", ""), (title, "title"))
    for one in folds[:_MOST_STEPS]:
        step = one.first
        text = f"{'BLOCKED ' if step['blocked'] else ''}{spell_step(step)} on {_where(one)}"
        yield from _wrapped(text, "warning" if step["blocked"] else "change", indent=2)
        details = (
            [step["blocked"]] if step["blocked"] else [step.get("image") and f"Image: {step['image']}.", step["note"]]
        )
        yield from _wrapped(" ".join(filter(None, details)), indent=6)
    if len(folds) > _MOST_STEPS:
        yield f"  and {len(folds) - _MOST_STEPS:,} more, which the report lists", ""


def _plan(report: Data) -> Iterator[Line]:
    hosts, plan = report["hosts"], folding.steps(report["hosts"], "plan")
    if any(host["outcome"] for host in hosts.values()):
        yield from _steps("Changed", folding.steps(hosts, "changes"))
        yield from _steps("Left undone", [one for one in plan if one.first["blocked"]])
    else:
        yield from _steps(f"Plan, in {counted(len(report['waves']), 'wave')}" if report["waves"] else "Plan", plan)
    yield from _steps("Pending: stored, and not yet in effect", folding.steps(hosts, "pending"))


def _images(report: Data) -> Iterator[Line]:
    if report["downloads"]:
        yield from (("", ""), ("Images to download", "title"))
    for wanted in report["downloads"]:
        yield f"  PSID {wanted['psid']}, version {wanted['version']}, for {fold(wanted['hosts'], 50)}", ""
    if report["skipped_images"]:
        yield from (("", ""), ("Images that could not be read", "title"))
    for skipped in report["skipped_images"][:_MOST_STEPS]:
        yield from _wrapped(f"{skipped['origin']}: {skipped['reason']}", "warning", indent=2)


def _outcomes(hosts: Data) -> Iterator[Line]:
    alike: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for name, host in hosts.items():
        if host["outcome"]:
            alike[host["outcome"]["state"], host["outcome"]["reason"]].append(name)
    if alike:
        yield from (("", ""), ("Rollout", "title"))
    for state, tone in _OUTCOME_TONES.items():
        for reason, names in ((reason, names) for (kind, reason), names in alike.items() if kind == state):
            yield from _wrapped(f"{state}: {fold(names, 60)}" + (f": {reason}" if reason else ""), tone, indent=2)
