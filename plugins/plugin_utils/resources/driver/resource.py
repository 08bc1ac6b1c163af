"""The driver stack and its tools."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ....module_utils.model.selection import DEFAULT_VENDOR
from ...model import history
from ...model.findings import rules_in
from ...model.resource import ManagedResource, Needs
from . import check, next_boot, plan, rules
from .policy import VARIABLE, DriverPolicy, read_driver

if TYPE_CHECKING:
    from ....module_utils.model.facts import Facts
    from ...knowledge.base import Knowledge
    from ...model.changes import Change
    from ...model.context import HostContext
    from ...model.findings import Finding
    from ...model.policy import Policy
    from ...model.proposals import Topic
    from ...model.resource import Activation, Description, PlanInputs, Rehearsal
    from ...model.target import Applied, Target
    from ...model.variables import Variables


class Driver(ManagedResource):
    name = "driver"
    vendor = DEFAULT_VENDOR
    variables = (VARIABLE,)
    rules = rules_in(rules)
    baseline_facts = undo_facts = ("driver_files",)

    def parse(self, given: Variables, knowledge: Knowledge) -> DriverPolicy | None:
        return given.single(VARIABLE.name, partial(read_driver, releases=knowledge.releases), None)

    def needs(self, policy: Policy) -> Needs:
        wanted = policy.of(DriverPolicy)
        origin = ["driver_origin"] if wanted and wanted.stack == "mlnx_ofed" else []
        return Needs(["driver_files", *origin] if wanted else [])

    def check(self, host: HostContext) -> Iterable[Finding]:
        findings = [*check.check(host), *next_boot.check(host)]
        outage = history.open_outage(host)
        if outage and outage.before:
            from ...checks import driver_change

            findings += driver_change.losses(host, outage.before)
        return findings

    def plan(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        return plan.plan(host)

    def upcoming(self, host: HostContext, changes: Sequence[Change]) -> HostContext:
        return plan.upcoming(host, changes)

    def activation_blocker(self, host: HostContext, card: str | None, changes: Sequence[Change]) -> str | None:
        return None if card else plan.reboot_blocker(host, changes)

    def prefetch(self, target: Target, changes: Sequence[Change]) -> None:
        from .apply import prefetch

        prefetch(target, changes)

    def after_changes(self, host: HostContext, changes: Sequence[Change]) -> HostContext:
        from .predict import after_changes

        return after_changes(host, changes)

    def after_activation(self, host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
        from .predict import after_activation

        return after_activation(host, activation)

    def rehearse(self, target: Target, changes: Sequence[Change]) -> Rehearsal:
        from .apply import rehearse

        return rehearse(target, changes)

    def undo(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        from . import undo

        return undo.plan(host)

    def apply(self, target: Target, changes: Sequence[Change]) -> Applied:
        from .apply import apply

        return apply(target, changes)

    def describe(self, policy: Policy, facts: Facts | None) -> Mapping[str, Description]:
        wanted = policy.of(DriverPolicy)
        return {self.name: str(wanted) if wanted else None}

    def baseline_topics(self) -> Sequence[Topic]:
        from .baseline import TOPICS

        return TOPICS
