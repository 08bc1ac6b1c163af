"""The cards that a task names: found, locked, and then examined. No other card is asked anything."""

import contextlib
from typing import TYPE_CHECKING, Dict, Iterator, List, NamedTuple, Optional, Sequence

from ..base import locks
from ..base.errors import Refused, Unreadable
from ..base.live import LiveMachine
from ..base.machine import Machine
from ..facts import cards, pci, rdma, system
from ..facts.collector import Collector
from ..model import makers
from ..model.addresses import format_pci, pci_order
from . import registry
from .interface import Vendor

if TYPE_CHECKING:
    from ..model.facts import Adapter, Gap, System


class Target(NamedTuple):
    """One physical card. `addresses` are the functions through which the tools may reach it, best first."""

    names: List[str]
    adapter: "Adapter"
    addresses: List[str]
    locks: List[int]
    gaps: "Dict[str, Gap]"

    @property
    def device(self) -> str:
        return self.adapter["device"]

    @property
    def address(self) -> str:
        return self.addresses[0]

    @property
    def vendor(self) -> Vendor:
        return registry.of(self.adapter)

    def causes(self) -> str:
        """Say why some of the card's facts are missing."""
        return "; ".join(gap["detail"] for gap in self.gaps.values())

    def remedy(self, host: "System", source: str = "", failure: Optional[Unreadable] = None) -> str:
        """Say what to do about a tool's failure: this one, or else the one among the card's gaps."""
        source = source or self.vendor.sources[0]
        gaps = [gap for gap in self.gaps.values() if gap["source"] == source]
        if failure:
            gaps = [{"source": source, "device": self.device, "kind": failure.kind, "detail": str(failure)}]
        return self.vendor.remedy(gaps, self.adapter, host)


class Claim(NamedTuple):
    """The cards that are ours until the claim ends, and for each other name the reason why it is not."""

    targets: List[Target]
    refused: Dict[str, str]
    system: "System"

    def locks_of_others(self, target: Target) -> List[int]:
        return [lock for other in self.targets if other is not target for lock in other.locks]


