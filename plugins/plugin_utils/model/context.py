"""One host as checks and planners see it: its facts, its policy, and the knowledge that both are held against."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..knowledge.base import Knowledge
from .policy import Policy

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Facts, Gap, System
    from ...module_utils.model.journal_entries import JournalEntry
    from ...module_utils.model.outage_records import CounterSample
    from ...module_utils.model.results import NodeInfo


@dataclass(frozen=True)
class HostContext:
    name: str
    facts: Facts
    policy: Policy
    knowledge: Knowledge
    today: datetime.date
    is_controller: bool = False
    scheduler_state: NodeInfo | None = None
    samples: Sequence[CounterSample] = ()  # of this boot, oldest first
    has_bmc: bool = False  # whether fabric_power is set

    @property
    def can_power_cycle(self) -> bool:
        return self.has_bmc or bool(self.policy.power_cycle_tasks)

    @property
    def adapters(self) -> list[Adapter]:
        """The cards that this host can judge. One that is passed through is its guest's."""
        return [adapter for adapter in self.facts["adapters"] if not adapter["passed_through"]]

    @property
    def system(self) -> System:
        return self.facts["system"]

    @property
    def journal(self) -> list[JournalEntry]:
        return self.facts["journal"] or []

    @property
    def has_hardware(self) -> bool:
        return has_hardware(self.facts)

    @property
    def has_rdma(self) -> bool:
        return bool(self.facts["adapters"] or self.facts["other_devices"])

    def gaps(self, sources: Sequence[str], device: str | None = None) -> list[Gap]:
        """Return why these sources gave nothing, for one device or for the host."""
        return [gap for gap in self.facts["gaps"] if gap["source"] in sources and gap["device"] in (None, device)]

    def entries_of_this_boot(self, device: str | None) -> list[JournalEntry]:
        return [
            one for one in self.journal if (one.get("device"), one.get("boot_id")) == (device, self.system["boot_id"])
        ]

    def with_facts(self, facts: Facts) -> HostContext:
        """Return this host as it would be with other facts: `host.with_facts({**host.facts, "driver": other})`."""
        return replace(self, facts=facts)

    def with_adapter(self, changed: Adapter) -> HostContext:
        """Return this host with another state of one of its cards."""
        adapters = [changed if one["device"] == changed["device"] else one for one in self.facts["adapters"]]
        return self.with_facts({**self.facts, "adapters": adapters})


def has_hardware(facts: Facts) -> bool:
    return bool(facts["adapters"]) or any(not other["software"] for other in facts["other_devices"])


def card_of(facts: Facts, device: str | None) -> Adapter | None:
    """Return the adapter that has a function, VF or RDMA device of this name."""
    for adapter in facts["adapters"] if device else []:
        for part in (*adapter["pfs"], *adapter["vfs"]):
            if device in (part["address"], part["rdma_device"]):
                return adapter
    return None
