"""The cards' firmware settings."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ...checks import unused
from ...model.card_settings import NVCONFIG, NvconfigEntries
from ...model.findings import rules_in
from ...model.resource import CARD_CHANGE_TOPICS, ManagedResource, Needs
from . import rules
from .policy import VARIABLE, entries, read_nvconfig

if TYPE_CHECKING:
    from ....module_utils.model.facts import Facts
    from ...knowledge.base import Knowledge
    from ...model.changes import Change
    from ...model.context import HostContext
    from ...model.findings import Finding
    from ...model.policy import Policy
    from ...model.proposals import Topic
    from ...model.report import Step
    from ...model.resource import Activation, PlanInputs
    from ...model.target import Applied, Target
    from ...model.variables import Variables


class Nvconfig(ManagedResource):
    name = NVCONFIG
    variables = (VARIABLE,)
    rules = rules_in(rules)
    baseline_facts = undo_facts = ("nvconfig",)

    def parse(self, given: Variables, knowledge: Knowledge) -> NvconfigEntries | None:
        return NvconfigEntries(given.selective(VARIABLE.name, read_nvconfig)) or None

    def needs(self, policy: Policy) -> Needs:
        own = entries(policy)
        elements = [name for entry in own for name in entry.settings if "[" in name]
        return Needs(("nvconfig", *CARD_CHANGE_TOPICS), [entry.selector for entry in own], elements) if own else Needs()

    def check(self, host: HostContext) -> Iterable[Finding]:
        if entries(host.policy):
            from .check import check

            yield from check(host)

    def picks(self, policy: Policy, facts: Facts) -> Mapping[str, bool]:
        return unused.picks(VARIABLE, entries(policy), facts["adapters"])

    def is_planned(self, managed: Collection[str]) -> bool:
        """A run that manages only the VFs still writes the settings that they need."""
        return True

    def plan(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        if entries(host.policy) or any(inputs.settings_for(host, card) for card in host.adapters):
            from .plan import plan

            yield from plan(host, inputs)

    def after_changes(self, host: HostContext, changes: Sequence[Change]) -> HostContext:
        from .predict import after_changes

        return after_changes(host, changes)

    def after_activation(self, host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
        from .predict import after_activation

        return after_activation(host, activation, changes)

    def undo(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        from . import undo

        return undo.plan(host)

    def apply(self, target: Target, changes: Sequence[Change]) -> Applied:
        from .apply import apply

        return apply(target, changes)

    def describe_step(self, step: Step) -> tuple[list[str], list[str]]:
        """A wanted setting that `before` lacks is right already, so it stands on both sides."""
        before, after = step.get("before"), step.get("after")
        if not (step["from"] and isinstance(before, dict) and isinstance(after, dict)):
            return super().describe_step(step)
        wanted = {name.strip().upper(): value for name, value in after.items()}
        old, new = ([f"{name}={side[name]}" for name in sorted(side)] for side in ({**wanted, **before}, wanted))
        return old, new

    def baseline_topics(self) -> Sequence[Topic]:
        from .baseline import TOPICS

        return TOPICS
