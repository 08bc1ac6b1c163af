"""What a host has stored once it is staged. Only that may be activated."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ...module_utils.tools import mstconfig
from ..model import vendors
from ..model.card_settings import NVCONFIG
from ..model.changes import Change, Subject
from ..model.context import HostContext, card_of

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter
    from ...module_utils.model.outage_records import StraySetting

# A reset loads all of a card's settings, whatever the policy says of them.
TOPICS = ("nvconfig",)


@dataclass(frozen=True)
class StoredCard:
    board: str | None
    serial_number: str | None
    image: str | None
    settings: Mapping[str, str | None] = field(default_factory=dict)
    bundle: str | None = None  # tells two images of one version apart


@dataclass(frozen=True)
class Stored:
    """`changes` has the digest of each stored change. A card that `may_be_silent` need not answer."""

    cards: Mapping[str, StoredCard] = field(default_factory=dict)
    changes: Mapping[Subject, str] = field(default_factory=dict)
    may_be_silent: bool = False
    strays: Sequence[StraySetting] = ()  # for which an earlier run held the host

    def after_own_work(self) -> Stored:
        """A failed reset can take a card away, and new firmware or tools show other settings. The images must stay."""
        return Stored({device: replace(card, settings={}) for device, card in self.cards.items()}, may_be_silent=True)


def _cards(host: HostContext) -> dict[str, StoredCard]:
    return {adapter["device"]: _card(adapter) for adapter in host.adapters if not adapter["virtual"]}


def _card(adapter: Adapter) -> StoredCard:
    settings = {name: values["next_boot"] for name, values in (adapter["nvconfig"] or {}).items()}
    image, bundle = adapter["firmware"]["stored"], vendors.stored_bundle(adapter)
    return StoredCard(vendors.board(adapter), adapter["serial_number"], image, settings, bundle)


def expected(before: HostContext, burns: Sequence[Change], staged: HostContext, changes: Sequence[Change]) -> Stored:
    """The images are those that the plan was made for. Settings are read back, since one write can change others."""
    images = {burn.device: burn.new for burn in burns if not burn.blocked}
    now = _cards(staged)
    cards = {
        device: replace(
            card,
            image=images.get(device, card.image),
            settings=now.get(device, card).settings,
            bundle=now.get(device, card).bundle if device in images else card.bundle,
        )
        for device, card in _cards(before).items()
    }
    return Stored(cards, {change.subject: change.digest for change in changes if change.stored and not change.blocked})


def differences(stored: Stored, host: HostContext, changes: Sequence[Change]) -> list[str]:
    """List, in words, what is no longer as it was staged. `changes` are those of the host's plan now."""
    now = _cards(host)
    found = [f"{gap['device']} is being changed" for gap in host.facts["gaps"] if gap["kind"] == "busy"]
    for device, card in stored.cards.items():
        if device in now:
            found += (f"{device} {text}" for text in _of_card(card, now[device], stored.may_be_silent))
        elif not stored.may_be_silent:
            found.append(f"{device} is gone")
    found += (f"{one['device']} still has {one['name']}={one['value']} stored" for one in _left(stored, host, changes))
    return list(dict.fromkeys(found)) or [
        f"the {change.action} change to {change.new} is no longer stored"
        for change in changes
        if change.subject in stored.changes and not (change.stored and change.digest == stored.changes[change.subject])
    ]


def strays(stored: Stored, host: HostContext) -> list[StraySetting]:
    """List the settings that something else has stored. No plan would show them to a later run."""
    return [
        {"device": device, "name": name, "value": value}
        for device, card in _cards(host).items()
        for name, value in card.settings.items()
        if device in stored.cards and stored.cards[device].settings.get(name, value) != value
    ]


def pending(host: HostContext) -> list[StraySetting]:
    return [
        {"device": card["device"], "name": name, "value": settings[name]["next_boot"]}
        for card in host.adapters
        if (settings := card["nvconfig"])
        for name in mstconfig.pending(settings)
    ]


def strays_since(
    known: Sequence[StraySetting], earlier: Sequence[StraySetting], host: HostContext
) -> list[StraySetting]:
    """Add to the known strays what has become pending since `earlier`, while an ended run left the outage open."""
    ours = {
        (one["device"], name) for one in host.journal if one["action"] == "nvconfig" for name in one.get("written", ())
    }
    new = (one for one in pending(host) if one not in earlier and (one["device"], one["name"]) not in ours)
    return [*known, *(one for one in new if one not in known)]


def _left(stored: Stored, host: HostContext, changes: Sequence[Change]) -> Iterator[StraySetting]:
    """Yield the earlier strays that are still pending, unless the policy has come to want them."""
    for stray in stored.strays:
        card = card_of(host.facts, stray["device"])
        values = (card["nvconfig"] or {}).get(stray["name"]) if card else None
        afters = (change.after for change in changes if change.subject == (NVCONFIG, stray["device"]))
        is_wanted = any(isinstance(after, dict) and stray["name"] in map(str.upper, after) for after in afters)
        if values and values["current"] != values["next_boot"] == stray["value"] and not is_wanted:
            yield stray


def _of_card(was: StoredCard, now: StoredCard, may_be_silent: bool) -> Iterator[str]:
    identities = ((was.board, now.board), (was.serial_number, now.serial_number))
    if any(old and new and old != new for old, new in identities):
        yield "is another card"
    elif was.image and now.image and was.image != now.image:
        yield f"has {now.image} stored, not {was.image}"
    elif was.bundle and now.bundle and was.bundle != now.bundle:
        yield f"has the image {now.bundle} stored, not {was.bundle}"
    elif (was.image and not now.image and not may_be_silent) or (was.settings and not now.settings):
        yield "no longer tells what it has stored"
    else:
        for name, value in now.settings.items():
            if was.settings.get(name, value) != value:
                yield f"has {name}={value} stored, not {was.settings[name]}"
