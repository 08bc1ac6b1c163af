"""How far a rollout has come. Only rollout/phases.py moves a host from one phase to the next."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import OutageBaseline, StraySetting, TrafficEndpoint
    from ...module_utils.model.results import NodeInfo, NodeResult
    from ...module_utils.model.words import Mark
    from ..engine.cost import Times
    from ..engine.stored import Stored
    from ..model.history import Attempt
    from ..model.report import Extent, Outcome, OutcomeState, Step


class Phase(Enum):
    ADMITTED = auto()
    STAGING = auto()
    OUTAGE_OPEN = auto()  # the journal has what must come back
    DRAINING = auto()
    BUSY = auto()  # its jobs outlasted the drain
    EMPTY = auto()
    CALLED_OFF = auto()  # somebody gave it work after its drain
    ACTIVATING = auto()
    RESTARTING = auto()
    VERIFYING = auto()
    TESTING_TRAFFIC = auto()
    VERIFIED = auto()
    RESUMING = auto()
    LEFT_OUT = auto()  # its scheduler is about to restart it, so a later run returns it
    RESUMED = auto()
    OUTAGE_CLOSED = auto()  # the journal says that it is back


# The report's coarser words.
_REPORTED = {
    "stage": (Phase.STAGING, Phase.OUTAGE_OPEN),
    "drain": (Phase.DRAINING, Phase.BUSY, Phase.EMPTY, Phase.CALLED_OFF),
    "activate": (Phase.ACTIVATING,),
    "restart": (Phase.RESTARTING,),
    "verify": (Phase.VERIFYING, Phase.TESTING_TRAFFIC, Phase.VERIFIED),
    "resume": (Phase.RESUMING, Phase.LEFT_OUT, Phase.RESUMED, Phase.OUTAGE_CLOSED),
}


@dataclass(frozen=True)
class HostProgress:
    phase: Phase = Phase.ADMITTED
    # Set once its visit has ended.
    ending: OutcomeState | None = None
    # Whether it has been empty, and whether this run or an earlier one has done anything that needs verification.
    emptied: bool = False
    disturbed: bool = False
    # Whether its drain stays although its jobs have outlasted the wait.
    left_draining: bool = False
    busy_until: float | None = None
    # Whether nodes that are left draining have its place, so that it is at most staged.
    only_waits: bool = False
    # Whether somebody else's drain has outlasted its outage.
    still_drained: bool = False

    reason: str | None = None
    changes: Sequence[Step] = ()
    extent: Extent = "untouched"  # known only at its end
    leased: bool = False
    prefetched: frozenset[str] = frozenset()

    # Of its outage. Without a `purpose` it activates nothing, and is only verified and returned.
    purpose: str | None = None
    baseline: OutageBaseline | None = None
    endpoints: Sequence[TrafficEndpoint] = ()
    lifts_drain: bool = False  # an earlier run left it draining, and has done nothing else that needs undoing
    stored: Stored | None = None
    strays: Sequence[StraySetting] = ()
    restart: Step | None = None
    activated: Sequence[Attempt] = ()
    boot_before: str | None = None
    times: Times | None = None

    @property
    def has_begun(self) -> bool:
        return self.phase is not Phase.ADMITTED

    @property
    def is_out(self) -> bool:
        """Whether it counts as out of service."""
        return self.phase not in (Phase.ADMITTED, Phase.STAGING, Phase.OUTAGE_CLOSED)

    @property
    def is_back(self) -> bool:
        return self.phase is Phase.OUTAGE_CLOSED

    @property
    def is_restarting(self) -> bool:
        return self.phase is Phase.RESTARTING

    def node_afterwards(self, found: NodeInfo | None) -> NodeInfo | None:
        """Return what is known of its node once the visit has ended. The journal may not tell that it is still out."""
        if not found or self.phase in (Phase.RESUMED, Phase.OUTAGE_CLOSED):
            return None
        if self.ending == "failed" and self.emptied:
            return {**found, "mark": "held", "reason": self.reason}
        return found if found["mark"] or not self.is_out else None

    def outcome(self) -> Outcome | None:
        """Tell the report how its visit went, if there was one."""
        if not (self.ending or self.has_begun):
            return None
        phase = next((word for word, phases in _REPORTED.items() if self.phase in phases), None)
        reason = self.reason if self.ending else "the run ended in the middle of this host. Run it again"
        if self.ending is None or self.ending == "failed":
            return {"state": "failed", "phase": phase, "reason": reason}
        outcome: Outcome = {"state": self.ending, "phase": phase, "reason": reason, "extent": self.extent}
        if self.left_draining or self.only_waits:
            outcome["waits_for"] = "jobs" if self.left_draining else "turn"
        if self.still_drained:
            outcome["still_drained"] = True
        if self.busy_until:
            outcome["until"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.busy_until))
        return outcome


@dataclass(frozen=True)
class Wave:
    number: int
    of: int | None  # a role does not know how many batches its play has
    hosts: Sequence[str]
    hosts_before: int
    hosts_in_all: int
    began: float
    rollout_began: float
    is_window: bool = False
    turn: int = 1


@dataclass(frozen=True)
class Drain:
    """A node whose jobs are waited for. `scheduler` is the first host that has the same one."""

    scheduler: str
    purpose: str
    until: float
    mark: Mark | None
    last_busy: float  # when it was last seen with work
    asked: float = 0  # when its work was last asked to leave


@dataclass(frozen=True)
class DrainEnd:
    """Without the scheduler's last `answer` or a `failure` to get one, somebody has returned the node to service."""

    answer: NodeResult | None
    last_busy: float | None = None
    failure: str | None = None
