"""The facts `dpu` and `components` of a host's BlueField cards. Only a host that has one imports this."""

from functools import partial
from typing import TYPE_CHECKING, Callable, List, Optional, Sequence

from ...base.errors import Unreadable
from ...base.machine import Machine
from ...base.threads import parallel_map
from ...facts import pci
from ...facts.collector import Answer, Collector, first_answer
from ...model import families
from ...tools import mstconfig, mstflint, mstfwreset, mstprivhost, mstreg
from . import bluefield, traits

if TYPE_CHECKING:
    from ...model.facts import Adapter, Dpu

_UNREAD: "Dpu" = {"mode": None, "trust": None, "os_state": None, "can_reset": None, "can_shut_down": None}


def is_arm_side(machine: Machine) -> bool:
    """Tell whether this system is a BlueField's own. Its PCI root is then the card's."""
    return machine.number(f"{pci.path('0000:00:00.0')}/vendor", 16) == families.VENDOR_ID


def add(collector: Collector, adapters: "Sequence[Adapter]") -> None:
    cards = [card for card in adapters if traits.is_bluefield(card) and not (card["virtual"] or card["recovery"])]
    for card in cards:  # one that is passed through tells nothing, and may still run a system
        card["dpu"] = _UNREAD.copy()
    parallel_map(partial(_examine, collector), [card for card in cards if not card["passed_through"]])


def _examine(collector: Collector, card: "Adapter") -> None:
    machine = collector.machine
    functions: List[str] = [pf["address"] for pf in card["pfs"] if pf["driver"] not in pci.GUEST_DRIVERS]
    # A card that has kept a tool waiting would do so again.
    is_stuck = any(
        gap["device"] == card["device"] and gap["kind"] in (Unreadable.TIMED_OUT, Unreadable.BUSY)
        for gap in collector.gaps()
    )

    def ask(source: Optional[str], question: Callable[[Machine, str], Optional[Answer]]) -> Optional[Answer]:
        """A failure is a gap under `source`. None is for what many healthy cards and tools cannot tell."""
        nonlocal is_stuck
        try:
            return None if is_stuck else first_answer(functions, partial(question, machine))[1]
        except Unreadable as failure:
            is_stuck = failure.kind in (Unreadable.TIMED_OUT, Unreadable.BUSY)
            if source and failure.kind != Unreadable.NOT_CAPTURED:
                collector.note(source, card["device"], failure)
            return None

    settings = card["nvconfig"]
    was_asked = settings is not None or collector.wants("bluefield_mode")
    if card["family"] != "bluefield" and (collector.exhaustive or not was_asked):
        # One setting is read much faster than all. A snapshot has both answers.
        engine = ask("dpu-mode", partial(mstconfig.query, names=[bluefield.ENGINE]))
        settings = settings or (engine.settings if engine else None)
    is_host = not is_arm_side(machine)
    restricted = ask("dpu-trust", mstprivhost.is_restricted) if is_host else None
    dpu = _UNREAD.copy()
    dpu["mode"] = bluefield.mode(settings)
    dpu["trust"] = None if restricted is None else "restricted" if restricted else "privileged"
    if dpu["mode"] == "dpu" and collector.wants("bluefield_mode"):
        dpu["os_state"] = ask(None, mstreg.arm_state)
        if restricted or not is_host or traits.is_multi_host(card):
            dpu.update({"can_reset": False, "can_shut_down": False})
        else:
            answer = ask("dpu-resets", mstfwreset.query)
            if answer:
                dpu["can_reset"] = dpu["os_state"] != "off" and mstfwreset.offers_synchronised(answer[1])
                dpu["can_shut_down"] = dpu["os_state"] == "running" and mstfwreset.offers_shutdown(answer[1])
    card["dpu"] = dpu
    running = ask(None, mstflint.query_components) if card["family"] == "bluefield3" else None
    if running:
        stored = ask(None, partial(mstflint.query_components, pending=True)) or {}
        card["components"] = {name: {"running": running[name], "stored": stored.get(name)} for name in running}
