"""One run as any worker sees it: its settings, and each host's policy, facts and plan."""

from __future__ import annotations

import datetime
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...module_utils.base import journal
from ...module_utils.base.errors import FabricError, Unreadable
from ...module_utils.base.files import replace_file
from ...module_utils.base.live import LiveMachine
from ..engine import planner
from ..images.catalogue import Catalogue, Source
from ..knowledge.base import Knowledge
from ..model.changes import POWER_CYCLE, Blockers
from ..model.context import HostContext
from ..model.policy import Policy
from ..model.settings import Settings, read_settings
from ..model.state_dir import host_folder
from ..reports import files
from .inputs import Inputs
from .records import RunInfo
from .run_store import RunStore

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ...module_utils.model.results import NodeInfo
    from ...module_utils.power.interface import Bmc


class Run:
    def __init__(self, store: RunStore) -> None:
        self.store, self.inputs = store, Inputs(store.folder)
        self._policies: dict[str, Policy] = {}
        self._catalogues: dict[tuple[Sequence[Source], Sequence[str]], Catalogue] = {}

    @cached_property
    def info(self) -> RunInfo:
        return self.store.info.read()

    @cached_property
    def hosts(self) -> list[str]:
        """The hosts at hand: all of the run's, or the current batch of a play with `serial`."""
        return self.store.batch.get() or []

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.info.variables, self.info.start)

    @cached_property
    def knowledge(self) -> Knowledge:
        return self.inputs.knowledge(self.settings)

    @cached_property
    def _controller_boot(self) -> str | None:
        return journal.boot_id(LiveMachine())

    def snapshot_of(self, name: str) -> str | None:
        return self.store.hosts[name].overrides.snapshot

    def policy(self, key: str) -> Policy:
        if key not in self._policies:
            self._policies[key] = self.inputs.policy(key, self.store.policies[key].variables, self.knowledge)
        return self._policies[key]

    def policy_of(self, name: str) -> Policy:
        return self.policy(self.store.hosts[name].policy)

    def bmc_of(self, name: str) -> Bmc | None:
        """Return the BMC through which a host is power-cycled. The site's own tasks take its place."""
        record = self.store.hosts[name]
        return None if self.policy(record.policy).power_cycle_tasks else record.overrides.power

    def facts_of(self, name: str) -> Facts | None:
        """Return the latest facts of a host, or None if it has given none."""
        observation = self.store.observations.get(name)
        return observation.facts if observation else None

    def catalogue(self, policy: Policy) -> Catalogue:
        key = sources, vendors = policy.firmware_images, policy.vendors
        if key not in self._catalogues:
            self._catalogues[key] = self.inputs.catalogue(sources, vendors, self.settings) if sources else Catalogue()
        return self._catalogues[key]

    def state_folder(self, name: str) -> str:
        """Return where the controller keeps what a stateless host cannot."""
        return host_folder(str(self.settings.state_dir), name)

    def journal_path(self, name: str) -> str:
        return os.path.join(self.state_folder(name), os.path.basename(journal.PATH))

    def restart_note(self, name: str) -> Path:
        """Return the file that exists from a host's restart until its return to service.

        It has the run's ID and, for a power cycle, that word on a second line, and then why it failed.
        """
        return Path(self.state_folder(name), "restarting")

    def note_restart(self, name: str, *details: str) -> None:
        with suppress(FabricError):  # it is read only if the host is lost
            replace_file(str(self.restart_note(name)), "\n".join([self.info.id, *details]).encode())

    def open_power_cycle(self, name: str) -> str | None:
        """Say which run began to power-cycle a host that has not returned to service since, and why it failed."""
        run, *details = (LiveMachine().value(str(self.restart_note(name))) or "").split("\n", 2)
        return ": ".join([f"run {run}", *details[1:]]) if details[:1] == [POWER_CYCLE] else None

    @property
    def kept_reports(self) -> str:
        """This run's folder on the state host. A later run never writes there, so a reviewed plan stays as it was."""
        return f"reports/{self.info.id}"

    @property
    def kept_plan(self) -> str | None:
        """The file of fabric_plan, if that lies in the state host's folder."""
        state_host, plan = self.settings.keep_on, self.settings.plan
        name = state_host.name_of(plan) if state_host and plan else None
        return f"{name}/{files.NAME}" if name and not name.endswith(".json") else name

    def context(self, name: str, facts: Facts, local: bool, scheduler_state: NodeInfo | None = None) -> HostContext:
        """`local` says that Ansible reached the host without a connection."""
        record = self.store.hosts[name]
        policy, has_bmc = self.policy(record.policy), bool(record.overrides.power)
        if policy.stateless is not None:
            facts["system"]["stateless"] = policy.stateless
        if facts["system"]["stateless"]:
            try:
                facts["journal"] = journal.read(LiveMachine(), self.journal_path(name))
            except Unreadable:
                facts["journal"] = None
        if facts["journal"]:
            from ..model import journal_damage

            path = self.journal_path(name) if facts["system"]["stateless"] else f"{journal.PATH} on {name}"
            journal_damage.check(facts["journal"], path)
        boot = facts["system"]["boot_id"]
        is_controller = boot == self._controller_boot if boot and self._controller_boot else local
        today = datetime.datetime.now().astimezone().date()
        return HostContext(name, facts, policy, self.knowledge, today, is_controller, scheduler_state, has_bmc=has_bmc)

    def plan(self, host: HostContext, blockers: Blockers, drained: bool = False) -> planner.Plan:
        return planner.make(host, self.catalogue(host.policy), self.info.scope, blockers, drained)
