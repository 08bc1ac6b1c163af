"""A change: what the planner of each resource yields, and what the rollout carries out."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple

if TYPE_CHECKING:
    from ...module_utils.model.words import ActivationKind
    from .report import Step, StepDetails

NONE: Final = "none"
DRAIN: Final = "drain"  # the change is in effect once it is made, and is made only on an empty host
RESET: Final = "reset"
REBOOT: Final = "reboot"
POWER_CYCLE: Final = "power-cycle"
ACTIVATIONS: tuple[ActivationKind, ...] = (NONE, DRAIN, RESET, REBOOT, POWER_CYCLE)
ORDERS: Mapping[ActivationKind, str] = {
    RESET: "Reset the card, or reboot the host.",
    REBOOT: "Reboot the host.",
    POWER_CYCLE: "Power-cycle the host.",
}

# When a change is made: while jobs still run, once the host is drained, or once it has been activated.
Timing = Literal["early", "drained", "activated"]
EARLY: Final = "early"
DRAINED: Final = "drained"
ACTIVATED: Final = "activated"

# The actions of the steps that are no resource's.
ACTIVATE, RESUME = "activate", "resume"
OUT_OF_SERVICE, IN_SERVICE = "out of service", "in service"  # the sides of a resume

# A change's action and device.
Subject = tuple[str, str | None]
# What the fleet as a whole has against a host's changes.
Blockers = Mapping[Subject, str]


class Requirement(NamedTuple):
    """Another change that must be in effect first, and the blocker for a run that does not activate it."""

    subject: Subject
    blocker: str


def _no_details() -> StepDetails:
    return {}


@dataclass(frozen=True)
class Change:
    """One managed thing that is not as wanted.

    `before` and `after` are its state now and its wanted state, as complete JSON data. `old` and `new` say the same
    to people, and may be shortened. A `stored` change needs nothing more than its activation. Its `after` and `new`
    must stay as they were before it was stored, and its module must journal `new` as `to`: by these a later run knows
    that a reboot failed to activate it. `details` go into the report; `module_args` do not.
    """

    action: str
    device: str | None
    old: str | None
    new: str | None
    activation: ActivationKind = NONE
    note: str | None = None
    blocked: str | None = None
    stored: bool = False
    phase: Timing = EARLY
    before: object = None
    after: object = None
    requires: Requirement | None = None
    governs_vfs: bool = False  # then the PF need not have as many VFs after the outage as before it
    drops_link: bool = False  # then, like a reset, it cuts off whatever uses the card
    lighter: ActivationKind | None = None  # what may replace the power cycle of a DPU: see engine/dpus.py
    second_round: bool = False  # an earlier change to the same thing may have had to leave this for later
    undoes: bool = False  # it is a rollback's, so it follows the journal and not the policy
    details: StepDetails = field(default_factory=_no_details)
    module_args: Mapping[str, Any] = field(default_factory=dict)

    @property
    def subject(self) -> Subject:
        return self.action, self.device

    @property
    def is_burn(self) -> bool:
        """Every step that stores an image has this key. Its value is null for other vendors than NVIDIA."""
        return "psid" in self.details

    @property
    def digest(self) -> str:
        """Identify the wanted state."""
        return hashlib.sha256(json.dumps([*self.subject, self.after], sort_keys=True).encode()).hexdigest()[:32]

    def step(self) -> Step:
        """Return this as a step of the report's plan."""
        return {
            "action": self.action,
            "device": self.device,
            "from": self.old,
            "to": self.new,
            "activation": self.activation,
            "blocked": self.blocked,
            "note": self.note,
            "before": self.before,
            "after": self.after,
            "digest": self.digest,
            **self.details,
        }