class _Bus:
    """The host's cards as sysfs shows them."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        collector = Collector(machine)
        self.functions = pci.scan(collector)
        self.owners = rdma.owners(machine)
        vendors = registry.VENDORS.values()
        self.vendors = {card: one for one in vendors for card in one.find(collector, self.functions, self.owners)}
        self.cards = sorted(self.vendors, key=lambda card: pci_order(card.address))

    def card(self, name: str, only: Optional[str]) -> cards.Card:
        address = format_pci(name) or self.owners.get(name) or self._owner_of_netdev(name)
        function = next((function for function in self.functions if function.address == address), None)
        parent = function.parent if function else None
        for card in self.cards:
            if (parent or address) not in _addresses(card):
                continue
            vendor = self.vendors[card].name
            if only and vendor != only:
                raise Refused(
                    f"{name} is a card of {makers.title(vendor)}, and this module changes only those of "
                    f"{makers.title(only)}. Leave it out, and use {makers.title(vendor)}'s own tool."
                )
            if parent:
                raise Refused(f"{name} is a virtual function, which has no flash of its own. Name {parent}.")
            return card
        known = ", ".join(card.address for card in self.cards if only in (None, self.vendors[card].name)) or "none"
        titles = " or ".join(map(makers.title, [only] if only else registry.VENDORS))
        raise Refused(
            f"{name!r} is not an {titles} adapter of this host, which has: {known}. "
            "Give a PCI address, an interface or an RDMA device."
        )

    def may_share_flash(self, card: cards.Card) -> List[cards.Card]:
        """Return a card and what may be its other half."""
        if not self.vendors[card].has_split_cards:
            return [card]
        others = (other for other in self.cards if other.management_addresses and cards.could_be_one(card, other))
        return [card, *(other for other in others if not (card.system_guid and other.system_guid))]

    def _owner_of_netdev(self, name: str) -> Optional[str]:
        addresses = (function.address for function in self.functions)
        return next((one for one in addresses if name in self.machine.entries(f"{pci.path(one)}/net")), None)

    def examine(self, collector: Collector, addresses: Sequence[str]) -> "List[Adapter]":
        chosen = [function for function in self.functions if function.address in addresses]
        found = (
            card for vendor in registry.VENDORS.values() for card in vendor.examine(collector, chosen, self.owners)
        )
        return sorted(found, key=lambda card: pci_order(card["device"]))


def _addresses(card: cards.Card) -> List[str]:
    return [pf.function.address for pf in card.pfs]


@contextlib.contextmanager
def claim(
    machine: Machine,
    names: Sequence[str],
    topics: Sequence[str],
    check_mode: bool,
    wait: bool = True,
    only: Optional[str] = None,
) -> Iterator[Claim]:
    """Lock before asking: a card that is being burnt answers wrongly, or not at all. `only` names a vendor."""
    bus = _Bus(machine)
    named: Dict[str, cards.Card] = {}
    refused: Dict[str, str] = {}
    for name in names:
        try:
            named[name] = bus.card(name, only)
        except Refused as reason:
            refused[name] = str(reason)
    needs = {card: bus.may_share_flash(card) for card in named.values()}
    with contextlib.ExitStack() as stack:
        locked: Dict[cards.Card, List[int]] = {}
        for card in bus.cards:  # one order for all, so no deadlock
            is_needed = any(card in group for group in needs.values())
            taken = locks.take(_addresses(card), wait, check_mode) if is_needed else None
            if taken is not None:
                locked[card] = taken
                stack.callback(locks.release, taken)
        held = {card: taken for card, taken in locked.items() if card in needs and set(needs[card]) <= set(locked)}
        refused.update({name: locks.BUSY for name, card in named.items() if card not in held})
        found = _targets(bus, named, held, topics)
        yield Claim(found, refused, system.gather(Collector(machine), bus.functions))


def _targets(
    bus: _Bus, named: Dict[str, cards.Card], held: Dict[cards.Card, List[int]], topics: Sequence[str]
) -> List[Target]:
    further = [topic for card in held for topic in bus.vendors[card].topics(card.facts())]
    collector = Collector(bus.machine, [*topics, *further])
    targets = []
    for adapter in bus.examine(collector, [address for card in held for address in _addresses(card)]):
        parts = [card for card in held if card.address in adapter["functions"]]
        targets.append(
            Target(
                names=[name for name, card in named.items() if card in parts],
                adapter=adapter,
                addresses=_best_first(collector, registry.of(adapter), parts) or [adapter["device"]],
                locks=[lock for card in parts for lock in held[card]],
                gaps={gap["source"]: gap for gap in collector.gaps() if gap["device"] in adapter["functions"]},
            )
        )
    return targets


def _best_first(collector: Collector, vendor: Vendor, parts: List[cards.Card]) -> List[str]:
    answered = [collector.answering.get((source, card.address)) for source in vendor.sources for card in parts]
    return list(dict.fromkeys([*filter(None, answered), *(one for card in parts for one in card.management_addresses)]))


def look_again(machine: Machine, target: Target, topics: Sequence[str]) -> "Optional[Adapter]":
    """Return a card's facts as they are now, or None if it has left the bus."""
    found = _Bus(machine).examine(Collector(machine, topics), target.adapter["functions"])
    return found[0] if found else None


def other_cards(machine: Machine, targets: Sequence[Target]) -> "List[Adapter]":
    """Return the rest of the host's cards, as far as sysfs names their functions."""
    named = {function for target in targets for function in target.adapter["functions"]}
    return [card.facts() for card in _Bus(machine).cards if card.address not in named]


def check_ownership(machine: LiveMachine, target: Target, host: "System") -> None:
    """Raise Refused unless this host may change the card."""
    reason = target.vendor.card_blocker(target.adapter, host) or target.vendor.restriction(machine, target)
    if reason:
        raise Refused(reason)
