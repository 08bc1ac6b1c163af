"""What the operator does next, at the end of the summary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..checks.rules import HOST_HELD
from ..model.changes import REBOOT, RESET
from ..parsing.ranges import fold
from .document import outcome_state

if TYPE_CHECKING:
    from ..model.report import HostEntry, Report


def sentences(report: Report) -> Iterator[str]:
    hosts = report["hosts"]
    if held := [name for name, host in hosts.items() if _is_held(host)]:
        yield (
            f"Repair {fold(held, 60)} first. A host that has failed stays out of service, and counts against "
            "fabric_max_failures in later runs too."
        )
    if "run" in report:
        yield from _after_a_rollout(report)
    elif report["mode"] in ("audit", "check", "rollback"):
        yield from _after_a_plan(report)


def _is_held(host: HostEntry) -> bool:
    return any(found["rule"] == HOST_HELD.name and not found["waived"] for found in host["findings"])


def _playbook(report: Report) -> str:
    return "rollback.yml" if report["mode"] == "rollback" else "compliance.yml"


def _after_a_plan(report: Report) -> Iterator[str]:
    blocked = {bool(step["blocked"]) for host in report["hosts"].values() for step in host["plan"]}
    if blocked == {True}:
        yield "Every step of the plan is blocked. Do what its reason says, and check again."
    elif blocked:
        yield f"Nothing was changed. To carry out the plan, run {_playbook(report)} without --check."
        if True in blocked:
            yield "That run would leave out the blocked steps, and still take the others."


def _after_a_rollout(report: Report) -> Iterator[str]:
    hosts = report["hosts"]
    if staged := _only_lacking_consent(hosts):
        yield f"To activate what is stored on {fold(staged, 60)}, run {_playbook(report)} with fabric_activate: auto."
    if left := [name for name, host in hosts.items() if _was_left(host)]:
        yield f"To go on with {fold(left, 60)}, run {_playbook(report)} again. It repeats nothing that is done."
    if report["mode"] == "rollback" and any(host["changes"] for host in hosts.values()):
        yield "If the policy still asks for what was taken back, change it, or the next rollout brings that back."


def _only_lacking_consent(hosts: Mapping[str, HostEntry]) -> list[str]:
    """Where an activation is blocked, its step says what it needs."""
    return [
        name
        for name, host in hosts.items()
        if outcome_state(host) == "staged"
        and not any(step["blocked"] for step in (*host["plan"], *host["pending"]))
        and any(step["activation"] in (RESET, REBOOT) for step in host["pending"])
    ]


def _was_left(host: HostEntry) -> bool:
    """The campaign's own section speaks of the hosts that only wait."""
    outcome = host["outcome"]
    return bool(outcome and outcome["state"] in ("deferred", "not-begun") and "waits_for" not in outcome)
