"""The steps that the roles' tasks name, and the one boundary at which their errors become failed tasks."""

from __future__ import annotations

from collections.abc import Callable

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from ...module_utils.errors import FabricError
from ...module_utils.machine import Data
from ..policy.variables import BadPolicy
from ..reports.text import printable
from ..rollout import gate, outage, scheduling, visit
from ..rollout.patient import Deferred, Patient
from ..traffic import steps as traffic
from . import baseline, begin, conclude, keeping, merging, observe
from .spool import Spool
from .state import RUN

Step = Callable[[ActionBase, Data, Data], Data]


def _of_visit(work: Callable[[Patient], Data]) -> Step:
    def step(action: ActionBase, task_vars: Data, _arguments: Data) -> Data:
        patient = Patient(action, task_vars)
        try:
            result = work(patient)
        except Deferred as reason:
            patient.end("deferred", str(reason))
            result = {"outage": False}
        except AnsibleConnectionFailure as error:  # an unreachable host would run no rescue, and get no report
            result = {"failed": True, "msg": f"the connection was lost: {error}"}
        except FabricError as error:
            result = {"failed": True, "msg": str(error)}
        return {**result, "changed": patient.changed, **({"diff": patient.diffs} if patient.diffs else {})}

    return step


STEPS: dict[str, Step] = {
    "begin": begin.begin,
    "observe": observe.observe,
    "record": observe.record,
    "inquire": scheduling.inquire,
    "judge": conclude.judge,
    "preview": _of_visit(visit.preview),
    "gate": gate.gate,
    "stage": _of_visit(visit.stage),
    "drain": _of_visit(outage.drain),
    "await_jobs": _of_visit(outage.await_jobs),
    "activate": _of_visit(outage.activate),
    "verify": _of_visit(outage.verify),
    "resume": _of_visit(outage.resume),
    "finish": _of_visit(visit.finish),
    "hold": _of_visit(outage.hold),
    "fail": _of_visit(visit.fail),
    "conclude": conclude.conclude,
    "verdict": conclude.verdict,
    **baseline.STEPS,
    **keeping.STEPS,
    **merging.STEPS,
    **traffic.STEPS,
}


def take(action: ActionBase, task_vars: Data) -> Data:
    arguments = dict(action._task.args)
    name = arguments.pop("name")
    try:
        return {"changed": False, **STEPS[name](action, task_vars, arguments)}
    except FabricError as error:
        if name == "begin":
            problems = error.problems if isinstance(error, BadPolicy) else [str(error)]
            lines = [("", ""), ("rdma.fabric: no host was contacted, because of this:", "title")]
            Spool().write(RUN, "summary", lines + [(f"  {printable(problem)}", "error") for problem in problems])
        return {"failed": True, "msg": str(error)}
