"""The interface of a managed thing. docs/extending.md shows how to add one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .changes import ACTIVATIONS, RESET

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Facts
    from ...module_utils.model.outage_records import OutageBaseline
    from ...module_utils.model.words import ActivationKind
    from ..images.catalogue import Catalogue
    from ..knowledge.base import Knowledge
    from ..parsing.selectors import Selector
    from .card_settings import CardSettings
    from .changes import Blockers, Change
    from .context import HostContext
    from .findings import Finding, Rule
    from .policy import Policy
    from .proposals import Topic
    from .report import Step
    from .target import Applied, Connection, Target
    from .variables import Variable, Variables

# What must be known to plan a change of a card: what uses it, and how it can be activated.
CARD_CHANGE_TOPICS = ("usage", "bluefield_mode")

# A resource's policy in words, for the whole host or by device.
Description = str | Mapping[str, str] | None


class Needs(NamedTuple):
    """What a resource must know of a host beyond the usual facts. `selectors` are those of its entries."""

    topics: Collection[str] = ()
    selectors: Collection[Selector] = ()
    setting_elements: Collection[str] = ()
    most_vfs: int = 0
    log_signatures: Collection[str] = ()


class PlanInputs(NamedTuple):
    """`managed` names the resources that this run may change. `settings_for` gives what they need set on a card."""

    catalogue: Catalogue
    managed: Collection[str]
    settings_for: Callable[[HostContext, Adapter], CardSettings]


class Activation(NamedTuple):
    """What a plan does to a host: a `restart`, or else `resets` of these cards."""

    restart: ActivationKind | None
    resets: Collection[str | None] = ()

    def loads(self, card: str, needed: ActivationKind = RESET) -> bool:
        """Tell whether it is enough for something on a card that needs this kind of activation."""
        done = RESET if card in self.resets else self.restart
        return done is not None and ACTIVATIONS.index(done) >= ACTIVATIONS.index(needed)


class Rehearsal(NamedTuple):
    """What --check has learnt of changes on the host: why a real run would stop, and what only a real run can show."""

    blocker: str | None = None
    unchecked: str | None = None


class Resource(ABC):
    """A thing that is judged. What `parse` returned is at hand in every other method, through `Policy.of`."""

    name: str
    variables: Sequence[Variable] = ()
    rules: Sequence[Rule] = ()
    vendor: str | None = None  # if all of its policy is about one vendor's cards
    baseline_facts: Collection[str] = ()  # the topics of hca_facts that its proposals for baseline.yml rest on

    @abstractmethod
    def parse(self, given: Variables, knowledge: Knowledge) -> object | None:
        """Return what the site wants, as an instance of a class of this resource's own, or None if it has not said."""

    @abstractmethod
    def check(self, host: HostContext) -> Iterable[Finding]:
        """Judge the running state. This is called for every host, with a policy or without."""

    def needs(self, policy: Policy) -> Needs:
        return Needs()

    def worsened(self, host: HostContext, before: OutageBaseline) -> Iterable[Finding]:
        """Yield what has gone wrong since a change or a traffic test began. The log holds only the new lines."""
        return ()

    def picks(self, policy: Policy, facts: Facts) -> Mapping[str, bool]:
        """Tell, for each entry with a selector, whether it picks one of a host's cards. See checks/unused.py."""
        return {}

    def describe(self, policy: Policy, facts: Facts | None) -> Mapping[str, Description]:
        """Return this resource's keys of `wanted` in a host's report."""
        return {}

    def baseline_topics(self) -> Sequence[Topic]:
        """Return what baseline.yml is to propose."""
        return ()


class ManagedResource(Resource):
    """A thing that is also changed. Its name stands in fabric_manage, and is the action of its steps."""

    # Whether a reset or reboot can lose it, so that it is planned and applied again afterwards.
    volatile = False
    # The topics of hca_facts that `undo` reads. A rollback gathers them whatever the policy says.
    undo_facts: Collection[str] = ()

    @abstractmethod
    def plan(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        """Yield what is not as wanted. Once that is applied and activated, there must be nothing to yield."""

    @abstractmethod
    def apply(self, target: Target, changes: Sequence[Change]) -> Applied:
        """Make changes of this resource's own, of which none is blocked or stored."""

    @abstractmethod
    def after_changes(self, host: HostContext, changes: Sequence[Change]) -> HostContext:
        """Predict the host once `apply` has made these changes, and nothing is activated. Leave `host` as it is."""

    @abstractmethod
    def after_activation(self, host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
        """Predict what an activation loads or loses, whoever stored it. `changes` are this resource's, if any."""

    def rehearse(self, target: Target, changes: Sequence[Change]) -> Rehearsal:
        """Try the changes under --check. The target then runs every module in check mode."""
        return Rehearsal(self.apply(target, changes).error)

    def describe_step(self, step: Step) -> tuple[list[str], list[str]]:
        """Return, line by line, the whole state before and after a step that has a `summary`."""
        return (step["from"] or "").split("; "), (step["to"] or "").split("; ")

    def is_planned(self, managed: Collection[str]) -> bool:
        return self.name in managed

    def await_earlier_work(self, connection: Connection, facts: Facts) -> bool:
        """Before a run plans, wait for what a killed one may have left going. True has the host observed again."""
        return False

    def prefetch(self, target: Target, changes: Sequence[Change]) -> None:
        """Prepare, while jobs still run, the changes that are not made at once: stored, blocked or later ones."""

    @abstractmethod
    def undo(self, host: HostContext, inputs: PlanInputs) -> Iterable[Change]:
        """Yield the changes that take back what `undoing.past` picks from the journal. Block what cannot be undone."""

    def upcoming(self, host: HostContext, changes: Sequence[Change]) -> HostContext:
        """Return the host as the resources that follow in the registry are to plan for it."""
        return host

    def firmware_settings(self, host: HostContext, card: Adapter) -> CardSettings:
        """Return the settings that a card must have for this resource's sake."""
        return {}

    def reset_blocker(self, host: HostContext, card: Adapter) -> str | None:
        """Say why a card must not be reset live. A reboot then takes the reset's place."""
        return None

    def activation_blocker(self, host: HostContext, card: str | None, changes: Sequence[Change]) -> str | None:
        """Say why, after all the changes, this card must not be reset or (None) the host not restarted."""
        return None

    def reboot_hazard(self, host: HostContext, changes: Sequence[Change]) -> str | None:
        """Say why a restart right now, before any of the changes, would do harm."""
        return None

    def fleet_blockers(
        self, hosts: Mapping[str, HostContext], changes: Mapping[str, Sequence[Change]]
    ) -> Mapping[str, Blockers]:
        """Return, by host, the changes that clash with another host's state or plan."""
        return {}
