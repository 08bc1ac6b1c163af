"""Which firmware each card is to get, and from which image."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.model.versions import Firmware, numbers
from ....module_utils.vendors import interface, registry
from ....module_utils.vendors.nvidia import floors
from ...checks import advisories
from ...checks.waivers import apply_waivers
from ...images.catalogue import Catalogue
from ...model import vendors
from ...model.changes import NONE, Change
from ...model.context import HostContext
from ...parsing.selectors import Undecided, choose
from . import check as checks
from .matrix import pairing_of
from .offers import Offer
from .policy import FirmwareEntry, entries
from .remedies import maker

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ...knowledge.bulletins import Exposure
    from ...parsing.values import Version


def plan(host: HostContext, catalogue: Catalogue) -> Iterator[Change]:
    for adapter in host.adapters:
        try:
            entry = choose(entries(host.policy), adapter)
        except Undecided as problem:
            yield _blocked(adapter, None, f"fabric_firmware does not decide: {problem}.")
            continue
        if not entry:
            continue
        running = _held(adapter)[0]
        if not running:
            reason = _card_blocker(host, adapter) or "The card's running firmware could not be read."
            yield _blocked(adapter, entry.version, reason)
        elif (entry.version != running) and _errors(host, adapter, running, pinned=bool(entry.version)):
            yield _move(host, adapter, entry, running, catalogue)
        elif entry.version in (None, running) and vendors.only_names_running(adapter):
            yield burn(host, adapter, running, None, entry.allow_downgrade, catalogue)


def unwanted_image(host: HostContext, changes: Sequence[Change], device: str | None) -> str | None:
    """Say why, after the changes, a reset of a card or (None) a restart would load firmware that must not run."""
    planned = {change.device: change for change in changes if change.action == "firmware"}
    for adapter in (adapter for adapter in host.adapters if device in (None, adapter["device"])):
        running, stored = _held(adapter)
        change = planned.get(adapter["device"])
        if not (running and stored) or running == stored or (change and not change.blocked):
            continue
        loads = f"It would load the stored {stored} on {adapter['device']}"
        if change and change.stored:
            return f"{loads}. {change.blocked}"
        if below_floor := _floor_blocker(host, adapter, stored):
            return f"{loads}. Store another image first, with hca_firmware. {below_floor}"
        errors = sorted(set(_errors(host, adapter, stored)) - set(_errors(host, adapter, running)))
        if errors:
            return f"{loads}, which raises {', '.join(errors)}. Store the wanted image first, with hca_firmware."
    return None


def _held(adapter: Adapter) -> tuple[Version | None, Version | None]:
    firmware = adapter["firmware"]
    return vendors.version(adapter, firmware["running"]), vendors.version(adapter, firmware["stored"])


def _card_blocker(host: HostContext, adapter: Adapter) -> str | None:
    return registry.of(adapter).card_blocker(adapter, host.system)


def _blocked(adapter: Adapter, target: Version | None, reason: str) -> Change:
    return Change(
        "firmware",
        adapter["device"],
        adapter["firmware"]["running"],
        str(target) if target else None,
        blocked=reason,
        details=vendors.step_details(adapter),
    )


def _errors(host: HostContext, adapter: Adapter, version: Version, pinned: bool = False) -> list[str]:
    """Name the errors that flashing is known to cure, and that the card would have on this version."""
    supposed: Adapter = {**adapter, "firmware": {"running": str(version), "stored": str(version)}}
    rules = [rule for rule in (*host.knowledge.advisories, *host.policy.rules) if rule.cure == "firmware"]
    found = [*checks.of_version(host, adapter, version)]
    found += advisories.raised(
        host.with_facts({**host.facts, "adapters": [supposed]}), [rule for rule in rules if not rule.log]
    )
    # A pin for another family cannot be cured, and still belongs in the plan, as refused.
    curable = (one for one in found if one.cure == "firmware" or (pinned and one.rule == "firmware-policy"))
    return sorted({one.advisory or one.rule for one in apply_waivers(host, curable) if one.is_error})


def _move(host: HostContext, adapter: Adapter, entry: FirmwareEntry, running: Version, catalogue: Catalogue) -> Change:
    images = usable_images(host, adapter, catalogue)
    stored = _held(adapter)[1]
    target = entry.version
    if target and not (vendors.of(adapter).has_psid or checks.is_numbered_for(entry, adapter, running)):
        reason = f"{target} is not numbered like this card's firmware. Narrow its entry of fabric_firmware."
        return _blocked(adapter, target, reason)
    doubt = pairing_of(host, adapter, running).doubt
    if doubt and not target:
        return _blocked(adapter, None, f"fabric_matrix does not decide: {doubt}.")
    if not target and stored and (stored > running or entry.allow_downgrade) and not _errors(host, adapter, stored):
        target = stored
    for versions in (images, _known_versions(host, adapter, entry, running)):
        target = target or _smallest_move(host, adapter, running, versions, entry.allow_downgrade)
    if not target:
        errors = ", ".join(_errors(host, adapter, running))
        reason = f"No image or known version clears all of: {errors}. Supply a newer image, or pin a version."
        if any(one.certain and one.fix and one.fix < running for one in _exposures(host, adapter, running)):
            reason += " The fix has a lower number than this build, so it needs allow_downgrade."
        return _blocked(adapter, None, _card_blocker(host, adapter) or reason)
    return burn(host, adapter, target, images.get(target), entry.allow_downgrade, catalogue)


def usable_images(host: HostContext, adapter: Adapter, catalogue: Catalogue) -> dict[Version, Offer]:
    """Return the card's images by version, each in the format that reaches the card best."""
    if not vendors.of(adapter).has_psid:
        from .vendor_images import offers

        return offers(adapter, catalogue)
    images: dict[Version, Offer] = {}
    for kind in registry.of(adapter).image_formats(adapter, host.system):
        for image in catalogue.for_psid(adapter["psid"] or ""):
            version = vendors.version(adapter, image.version)
            if version and image.format == kind:
                images.setdefault(version, Offer.of(image))
    return images


