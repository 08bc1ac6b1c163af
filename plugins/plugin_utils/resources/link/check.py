"""Each link against published limits and the firmware's verdict, and each module against its own limits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.base.errors import Unreadable
from ...checks.unread import unread
from ...model.context import HostContext
from ...model.findings import Finding
from .policy import VARIABLE, LinkLimits
from .rules import LINK_QUALITY, MODULE_ALARM

if TYPE_CHECKING:
    from ....module_utils.model.facts import Link
    from ....module_utils.model.topic_facts import ModuleSensor, Transceiver

_BRING_UP = "https://docs.nvidia.com/networking/display/ibclusterbringupprocedure/ufm+telemetry"
_ORACLE = "https://github.com/ai2-compute-gpu/oci-dr-hpc-v2/blob/1b62d6d/internal/test_limits/test_limits.json"
_CLEAN = "Clean and reseat both ends of the cable. If that does not help, replace the cable or its modules."

# Status opcodes, as NVIDIA's register_access_table.adb describes the field monitor_opcode.
_NO_VERDICT = (None, 0, 128, 1023)
_BAD_SIGNAL = (15, 17, 42, 48, 49, 52)
# A port that is down may be a spare. These show a partner with which the link does not come up.
_FAILS_TO_TRAIN = (*range(5, 14), *_BAD_SIGNAL)
_MODULE_FAULTS = (*range(1025, 1033), 1035, 1040, *range(1042, 1049), *range(1050, 1054))
# Oracle's health checks (oracle-quickstart/oci-hpc) pass over "bad signal integrity" on RoCE below this raw rate.
_HARMLESS_RAW_BER = 1e-7
_DARK_DBM = -40


def check(host: HostContext, limits: LinkLimits) -> Iterator[Finding]:
    for link in host.facts["links"] or ():
        is_up = link["state"] not in (None, "down")
        if link["tool"]:
            yield from _verdict(link, is_up)
            yield from _error_rates(link, limits) if is_up else ()
            yield from _sensors(link, link["module"], limits, is_up) if link["module"] else ()
        elif is_up:
            yield _unread(host, link)


def _unread(host: HostContext, link: Link) -> Finding:
    sources, function = ("mstlink", "ethtool"), link["function"]
    found = unread(host, "The quality of a link", sources, function)
    is_denied = any(gap["kind"] == Unreadable.DENIED for gap in host.gaps(sources[:1], function))
    if found.device and is_denied and host.system["lockdown"] != "none":
        remedy = (
            "Kernel lockdown keeps mstlink from the card. Install ethtool for Ethernet, or do not gather link here."
        )
        return replace(found, remedy=remedy)
    return found


def _name(link: Link) -> str:
    return link["netdev"] or f"port {link['port']}"


def _verdict(link: Link, is_up: bool) -> Iterator[Finding]:
    opcode = link["opcode"]
    words = f"{(link['recommendation'] or 'no reason given').rstrip('.')} (status opcode {opcode})"
    if opcode in _MODULE_FAULTS:
        remedy = "Check the module's cooling and the slot's power, or replace it with one that the card supports."
        message = f"The firmware finds fault with a module: {words}."
        yield MODULE_ALARM.finding(link["function"], message, remedy, actual=_name(link))
    elif opcode not in _NO_VERDICT and (is_up or opcode in _FAILS_TO_TRAIN):
        is_clean = link["raw_ber"] is not None and link["raw_ber"] < _HARMLESS_RAW_BER and link["effective_ber"] == 0
        is_harmless = is_up and is_clean and opcode in _BAD_SIGNAL and link["link_layer"] == "ethernet"
        yield LINK_QUALITY.finding(
            link["function"],
            f"The firmware finds fault with a link{', which has lost no data' * is_harmless}: {words}.",
            f"Compare the speed and FEC with the switch port's. {_CLEAN}",
            actual=_name(link),
            severity="info" if is_harmless else None,
        )


def _published(link: Link) -> tuple[LinkLimits, str]:
    """NVIDIA's warning levels are for NDR, and Oracle's raw limit is for 100 and 200 Gb/s."""
    rate = link["rate"] or 0
    if link["link_layer"] == "infiniband":
        return LinkLimits(effective_ber=5e-12, symbol_ber=5e-15 if rate >= 400 else None), _BRING_UP
    return LinkLimits(effective_ber=1e-12, raw_ber=1e-5 if 100 <= rate <= 200 else None), _ORACLE


def _error_rates(link: Link, limits: LinkLimits) -> Iterator[Finding]:
    """One fault raises all three rates, so only the one that programs feel most is named."""
    if (link["minutes"] or 0) < limits.minutes:
        return
    published, source = _published(link)
    for kind, rate, own, usual in (
        ("symbol", link["symbol_ber"], limits.symbol_ber, published.symbol_ber),
        ("effective", link["effective_ber"], limits.effective_ber, published.effective_ber),
        ("raw", link["raw_ber"], limits.raw_ber, published.raw_ber),
    ):
        if rate and (limit := own or usual) and rate > limit:
            yield LINK_QUALITY.finding(
                link["function"],
                f"A link's {kind} bit error rate is over {limit:g}.",
                _CLEAN,
                expected=f"{limit:g}",
                actual=f"{_name(link)} {rate:g}, over {link['minutes'] or 0:.0f} minutes",
                source=VARIABLE.name if own else source,
            )
            return


def _sensors(link: Link, module: Transceiver, limits: LinkLimits, is_up: bool) -> Iterator[Finding]:
    """Light is judged only on a link that is up: a spare port's module is dark."""
    cool, replace_it = "Check the fans and the air flow over the card.", "Replace the module."
    sent = module["tx_dbm"]["readings"] if module["tx_dbm"] else []
    unused = {lane for lane, dbm in enumerate(sent) if dbm <= _DARK_DBM}
    unused = unused if len(unused) < len(sent) else set()
    sensors = [
        ("temperature", module["celsius"], "°C", limits.celsius_margin, cool),
        ("voltage", module["volts"], "V", 0, replace_it),
    ]
    if is_up:
        sensors += [
            ("received light", _lit(module["rx_dbm"], _DARK_DBM), "dBm", limits.dbm_margin, _CLEAN),
            ("transmitted light", _lit(module["tx_dbm"], _DARK_DBM), "dBm", limits.dbm_margin, replace_it),
            ("laser current", _lit(module["bias_ma"], 0), "mA", 0, replace_it),
        ]
    for subject, sensor, unit, margin, remedy in sensors:
        if not sensor or sensor["low"] is None or sensor["high"] is None:
            continue
        low, high, has_lanes = sensor["low"] + margin, sensor["high"] - margin, len(sensor["readings"]) > 1
        lanes = enumerate(sensor["readings"])
        outside = {lane: one for lane, one in lanes if not low <= one <= high and not (has_lanes and lane in unused)}
        if outside:
            seen = ", ".join(f"{one:g} {unit}{f' on lane {lane + 1}' * has_lanes}" for lane, one in outside.items())
            identity = " ".join(filter(None, (module["vendor"], module["part_number"], module["serial_number"])))
            yield MODULE_ALARM.finding(
                link["function"],
                f"A module's {subject} is too {'high' if max(outside.values()) > high else 'low'}.",
                remedy,
                expected=f"{low:g} to {high:g} {unit}",
                actual=f"{_name(link)} {seen}, with limits of {low:g} and {high:g} ({identity})",
            )


def _lit(sensor: ModuleSensor | None, dark: float) -> ModuleSensor | None:
    """A link that is up cannot be dark on all lanes, so then the module does not measure this."""
    return sensor if sensor and max(sensor["readings"]) > dark else None
