"""What the operator does next, at the end of the summary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..checks.rules import HOST_HELD
from ..model.changes import REBOOT, RESET, RESUME
from ..parsing.ranges import fold
from ..resources.firmware.rules import FIRMWARE_PENDING
from .cards import by_device
from .document import outcome_state

if TYPE_CHECKING:
    from ..model.report import HostEntry, Report


def sentences(report: Report) -> Iterator[str]:
    hosts = report["hosts"]
    if held := [name for name, host in hosts.items() if _is_held(host)]:
        yield (
            f"Repair {fold(held, 60)} first. A host that has failed stays out of service, and counts against "
            "fabric_max_failures in later runs too. After the repair, compliance.yml verifies it and returns it "
            "to service."
        )
    if "run" in report:
        yield from _after_a_rollout(report)
    elif report["mode"] in ("audit", "check", "rollback"):
        yield from _after_a_plan(report)
    if report["downloads"]:
        yield 'Put the "Images to download" into a folder that fabric_firmware_images names.'
    if report["mode"] in ("check", "remediate") and (unnamed := list(_without_firmware_policy(hosts))):
        yield (
            f"No firmware is flashed on {fold(unnamed, 60)}, since the policy names none for those cards. To follow "
            "the matrix and the bulletins, set fabric_firmware: [{version: auto}]."
        )


def _without_firmware_policy(hosts: Mapping[str, HostEntry]) -> Iterator[str]:
    for name, host in hosts.items():
        errors = (found for found in host["findings"] if found["severity"] == "error" and not found["waived"])
        to_flash = {found["device"] for found in errors if found["cure"] == "firmware"}
        to_flash -= {step["device"] for step in host["pending"]}
        cards = host["facts"]["adapters"] if host["facts"] else ()
        wanted = by_device(host["wanted"]["firmware"])
        if any(card["device"] in to_flash and not (card["virtual"] or card["device"] in wanted) for card in cards):
            yield name


def _is_held(host: HostEntry) -> bool:
    return any(found["rule"] == HOST_HELD.name and not found["waived"] for found in host["findings"])


def _has_stored_image(host: HostEntry) -> bool:
    return any(found["rule"] == FIRMWARE_PENDING.name for found in host["findings"])


def _playbook(report: Report) -> str:
    return "rollback.yml" if report["mode"] == "rollback" else "compliance.yml"


def _after_a_plan(report: Report) -> Iterator[str]:
    blocked = {
        bool(step["blocked"])
        for host in report["hosts"].values()
        for step in host["plan"]
        if not (step["action"] == RESUME and step["blocked"] and _is_held(host))  # it has its own sentence
    }
    if blocked == {True}:
        yield "Every step of the plan is blocked. Do what its reason says, and check again."
    elif True in blocked:
        yield "Nothing was changed. Some steps are blocked: do what their reasons say, and check again."
        yield f"Without --check, {_playbook(report)} would leave out the blocked steps, and still take the others."
    elif blocked:
        yield f"Nothing was changed. To carry out the plan, run {_playbook(report)} without --check."


def _after_a_rollout(report: Report) -> Iterator[str]:
    hosts = report["hosts"]
    if staged := _only_lacking_consent(hosts):
        yield f"To activate what is stored on {fold(staged, 60)}, run {_playbook(report)} with fabric_activate: auto."
    if drained := [name for name, host in hosts.items() if "still_drained" in (host["outcome"] or ())]:
        yield f"The drain on {fold(drained, 60)} is not the rollout's own, so it stays. Lift it when you are ready."
    if left := [name for name, host in hosts.items() if _was_left(host)]:
        yield f"To go on with {fold(left, 60)}, run {_playbook(report)} again. It repeats nothing that is done."
    if report["mode"] == "release" and (stored := [name for name, host in hosts.items() if _has_stored_image(host)]):
        yield (
            f"The firmware that is stored on {fold(stored, 60)} stays stored, and any reboot may load it. "
            "To take the rollout up again, run compliance.yml."
        )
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
