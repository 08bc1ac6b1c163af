"""Reaching a host's BMC, from the controller or through another host. Its login is read anew for each task."""

from __future__ import annotations

import base64
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from ...module_utils.base.errors import FabricError
from ...module_utils.power import cycle, registry
from ...module_utils.power.identity import Identity
from ...module_utils.power.interface import Bmc, Login
from ..model.changes import ACTIVATE
from ..model.resource import Rehearsal
from ..model.target import ConnectionLost, checked
from ..parsing.power import read_login
from ..rollout.power import identity_of
from ..store.run import Run
from .clock import WorkerClock
from .inventory import Inventory
from .task import Task

if TYPE_CHECKING:
    from ...module_utils.model.results import BmcResult
    from ..model.step_results import StepResult


class BmcPower:
    """The task's connection must lead to the BMC's `via`, if it has one."""

    def __init__(self, task: Task, run: Run, bmc: Bmc) -> None:
        self._task, self._run, self._bmc = task, run, bmc

    def _login(self) -> Login:
        return read_login(Inventory(self._task, reads_passwords=True).variable(self._task.host, "fabric_power"))

    def prove(self, host: Identity) -> str:
        if not self._bmc.via:
            return cycle.prove(registry.connect(self._bmc, self._login()), host)
        result, facts = self._through_via(host), self._run.facts_of(self._task.host)
        if facts and result["boot_id"] == facts["system"]["boot_id"]:
            raise FabricError(f"via ({self._bmc.via}) is the host itself, which cannot turn itself on. Name another")
        return result["system"]

    def cycle(self, host: Identity, system: str) -> bool:
        patience = self._run.policy_of(self._task.host).reboot_timeout
        if self._bmc.via:
            return self._through_via(host, system, patience)["forced"]
        control = registry.connect(self._bmc, self._login())
        return cycle.Cycle(control, system, patience, WorkerClock(self._run)).run(host)

    def _through_via(self, host: Identity, system: str | None = None, patience: float = 0) -> BmcResult:
        login = self._login()
        options = {
            "bmc": self._bmc._asdict(),
            "login": base64.b64encode(f"{login.username}\n{login.password}".encode()).decode(),
            "identity": list(host),
            "system": system,
            "patience": patience,
        }
        try:
            return cast("BmcResult", checked(self._task.target.run_module("bmc_power", options)))
        except ConnectionLost as error:
            state = "it was told to shut down and may be off, but " if system else ""
            raise FabricError(f"{state}{self._bmc.via}, which talks to its BMC, cannot be reached: {error}") from None


def rehearse(name: str, task: Task, run: Run) -> StepResult:
    """Take the step `identify` or `check_bmc` under --check, where a failure only blocks the plan."""
    host, store, bmc = task.host, run.store, run.bmc_of(task.host)
    try:
        if name == "identify":
            store.identities[host] = identity_of(task.target)
        elif bmc and (identity := store.identities.get(host)):
            BmcPower(task, run, bmc).prove(identity)
        return {}
    except ConnectionLost as error:
        result = Rehearsal(unchecked=f"The BMC could not be checked: {error}")
    except FabricError as error:
        result = Rehearsal(blocker=f"It cannot be power-cycled: {str(error).rstrip('.')}.")
    store.trials[host] = replace(store.trials[host], results={ACTIVATE: result})
    return {}
