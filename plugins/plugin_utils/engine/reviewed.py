"""A plan that was reviewed, or made earlier in this run, against the plan that a host has now."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..model.changes import RESUME
from ..model.step_text import format_step
from ..parsing.entries import BadValue

if TYPE_CHECKING:
    from ..model.report import Draft, HostEntry, Step

_SUBJECT = ("action", "device", "activation", "sha256")


def steps_of(report: Draft) -> dict[str, list[Step]]:
    try:
        return {name: [step for step in host["plan"] if not step["blocked"]] for name, host in report["hosts"].items()}
    except (KeyError, TypeError):
        raise BadValue("the report has no plans. Give the report.json of a run with --check.") from None


def _approves(approved: Step, step: Step) -> bool:
    if approved["blocked"] or any(approved.get(key) != step.get(key) for key in _SUBJECT):
        return False
    if not set(step.get("stops_dpus", ())) <= set(approved.get("stops_dpus", ())):
        return False
    if "digest" not in approved:  # release 1.0.0 wrote only the text
        return (approved.get("from"), approved.get("to")) == (step["from"], step["to"])
    return (
        approved["digest"] == step["digest"]
        and approved.get("before") == step["before"]
        and set(step.get("activates", ())) <= set(approved.get("activates", ()))
        and set(step.get("also_loads", ())) <= set(approved.get("also_loads", ()))
    )


def departure(steps: Iterable[Step], approved: Sequence[Step]) -> str | None:
    """Name a step that was not approved. Fewer steps are no departure: an interrupted run has made some."""
    for step in steps:
        if not step["blocked"] and step["action"] != RESUME and not any(_approves(one, step) for one in approved):
            return format_step(step)
    return None


def newly_blocked(steps: Sequence[Step], approved: Sequence[Step]) -> str | None:
    """Say why a step that was to be taken no longer can be, or why a change that was stored no longer counts."""
    listed = {(step["action"], step["device"]) for step in approved}
    due = {(step["action"], step["device"]) for step in approved if not step["blocked"]}
    due |= {(step["action"], step["device"]) for step in steps} - listed
    due -= {(step["action"], step["device"]) for step in steps if not step["blocked"]}
    return next((step["blocked"] for step in steps if (step["action"], step["device"]) in due), None)


def refuse_changed(hosts: Mapping[str, HostEntry], reviewed: Mapping[str, Sequence[Step]] | None) -> None:
    """Block the whole plan of each host that has a step which nobody reviewed."""
    for name, host in hosts.items() if reviewed is not None else ():
        new = departure(host["plan"], (reviewed or {}).get(name, []))
        for step in host["plan"] if new else ():
            reason = f"The plan has changed since fabric_plan was made ({new}). Review it again with --check."
            step["blocked"] = step["blocked"] or reason
