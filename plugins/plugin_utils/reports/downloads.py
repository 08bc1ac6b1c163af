"""The images that a plan lacks: which, whose, and where to get them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..knowledge import boards
from ..model import vendors
from ..model.context import card_of

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter
    from ..model.report import Download, HostEntry, Step


def of(hosts: Mapping[str, HostEntry]) -> list[Download]:
    """List each board and version that a step lacks the image of."""
    lacking: dict[tuple[str, ...], Download] = {}
    for name, host in hosts.items():
        for step in (step for step in host["plan"] if step.get("image", "") is None):
            card = card_of(host["facts"], step["device"]) if host["facts"] else None
            new = _of_other_vendor(step, card) if "vendor" in step else _of_nvidia(step, card)
            wanted = lacking.setdefault((step.get("vendor", ""), title(new), step.get("pci_ids", "")), new)
            wanted["part_number"] = wanted["part_number"] or new["part_number"]
            if wanted["hosts"][-1:] != [name]:
                wanted["hosts"].append(name)
    return [lacking[key] for key in sorted(lacking)]


def title(wanted: Download) -> str:
    board = f"Board {wanted['board_id'] or '?'}" if "vendor" in wanted else f"PSID {wanted['psid']}"
    return f"{board}, version {wanted['version']}"


def about(wanted: Download) -> str:
    part = f"Part number {wanted['part_number']}. " if wanted["part_number"] else ""
    return f"{part}The image is built by {wanted['maker']}. Get it from {wanted['where']}"


def _of_nvidia(step: Step, card: Adapter | None) -> Download:
    psid = step["psid"] or "?"
    origin = boards.origin(psid, card["family"] if card else None)
    # Downloads are filed under the table's form of the number. The card's label has a variant of it.
    part_number = origin.part_number or (card["part_number"] if card else None)
    wanted: Download = {"psid": psid, "version": step["to"] or "?", "hosts": []}
    return {**wanted, "part_number": part_number, "maker": origin.maker, "where": origin.where}


def _of_other_vendor(step: Step, card: Adapter | None) -> Download:
    """A card that a server's maker sells has that maker's ID as its subsystem vendor."""
    vendor, _device, seller, _subsystem = step["pci_ids"].split(":")
    maker = vendors.named(step["vendor"]).title if seller in (vendor, "????") else "the server's maker"
    return {
        "psid": None,
        "vendor": step["vendor"],
        "board_id": step["board_id"],
        "version": step["to"] or "?",
        "hosts": [],
        "part_number": card["part_number"] if card and card["part_number"] != step["board_id"] else None,
        "maker": maker,
        "where": f"the support site of {maker}, for the PCI IDs {step['pci_ids']}",
    }
