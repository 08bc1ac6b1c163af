"""A card's firmware against the site's policy and the security bulletins, and against its own flash."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ....module_utils.model import families
from ....module_utils.model.versions import Firmware, parse_firmware
from ....module_utils.tools.mst_names import FLINT
from ...checks.unread import undecided, unread
from ...model import vendors
from ...model.advice import Activate, Flash
from ...model.context import HostContext
from ...model.findings import Finding
from ...parsing.selectors import Undecided, choose, describe
from . import matrix, rules
from .policy import FirmwareEntry, entries
from .remedies import flash

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ...knowledge.added_bulletins import UnreadRow
    from ...parsing.values import Version


_SOURCES = ("devlink", FLINT)


def check(host: HostContext) -> Iterator[Finding]:
    yield from autoupdate(host)
    for adapter in host.adapters:
        if adapter["recovery"]:
            continue
        if adapter["virtual"] and not (vendors.of(adapter).has_knowledge or adapter["firmware"]["running"]):
            from . import doubtful_versions

            yield doubtful_versions.of_guest(host, adapter)
            continue
        yield from _readable(host, adapter)
        yield from _outside_policy(host, adapter)
        yield from _changed_psid(adapter)
        yield from (row_unread(adapter, row) for row in host.knowledge.unread if adapter["family"] in row.families)
        running = vendors.version(adapter, adapter["firmware"]["running"])
        if running:
            yield from (_advised(host, adapter, running, found) for found in of_version(host, adapter, running))
            yield from _pending(host, adapter)


def autoupdate(host: HostContext) -> Iterator[Finding]:
    if host.facts["driver"]["flashes_at_boot"] and any(
        not card["virtual"] for card in vendors.with_stack(host.adapters)
    ):
        yield rules.FIRMWARE_AUTOUPDATE.finding(
            None,
            "The vendor's updater runs at each boot, and flashes any card for which it has a newer image.",
            "Set RUN_FW_UPDATER_ONBOOT=no in /etc/infiniband/openib.conf, or remove mlnx-fw-updater.",
        )


def of_version(host: HostContext, adapter: Adapter, version: Version) -> Iterator[Finding]:
    """Judge a card as if it ran this version, which is also how the planner tries a target."""
    yield from _policy(host, adapter, version)
    if not isinstance(version, Firmware):
        from . import card_matrix

        yield from card_matrix.check(host, adapter, version)
        return
    yield from matrix.check(host, adapter, version)
    if exposures := host.knowledge.exposures_of(adapter, version):
        from . import bulletins

        yield from bulletins.findings(host, adapter, version, exposures)


def _advised(host: HostContext, adapter: Adapter, running: Version, found: Finding) -> Finding:
    """Attach what the engine needs to settle on one version for the card."""
    is_too_new = found.rule == rules.FIRMWARE_DRIVER_MISMATCH.name and found.cure == "driver"
    if not (found.cure == "firmware" or is_too_new):
        return found

    def cures(planned: HostContext, version: Version) -> bool:
        left = (one for one in of_version(planned, adapter, version) if is_too_new or one.cure == "firmware")
        return not any((one.rule, one.advisory) == (found.rule, found.advisory) for one in left)

    pin = None
    with suppress(Undecided):  # a finding says so
        entry = choose(entries(host.policy), adapter)
        pin = entry.version if entry and entry.version and is_numbered_for(entry, adapter, running) else None
    nearest = _nearest_cure(host, adapter, running, found)
    otherwise = matrix.UPDATE_THE_DRIVER if is_too_new else None
    from .target import propose

    best = partial(propose, adapter, running, of_version)
    return replace(found, advice=Flash("firmware", nearest, pin, cures, partial(flash, adapter), best, otherwise))


def _nearest_cure(host: HostContext, adapter: Adapter, running: Version, found: Finding) -> Version | None:
    expected = (found.expected or "").removesuffix(" or later")
    if not isinstance(running, Firmware):
        return vendors.version(adapter, expected)
    for exposure in host.knowledge.exposures_of(adapter, running):
        if exposure.bulletin.advisories[0] == found.advisory:
            return exposure.full_fix
    return parse_firmware(expected.replace("xx", str(running.major)))


def _outside_policy(host: HostContext, adapter: Adapter) -> Iterator[Finding]:
    with suppress(Undecided):  # a finding says so
        if entries(host.policy) and not choose(entries(host.policy), adapter):
            board = f" with {vendors.board_label(adapter)}" if vendors.board(adapter) else ""
            traits = vendors.of(adapter)
            own = "" if traits.has_knowledge else f" with vendor: {traits.name}"
            found = rules.ADAPTER_OUTSIDE_POLICY.finding(
                adapter["device"],
                f"No entry of fabric_firmware picks the {families.title(adapter['family'])}{board}.",
                f"Give it an entry{own}, or name it in fabric_exclude. Until then no run changes its firmware.",
                actual=adapter["firmware"]["running"],
            )
            yield replace(found, unknown=_escapes_policy(host, adapter))


def _escapes_policy(host: HostContext, adapter: Adapter) -> bool:
    """Tell whether the policy judges no card of the host, but has a version for this family on another board."""
    running, all_entries = vendors.version(adapter, adapter["firmware"]["running"]), entries(host.policy)
    by_board = (entry for entry in all_entries if "psid" in entry.selector or "board_id" in entry.selector)
    kin = (entry for entry in by_board if entry.selector.get("family") in (None, adapter["family"]))
    wanted = (entry.version or entry.minimum for entry in kin)
    is_meant = running and any(version and vendors.are_comparable(version, running) for version in wanted)
    return bool(is_meant) and not any(choose(all_entries, card) for card in host.adapters)


def row_unread(adapter: Adapter, row: UnreadRow) -> Finding:
    return rules.BULLETIN_UNREAD.finding(
        adapter["device"],
        f"{', '.join(row.advisories)} may affect {families.title(adapter['family'])}. This row is unread: {row.row}.",
        "Read the bulletin, and add what it says in a knowledge file with adds: true. See docs/knowledge.md.",
        source=row.source,
        advisory=row.advisories[0],
    )


def _changed_psid(adapter: Adapter) -> Iterator[Finding]:
    psid, original = adapter["psid"], adapter["original_psid"]
    if psid and original and psid != original:
        yield rules.PSID_CHANGED.finding(
            adapter["device"],
            f"{families.title(adapter['family'])} was made with PSID {original}, and has an image for {psid}.",
            "An image for another board can leave a port dead. If the card misbehaves, restore the original PSID's "
            "image by hand; no run changes a PSID. If the change was meant, waive this.",
            expected=original,
            actual=psid,
        )


def _readable(host: HostContext, adapter: Adapter) -> Iterator[Finding]:
    needed = {"running firmware": adapter["firmware"]["running"]}
    if not adapter["virtual"] and vendors.of(adapter).tells_stored:
        needed.update({"stored firmware": adapter["firmware"]["stored"], "PSID": adapter["psid"]})
    missing = [name for name, value in needed.items() if not value]
    if missing:
        yield unread(
            host, f"The card's {' and '.join(missing)}", _SOURCES, adapter["device"], rules.FIRMWARE_UNREADABLE
        )


def _pending(host: HostContext, adapter: Adapter) -> Iterator[Finding]:
    running, stored = adapter["firmware"]["running"], adapter["firmware"]["stored"]
    if vendors.is_pending(adapter):
        from ....module_utils.vendors import registry

        activation = registry.of(adapter).activation(host.journal, adapter, host.system, stored)
        waiting = stored if stored != running else "another image of that version"
        found = rules.FIRMWARE_PENDING.finding(
            adapter["device"],
            f"{families.title(adapter['family'])} runs {running}, and has {waiting} stored for its next start.",
            activation.reason,
            expected=stored,
            actual=running,
            advice=Activate("firmware", activation.kind),
        )
        if stored == running:
            from . import doubtful_versions

            found = doubtful_versions.of_pending(host, adapter, found)
        yield found


def is_numbered_for(entry: FirmwareEntry, adapter: Adapter, running: Version) -> bool:
    """Tell whether an entry's version or minimum can be held against the card's."""
    wanted = entry.version or entry.minimum
    if not (wanted and vendors.are_comparable(wanted, running)):
        return False
    if isinstance(wanted, Firmware):
        return True
    from . import card_matrix

    return not card_matrix.is_for_another_family(entry.selector, adapter, wanted)


def _policy(host: HostContext, adapter: Adapter, running: Version) -> Iterator[Finding]:
    try:
        entry = choose(entries(host.policy), adapter)
    except Undecided as problem:
        yield undecided("fabric_firmware", adapter["device"], problem)
        return
    wanted = entry and (entry.version or entry.minimum)
    if entry and not (wanted or vendors.of(adapter).has_knowledge):
        from . import card_matrix

        yield from card_matrix.unguided(host, adapter)
    if not entry or not wanted:
        return
    title = families.title(adapter["family"])
    expected = str(wanted) if entry.version else f"{wanted} or later"
    if not is_numbered_for(entry, adapter, running):
        has_psid = vendors.of(adapter).has_psid
        key = "PSID" if has_psid else "board_id"
        misfit = "is for another family" if has_psid else f"is numbered unlike its {running}"
        yield rules.FIRMWARE_POLICY.finding(
            adapter["device"],
            f"The entry for {describe(entry.selector)} asks {title} to run {wanted}, which {misfit}.",
            f"Narrow that entry of fabric_firmware with a family or {key}, or correct its version.",
            expected=expected,
            actual=running,
            cure="none-known",
        )
    elif running < wanted or (entry.version and running != wanted):
        message = f"{title} runs {running}, and the policy asks for {expected}."
        remedy = flash(adapter, expected)
        yield rules.FIRMWARE_POLICY.finding(adapter["device"], message, remedy, expected=expected, actual=running)
