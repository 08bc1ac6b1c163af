"""The report that a run is compared with: fabric_previous_report, or else the one that the run replaces."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypedDict

from ..model.settings import Settings
from ..parsing.entries import BadValue, at
from ..reports import files

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import CounterSample
    from ..model.report import News, Report
    from ..reports.gist import Earlier


class Previous(TypedDict):
    """Both are None before the first run."""

    report: Earlier | None
    problem: str | None


def check(settings: Settings) -> None:
    """Refuse a wrong fabric_previous_report while that costs nothing: before any host is contacted."""
    if settings.previous_report:
        with at("fabric_previous_report"):
            files.read_gist(settings.previous_report)


def read(settings: Settings) -> Previous:
    """Return its gist, or the problem with it. That never costs a run its report."""
    path = settings.previous_report or settings.report_dir / files.NAME
    try:
        exists = settings.previous_report or os.path.exists(path)
        return {"report": files.read_gist(path) if exists else None, "problem": None}
    except BadValue as problem:
        return {"report": None, "problem": str(problem)}


def samples(previous: Previous) -> dict[str, list[CounterSample]]:
    """Return each host's earlier counters."""
    hosts = previous["report"]["hosts"] if previous["report"] else {}
    return {name: host["samples"] for name, host in hosts.items()}


def news(previous: Previous, report: Report) -> News | None:
    earlier, problem = previous["report"], previous["problem"]
    if earlier:
        from ..reports import comparison

        try:
            with files.undamaged("the previous report"):
                return {"since": earlier["generated"], "problem": None, "events": comparison.events(earlier, report)}
        except BadValue as damage:
            problem = str(damage)
    return {"since": None, "problem": problem, "events": []} if problem else None