def _known_versions(host: HostContext, adapter: Adapter, entry: FirmwareEntry, running: Version) -> set[Version]:
    """Return versions that a source names, to tell the site what to download."""
    from .target import sourced_versions

    return {*sourced_versions(host, adapter, running), *filter(None, [entry.minimum])}


def _smallest_move(
    host: HostContext, adapter: Adapter, running: Version, versions: Iterable[Version], allow_downgrade: bool
) -> Version | None:
    """Return the newest build on the nearest branch that clears the card's errors.

    A server maker's build that may be older than a fix is the last choice.
    """
    clean = [one for one in versions if vendors.are_comparable(one, running) and not _errors(host, adapter, one)]
    placed = [one for one in clean if all(found.certain for found in _exposures(host, adapter, one))]
    newer = [version for version in placed if version > running] or [version for version in clean if version > running]
    if newer:
        return max(version for version in newer if _branch(version) == _branch(min(newer)))
    return max(placed or clean, default=None) if allow_downgrade else None


def _exposures(host: HostContext, adapter: Adapter, version: Version) -> Sequence[Exposure]:
    return host.knowledge.exposures_of(adapter, version) if isinstance(version, Firmware) else ()


def _branch(version: Version) -> tuple[int, ...]:
    """Two numbers name a line of builds. An Intel NVM has no more than that, and is a line of its own."""
    return numbers(str(version))[:2]


def _floor_blocker(host: HostContext, adapter: Adapter, target: Version) -> str | None:
    if not (isinstance(target, Firmware) and any(version and target < version for version in _held(adapter))):
        return None
    return floors.downgrade_blocker(adapter["family"], adapter["part_number"], target, host.knowledge.floors)


def _updater_blocker(host: HostContext, adapter: Adapter) -> str | None:
    if not vendors.of(adapter).has_stack:
        return None
    found = next((one for one in apply_waivers(host, checks.autoupdate(host)) if not one.waived), None)
    return f"{found.message} {found.remedy} To go on all the same, waive {found.rule}." if found else None


def burn(
    host: HostContext, adapter: Adapter, target: Version, offer: Offer | None, allow_downgrade: bool, images: Catalogue
) -> Change:
    """Return the change that brings a card to a version, blocked if it must not or cannot be made."""
    running, stored = adapter["firmware"]["running"], adapter["firmware"]["stored"]
    vendor, board = registry.of(adapter), vendors.board(adapter)
    activation = vendor.activation(host.journal, adapter, host.system, str(target))
    if running == str(target) and vendors.only_names_running(adapter):
        running = "an earlier package"
    change = Change(
        "firmware",
        adapter["device"],
        running,
        str(target),
        activation=NONE if running == str(target) else activation.kind,
        lighter=activation.lighter,
        note=activation.reason,
        before={"version": running},
        after={"psid" if vendors.of(adapter).has_psid else "board_id": board, "version": str(target)},
        details=vendors.step_details(adapter),
    )
    image = offer.identity if offer else interface.Image(str(target), board)
    blocker = vendor.blocker(adapter, host.system, image, allow_downgrade, host.journal)
    blocker = blocker or _floor_blocker(host, adapter, target) or _updater_blocker(host, adapter)
    if stored == str(target):  # to activate an image takes the same consent as to burn it
        return replace(change, stored=True, blocked=blocker)
    if blocker or not stored:
        return replace(change, blocked=blocker or "The card's stored firmware could not be read.")
    if not offer:
        reason = f"No image of {target} for {vendors.board_label(adapter)} is available from fabric_firmware_images."
        reason = " ".join([reason, *image_hints(adapter, target, images)])
        return replace(change, blocked=reason, details={**change.details, "image": None})
    if offer.doubt:
        return replace(change, blocked=offer.doubt)
    return replace(
        change,
        details={**change.details, "image": offer.origin, "sha256": offer.sha256},
        module_args={"device": adapter["device"], **offer.options, "allow_downgrade": allow_downgrade},
    )


def image_hints(adapter: Adapter, target: Version, catalogue: Catalogue) -> list[str]:
    if not vendors.of(adapter).has_psid:
        from .vendor_images import near_misses

        return near_misses(adapter, target, catalogue)
    builder = maker(adapter["psid"])
    return [f"Get it from {builder}."] if builder else []
