"""The last step before a restart: shut down the systems that the host's cards run themselves."""

from __future__ import annotations

from ...module_utils.base.errors import FabricError
from ..engine import dpus
from ..engine.planner import Plan
from ..model.context import HostContext
from ..model.target import Applied, checked
from .host import HostRollout


def shut_down(host: HostRollout, context: HostContext, plan: Plan, restart: str) -> None:
    """The host is disturbed already, so if no restart follows, it is held."""
    if blocker := dpus.restart_blocker(context, restart, drained=True):
        raise FabricError(blocker)
    if devices := dpus.to_shut_down(context, restart, plan.changes, drained=True):
        host.announce(f"shutting down the system on {', '.join(devices)}")
        answer = host.target.run_module("dpu_shutdown", {"devices": devices, "journal": not host.target.stateless})
        host.record(Applied.of([], answer))
        checked(answer)
