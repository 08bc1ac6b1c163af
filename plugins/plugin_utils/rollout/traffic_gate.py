"""With fabric_traffic, a host that was restarted or reset returns to service only once it carries traffic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ..checks.waivers import apply_waivers
from ..engine import returning, verification
from ..model.traffic import Traffic
from ..traffic import endpoints, ports, verdict
from ..traffic.endpoints import Endpoint
from ..traffic.records import TrafficStore
from .host import HostRollout
from .phases import Event

if TYPE_CHECKING:
    from ...module_utils.model.journal_entries import JournalEntry
    from ...module_utils.model.outage_records import TrafficEndpoint
    from ..model.step_results import StepResult

_PAUSE_SECONDS = 3.0


def _traffic(host: HostRollout) -> Traffic | None:
    traffic = host.policy.traffic
    return traffic if traffic and traffic.enabled else None


def note_endpoints(host: HostRollout) -> StepResult:
    """Journal the host's endpoints, so that one which does not come back is missed, by a later run too."""
    traffic = _traffic(host)
    if not traffic:
        return {}
    context = host.last_seen()
    noted = journalled_endpoints(context.journal) if returning.binding_outage(context) else None
    if noted is None:
        noted = [endpoint.as_data() for endpoint in ports.find(host.target, host.run, host.name, traffic).endpoints]
        host.append_journal([{"action": "traffic", "ends": noted}])
    host.save(replace(host.progress, endpoints=noted))
    return {}


def journalled_endpoints(journal: Sequence[JournalEntry]) -> list[TrafficEndpoint] | None:
    """Return the endpoints that the host had when its last outage began, if they were noted."""
    for entry in reversed(journal):
        if entry["action"] == "traffic":
            return entry.get("ends")
        if entry["action"] == "outage":
            break
    return None


def await_endpoints(host: HostRollout) -> StepResult:
    """List the host's ports for the test, and give their addresses the time to come back."""
    traffic = _traffic(host)
    if not (traffic and host.progress.disturbed):
        return {}
    host.enter(Event.TEST_TRAFFIC, "sending traffic")
    earlier = [Endpoint(**noted) for noted in host.progress.endpoints]
    deadline = host.clock.monotonic() + host.policy.settle_time
    while True:
        found = ports.find(host.target, host.run, host.name, traffic)
        lost = [] if found.blocker else endpoints.missing(earlier, [*found.endpoints, *found.down])
        if (found.endpoints and not (lost or found.down)) or host.clock.monotonic() >= deadline:
            break
        host.clock.sleep(_PAUSE_SECONDS)
    TrafficStore(host.run, host.name).ports[host.name] = replace(found, lost=lost, under_test=True)
    return {}


def require_traffic(host: HostRollout) -> StepResult:
    if not (_traffic(host) and host.progress.disturbed):
        return {}
    results = host.run.store.traffic[host.name]
    found = apply_waivers(host.last_seen(), verdict.findings(results))
    reasons = [f"{one.message.rstrip('.')} ({one.actual})" for one in found if one.is_error or one.unknown]
    if not reasons:
        before = verification.baseline(host.last_seen())
        reasons = verification.worsened(host.observe(), before)
    if reasons:
        raise FabricError("; ".join(reasons))
    host.advance(Event.PASS)
    return {"traffic": results}
