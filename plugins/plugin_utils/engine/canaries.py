"""An image goes past its canary only once some card runs it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from ..model import vendors
from ..model.changes import Change
from .waves import Visit

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Facts
    from ..model.report import StepDetails


def _image(board: StepDetails, version: str | None) -> str:
    """Intel's board numbers are shared by the variants of server makers, which the PCI IDs tell apart."""
    if "vendor" not in board:
        return f"{board['psid']} {version}"
    return f"{vendors.named(board['vendor']).title} board {board['board_id']} ({board['pci_ids']}) {version}"


def image_of(burn: Change) -> str:
    return _image(burn.details, burn.new)


def _cards(facts: Facts | None) -> list[Adapter]:
    return [adapter for adapter in facts["adapters"] if not adapter["virtual"]] if facts else []


def running(facts: Facts | None) -> set[str]:
    cards = (card for card in _cards(facts) if not vendors.only_names_running(card))
    return {_image(vendors.step_details(card), card["firmware"]["running"]) for card in cards}


def stored(facts: Facts | None) -> set[str]:
    return {_image(vendors.step_details(card), card["firmware"]["stored"]) for card in _cards(facts)}


class Canaries:
    """Admits hosts to images that no card is known to run well."""

    def __init__(self, proven: Collection[str], holders: Mapping[str, Collection[str]], per_image: int) -> None:
        """`holders` has, for each image, the hosts that have it on a card and have not shown that it works."""
        self._proven, self._holders, self._per_image = proven, holders, per_image
        self._admitted: Counter[str] = Counter()

    def add(self, images: Iterable[str]) -> None:
        """Count one more canary for each of these."""
        self._admitted.update(images)

    def blockers(self, visit: Visit) -> dict[str, str]:
        """Say, for each of a host's images, why it must wait."""
        return {image: _blocker(image) for image in visit.images if not self._may_take(image, visit.host)}

    def _may_take(self, image: str, host: str) -> bool:
        if image in self._proven:
            return True
        return host in (self._holders.get(image) or [host]) and self._admitted[image] < self._per_image


def _blocker(image: str) -> str:
    board, version = image.rsplit(" ", 1)
    return (
        f"No card of {board if ' ' in board else f'PSID {board}'} is known to run {version} yet. "
        "Activate its canary and run again, or set fabric_stage_unproven."
    )
