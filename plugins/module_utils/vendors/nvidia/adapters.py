"""NVIDIA's adapters, asked side by side, and each source only for what the cheaper ones lack."""

from functools import partial
from typing import TYPE_CHECKING, Dict, List, Optional, Sequence, Tuple

from ...base.errors import Unreadable
from ...base.threads import parallel_groups, parallel_map
from ...facts import cards, pci, pfs, system
from ...facts.cards import Card
from ...facts.collector import Collector
from ...model import families
from ...tools import devlink, verbs

if TYPE_CHECKING:
    from ...model.facts import Adapter


def gather(
    collector: Collector, functions: Sequence[pci.Function], owners: Dict[str, Optional[str]]
) -> "Tuple[List[Adapter], List[str]]":
    """Return the adapters' facts, and the addresses of the excluded functions."""
    excluded: List[str] = []
    included = partial(cards.included, collector, excluded=excluded)
    ours = [function for function in functions if function.is_ours and not function.parent]
    found = [Card(pfs.identify(collector.machine, function, owners)) for function in ours]
    same_slot = cards.same_slot_in_guest if system.is_virtualized(collector) else cards.same_slot
    found = included(cards.merge(cards.merge(found, same_slot), cards.same_system_guid))
    parallel_map(partial(cards.read_label, collector), [card for card in found if card.is_queried])
    found = included(found)
    _examine(collector, _by_serial_number(found), owners)
    found = included(cards.merge(found, cards.same_flash))
    adapters = [card.facts() for card in found]
    if collector.wants("dpu") and any(str(card["family"]).startswith("bluefield") for card in adapters):
        from . import bluefield_facts

        bluefield_facts.add(collector, adapters)
    return adapters, excluded


def _examine(collector: Collector, groups: List[List[Card]], owners: Dict[str, Optional[str]]) -> None:
    """Ask one source after another. Two halves of one card share a semaphore, so those of a group take turns."""
    pfs.examine(collector, [[pf for card in group for pf in card.pfs] for group in groups], owners)
    queried = [[card for card in group if card.is_queried] for group in groups]
    parallel_groups(lambda card: _ask_devlink(collector, card, card.management_addresses[:1]), queried)
    halves = [card for group in groups if len(group) > 1 for card in group]
    asked = [[card for card in group if card in halves or _needs_flint(collector, card)] for group in queried]
    if any(asked):
        from . import flash_facts

        parallel_groups(partial(flash_facts.read, collector), asked)
        # Only now the other functions: under an old kernel devlink fails on all of them, and mstflint stands in.
        asked = [
            [card for card in group if not card.stored and collector.failed("devlink", card.address)] for group in asked
        ]
        parallel_groups(lambda card: _ask_devlink(collector, card, card.management_addresses[1:]), asked)
    asked = [[card for card in group if _needs_mstconfig(collector, card)] for group in queried]
    if any(asked):
        from . import settings_facts

        parallel_groups(partial(settings_facts.read, collector), asked)
    asked = [[card for card in group if collector.exhaustive or not (card.running and card.psid)] for group in groups]
    parallel_groups(partial(_ask_verbs, collector), asked)


def _by_serial_number(found: List[Card]) -> List[List[Card]]:
    groups: Dict[str, List[Card]] = {}
    for card in found:
        groups.setdefault(card.serial_number or card.address, []).append(card)
    # More than two under one serial number are the separate chips of a GPU board.
    return [
        siblings
        for group in groups.values()
        for siblings in ([group] if len(group) <= 2 else [[card] for card in group])
    ]


def _needs_flint(collector: Collector, card: Card) -> bool:
    if collector.wants("security") or (collector.wants("part_number") and not card.part_number):
        return True
    return not (card.running and card.stored and card.psid)


def _needs_mstconfig(collector: Collector, card: Card) -> bool:
    is_bluefield = str(card.family()).startswith("bluefield")
    lacks_vfs = any((pf.facts["total_vfs"] or 0) < collector.most_vfs for pf in card.pfs)
    wanted = collector.wants("nvconfig") or lacks_vfs or (is_bluefield and collector.wants("bluefield_mode"))
    return wanted and card.device_id not in families.RECOVERY_IDS


def _ask_devlink(collector: Collector, card: Card, addresses: List[str]) -> None:
    if not addresses or not any(pf.function.driver == "mlx5_core" for pf in card.pfs):  # mlx4 does not implement it
        return
    info = collector.ask("devlink", card.address, addresses, partial(devlink.info, collector.machine))
    if info:
        card.psid, card.serial_number = card.psid or info.psid, card.serial_number or info.serial_number
        card.running, card.stored = info.running or card.running, info.stored
        if not info.stored:
            collector.note("devlink", card.address, Unreadable(Unreadable.FAILED, "devlink gave no stored version"))


def _ask_verbs(collector: Collector, card: Card) -> None:
    name = next((pf.device.name for pf in card.pfs if pf.device), None)
    if not name:
        return
    device = collector.attempt("ibv_devinfo", card.address, lambda: verbs.describe(collector.machine, name))
    if device:
        card.psid, card.running = card.psid or device.psid, card.running or device.firmware
