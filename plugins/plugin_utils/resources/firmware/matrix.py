"""A card's firmware against the compatibility matrix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....module_utils.model import families
from ....module_utils.model.versions import Firmware, parse_driver
from ...checks.unread import undecided
from ...knowledge.matrix import EVIDENCE
from ...knowledge.pairing import Mismatch, Pairing, mismatch
from ...model.context import HostContext
from ...model.findings import Finding
from ...parsing.selectors import Undecided
from . import rules
from .remedies import flash

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ...knowledge.grades import Cure, Severity
    from ...parsing.values import Version

UPDATE_THE_DRIVER = "Update the driver, or accept the pair with a row in fabric_matrix."


def pairing_of(host: HostContext, adapter: Adapter, running: Version) -> Pairing:
    """Of another vendor's card, it tells only a doubt."""
    if not isinstance(running, Firmware):
        from . import card_matrix

        try:
            card_matrix.site_row(host, adapter, running)
        except Undecided as problem:
            return Pairing((), doubt=str(problem))
        return Pairing(())
    driver = host.facts["driver"]
    loaded = parse_driver(driver["loaded"])
    return host.knowledge.matrix.pairing(adapter, driver["loaded_stack"] or "", loaded, running, host.policy.matrix)


def check(host: HostContext, adapter: Adapter, running: Firmware) -> Iterator[Finding]:
    driver = host.facts["driver"]
    if not (driver["loaded"] or (driver["loaded_stack"] and host.policy.matrix)):  # inbox has no built-in rows
        return
    pairing = pairing_of(host, adapter, running)
    if pairing.doubt:
        yield undecided("fabric_matrix", adapter["device"], Undecided(pairing.doubt))
    elif pairing.rows:
        found = mismatch(pairing, running)
        if found:
            yield _mismatch(adapter, running, driver["loaded"] or str(driver["loaded_stack"]), found)
    elif driver["loaded"]:
        yield _uncovered(host, adapter, running, driver["loaded"])


def _uncovered(host: HostContext, adapter: Adapter, running: Firmware, driver: str) -> Finding:
    cards = f"family: {adapter['family']}" if adapter["family"] else f"psid: {adapter['psid']}"
    loaded = parse_driver(driver)
    advice, version = "Put the version that they name into this row, and add it", "VERSION"
    if loaded and host.knowledge.matrix.is_as_new_as(loaded, running):  # else the row might bless old firmware
        advice, version = "If the running firmware is right, add", str(running)
    return rules.DRIVER_NOT_IN_MATRIX.finding(
        adapter["device"],
        f"No source says which {families.title(adapter['family'])} firmware goes with driver {driver}.",
        f"Look it up in the driver's release notes. {advice} to fabric_matrix: "
        f'{{driver: "{driver}", {cards}, firmware: "{version}"}}',
        actual=running,
    )


def _mismatch(adapter: Adapter, running: Firmware, driver: str, found: Mismatch) -> Finding:
    row = found.row
    paired = str(found.paired) if found.paired.major else f"xx.{found.paired.branch}.{found.paired.build}"
    verb = {"unsupported": "rules out", "minimum": "asks for at least"}.get(row.kind, "pairs it with")
    message = f"{families.title(adapter['family'])} runs {running} under driver {driver}. "
    message += f"For {row.release}, {EVIDENCE[row.evidence].phrase} {verb} {paired}."
    if found.relation == "older":
        message += " The firmware is older than the driver's."
    severity, caveat = _weigh(adapter, found)
    expected = paired
    cure: Cure = "firmware"
    if found.relation == "later-branch":
        cure = "driver"
        remedy = f"{UPDATE_THE_DRIVER} Do not downgrade the firmware."
    elif found.relation == "unsupported":
        expected = f"later than {paired}"
        remedy = flash(adapter, "the firmware that the driver's release notes name")
    else:
        remedy = flash(adapter, f"{paired} or a later build of that branch")
    return rules.FIRMWARE_DRIVER_MISMATCH.finding(
        adapter["device"],
        f"{message} {caveat}".strip(),
        remedy,
        expected=expected,
        actual=running,
        severity=severity,
        cure=cure,
        source=row.source,
    )


def _weigh(adapter: Adapter, found: Mismatch) -> tuple[Severity, str]:
    """Return the severity that the evidence bears, and what to say if it is less than an error."""
    is_for_this_board = found.row.evidence == "site" or "psid" in found.row.selector
    if not is_for_this_board and adapter["psid"] and not families.is_vendor_psid(adapter["psid"]):
        return "info", "That is for the vendor's own cards, and this one is a server maker's."
    if found.binds:
        return "error", ""
    if found.inferred:
        others = "" if found.paired.major else "other families on "
        return "warning", f"This is inferred from {others}the same driver line."
    if EVIDENCE[found.row.evidence].inferred:
        return "warning", "This is inferred; no support table is known."
    if found.relation == "later-branch":
        return "warning", "The card is on a later branch."
    return "warning", "That pair was merely tested; no support table is known."
