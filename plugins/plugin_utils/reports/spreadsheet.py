"""report.csv: a row per card, and one for each host without any."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from ..model.context import card_of
from ..parsing.text import printable
from .cards import Card, components, dpu_state, format_driver
from .folding import advisory_ids, label
from .view import View

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ..model.report import Answer, HostEntry

_COLUMNS = (
    *("host", "status", "groups", "device", "family", "psid", "part_number", "serial_number"),
    *("firmware_running", "firmware_stored", "firmware_wanted", "ports", "driver_loaded", "driver_installed", "kernel"),
    *("errors", "unknowns", "warnings", "waived"),
    *("advisories", "exposed", "answer"),
    *("vendor", "board_id"),
    *("dpu_mode", "dpu_trust", "components"),
)
_LABELS = ("error", "unknown", "warning", "waived")
# In many locales a spreadsheet starts a cell after a semicolon too.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+@\uff1d\uff0b\uff0d\uff20-])")


def render(view: View) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_COLUMNS)
    for name, host in view.hosts.items():
        writer.writerows(_rows(name, host, view.cards[name], view.report.get("answers", [])))
    return sheet.getvalue()


@lru_cache(maxsize=4096)
def _cell(value: str | None) -> str:
    return _FORMULA.sub(r"\1'", printable(value or ""))


def _rows(name: str, host: HostEntry, cards: list[Card], answers: list[Answer]) -> Iterator[list[str]]:
    head = list(map(_cell, (name, host["status"], " ".join(host["groups"]))))
    software, rules = list(map(_cell, _software(host["facts"]))), _rules(host, {card.device for card in cards})

    def findings(device: str | None) -> list[str]:
        if not host["findings"]:
            return [""] * len(_LABELS)
        return [_cell(" ".join({**rules[device, kind], **rules[None, kind]})) for kind in _LABELS]

    for card in cards:
        identity = [card.device, card.family, card.psid, card.part_number, card.serial_number]
        state = [card.running, card.stored, card.wanted, card.ports]
        yield [
            *head,
            *map(_cell, identity + state),
            *software,
            *findings(card.device),
            *_security(name, host, card.device, answers),
            *map(_cell, (card.vendor, card.board_id, *dpu_state(card), _components(card))),
        ]
    if not cards:
        yield [*head, *[""] * 9, *software, *findings(None), *_security(name, host, None, answers), *[""] * 5]


def _components(card: Card) -> str:
    return ", ".join(f"{name} {one['running']}" for name, one in components(card).items() if one["running"])


def _security(name: str, host: HostEntry, device: str | None, answers: list[Answer]) -> Iterator[str]:
    """An advisory that is unknown or merely info, such as a kernel fault that may have been backported, is left out."""
    own = [found for found in host["findings"] if found["advisory"] and found["device"] in (None, device)]
    sure = (found for found in own if "bulletin" in found or not (found["unknown"] or found["severity"] == "info"))
    ids = (one for found in sure for one in advisory_ids(found))
    exposures = {found["bulletin"]["exposed"] for found in own if "bulletin" in found}
    states = (
        f"{answer['advisory']}: {one['state']}"
        for answer in answers
        for one in answer["hosts"][name]["devices"]
        if device is None or one["device"] in (None, device)
    )
    exposed = "yes" if True in exposures else "no" if False in exposures else ""
    return map(_cell, (" ".join(dict.fromkeys(ids)), exposed, ", ".join(dict.fromkeys(states))))


def _software(facts: Facts | None) -> list[str | None]:
    if not facts:
        return [None] * 3
    driver = facts["driver"]
    loaded = format_driver(driver["loaded_stack"], driver["loaded"])
    return [loaded, format_driver(driver["stack"], driver["installed"]), facts["system"]["kernel"]]


def _rules(host: HostEntry, cards: set[str]) -> dict[tuple[str | None, str], dict[str, None]]:
    """Name the rules by card and label. A VF's go to its card, and those of no card to None."""
    rules: dict[tuple[str | None, str], dict[str, None]] = defaultdict(dict)
    for found in host["findings"]:
        device = found["device"]
        if device and device not in cards:
            card = card_of(host["facts"], device) if host["facts"] else None
            device = card["device"] if card else None
        rules[device, label(found)][found["rule"]] = None
    return rules
