"""Getting a host's facts: through the module, or from a recording."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ...module_utils.base.deadline import OVERDUE, deadline
from ...module_utils.base.errors import FabricError
from ..checks import rules
from ..knowledge.base import Knowledge
from ..model.findings import Finding
from ..model.target import Connection, ConnectionLost, ModuleFailed, error_of
from ..store.records import Observation

if TYPE_CHECKING:
    from ...module_utils.model.results import FactsResult
    from ..engine.fact_request import FactOptions

_PYTHON_TROUBLE = ("SyntaxError", "not found", "No such file", "future feature")
_NO_ROOM = ("No space left", "No usable temporary directory", "quota exceeded")


def with_known_signatures(options: FactOptions, knowledge: Knowledge) -> FactOptions:
    known = [signature for advisory in knowledge.advisories for signature in advisory.log + advisory.evidence]
    return {**options, "log_signatures": list(dict.fromkeys([*known, *options.get("log_signatures", [])]))}


def run_facts_module(connection: Connection, options: FactOptions, record: bool = False) -> FactsResult:
    result = connection.run_module("hca_facts", {**options, "record": record})
    if result.get("failed") or not ("snapshot" in result or "hca" in result.get("ansible_facts", {})):
        raise ModuleFailed(error_of(result))
    return cast("FactsResult", result)


def live(connection: Connection, options: FactOptions, local: bool) -> Observation:
    """Return the facts, or the reason why there are none: one host's trouble must not end the run."""
    try:
        facts = run_facts_module(connection, options)["ansible_facts"]["hca"]
    except ConnectionLost as error:
        return Observation(reason=" ".join(str(error).split())[-400:], unreachable=True)
    except FabricError as error:
        return Observation(reason=str(error))
    return Observation(json.loads(json.dumps(facts)), local=local)  # without Ansible's wrapper around each text


def recorded(path: str | Path, options: FactOptions) -> Observation:
    from ..store import snapshots

    try:
        with deadline(options["time_limit"]):
            facts, taken = snapshots.replay_dated(Path(path), options)
        return Observation(facts, recorded=True, time=taken)
    except FabricError as error:
        return Observation(reason=str(error), recorded=True)


def unjudged(error: Exception) -> Finding:
    """Turn what kept a host's facts from being judged into its one finding."""
    remedy = "Correct what was edited by hand in its journal or snapshot. If nothing was, report this as a bug."
    reason = str(error) if isinstance(error, FabricError) else repr(error)
    return rules.HOST_UNREADABLE.finding(None, "What was read of the host cannot be judged.", remedy, actual=reason)


def failure(observation: Observation, open_power_cycle: str | None = None) -> Finding:
    """Turn an observation without facts into the host's one finding."""
    reason = observation.reason
    if observation.unreachable and open_power_cycle:
        message = "The host cannot be reached, and may be off: a rollout began its power cycle."
        remedy = "Turn it on at its BMC, since no run will. Then run the rollout again, which returns it to service."
        return rules.HOST_UNREACHABLE.finding(None, message, remedy, actual=f"Since {open_power_cycle}. {reason}")
    if observation.unreachable:
        remedy = "Check the host and its SSH access. fabric_max_unreachable tolerates a number of them."
        return rules.HOST_UNREACHABLE.finding(None, "The host cannot be reached.", remedy, actual=reason)
    if OVERDUE in reason:
        remedy = "Look for a hung card, and for a log pattern like (a+)+ in fabric_rules. Or raise fabric_tool_timeout."
        return rules.HOST_UNREADABLE.finding(None, "Reading the host took too long.", remedy, actual=reason)
    if observation.recorded:
        return rules.HOST_UNREADABLE.finding(
            None, "The host's snapshot cannot be read.", "Fix fabric_snapshot.", actual=reason
        )
    remedy = "Check that `ansible -m ping` works on the host, with the same privileges."
    if any(phrase in reason for phrase in _NO_ROOM):
        remedy = "Free some space on the host: Ansible unpacks each module in a temporary folder."
    elif any(phrase in reason for phrase in _PYTHON_TROUBLE) and "sudo" not in reason:
        remedy = (
            "The host needs Python 3.6 under ansible-core 2.16, and a newer one under later releases. "
            "Set ansible_python_interpreter, or audit its sos report through fabric_snapshot."
        )
    return rules.HOST_UNREADABLE.finding(None, "The facts module failed on the host.", remedy, actual=reason)
