"""The PFs' VFs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ...checks import unused
from ...model.card_settings import CardSettings
from ...model.findings import rules_in
from ...model.resource import CARD_CHANGE_TOPICS, ManagedResource, Needs
from . import rules
from .policy import VARIABLE, SriovEntries, entries, read_sriov

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter, Facts
    from ...knowledge.base import Knowledge
    from ...model.changes import Blockers, Change
    from ...model.context import HostContext
    from ...model.findings import Finding
    from ...model.policy import Policy
    from ...model.proposals import Topic
    from ...model.report import Step
    from ...model.resource import Activation, PlanInputs
    from ...model.target import Applied, Target
    from ...model.variables import Variables


class Sriov(ManagedResource):
    name = "sriov"
    variables = (VARIABLE,)
    rules = rules_in(rules)
    baseline_facts = undo_facts = ("sriov",)
    volatile = True

    def parse(self, given: Variables, knowledge: Knowledge) -> SriovEntries | None:
        return SriovEntries(given.selective(VARIABLE.name, read_sriov)) or None

    def needs(self, policy: Policy) -> Needs:
        own = entries(policy)
        if not own:
            return Needs()
        most_vfs = max(entry.vfs or 0 for entry in own)
        return Needs(("sriov", *CARD_CHANGE_TOPICS), [entry.selector for entry in own], most_vfs=most_vfs)

    def check(self, host: HostContext) -> Iterable[Finding]:
        if entries(host.policy):
            from .check import check

            yield from check(host)

    def picks(self, policy: Policy, facts: Facts) -> Mapping[str, bool]:
        by_device = [entry for entry in entries(policy) if entry.takes_any_nic]
        any_nic = [*facts["adapters"], *(facts["other_nics"] or [])]
        return unused.picks(VARIABLE, entries(policy), facts["adapters"]) | unused.picks(VARIABLE, by_device, any_nic)

    def plan(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        if entries(host.policy):
            from .plan import plan

            yield from plan(host)

    def firmware_settings(self, host: HostContext, card: Adapter) -> CardSettings:
        if not entries(host.policy):
            return {}
        from .plan import required_settings

        return required_settings(host, card)

    def reset_blocker(self, host: HostContext, card: Adapter) -> str | None:
        from .plan import restores_vfs

        if card["vfs"] and not restores_vfs(host, card):
            return "A reset would delete the card's VFs, and fabric_sriov does not bring them back."
        from ....module_utils.model import uses

        return uses.switch_blocker(card)

    def activation_blocker(self, host: HostContext, card: str | None, changes: Sequence[Change]) -> str | None:
        if not any(change.undoes for change in changes):
            return None
        from . import undo

        return undo.activation_blocker(host, card, changes)

    def fleet_blockers(
        self, hosts: Mapping[str, HostContext], changes: Mapping[str, Sequence[Change]]
    ) -> Mapping[str, Blockers]:
        if not any(change.action == self.name for planned in changes.values() for change in planned):
            return {}
        from .plan import fleet_blockers

        return fleet_blockers(hosts, changes)

    def after_changes(self, host: HostContext, changes: Sequence[Change]) -> HostContext:
        from .predict import after_changes

        return after_changes(host, changes)

    def after_activation(self, host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
        from .predict import after_activation

        return after_activation(host, activation)

    def undo(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        from . import undo

        return undo.plan(host)

    def apply(self, target: Target, changes: Sequence[Change]) -> Applied:
        from .apply import apply

        return apply(target, changes)

    def describe_step(self, step: Step) -> tuple[list[str], list[str]]:
        from .wording import sides

        return sides(step)

    def baseline_topics(self) -> Sequence[Topic]:
        from .baseline import TOPICS

        return TOPICS
