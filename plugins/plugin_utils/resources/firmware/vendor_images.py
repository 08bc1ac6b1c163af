"""Which of the images for Broadcom and Intel fit a card, and what to say if none does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.model.makers import MAKERS
from ....module_utils.vendors import interface, registry
from ...images.catalogue import Catalogue, Skipped, VendorImage
from ...model import vendors
from .offers import Offer

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ...parsing.values import Version

_MOST_NAMED = 3


def offers(card: Adapter, catalogue: Catalogue) -> dict[Version, Offer]:
    fitting: dict[Version, list[Offer]] = {}
    for image in catalogue.others:
        version = vendors.version(card, image.version)
        if version and image.vendor == card["vendor"] and (offer := _offer(card, image)):
            fitting.setdefault(version, []).append(offer)
    return {version: _only(rivals) for version, rivals in fitting.items()}


def _offer(card: Adapter, image: VendorImage) -> Offer | None:
    for typed, pci_ids in image.cards():
        board_id = card["board_id"] if typed and typed.lower() == (card["board_id"] or "").lower() else typed
        identity = interface.Image(image.version, board_id, pci_ids)
        if not registry.of(card).image_blocker(card, identity):
            return Offer(image.origin, image.sha256, identity, image.options(board_id, pci_ids))
    return None


def _only(rivals: Sequence[Offer]) -> Offer:
    """A package that the site has named for the board wins over one that fits by its records alone."""
    first, *others = [one for one in rivals if one.identity.board_id] or rivals
    rival = next((one for one in others if one.sha256 != first.sha256), None)
    if not rival:
        return first
    return replace(
        first,
        doubt=f"Two different images of {first.identity.version} fit the card: {first.origin} and {rival.origin}. "
        "Remove one, or give each its own board_id in a manifest.",
    )


def near_misses(card: Adapter, version: Version, catalogue: Catalogue) -> list[str]:
    """Say why the files that the site may have meant for this card are not used."""
    refused = [
        f"{one.origin} was passed over. {one.reason}" for one in catalogue.skipped if _may_be_meant(one, card, version)
    ]
    others = [
        f"{image.origin} is for {image.meant_for()}."
        for image in catalogue.others
        if (image.vendor, image.version) == (card["vendor"], str(version))
    ]
    if refused or others:
        return [*refused, *others][:_MOST_NAMED]
    return ["A .pkg needs a manifest."] if MAKERS[card["vendor"]].image_format == "pkg" else []


def _may_be_meant(file: Skipped, card: Adapter, version: Version) -> bool:
    if not file.version:
        return any(interface.Image(str(version), pci_ids=ids).fits(card) for ids in file.pci_ids)
    board = (card["board_id"] or "").lower()
    return file.version == str(version) and board in map(str.lower, file.board_ids or [board])
