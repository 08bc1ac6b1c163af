"""The cards' firmware."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ...checks import unused
from ...model import vendors
from ...model.findings import rules_in
from ...model.resource import CARD_CHANGE_TOPICS, ManagedResource, Needs
from ...parsing.selectors import Undecided, choose
from . import check, rules
from .policy import VARIABLE, FirmwareEntries, entries, read_firmware

if TYPE_CHECKING:
    from ....module_utils.model.facts import Facts
    from ...knowledge.base import Knowledge
    from ...model.changes import Change
    from ...model.context import HostContext
    from ...model.findings import Finding
    from ...model.policy import Policy
    from ...model.proposals import Topic
    from ...model.resource import Activation, Description, PlanInputs, Rehearsal
    from ...model.target import Applied, Connection, Target
    from ...model.variables import Variables


class Firmware(ManagedResource):
    name = "firmware"
    variables = (VARIABLE,)
    rules = rules_in(rules)

    def parse(self, given: Variables, knowledge: Knowledge) -> FirmwareEntries | None:
        return FirmwareEntries(given.selective(VARIABLE.name, read_firmware)) or None

    def needs(self, policy: Policy) -> Needs:
        own = entries(policy)
        return Needs(CARD_CHANGE_TOPICS, [entry.selector for entry in own]) if own else Needs()

    def check(self, host: HostContext) -> Iterable[Finding]:
        return check.check(host)

    def picks(self, policy: Policy, facts: Facts) -> Mapping[str, bool]:
        return unused.picks(VARIABLE, entries(policy), facts["adapters"])

    def plan(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        if entries(host.policy):
            from .plan import plan

            yield from plan(host, inputs.catalogue)

    def undo(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        from . import undo

        return undo.plan(host, inputs.catalogue)

    def activation_blocker(self, host: HostContext, card: str | None, changes: Sequence[Change]) -> str | None:
        if not _has_pending_image(host):
            return None
        from .plan import unwanted_image

        return unwanted_image(host, changes, card)

    def reboot_hazard(self, host: HostContext, changes: Sequence[Change]) -> str | None:
        """A planned burn has yet to replace the stored image."""
        return self.activation_blocker(host, None, [change for change in changes if change.stored or change.blocked])

    def await_earlier_work(self, connection: Connection, facts: Facts) -> bool:
        """A burn that has outlived its run holds its card's lock, so that the card was not asked."""
        if not any(gap["kind"] == "busy" for gap in facts["gaps"]):
            return False
        from .apply import await_burns

        await_burns(connection)
        return True

    def prefetch(self, target: Target, changes: Sequence[Change]) -> None:
        from .apply import prefetch

        prefetch(target, changes)

    def after_changes(self, host: HostContext, changes: Sequence[Change]) -> HostContext:
        from .predict import after_changes

        return after_changes(host, changes)

    def after_activation(self, host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
        from .predict import after_activation

        return after_activation(host, activation, changes)

    def rehearse(self, target: Target, changes: Sequence[Change]) -> Rehearsal:
        from .apply import rehearse

        return rehearse(target, changes)

    def apply(self, target: Target, changes: Sequence[Change]) -> Applied:
        from .apply import apply

        return apply(target, changes)

    def describe(self, policy: Policy, facts: Facts | None) -> Mapping[str, Description]:
        return {self.name: dict(_wanted_versions(policy, facts)) if facts else {}}

    def baseline_topics(self) -> Sequence[Topic]:
        from .baseline import TOPICS

        return TOPICS


def _has_pending_image(host: HostContext) -> bool:
    return any(map(vendors.is_pending, host.adapters))


def _wanted_versions(policy: Policy, facts: Facts) -> Iterator[tuple[str, str]]:
    for adapter in facts["adapters"]:
        try:
            entry = choose(entries(policy), adapter)
        except Undecided:
            continue  # a finding says so
        if entry:
            yield adapter["device"], str(entry.version or (f"{entry.minimum} or later" if entry.minimum else "auto"))
