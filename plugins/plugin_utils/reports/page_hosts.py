"""Each host's details, as report.html's script reads them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from operator import itemgetter
from typing import TYPE_CHECKING, Final

from ..model.step_text import format_step
from .cards import Card, by_device, components, dpu_state, format_driver
from .document import observed
from .folding import as_done, label
from .summary import about_step
from .view import View, format_age

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ..model.report import FindingEntry, HostEntry, Step, Wanted

_OF_A_FINDING: Final = ("rule", "advisory", "message", "expected", "actual", "remedy", "waiver", "source", "cure")
_OF_A_PORT: Final = ("function", "port", "rdma_device", "netdev", "link_layer", "state", "physical_state", "rate")
_port_row, _count = itemgetter(*_OF_A_PORT), itemgetter(1)
_OF_A_LINK: Final = ("function", "port", "fec", "raw_ber", "effective_ber", "module")
# What the script calls the columns of each kind of row.
FIELDS = {
    "card": ("device", "model", "board", "wanted", "stored", "running", "vendor", "mode", "pcie", "part", "charted"),
    "step": ("state", "device", "text", "about", "detail", "action", "to"),
    "finding": (*_OF_A_FINDING, "label", "evidence", "peers"),
    "port": (*_OF_A_PORT, "mtu"),
}
Row = tuple[object, ...]


class Pool(dict[Hashable, int]):
    """Hosts are much alike, so each distinct row goes into the page once, and hosts name it by its index."""

    def __missing__(self, row: Hashable) -> int:
        return self.setdefault(row, len(self))


def details(view: View, name: str, pool: Pool) -> object:
    host, cards = view.hosts[name], view.cards[name]
    facts, outcome = host["facts"], host["outcome"]
    ports = list(_ports(facts)) if facts else []
    shown = {
        "name": name,
        "status": host["status"],
        "observed": pool[_observed(view, host)],
        "groups": pool[tuple(host["groups"])],
        "outcome": outcome and ": ".join(filter(None, (outcome["state"], outcome["reason"]))),
        "cards": [pool[_card(card)] for card in cards],
        "serials": [card.serial_number for card in cards],
        "ports": pool[tuple([(*_port_row(port), port.get("mtu")) for port in ports])],
        "counters": [_counters(port.get("counters"), pool) for port in ports],
        "findings": [(pool[found], pool[tuple(devices)]) for found, devices in _findings(host).items()],
        "steps": [pool[step] for step in _steps(host)],
        "system": pool[tuple(_system(host["wanted"], facts)) if facts else ()],
        "components": pool[tuple(_components(cards))],
        "settings": pool[tuple(_settings(cards))],
        "vfs": pool[tuple(_vfs(cards))],
        "gaps": pool[tuple((gap["source"], gap["device"], gap["detail"]) for gap in facts["gaps"]) if facts else ()],
    }
    if "traffic" in host:
        shown["traffic"] = host["traffic"]
    if facts and (links := facts.get("links")):
        shown["links"] = [{key: link[key] for key in _OF_A_LINK} for link in links]
    if "predicted" in host and not view.has_outcomes:
        predicted = host["predicted"]
        shown["predicted"] = pool[
            predicted["status"], _subjects(predicted["fixed"]), _subjects(predicted["introduced"])
        ]
    return shown


def _observed(view: View, host: HostEntry) -> str:
    if (lag := view.lag(host)) <= 0:
        return ""
    return f"{format_time(observed(host, view.report))}, {format_age(lag)} before this report"


def format_time(stamp: str) -> str:
    return stamp.replace("T", " ").replace("Z", " UTC")


def _card(card: Card) -> Row:
    link = card.adapter["pfs"][0]["pcie"] if card.adapter and card.adapter["pfs"] else None
    pcie = f"{link['speed']:g} GT/s x{link['width']}" if link and link["speed"] and link["width"] else None
    board = card.board_id
    is_charted = bool(board and card.adapter and not card.adapter["virtual"])
    mode, trust = dpu_state(card)
    state = (mode or trust) and ", ".join(filter(None, (mode and f"{mode.upper()} mode", trust)))
    firmware = card.wanted, card.stored, card.running
    return card.device, card.model, board, *firmware, card.vendor, state, pcie, card.part_number, is_charted


def _components(cards: list[Card]) -> Iterator[Row]:
    for card in cards:
        for name, versions in components(card).items():
            yield card.device, name, versions["stored"], versions["running"]


def _ports(facts: Facts) -> Iterator[Mapping[str, object]]:
    for adapter in facts["adapters"]:
        yield from adapter["ports"]
    for other in facts["other_devices"]:
        for port in other["ports"]:
            yield {**port, "function": other["device"], "rdma_device": other["name"], "netdev": other.get("netdev")}


def _counters(counts: object, pool: Pool) -> int:
    return pool[tuple(filter(_count, counts.items())) if isinstance(counts, dict) else None]


def _subjects(findings: list[FindingEntry]) -> Row:
    return tuple(dict.fromkeys(f"{found['rule']} {found['advisory'] or ''}".strip() for found in findings))


def _findings(host: HostEntry) -> dict[Row, list[str]]:
    devices: dict[Row, list[str]] = defaultdict(list)
    for found in host["findings"]:
        row = *map(found.get, _OF_A_FINDING), label(found), tuple(found["evidence"]), _peers(found)
        alike = devices[row]
        if found["device"]:
            alike.append(found["device"])
    return devices


def _peers(found: FindingEntry) -> Row | None:
    if not (peers := found.get("peers")):
        return None
    counts = tuple((one["value"], one["count"]) for one in peers["counts"])
    return peers["subject"], peers["port"], peers["own"], peers["usual"], peers["total"], counts


def _steps(host: HostEntry) -> Iterator[Row]:
    for state, steps in (
        ("planned", host["plan"]),
        ("done", map(as_done, host["changes"])),
        ("pending", host["pending"]),
    ):
        for step in steps:
            words = format_step(step, done=state == "done"), about_step(step), _detail(step)
            yield "blocked" if step["blocked"] else state, step["device"], *words, step["action"], step["to"]


def _detail(step: Step) -> str:
    from . import step_detail

    return step_detail.text(step)


def _system(wanted: Wanted, facts: Facts) -> Iterator[Row]:
    driver, system = facts["driver"], facts["system"]
    words = {
        f"{name} {device}".strip(): text
        for name, of_resource in wanted.items()
        if name != "firmware"  # that is in the table of cards
        for device, text in by_device(of_resource).items()
    }
    loaded = format_driver(driver["loaded_stack"], driver["loaded"])
    yield "Driver", words.pop("driver", None), format_driver(driver["stack"], driver["installed"]), loaded
    of_other_vendors = filter(None, (adapter.get("driver") for adapter in facts["adapters"]))
    for name, own in {own["name"]: own for own in of_other_vendors}.items():
        yield f"Driver {name}", None, None, format_driver("inbox" if own["in_tree"] else None, own["version"])
    yield "IOMMU", words.pop("iommu", None), None, system["iommu"]["mode"]
    yield "Kernel", None, None, system["kernel"]
    entries = facts["boot"]["entries"] if facts["boot"] else None
    stored = "; ".join(dict.fromkeys(entry["cmdline"] for entry in entries or ()))
    yield "Kernel arguments", words.pop("kernel_args", None), stored, system["cmdline"]
    yield "Operating system", None, None, system["os"]["name"]
    yield from ((name, text, None, None) for name, text in words.items())


def _settings(cards: list[Card]) -> Iterator[Row]:
    """A card has hundreds of settings, so only those that wait for its next start are shown."""
    for card in cards:
        if card.adapter and (settings := card.adapter["nvconfig"]):
            from ...module_utils.tools import mstconfig

            for name in mstconfig.pending(settings):
                yield card.device, name, settings[name]["next_boot"], settings[name]["current"]


def _vfs(cards: list[Card]) -> Iterator[Row]:
    for card in cards:
        for vf in card.adapter["vfs"] if card.adapter else ():
            yield vf["address"], vf["pf"], vf["mac"], vf["node_guid"], vf["driver"], vf["held_by"]
