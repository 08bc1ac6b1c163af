"""The last step before a restart: shut down the systems that the host's cards run themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ..engine import dpus
from ..engine.planner import Plan
from ..model.context import HostContext
from ..model.target import Applied, checked
from .host import HostRollout

if TYPE_CHECKING:
    from ..model.report import Step


def shut_down(host: HostRollout, context: HostContext, plan: Plan, restart: Step) -> None:
    """The host is disturbed already, so if no restart follows, it is held."""
    kind = restart["activation"]
    if blocker := dpus.restart_blocker(context, kind, drained=True):
        raise FabricError(blocker)
    # Without a shutdown that was planned, the restart would load nothing, or cut the power of a running system.
    for card in context.adapters:
        if card["device"] in restart.get("stops_dpus", ()) and (blocker := dpus.shutdown_blocker(context, card, True)):
            raise FabricError(f"the system on {card['device']} can no longer be shut down: {blocker}")
    if devices := dpus.to_shut_down(context, kind, plan.changes, drained=True):
        host.announce(f"shutting down the system on {', '.join(devices)}")
        answer = host.target.run_module("dpu_shutdown", {"devices": devices, "journal": not host.target.stateless})
        host.record(Applied.of([], answer))
        checked(answer)
