"""The firmware of a Broadcom or Intel card against the matrix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....module_utils.model import families
from ....module_utils.model.versions import numbers
from ...checks.rules import POLICY_UNDECIDED
from ...checks.unread import undecided
from ...knowledge import card_matrix
from ...knowledge.card_matrix import CardRow
from ...knowledge.matrix import EVIDENCE
from ...model import vendors
from ...model.context import HostContext
from ...model.findings import Finding
from ...parsing.selectors import Selector, Undecided
from . import rules
from .matrix import UPDATE_THE_DRIVER
from .remedies import flash

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ...parsing.values import Version

_NARROWING = ("device", "board_id", "part_number", "family")


def is_for_another_family(selector: Selector, adapter: Adapter, wanted: Version) -> bool:
    """Tell whether a version for all of a vendor's cards is beyond this family's known ones, and not another's.

    Intel's families each count from the start, so the 4.60 of an E810 says nothing of an E830.
    """
    newest: dict[str, int] = {}
    for row in card_matrix.built_in():
        if row.vendor == vendors.of(adapter).name:
            family = row.selector["family"]
            newest[family] = max(newest.get(family, 0), numbers(str(row.versions[-1]))[0])
    own, first = newest.get(adapter["family"] or ""), numbers(str(wanted))[:1]
    if own is None or any(key in selector for key in _NARROWING):
        return False
    reached = max((own,), numbers(adapter["firmware"]["running"] or "")[:1])
    return reached < first and own < max(newest.values())


def site_row(host: HostContext, adapter: Adapter, version: Version) -> CardRow | None:
    return card_matrix.governing(host.policy.card_matrix, adapter, version)


def check(host: HostContext, adapter: Adapter, running: Version) -> Iterator[Finding]:
    loaded = adapter.get("driver")
    is_vendors = bool(loaded and loaded["in_tree"] is False and loaded["version"])
    try:
        row = site_row(host, adapter, running)
    except Undecided as problem:
        yield undecided("fabric_matrix", adapter["device"], problem)
        return
    if row:
        yield from _against(adapter, running, row)
    elif is_vendors and _lacks_its_driver(host, adapter):
        yield _uncovered(adapter, running)
    elif is_vendors:
        tested = card_matrix.governing(card_matrix.built_in(), adapter, running)
        if tested and running < tested.versions[0]:
            caveat = "That pair was merely tested, and without RDMA; no support table is known."
            yield _mismatch(adapter, running, tested, tested.versions[0], caveat)


def _lacks_its_driver(host: HostContext, adapter: Adapter) -> bool:
    """Tell whether the site pairs firmware for this card, but only under other drivers."""
    return any(row.picks(adapter) and row.kind != "unsupported" for row in host.policy.card_matrix)


def unguided(host: HostContext, adapter: Adapter) -> Iterator[Finding]:
    """`version: auto` follows the bulletins and the matrix, and only the site's own speak of this card."""
    has_row = any(False not in (row.picks(adapter), row.holds_under(adapter)) for row in host.policy.card_matrix)
    if not (has_row or any(rule.cure == "firmware" for rule in host.policy.rules)):
        yield POLICY_UNDECIDED.finding(
            adapter["device"],
            f"version: auto has nothing to follow. No matrix row binds {vendors.of(adapter).title}'s cards.",
            "Give the entry of fabric_firmware a version or a minimum, or add a row to fabric_matrix.",
        )


def _driver(adapter: Adapter) -> str:
    loaded = adapter.get("driver")
    if not loaded:
        return "its driver"
    return f"{loaded['name']} {loaded['version']}" if loaded["version"] else f"the inbox {loaded['name']}"


def _uncovered(adapter: Adapter, running: Version) -> Finding:
    loaded = adapter.get("driver")
    return rules.DRIVER_NOT_IN_MATRIX.finding(
        adapter["device"],
        f"fabric_matrix has rows for {families.title(adapter['family'])}, and none for {_driver(adapter)}.",
        "Look it up in the driver's release notes, and add to fabric_matrix: "
        f'{{driver: "{loaded and loaded["version"]}", family: {adapter["family"]}, firmware: "VERSION"}}',
        actual=running,
    )


def _against(adapter: Adapter, running: Version, row: CardRow) -> Iterator[Finding]:
    own = [one for one in row.versions if vendors.are_comparable(one, running)]
    own = [one for one in own if not is_for_another_family(row.selector, adapter, one)]
    if not own:
        problem = Undecided(f"the row for {row.subject()} names only versions that are numbered unlike its {running}")
        yield undecided("fabric_matrix", adapter["device"], problem)
    elif row.kind == "unsupported":
        yield _mismatch(adapter, running, row, own[-1])
    elif not (running in own or (row.kind == "minimum" and running > own[0])):
        yield _mismatch(adapter, running, row, next((one for one in own if running < one), own[-1]))


def _mismatch(adapter: Adapter, running: Version, row: CardRow, paired: Version, caveat: str = "") -> Finding:
    verb = {"unsupported": "rules out", "minimum": "asks for at least"}.get(row.kind, "pairs it with")
    evidence, is_newer = EVIDENCE[row.evidence], running > paired
    expected = f"later than {paired}" if row.kind == "unsupported" else str(paired)
    remedy = flash(adapter, f"firmware {expected}" if row.kind == "unsupported" else expected)
    return rules.FIRMWARE_DRIVER_MISMATCH.finding(
        adapter["device"],
        f"{families.title(adapter['family'])} runs {running} under {_driver(adapter)}. "
        f"For {row.release}, {evidence.phrase} {verb} {paired}. {'The card is newer.' if is_newer else caveat}".strip(),
        f"{UPDATE_THE_DRIVER} Do not downgrade the firmware." if is_newer else remedy,
        expected=expected,
        actual=running,
        severity="info" if not evidence.binds else "warning" if is_newer else "error",
        cure="driver" if is_newer else "firmware",
        source=row.source,
    )
