"""What a VolatileResource must tell of its own settings, and the entries of its policy."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from ...module_utils.base.errors import Refused
from ...module_utils.facts.pci import GUEST_DRIVERS
from ...module_utils.model.selection import SELECTOR_KEYS
from ...module_utils.resources import volatile
from ...module_utils.resources.volatile import Comparison, Kind, Reading, Values
from ..parsing import values
from ..parsing.entries import BadValue, Entry
from ..parsing.selectors import Selective, Undecided, choose, read_selector

if TYPE_CHECKING:
    from ...module_utils.base.machine import Data
    from ...module_utils.model.facts import Adapter, Facts, Pf
    from ...module_utils.model.journal_entries import SettingsOfPf
    from ...module_utils.model.topic_facts import BootProfiles
    from ...module_utils.model.words import SettingsAction
    from ..model.context import HostContext
    from ..model.findings import Finding, Rule
    from ..model.policy import Policy
    from ..model.variables import Variable

# The keys of a policy entry, as a site would write them.
Options = Mapping[str, int | bool | Sequence[int] | Mapping[int, int]]


@dataclass(frozen=True)
class SettingsEntry(Selective):
    values: Values
    persist: bool


class Interruption(NamedTuple):
    """Why a change waits for the drain."""

    reason: str
    drops_link: bool = False


class Settings(ABC):
    name: SettingsAction
    kind: Kind
    rule: Rule
    module: str
    options: Sequence[str]
    example: str
    heading: str  # in a baseline

    def __init__(self, variable: Variable) -> None:
        self.variable = variable

    def summarize(self, new: Values) -> list[str]:
        """Name the new values in a few words, which are the same for like PFs."""
        return self.kind.describe(new)

    @abstractmethod
    def read_options(self, options: Data) -> Values:
        """Read the keys of an entry, or raise Refused."""

    @abstractmethod
    def for_pf(self, facts: Facts, card: Adapter, pf: Pf, wanted: Values) -> Values:
        """Return what an entry means for one PF: nothing if it has no such settings. May raise Undecided."""

    @abstractmethod
    def running(self, facts: Facts, address: str) -> Reading: ...

    @abstractmethod
    def profiles(self, facts: Facts) -> BootProfiles | None: ...

    @abstractmethod
    def unread(self, host: HostContext, address: str, name: str) -> Finding:
        """Say why a value was not read."""

    @abstractmethod
    def blocker(self, host: HostContext, address: str, new: Values) -> str | None:
        """Say why these values must not, or cannot, be set."""

    @abstractmethod
    def interruption(self, host: HostContext, address: str, new: Values) -> Interruption | None: ...

    @abstractmethod
    def after_loss(self, host: HostContext, address: str, restarted: bool) -> Values:
        """Return the values that a reset of the card, or a restart of the host, leaves if nothing restores them."""

    @abstractmethod
    def with_values(self, facts: Facts, address: str, new: Values) -> Facts: ...

    @abstractmethod
    def with_profiles(self, facts: Facts, profiles: BootProfiles) -> Facts: ...

    @abstractmethod
    def proposal(self, facts: Facts, card: Adapter, pf: Pf) -> Options | None:
        """Return a PF's settings for a baseline: no keys if they are the defaults, and None if it has none."""

    def read_entry(self, value: Any) -> SettingsEntry:
        entry = Entry(value, (*SELECTOR_KEYS, *self.options, "persist"), self.example)
        entry.at_least_one(*self.options)
        try:
            wanted = self.read_options(value)
        except Refused as problem:
            raise BadValue(str(problem)) from None
        return SettingsEntry(read_selector(entry), wanted, entry.get("persist", values.boolean, default=True))

    def entries(self, policy: Policy) -> Sequence[SettingsEntry]:
        return cast("Sequence[SettingsEntry]", policy.wanted.get(self.name, ()))

    def goals(self, policy: Policy, facts: Facts) -> Iterator[tuple[str, SettingsOfPf | Undecided]]:
        """Yield each PF that the policy governs. One that a guest holds is the guest's."""
        for card in facts["adapters"]:
            for pf in () if card["passed_through"] or card["recovery"] else card["pfs"]:
                try:
                    entry = choose(self.entries(policy), card, pf) if pf["driver"] not in GUEST_DRIVERS else None
                    if entry and (wanted := self.for_pf(facts, card, pf, entry.values)):
                        yield pf["address"], volatile.goal_of(wanted, entry.persist)
                except Undecided as problem:
                    yield pf["address"], problem

    def describe(self, policy: Policy, facts: Facts) -> dict[str, str]:
        goals = ((address, goal) for address, goal in self.goals(policy, facts) if not isinstance(goal, Undecided))
        return {address: "; ".join(self.kind.describe(goal["values"])) for address, goal in goals}

    def compare(self, host: HostContext, address: str, goal: SettingsOfPf) -> Comparison:
        """Where the profiles were not read, there is no telling what is stored, and nothing can be."""
        profiles = self.profiles(host.facts) or {"systemd": False, "pfs": {}}
        running = self.running(host.facts, address)
        return volatile.compare(self.kind, address, goal, running, profiles, host.system["stateless"])
