"""What a rollout has cost in node time, or would: the totals, and how they are put for people."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..engine.estimate import ASSUMED_OUTAGE
from ..model.changes import ACTIVATE, REBOOT, RESET
from ..parsing.ranges import fold
from ..parsing.text import counted
from .document import moment
from .folding import naming

if TYPE_CHECKING:
    from ..model.report import Cost, CostTotals, HostEntry, Report, Step

_ASSUMPTIONS = (
    "This assumes that each running job lasts to its time limit and that no other starts; that an outage takes "
    "{reset} with a reset and {restart} with a restart; that an empty node is activated at once; and that staging, "
    "group limits and the deadline hold nothing up."
)


def measured(hosts: Mapping[str, HostEntry]) -> dict[str, Cost]:
    return {name: host["cost"] for name, host in hosts.items() if "cost" in host}


def estimated(hosts: Mapping[str, HostEntry]) -> dict[str, Cost]:
    return {name: host["estimated_cost"] for name, host in hosts.items() if "estimated_cost" in host}


def add_totals(report: Report) -> None:
    if costs := measured(report["hosts"]):
        report["cost"] = _totals(costs)
    if costs := estimated(report["hosts"]):
        report["estimated_cost"] = _totals(costs)


def _start(cost: Cost) -> float:
    return moment(cost["since"]).timestamp()


def end(cost: Cost) -> float:
    return _start(cost) + cost["draining"] + cost["empty"] + cost["outage"]


def _totals(costs: Mapping[str, Cost]) -> CostTotals:
    each = costs.values()
    return {
        "hosts": len(each),
        "elapsed": round(max(map(end, each)) - min(map(_start, each)), 1),
        "draining": round(sum(cost["draining"] for cost in each), 1),
        "empty": round(sum(cost["empty"] for cost in each), 1),
        "outage": round(sum(cost["outage"] for cost in each), 1),
    }


def duration(seconds: float) -> str:
    """Node time is counted in hours, however many."""
    if round(seconds) < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if round(seconds / 60) < 120 else f"{seconds / 3600:,.1f} h"


@dataclass(frozen=True)
class Account:
    title: str
    sentences: list[str]
    costs: Mapping[str, Cost]

    def rows(self) -> dict[str, tuple[float, float, float, float]]:
        """Return, for the timeline, when each host's drain began after the first one, and its three times."""
        first = min(map(_start, self.costs.values()))
        return {
            name: (_start(cost) - first, cost["draining"], cost["empty"], cost["outage"])
            for name, cost in self.costs.items()
        }


def accounts(hosts: Mapping[str, HostEntry]) -> Iterator[Account]:
    if costs := measured(hosts):
        yield Account("Cost", [*_sums(costs), *_remarks(costs)], costs)
    if costs := estimated(hosts):
        yield Account("Estimated cost", [*_sums(costs), *_caveats(hosts, costs)], costs)


def _sums(costs: Mapping[str, Cost]) -> Iterator[str]:
    totals = _totals(costs)
    lost, hosts = duration(totals["empty"] + totals["outage"]), counted(totals["hosts"], "host")
    yield f"Node time without work: {lost}, on {hosts} within {duration(totals['elapsed'])}."
    activated = sum(bool(cost["outage"]) for cost in costs.values())
    for word, seconds, count in (
        ("Draining, with jobs still running", totals["draining"], len(costs)),
        ("Drained and empty", totals["empty"], len(costs)),
        ("In outage", totals["outage"], activated),
    ):
        if round(seconds):
            mean = f", or {duration(seconds / count)} a host" if count > 1 and round(seconds / count) else ""
            yield f"{word}: {duration(seconds)}{mean}."


def _remarks(costs: Mapping[str, Cost]) -> Iterator[str]:
    longest = max(costs, key=lambda name: costs[name]["empty"])
    if len(costs) > 1 and round(costs[longest]["empty"]):
        yield f"Empty for longest: {longest}, {duration(costs[longest]['empty'])}."
    if out := [name for name, cost in costs.items() if not cost["returned"]]:
        yield naming(out, f"Not back in service, and so still counting: {fold(out, 60)}.")


def _caveats(hosts: Mapping[str, HostEntry], costs: Mapping[str, Cost]) -> Iterator[str]:
    if busy := [name for name, cost in costs.items() if not cost["outage"]]:
        yield naming(busy, f"Jobs would outlast fabric_drain_timeout, and the host be deferred: {fold(busy, 60)}.")
    activated = (name for name, host in hosts.items() for step in host["plan"] if _is_activation(step))
    if unknown := [name for name in dict.fromkeys(activated) if name not in costs]:
        yield naming(unknown, f"Left out, since no scheduler says when their work ends: {fold(unknown, 60)}.")
    yield _ASSUMPTIONS.format(reset=duration(ASSUMED_OUTAGE[RESET]), restart=duration(ASSUMED_OUTAGE[REBOOT]))


def _is_activation(step: Step) -> bool:
    return step["action"] == ACTIVATE and not step["blocked"]
