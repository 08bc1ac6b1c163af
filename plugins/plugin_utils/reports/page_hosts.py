"""Each host's details, as report.html's script reads them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import is_dataclass
from typing import TYPE_CHECKING, NamedTuple

from ...module_utils.tools import mstconfig
from ..model.step_text import format_step
from ..parsing.text import printable
from .cards import Card, by_device, components, dpu_state, format_driver
from .document import observed
from .folding import as_done, label
from .summary import about_step
from .view import View, format_age

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ..model.report import HostEntry, Wanted

HEADINGS = {
    "cards": ("Device", "Model", "PSID", "Wanted", "Stored", "Running", "Ports", "PCIe", "Part", "Serial number"),
    "steps": ("State", "Device", "Step", "Details"),
    "system": ("", "Wanted", "Stored", "Running"),
    "settings": ("Device", "Setting", "Stored", "Running"),
    "vfs": ("VF", "Of", "MAC", "Node GUID", "Driver", "Holder"),
    "traffic": ("Port", "Outcome", "Gb/s", "Floor", "Details"),
    "gaps": ("Source", "Device", "Why"),
}
Row = tuple[str | None, ...]


class Shown(NamedTuple):
    label: str
    rule: str
    advisory: str | None
    message: str
    expected: str | None
    actual: str | None
    evidence: tuple[str, ...]
    remedy: str
    waiver: str | None
    source: str | None


def as_text(value: object) -> object:
    """Make every string in a value printable."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, Shown):
        value = value._asdict()
    elif is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: as_text(inner) for key, inner in value.items()}
    return list(map(as_text, value)) if isinstance(value, list | tuple) else value


class Pool:
    """Hosts are much alike, so each distinct row goes into the page once, and hosts name it by its index."""

    def __init__(self) -> None:
        self._indexes: dict[Hashable, int] = {}

    def index(self, value: Hashable) -> int:
        return self._indexes.setdefault(value, len(self._indexes))

    def values(self) -> list[object]:
        return list(map(as_text, self._indexes))


def details(view: View, name: str, pool: Pool) -> dict[str, object]:
    host, cards = view.hosts[name], view.cards[name]
    facts, outcome = host["facts"], host["outcome"]
    return {
        "name": printable(name),
        "status": host["status"],
        "observed": pool.index(_observed(view, host)),
        "groups": as_text(host["groups"]),
        "outcome": outcome and printable(": ".join(filter(None, (outcome["state"], outcome["reason"])))),
        "cards": [pool.index(_card(card)) for card in cards],
        "serials": [as_text(card.serial_number) for card in cards],
        "findings": [(pool.index(found), pool.index(tuple(devices))) for found, devices in _findings(host).items()],
        "steps": [pool.index(step) for step in _steps(host)],
        "system": pool.index(tuple(_system(host["wanted"], facts, cards)) if facts else ()),
        "settings": pool.index(tuple(_settings(cards))),
        "traffic": pool.index(tuple(_traffic(host))),
        "vfs": pool.index(tuple(_vfs(cards))),
        "gaps": pool.index(
            tuple((gap["source"], gap["device"], gap["detail"]) for gap in facts["gaps"]) if facts else ()
        ),
    }


def _observed(view: View, host: HostEntry) -> str:
    if (lag := view.lag(host)) <= 0:
        return ""
    return f"{format_time(observed(host, view.report))}, {format_age(lag)} before this report"


def format_time(stamp: str) -> str:
    return stamp.replace("T", " ").replace("Z", " UTC")


def _card(card: Card) -> Row:
    link = card.adapter["pfs"][0]["pcie"] if card.adapter and card.adapter["pfs"] else None
    pcie = f"{link['speed']:g} GT/s x{link['width']}" if link and link["speed"] and link["width"] else None
    return *card[:6], card.ports, pcie, card.part_number


def _findings(host: HostEntry) -> dict[Shown, list[str]]:
    devices: dict[Shown, list[str]] = defaultdict(list)
    for found in host["findings"]:
        shown = Shown(
            label(found), found["rule"], found["advisory"], found["message"], found["expected"], found["actual"],
            tuple(found["evidence"]), found["remedy"], found["waiver"], found["source"],
        )  # fmt: skip
        alike = devices[shown]
        if found["device"]:
            alike.append(found["device"])
    return devices


def _steps(host: HostEntry) -> Iterator[Row]:
    for state, steps in (
        ("planned", host["plan"]),
        ("done", map(as_done, host["changes"])),
        ("pending", host["pending"]),
    ):
        for step in steps:
            text = format_step(step, done=state == "done")
            yield "blocked" if step["blocked"] else state, step["device"], text, about_step(step)


def _system(wanted: Wanted, facts: Facts, cards: list[Card]) -> Iterator[Row]:
    driver, system = facts["driver"], facts["system"]
    words = {
        f"{name} {device}".strip(): text
        for name, of_resource in wanted.items()
        if name != "firmware"  # that is in the table of cards
        for device, text in by_device(of_resource).items()
    }
    loaded = format_driver(driver["loaded_stack"], driver["loaded"])
    yield "Driver", words.pop("driver", None), format_driver(driver["stack"], driver["installed"]), loaded
    yield "IOMMU", words.pop("iommu", None), None, system["iommu"]["mode"]
    yield "Kernel", None, None, system["kernel"]
    entries = facts["boot"]["entries"] if facts["boot"] else None
    stored = "; ".join(dict.fromkeys(entry["cmdline"] for entry in entries or ()))
    yield "Kernel arguments", words.pop("kernel_args", None), stored, system["cmdline"]
    yield "Operating system", None, None, system["os"]["name"]
    yield from ((name, text, None, None) for name, text in words.items())
    for card in cards:
        states = zip(("Mode", "Trust"), dpu_state(card), strict=True)
        yield from ((f"{name} of {card.device}", None, None, state) for name, state in states if state)
        for name, versions in components(card).items():
            yield f"{name} of {card.device}", None, versions["stored"], versions["running"]


def _settings(cards: list[Card]) -> Iterator[Row]:
    """A card has hundreds of settings, so only those that wait for its next start are shown."""
    for card in cards:
        settings = (card.adapter["nvconfig"] if card.adapter else None) or {}
        for name in mstconfig.pending(settings):
            yield card.device, name, settings[name]["next_boot"], settings[name]["current"]


def _traffic(host: HostEntry) -> Iterator[Row]:
    for test in host.get("traffic", ()):
        values = test["port"], test["outcome"], test["gbps"], test["floor"], test["detail"]
        yield tuple(None if value is None else str(value) for value in values)


def _vfs(cards: list[Card]) -> Iterator[Row]:
    for card in cards:
        for vf in card.adapter["vfs"] if card.adapter else ():
            yield vf["address"], vf["pf"], vf["mac"], vf["node_guid"], vf["driver"], vf["held_by"]
