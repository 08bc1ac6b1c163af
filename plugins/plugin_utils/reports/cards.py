"""A report's cards, each with its wanted, stored and running firmware, and their spread over versions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...module_utils.model import families
from ...module_utils.model.versions import numbers
from ..model import vendors

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, FirmwareVersions, OtherDevice, PortStatus
    from ..model.report import HostEntry


class Card(NamedTuple):
    """`adapter` is None for a device that is not judged."""

    device: str
    model: str
    psid: str | None
    wanted: str | None
    stored: str | None
    running: str | None
    serial_number: str | None
    ports: str
    adapter: Adapter | None
    vendor: str | None

    @property
    def board_id(self) -> str | None:
        return vendors.board(self.adapter) if self.adapter else None

    @property
    def family(self) -> str | None:
        return self.adapter["family"] if self.adapter else None

    @property
    def part_number(self) -> str | None:
        return self.adapter["part_number"] if self.adapter else None


def dpu_state(card: Card) -> tuple[str | None, str | None]:
    """Return the mode of a card that can run a system of its own, and how far it trusts the host."""
    dpu = card.adapter.get("dpu") if card.adapter else None
    return (dpu["mode"], dpu["trust"]) if dpu else (None, None)


def components(card: Card) -> Mapping[str, FirmwareVersions]:
    return (card.adapter.get("components") if card.adapter else None) or {}


def by_device(words: str | Mapping[str, str] | None) -> Mapping[str, str]:
    """Spread a resource's wanted state over devices. The empty name stands for the host."""
    return {"": words} if isinstance(words, str) else words or {}


def of_host(host: HostEntry) -> list[Card]:
    if not host["facts"]:
        return []
    steps = (step for step in host["pending"] + host["plan"] if step["action"] == "firmware" and step["to"])
    wanted = {**by_device(host["wanted"]["firmware"]), **{step["device"] or "": step["to"] for step in steps}}

    def card(facts: Adapter | OtherDevice, model: str, ports: Iterable[str], adapter: Adapter | None) -> Card:
        device, firmware = facts["device"] or "", facts["firmware"]
        return Card(
            device, model, adapter["psid"] if adapter else None, wanted.get(device), firmware["stored"],
            firmware["running"], facts["serial_number"], ", ".join(ports), adapter,
            vendors.of(adapter).name if adapter else facts.get("vendor"),
        )  # fmt: skip

    cards = []
    for adapter in host["facts"]["adapters"]:
        ports = (_format_port(port, port["netdev"] or port["rdma_device"]) for port in adapter["ports"])
        cards.append(card(adapter, families.title(adapter["family"]), ports, adapter))
    for other in host["facts"]["other_devices"]:
        if not other["software"]:
            cards.append(card(other, other["driver"] or other["name"], map(_format_port, other["ports"]), None))
    return cards


@dataclass
class Version:
    """The cards of one board that run a version. Its `aim` is what policy or plan makes it for any of them."""

    cards: int = 0
    aim: Literal["minimum", "target"] | None = None


def spread(fleet: Mapping[str, list[Card]]) -> dict[tuple[str, str], dict[str | None, Version]]:
    """Map each board ID and model to its versions, the newest first. The boards with most versions lead."""
    boards: dict[tuple[str, str], dict[str | None, Version]] = defaultdict(lambda: defaultdict(Version))
    for cards in fleet.values():
        for card in cards:
            if card.board_id and card.adapter and not card.adapter["virtual"]:
                versions = boards[card.board_id, card.model]
                versions[card.running].cards += 1
                if card.wanted and card.wanted != "auto":
                    wanted, _space, or_later = card.wanted.partition(" ")
                    versions[wanted].aim = (versions[wanted].aim or "minimum") if or_later else "target"
    return {
        board: dict(sorted(versions.items(), key=lambda item: numbers(item[0] or ""), reverse=True))
        for board, versions in sorted(boards.items(), key=lambda item: (-len(item[1]), item[0]))
    }


def _format_port(port: PortStatus, name: str | None = None) -> str:
    rate = f"{port['rate']:g} Gb/s" if port["rate"] and port["state"] == "active" else None
    return " ".join(filter(None, (name, port["state"] or "unknown", rate)))


def format_driver(stack: str | None, version: str | None) -> str | None:
    return " ".join(filter(None, (stack, version))) or None
