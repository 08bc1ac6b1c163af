"""What is kept of an earlier report for the news. It is plain JSON, since a rollout stores it."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from ...module_utils.model.addresses import is_assigned
from ..model import samples, vendors
from ..model.policy import DEFAULT_VENDORS
from .cards import format_driver
from .folding import label

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, OtherDevice
    from ...module_utils.model.outage_records import CounterSample
    from ..knowledge.grades import Cure
    from ..knowledge.provenance import KnowledgeAge
    from ..model.report import HostEntry, Label, MergedRun

VENDORS = "fabric_vendors"
_GROUNDS = ("facts", "criteria", "wanted", "picks", "has_policy", "vendors")


class Seen(NamedTuple):
    rule: str
    advisory: str | None
    device: str | None
    label: Label
    message: str
    actual: str | None
    expected: str | None
    cure: Cure
    source: str | None


class Board(NamedTuple):
    """`psid` is any vendor's board ID. `vendor` is None for a card that was not judged."""

    device: str
    serial: str | None
    guid: str | None
    psid: str | None
    running: str | None
    stored: str | None
    vendor: str | None = None

    @property
    def id_name(self) -> str:
        return "board" if self.vendor and not vendors.named(self.vendor).has_psid else "PSID"

    def __str__(self) -> str:
        known = ((self.id_name, self.psid), ("serial", self.serial), ("GUID", None if self.serial else self.guid))
        return ", ".join(f"{name} {value}" for name, value in known if value) or "unidentified"


class Gist(TypedDict):
    """`cards` is None where they were not seen. `grounds` is what the findings rest on, as text to save memory."""

    values: dict[str, str | None]
    findings: list[Seen]
    cards: list[Board] | None
    grounds: str | None
    samples: list[CounterSample]


class Earlier(TypedDict):
    generated: str
    knowledge: KnowledgeAge
    merged: list[MergedRun]
    hosts: dict[str, Gist]


def of_host(host: HostEntry) -> Gist:
    gist = outline(host)
    if host["facts"] and (latest := samples.take(host["facts"])):
        gist["samples"] = list(map(samples.checked, [*host.get("counter_samples", ()), latest]))
    if host["facts"] and host["findings"]:
        gist["grounds"] = json.dumps({key: value for key, value in host.items() if key in _GROUNDS})
    return gist


def outline(host: HostEntry) -> Gist:
    """Return a host's gist without its grounds."""
    facts = host["facts"]
    findings = [
        Seen(
            one["rule"], one["advisory"], one["device"], label(one), one["message"],
            one["actual"], one["expected"], one["cure"], one["source"],
        )
        for one in host["findings"]
    ]  # fmt: skip
    values: dict[str, str | None] = {"status": host["status"]}
    values[VENDORS] = ", ".join(sorted(host.get("vendors", DEFAULT_VENDORS)))
    if not facts:
        return {"values": values, "findings": findings, "cards": None, "grounds": None, "samples": []}
    driver = facts["driver"]
    values.update(driver=format_driver(driver["loaded_stack"], driver["loaded"]), kernel=facts["system"]["kernel"])
    # A VF's GUID is given to it, and can change.
    cards = [
        _board(card, card["pfs"][0]["node_guid"] if card["pfs"] and not card["virtual"] else None, card)
        for card in facts["adapters"]
    ]
    cards += [_board(other, other["node_guid"], None) for other in facts["other_devices"] if not other["software"]]
    return {"values": values, "findings": findings, "cards": cards, "grounds": None, "samples": []}


def _board(card: Adapter | OtherDevice, guid: str | None, adapter: Adapter | None) -> Board:
    running, stored = card["firmware"]["running"], card["firmware"]["stored"]
    board, vendor = (vendors.board(adapter), vendors.of(adapter).name) if adapter else (None, None)
    guid = guid if is_assigned(guid) else None
    return Board(card["device"] or "", card["serial_number"], guid, board, running, stored, vendor)


def revived(gist: Gist) -> Gist:
    """JSON has made lists of the tuples."""
    cards = None if gist["cards"] is None else [Board(*card) for card in gist["cards"]]
    return {**gist, "findings": [Seen(*found) for found in gist["findings"]], "cards": cards}
