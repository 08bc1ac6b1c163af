"""What mstconfig tells of a card."""

from functools import partial

from ...base.errors import Unreadable
from ...facts.cards import Card
from ...facts.collector import Collector
from ...tools import mstconfig, vendor


def read(collector: Collector, card: Card) -> None:
    machine = collector.machine
    answer = collector.ask("mstconfig", card.address, card.management_addresses, partial(mstconfig.query_by, machine))
    if answer:
        vendor.release(machine, answer[0])
    collector.releases.update(vendor.releases(machine))
    if not answer:
        return
    address, configuration = collector.answering["mstconfig", card.address], answer[1]
    if configuration.error:  # it has printed only some of the settings
        collector.note("mstconfig", card.address, Unreadable(Unreadable.FAILED, configuration.error))
    card.nvconfig = configuration.settings
    names = [name for name in collector.setting_elements if name.partition("[")[0] in card.nvconfig]
    if names:
        elements = collector.attempt("mstconfig", card.address, lambda: mstconfig.query(machine, address, names))
        card.nvconfig.update(elements.settings if elements else {})
