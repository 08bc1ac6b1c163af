"""The adapters of the vendors in model/makers.py. Only sysfs and devlink are asked about them."""

from functools import partial
from typing import TYPE_CHECKING, Collection, Dict, List, Optional, Sequence, Tuple

from ..base.errors import Unreadable
from ..base.machine import Machine
from ..base.threads import parallel_map
from ..facts import cards, others, pci, pfs, system
from ..facts.collector import Collector
from ..model import makers
from ..tools import devlink

if TYPE_CHECKING:
    from ..model.facts import Adapter, CardDriver


class Card(cards.Card):
    def __init__(self, machine: Machine, pf: pfs.Pf, maker: makers.Maker) -> None:
        super().__init__(pf)
        self.maker = maker
        self.board_id: Optional[str] = None
        self.running = self.psid = None  # what sysfs calls fw_ver is the version of one component
        self.driver = _driver(machine, maker.driver) if pf.function.driver == maker.driver else None
        folder = pci.path(pf.function.address)
        self.subsystem = [machine.number(f"{folder}/subsystem_{name}", 16) for name in ("vendor", "device")]

    @property
    def is_virtual(self) -> bool:
        return self.device_id in self.maker.vf_ids

    def family(self) -> Optional[str]:
        family = makers.family_by_pci_id(self.maker.pci_id, self.device_id)
        return family.name if family else None

    def facts(self) -> "Adapter":
        facts = super().facts()
        facts["vendor"], facts["board_id"] = self.maker.name, self.board_id
        facts["driver"] = self.driver
        facts["subsystem_vendor_id"], facts["subsystem_id"] = (
            None if number is None else f"{number:04x}" for number in self.subsystem
        )
        return facts


def _driver(machine: Machine, name: str) -> "CardDriver":
    """A module from outside the kernel's tree has the taint O. One that is built in has no such file."""
    in_tree: Optional[bool]
    try:
        in_tree = "O" not in machine.read_text(f"/sys/module/{name}/taint")
    except Unreadable as failure:
        in_tree = True if failure.kind == Unreadable.MISSING else None
    return {"name": name, "version": machine.value(f"/sys/module/{name}/version"), "in_tree": in_tree}


def find(
    collector: Collector, functions: Sequence[pci.Function], owners: Dict[str, Optional[str]], vendors: Collection[str]
) -> List[Card]:
    """Return these vendors' cards as sysfs shows them. No card is asked anything."""
    machine, found = collector.machine, []
    for function in functions:
        vendor = None if function.parent else others.vendor_of(function, owners)
        if vendor and vendor in vendors and vendor in makers.MAKERS:
            found.append(Card(machine, pfs.identify(machine, function, owners), makers.MAKERS[vendor]))
    return found if not found or system.is_virtualized(collector) else cards.join(found, _same_bus)


def _same_bus(one: Card, other: Card) -> bool:
    """A chip is alone on its bus. With more than eight partitions, its functions fill more than one slot."""
    places = [(card.family(), card.address.rpartition(":")[0]) for card in (one, other)]
    return not one.is_virtual and places[0] == places[1]


def _same_card_in_guest(one: Card, other: Card) -> bool:
    """A hypervisor puts functions where it likes, and serial numbers are not always unique."""
    return cards.could_be_one(one, other) and cards.same_slot(one, other) and bool(one.serial_number)


def gather(
    collector: Collector, functions: Sequence[pci.Function], owners: Dict[str, Optional[str]], vendors: Collection[str]
) -> "Tuple[List[Adapter], List[str]]":
    """Return the adapters' facts, and the addresses of the excluded functions."""
    excluded: List[str] = []
    found = cards.included(collector, find(collector, functions, owners, vendors), excluded)
    parallel_map(partial(cards.read_label, collector), [card for card in found if card.is_queried])
    found = cards.included(collector, found, excluded)
    pfs.examine(collector, [card.pfs for card in found], owners)
    parallel_map(partial(_ask_devlink, collector), [card for card in found if card.management_addresses])
    found = cards.included(collector, cards.join(found, _same_card_in_guest), excluded)
    return [card.facts() for card in found], excluded


def _ask_devlink(collector: Collector, card: Card) -> None:
    maker = card.maker

    def note(detail: str) -> None:
        if not card.is_virtual:
            collector.note("devlink", card.address, Unreadable(Unreadable.FAILED, detail))

    # A function of bnxt_en whose interface is down misses a reset, and goes on telling the old version.
    live_first = sorted(card.pfs, key=lambda pf: not any(netdev.enabled for netdev in pf.uplinks))
    addresses = [pf.function.address for pf in live_first if pf.function.driver == maker.driver]
    if not addresses:
        note(f"the driver {maker.driver} is not bound to the card, so devlink cannot reach it")
        return
    info = collector.ask("devlink", card.address, addresses, partial(devlink.info, collector.machine))
    if not info:
        return
    running, stored = info.versions["running"], info.versions["stored"]
    card.board_id, card.serial_number = info.board_id, card.serial_number or info.serial_number
    card.components = {name: {"running": running.get(name), "stored": stored.get(name)} for name in (*running, *stored)}
    card.running, card.stored = (release(maker, section) for section in (running, stored))
    unread = [state for state, version in (("running", card.running), ("stored", card.stored)) if not version]
    if unread:
        note(f"devlink gave no {' and no '.join(unread)} version named {maker.version_key}")


def release(maker: makers.Maker, versions: Dict[str, str]) -> Optional[str]:
    """Pick the version by which the vendor names a release. No other may stand in: each has its own numbers."""
    version = maker.parse(versions.get(maker.version_key, ""))
    return str(version) if version else None
