"""The steps of a proof of traffic, for the role `verify` and for a rollout's gate."""

from __future__ import annotations

from collections.abc import Callable

from ansible.plugins.action import ActionBase

from ...module_utils.machine import Data
from ..run.state import OBSERVATIONS, Run
from . import gate, rounds, surveys, turns
from .turns import Turn


def _open(_action: ActionBase, _task_vars: Data, _arguments: Data) -> Data:
    rounds.clear(Run())
    return {}


def _enrol(action: ActionBase, task_vars: Data, _arguments: Data) -> Data:
    run, host = Run(), task_vars["inventory_hostname"]
    traffic = rounds.traffic_of(run, host)
    if run.host(host)["snapshot"]:
        found = surveys.without_ports("a snapshot sends no traffic")
    elif traffic.enabled and (run.spool.read(OBSERVATIONS, host) or {}).get("facts"):
        found = surveys.take(action, task_vars, run, host, traffic)
    else:
        found = surveys.without_ports()
    run.spool.write(surveys.SURVEYS, host, {**found, "subject": traffic.enabled})
    return {}


def _pair(action: ActionBase, _task_vars: Data, _arguments: Data) -> Data:
    rounds.Round(action, Run()).arrange()
    return {}


STEPS: dict[str, Callable[[ActionBase, Data, Data], Data]] = {
    "traffic_open": _open,
    "traffic_enrol": _enrol,
    "traffic_pair": _pair,
    "traffic_turns": turns.listing,
    "traffic_scout": lambda *given: Turn(*given).scout(),
    "traffic_serve": lambda *given: Turn(*given).serve(),
    "traffic_call": lambda *given: Turn(*given).call(),
    "traffic_stop": lambda *given: Turn(*given).stop(),
    "traffic_before_outage": gate.before,
    "traffic_enrol_for_gate": gate.enrol,
    "traffic_gate": gate.admit,
}
