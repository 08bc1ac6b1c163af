"""The steps of a visit, by the names that the role's tasks give them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ..model.target import ConnectionLost
from . import draining, outage, power, traffic_gate, visit
from .host import Deferred, HostRollout
from .phases import Event

if TYPE_CHECKING:
    from ..model.step_results import StepResult

STEPS: Mapping[str, Callable[[HostRollout], StepResult]] = {
    "look_up": draining.look_up,
    "identify": power.identify,
    "check_bmc": power.check_bmc,
    "stage": visit.stage,
    "note_endpoints": traffic_gate.note_endpoints,
    "drain": draining.drain,
    "await_jobs": draining.await_jobs,
    "confirm": draining.confirm,
    "activate": outage.activate,
    "recheck": outage.recheck,
    "shut_down": power.shut_down,
    "turn_on": power.turn_on,
    "verify": outage.verify,
    "await_endpoints": traffic_gate.await_endpoints,
    "require_traffic": traffic_gate.require_traffic,
    "resume": draining.resume,
    "finish": visit.finish,
}
# These follow a failure, and are given its reason.
RESCUE_STEPS: Mapping[str, Callable[[HostRollout, str], StepResult]] = {"hold": draining.hold, "fail": visit.fail}


def take(host: HostRollout, name: str, failure: str = "") -> StepResult:
    """Even a lost connection becomes a failed task: an unreachable host would run no rescue, and get no report."""
    try:
        result = RESCUE_STEPS[name](host, failure) if name in RESCUE_STEPS else STEPS[name](host)
    except Deferred as reason:
        host.save(replace(host.progress, only_waits=False))
        host.end(Event.DEFER, str(reason))
        result = {"outage": False}
    except ConnectionLost as error:
        result = {"failed": True, "msg": f"the connection was lost: {error}"}
    except FabricError as error:
        result = {"failed": True, "msg": str(error)}
    result["changed"] = host.changed
    if host.diffs:
        result["diff"] = host.diffs
    return result
