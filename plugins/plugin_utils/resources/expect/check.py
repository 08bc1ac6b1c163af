"""The hardware against fabric_expect."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.model import families
from ....module_utils.model.selection import selects
from ...checks.hardware import is_active, port_name
from ...checks.rules import PORT_DOWN
from ...checks.unread import undecided, unread
from ...model import vendors
from ...model.context import HostContext
from ...model.findings import Finding
from ...parsing.selectors import Selector, Undecided, choose, describe
from ...parsing.text import counted
from . import rules
from .policy import Expectation, entries

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter, OtherDevice, OtherPort, Port

_MISSING = "Look for a card that has fallen off the bus, and reseat it; or correct fabric_expect."
_CABLES = "Check the cables, the transceivers, the switch ports and the subnet manager."
_TOO_FEW = (
    "The cards that are judged have too few ports, whatever is plugged in. Look for a card that has fallen off the "
    "bus, or for a driver that is not loaded; or correct fabric_expect."
)
_ONLY_NAMED = "Cards of a vendor that fabric_vendors leaves out are not counted."
_SURPLUS = "Correct fabric_expect, or name the further card in fabric_exclude."


def check(host: HostContext) -> Iterator[Finding]:
    for expectation in entries(host.policy):
        yield from _counts(host, expectation)
    # Entries that agree on the rate are no rivals, whatever they count.
    rated = [replace(one, adapters=None, active_ports=None) for one in entries(host.policy) if one.port_rate]
    for adapter in host.adapters if rated else []:
        yield from _rates(host, adapter, rated)


def _ports(selector: Selector, adapter: Adapter) -> list[Port]:
    functions = [pf["address"] for pf in adapter["pfs"] if selects(selector, adapter, pf)]
    return [port for port in adapter["ports"] if port["function"] in functions and _same_layer(selector, port)]


def _same_layer(selector: Selector, port: OtherPort) -> bool:
    return selector.get("link_layer") in (None, port["link_layer"])


def _counts(host: HostContext, expectation: Expectation) -> Iterator[Finding]:
    verdicts = [(adapter, selects(expectation.selector, adapter)) for adapter in host.facts["adapters"]]
    picked = [adapter for adapter, verdict in verdicts if verdict]
    doubtful = [adapter for adapter, verdict in verdicts if verdict is None]
    scope = f" with {describe(expectation.selector)}" if expectation.selector else ""
    ports = [port for adapter in picked for port in _ports(expectation.selector, adapter)]
    active = sum(map(is_active, ports))
    wanted, lacking = expectation.adapters, max((expectation.active_ports or 0) - active, 0)
    # A card that is passed through shows nothing of itself, so it is in doubt only while one is missing.
    if wanted in (None, len(picked)) and not lacking:
        doubtful = [adapter for adapter in doubtful if wanted is not None and not adapter["passed_through"]]
    if doubtful and (wanted is None or len(picked) <= wanted <= len(picked) + len(doubtful)):
        problem = Undecided(f"it may be one of the cards{scope}, but that value is unread")
        yield from (undecided("fabric_expect", adapter["device"], problem) for adapter in doubtful)
        return
    strangers = _unexpected(host) if expectation.selector and len(picked) < (wanted or 1) else []
    left_out = _left_out(host, expectation)
    if wanted is not None and wanted != len(picked):
        missing = f"{_not_counted(host, left_out)} {_MISSING}".strip()
        yield rules.ADAPTER_COUNT.finding(
            None,
            f"The host should have {counted(wanted, 'card')}{scope}, and has {len(picked)}.",
            _replaced(strangers) or (missing if len(picked) < wanted else _SURPLUS),
            expected=wanted,
            actual=len(picked),
        )
    if lacking <= sum(port["state"] is None for port in ports):  # an unread state has a finding of its own
        return
    should = f"The host should have {counted(expectation.active_ports or 0, 'active port')}{scope}"
    uncounted = [one for one in left_out for port in one["ports"] if is_active(port)]
    is_short = lacking > len(ports) - active  # no cable would mend that
    if uncounted and is_short:
        found = rules.PORTS_NOT_COUNTED.finding(
            None,
            f"{should}. It has {active} on cards that are judged, and {len(uncounted)} on cards that are not.",
            f"{_not_counted(host, uncounted)} If other cards are meant, look for one that has fallen off the bus.",
            expected=expectation.active_ports,
            actual=active,
        )
        yield replace(found, formerly=PORT_DOWN.name)
        return
    idle = ", ".join(f"{port_name(port)} {port['state'] or 'unreadable'}" for port in ports if not is_active(port))
    # A card without an RDMA device is not seen at all unless its vendor is named.
    too_few = _TOO_FEW if expectation.vendor else f"{_TOO_FEW} {_ONLY_NAMED}"
    yield PORT_DOWN.finding(
        None,
        f"{should}, and has {active}.",
        _replaced(strangers) or (too_few if is_short else f"{_CABLES} {_not_counted(host, uncounted)}".strip()),
        expected=expectation.active_ports,
        actual=f"{active} ({idle})" if idle else active,
        severity="error",
        source="fabric_expect",
    )


def _left_out(host: HostContext, expectation: Expectation) -> list[OtherDevice]:
    """Return the RDMA devices of unjudged cards that the entry might count if they were judged."""
    selector = expectation.selector
    return [
        other
        for other in host.facts["other_devices"]
        if not (other["software"] or expectation.vendor) and any(_same_layer(selector, port) for port in other["ports"])
    ]


def _not_counted(host: HostContext, others: list[OtherDevice]) -> str:
    if not others:
        return ""
    from ...model import unjudged

    cards = filter(unjudged.is_a_card, others)
    remedies = {unjudged.cards(one): unjudged.remedy(one, host.policy.vendors) for one in cards}
    return " ".join(f"fabric_expect does not count {name}. {remedy}" for name, remedy in remedies.items())


def _unexpected(host: HostContext) -> list[Adapter]:
    """Return the cards that no entry with a selector picks. One of them may stand in for a missing card."""
    selectors = [one.selector for one in entries(host.policy) if one.selector]
    return [card for card in host.adapters if selectors and all(selects(one, card) is False for one in selectors)]


def _replaced(strangers: list[Adapter]) -> str | None:
    if not strangers:
        return None
    boards = sorted({f"{families.title(card['family'])} with {vendors.board_label(card)}" for card in strangers})
    return (
        f"The host has a card that no entry names: {', '.join(boards)}. If it is a replacement, correct fabric_expect."
    )


def _rates(host: HostContext, adapter: Adapter, rated: list[Expectation]) -> Iterator[Finding]:
    pfs = {pf["address"]: pf for pf in adapter["pfs"]}
    for port in filter(is_active, adapter["ports"]):
        try:
            entry = choose([one for one in rated if _same_layer(one.selector, port)], adapter, pfs[port["function"]])
        except Undecided as problem:
            yield undecided("fabric_expect", adapter["device"], problem)
            return
        if not (entry and entry.port_rate):
            continue
        if port["rate"] is None:
            yield unread(host, "A port's rate", [], adapter["device"])
        elif port["rate"] < entry.port_rate:
            yield rules.PORT_SLOW.finding(
                adapter["device"],
                f"A port runs at {port['rate']:g} Gb/s, and should run at {entry.port_rate:g}.",
                "Reseat or replace the cable, and check the speed and width of the switch port.",
                expected=f"{entry.port_rate:g} Gb/s",
                actual=f"{port_name(port)} {port['rate']:g} Gb/s",
            )
