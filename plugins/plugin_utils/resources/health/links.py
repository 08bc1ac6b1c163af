"""Flaps and errors, from the kernel log and from the rise of counters between two looks at a host."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...checks.hardware import port_name
from ...model import samples
from ...model.context import HostContext, card_of
from ...model.findings import Finding
from . import rules
from .cards import CHECK_THE_SLOT
from .limits import DAY, HOUR, PERIODS, Rate, limits_of

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter, Port
    from ....module_utils.model.outage_records import CounterSample

# These stop at their maximum.
_BITS = {
    **dict.fromkeys(("link_downed", "link_error_recovery"), 8),
    **dict.fromkeys(("local_link_integrity_errors", "excessive_buffer_overrun_errors"), 4),
    **dict.fromkeys(("symbol_error", "port_rcv_errors", "port_xmit_discards", "port_rcv_remote_physical_errors"), 16),
}
# The errors of this one cable. The others tell of congestion, or of another host.
_OF_THE_WIRE = (
    "symbol_error",
    "link_error_recovery",
    "port_rcv_errors",
    "rx_crc_errors",
    "local_link_integrity_errors",
)
_OF_THE_FABRIC = ("port_xmit_discards", "local_ack_timeout_err", "roce_slow_restart")
_LINK_DROPPING_ACTIONS = ("reset", "activate", "driver", "roce")
_OWN_WORK_SECONDS = 300
_BOOT_SECONDS = 30 * 60  # links come and go while a host starts
_SETTLING_SECONDS = 125 * 60  # the errors of a link's training outweigh a shorter time
_CHECK_THE_CABLE = "Clean and reseat the cable, and check the switch port. If it goes on, replace cable and optics."


class Span(NamedTuple):
    """The time from an earlier sample until now. One without `counts` began with the boot."""

    name: str
    seconds: float
    counts: Mapping[str, Mapping[str, int]] | None
    has_booted: bool = True
    own_changes: int = 0  # of those that drop the card's links

    def rise(self, subject: str, counter: str, count: int) -> int:
        """A counter that fell was reset, and has counted all that it shows since then."""
        if self.counts is None:
            return count
        before = self.counts[subject].get(counter, 0) if subject in self.counts else count
        return count - before if count >= before else count

    def shows(self, rate: Rate) -> bool:
        """A healthy port has some errors from its link's start, so "any rise" counts only on a link that stayed up."""
        if not rate.most:
            return not (self.has_booted or self.own_changes)
        return self.counts is not None or self.seconds >= _SETTLING_SECONDS


def check(host: HostContext) -> Iterator[Finding]:
    spans, uptime = [_since(host, sample) for sample in reversed(host.samples)], host.facts["clock"]["uptime"]
    # A sample that is a day old lets a mended link forget its past.
    if uptime is not None and all(span.seconds < DAY for span in spans):
        spans.append(Span(f"in the {_duration(uptime)} since boot", uptime, None))
    for card in host.adapters:
        yield from _of_card(host, card, spans, is_audit=True)
        for port in card["ports"]:
            yield from _saturated(card, port)


def risen(host: HostContext, before: CounterSample) -> list[Finding]:
    """Judge the rise over a change or a traffic test. Congestion is no fault of the host's, and is left out."""
    return [found for card in host.adapters for found in _of_card(host, card, [_since(host, before)], is_audit=False)]


def _since(host: HostContext, sample: CounterSample) -> Span:
    seconds = max((host.facts["clock"]["epoch"] or 0) - sample["epoch"], 0)
    has_booted = sample["boot_id"] != host.system["boot_id"]
    return Span(f"in the last {_duration(seconds)}", seconds, sample["counts"], has_booted)


def _duration(seconds: float) -> str:
    for unit, size in (("days", DAY), ("hours", HOUR), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} seconds"


