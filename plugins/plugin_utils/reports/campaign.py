"""How far a rollout with `fabric_on_busy: keep-draining` has come over all its runs, and what it waits for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..parsing.ranges import fold
from .folding import naming

if TYPE_CHECKING:
    from ..model.report import HostEntry, Outcome


def _has_no_work_left(host: HostEntry) -> bool:
    if host["outcome"]:
        return host["outcome"].get("extent") == "finished"
    return bool(host["facts"]) and not (host["plan"] or host["pending"])


def sentences(hosts: Mapping[str, HostEntry]) -> Iterator[str]:
    outcomes = {name: host["outcome"] for name, host in hosts.items() if host["outcome"]}
    draining, queued = (
        {name: outcome for name, outcome in outcomes.items() if outcome.get("waits_for") == what}
        for what in ("jobs", "turn")
    )
    if not (draining or queued):
        return
    finished = {name for name, host in hosts.items() if _has_no_work_left(host)}
    yield f"Finished: {len(finished):,} of {len(hosts):,} hosts."
    if draining:
        yield naming(draining, f"Draining: {len(draining):,} ({fold(draining, 60)}).{_ends(draining)}")
    if queued:
        yield naming(queued, f"Waiting for a place or a canary: {len(queued):,} ({fold(queued, 60)}).")
    if others := hosts.keys() - {*finished, *draining, *queued}:
        yield naming(others, f"Failed, blocked or out of reach: {len(others):,} ({fold(others, 60)}).")
    yield "Run the same command again to go on. To stop here, lift the drains with release.yml."


def _ends(draining: Mapping[str, Outcome]) -> str:
    ends = sorted(outcome["until"] for outcome in draining.values() if "until" in outcome)
    if not ends:
        return ""
    last = f", and the last by {ends[-1]}" if len(ends) == len(draining) and ends[-1] != ends[0] else ""
    return f" By the jobs' time limits, the first is empty by {ends[0]}{last}."
