"""Giving each host with a plan its predicted verdict. A run without plans does not import this."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from ..engine import prediction
from ..model.changes import DRAINED, EARLY, POWER_CYCLE
from ..parsing.text import printable
from ..reports import consequences
from ..store.records import Trial
from ..store.run import Run
from .terminal import warn

if TYPE_CHECKING:
    from ..model.report import Draft, HostEntry
    from .assess import Assessment


def predict(run: Run, assessment: Assessment, report: Draft) -> None:
    changed: dict[str, HostEntry] = {}
    unforeseen = set()
    for name in assessment.with_work():
        planner = partial(run.plan, blockers=assessment.blockers[name], drained=True)
        try:
            entry, host, plan = assessment.entries[name], assessment.contexts[name], assessment.plans[name]
            changed[name] = prediction.entry_after(entry, host, plan, planner)
        except Exception as error:  # one host must not cost the others their report
            warn(printable(f"{name} gets no prediction: {error!r}. This is a fault in rdma.fabric: report it."))
            unforeseen.add(name)
    today = datetime.datetime.now().astimezone().date()
    for name, predicted in prediction.of_fleet(report["hosts"], changed, today).items():
        if name in assessment.entries and name not in unforeseen:
            assessment.entries[name]["predicted"] = predicted
    if run.info.check and run.info.mode in ("check", "rollback"):
        _order_trials(run, assessment, changed)
    elif run.info.acts and (alarm := consequences.of({**report, "hosts": assessment.entries}).alarm):
        warn(printable(alarm))


def _order_trials(run: Run, assessment: Assessment, changed: Mapping[str, HostEntry]) -> None:
    """Leave each host's changes for the step `preview` to try, or say why it will not."""
    for name in changed:
        host, changes = assessment.contexts[name], assessment.plans[name].to_make(EARLY, DRAINED)
        cycles = any(step.activation == POWER_CYCLE for step in assessment.plans[name].to_activate())
        uses_bmc = cycles and run.bmc_of(name)
        if not (changes or uses_bmc):
            continue
        if run.snapshot_of(name):
            reason = "it is a snapshot"
        elif run.info.in_role:
            reason = "only compliance.yml and rollback.yml do that"
        elif not host.system["root"]:
            reason = "that needs root"
        else:
            reason = "the run ended first"
            run.store.trials[name] = Trial(changes, host.system["stateless"])
        left_out = "The steps were not tried on the host" + (", and its BMC was not checked" if uses_bmc else "")
        assessment.entries[name]["predicted"]["unchecked"] = [f"{left_out}: {reason}."]