def _of_card(host: HostContext, card: Adapter, spans: Sequence[Span], is_audit: bool) -> Iterator[Finding]:
    own, uptime = _own_work(host, card), host.facts["clock"]["uptime"] or 0
    spans = [span._replace(own_changes=sum(age <= span.seconds + 1 for age in own)) for span in spans]
    ignored = () if is_audit else _OF_THE_FABRIC
    rates = {name: rate for name, rate in limits_of(host.policy).rates.items() if rate and name not in ignored}
    for port in card["ports"]:
        if flaps := rates.get("flaps"):
            logged = _logged_falls(port, uptime, own, flaps) if is_audit else ()
            if falls := [*logged, *_falls(port, uptime, spans, flaps)]:
                yield rules.PORT_FLAPPING.finding(
                    card["device"],
                    "A link falls again and again, which breaks the connections of jobs.",
                    _CHECK_THE_CABLE,
                    expected=flaps,
                    actual=f"{port_name(port)}: {falls[0]}",
                )
        if errors := _errors(samples.subject(port), samples.of_port(port), spans, rates):
            is_wire = not errors.keys().isdisjoint(_OF_THE_WIRE)
            yield rules.PORT_ERRORS.finding(
                card["device"],
                f"A port counts too many errors: {', '.join(errors)}.",
                _CHECK_THE_CABLE if is_wire else "Look for congestion, loss or a dead peer, and check flow control.",
                expected=", ".join(f"{name} {rates[name]}" for name in errors),
                actual=f"{port_name(port)}: {', '.join(errors.values())}",
            )
    for address, counts in samples.of_pcie_path(card).items():
        if errors := _errors(address, counts, spans, rates):
            yield rules.PCIE_ERRORS.finding(
                card["device"],
                f"The card's PCIe path counts errors: {', '.join(name.removeprefix('pcie_') for name in errors)}.",
                CHECK_THE_SLOT,
                expected=", ".join(f"{name} {rates[name]}" for name in errors),
                actual=f"{address}: {', '.join(errors.values())}",
            )


def _errors(
    subject: str, counts: Mapping[str, int], spans: Sequence[Span], rates: Mapping[str, Rate]
) -> dict[str, str]:
    """Describe, for each counter, the first span in which it rose too fast."""
    found: dict[str, str] = {}
    for name, count in counts.items():
        for span in spans if name in rates else ():
            rise = span.rise(subject, name, count)
            if (name.startswith("pcie_") or span.shows(rates[name])) and rates[name].is_exceeded(rise, span.seconds):
                found.setdefault(name, f"{name} rose by {rise}{' or more' * _is_full(name, count)} {span.name}")
    return found


def _own_work(host: HostContext, card: Adapter) -> list[float]:
    """Return how many seconds ago each of our changes that drop this card's links was journalled."""
    now, ages = host.facts["clock"]["epoch"], []
    for entry in host.journal:
        if (
            now
            and entry["action"] in _LINK_DROPPING_ACTIONS
            and card_of(host.facts, entry.get("device")) in (None, card)
        ):
            try:
                ages.append(now - datetime.datetime.fromisoformat(entry["time"].replace("Z", "+00:00")).timestamp())
            except (KeyError, AttributeError, ValueError):  # edited by hand
                continue
    return ages


def _logged_falls(port: Port, uptime: float, own: Sequence[float], rate: Rate) -> Iterator[str]:
    ages = [uptime - moment for moment in port["falls"] or () if uptime and moment > _BOOT_SECONDS]
    ages = [age for age in ages if age <= DAY and all(abs(age - ours) > _OWN_WORK_SECONDS for ours in own)]
    if any(sum(0 <= other - age <= PERIODS[rate.period] for other in ages) > rate.most for age in ages):
        yield f"the kernel log shows {len(ages)} falls in the last 24 hours"


def _falls(port: Port, uptime: float, spans: Sequence[Span], rate: Rate) -> Iterator[str]:
    """The carrier also drops when an interface is configured, as it is at boot. So only its rise counts."""
    counts = samples.of_port(port)
    for span in spans:
        excused = span.has_booted + 2 * span.own_changes  # a reset also restarts the driver
        uses_carrier = port["link_layer"] == "ethernet" and uptime - span.seconds >= _BOOT_SECONDS
        for name in ("link_downed", "carrier_down_count")[: 1 + uses_carrier]:
            rise = span.rise(samples.subject(port), name, counts.get(name, 0))
            if rate.is_exceeded(rise - excused, span.seconds):
                yield f"{name} rose by {rise} {span.name}"


def _is_full(name: str, count: int) -> bool:
    return name in _BITS and count == 2 ** _BITS[name] - 1


def _saturated(card: Adapter, port: Port) -> Iterator[Finding]:
    if full := {name: count for name, count in samples.of_port(port).items() if _is_full(name, count)}:
        yield rules.COUNTER_SATURATED.finding(
            card["device"],
            f"A counter is saturated, so it can show no further errors: {', '.join(full)}.",
            "Read the switch's counters for this link. Clear the port's own only if nothing else watches them.",
            actual=f"{port_name(port)}: {', '.join(f'{name} {count}' for name, count in full.items())}",
        )
