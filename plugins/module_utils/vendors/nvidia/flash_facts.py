"""What mstflint tells of a card."""

from functools import partial

from ...facts.cards import Card
from ...facts.collector import Collector
from ...model import families
from ...tools import mstflint, vendor


def read(collector: Collector, card: Card) -> None:
    machine = collector.machine
    answer = collector.ask("mstflint", card.address, card.management_addresses, partial(mstflint.query_by, machine))
    if answer and collector.wants("security"):  # an audit that only lacks the firmware starts nothing more
        vendor.release(machine, answer[0])
    collector.releases.update(vendor.releases(machine))
    if not answer:
        return
    query = answer[1]
    card.psid = card.psid or query.psid
    card.part_number = card.part_number or query.part_number
    card.description = card.description or query.description
    card.original_psid, card.security, card.base_address = query.original_psid, query.security, query.base_address
    card.stored = query.stored or card.stored
    if card.device_id not in families.RECOVERY_IDS:  # such a card runs nothing, whatever its flash holds
        card.running = query.running or card.running or query.stored
    if card.running == query.stored:  # else the date may be that of either image
        card.build_date = query.build_date
