"""A host's burns: pick up what earlier runs left, then burn the cards side by side."""

import contextlib
import hashlib
from typing import TYPE_CHECKING, List, Optional, Sequence, Tuple

from ...base import journal, locks
from ...base.detached import Worker
from ...base.errors import FabricError, Unreadable
from ...base.live import LiveMachine
from ...model import makers
from ...vendors import targets
from ...vendors.flasher import Contents
from ...vendors.interface import asked_by
from ...vendors.targets import Claim, Target
from . import flash, offers, records
from .records import Record
from .request import FlashRequest
from .results import burn_result, firmware_result

if TYPE_CHECKING:
    from ...model.journal_entries import FirmwareEntry, JournalEntry
    from ...model.results import BurnResult, EndedBurn, FirmwareResult
    from ...model.words import ActivationKind, FirmwareSlot

# Asking for these makes NVIDIA's flash tool speak, which sees a burn that devlink may not.
_TOPICS = ("security", "part_number")


def run(
    machine: LiveMachine, wanted: Sequence[FlashRequest], stateless: Optional[bool], check_mode: bool
) -> "FirmwareResult":
    """With no requests, only wait and pick up. `burns` in the result are the records that wait to be collected."""
    if not wanted:
        locks.await_changes()
    names = [request.device for request in wanted] or [
        record.entry["device"] for record in records.uncollected(machine)
    ]
    with targets.claim(machine, list(dict.fromkeys(names)), _TOPICS, check_mode) as claim:
        host = _Burns(machine, claim, claim.system["stateless"] if stateless is None else stateless, check_mode)
        cards = [host.begin(target, wanted) for target in claim.targets]
        host.finish()
    if wanted:
        cards += [burn_result([name], name, reason) for name, reason in claim.refused.items()]
    result = firmware_result(cards, [burn["entry"] for burn in host.ended if burn["outcome"]["changed"]])
    result["journal"] += [burn["refusal"] for burn in host.ended if "refusal" in burn]
    result["burns"] = host.ended
    return result


def collect(machine: LiveMachine, ids: Sequence[str]) -> "FirmwareResult":
    """Forget the burns whose outcome the controller now has."""
    for record in records.uncollected(machine):
        if record.entry["id"] in ids and record.outcome:
            record.discard()
    return firmware_result()


class _Burns:
    def __init__(self, machine: LiveMachine, claim: Claim, stateless: bool, check_mode: bool) -> None:
        self._machine, self._claim, self._stateless, self._check_mode = machine, claim, stateless, check_mode
        self._left_behind = [] if check_mode else records.uncollected(machine)
        self._started: "List[Tuple[BurnResult, Worker[EndedBurn]]]" = []
        self.ended: "List[EndedBurn]" = []

    def begin(self, target: Target, wanted: Sequence[FlashRequest]) -> "BurnResult":
        """Return a card's result. Where a burn has been started, finish() completes it."""
        firmware = target.adapter["firmware"]
        card = burn_result(target.names, target.device)
        card["psid"], card["from"], card["replaced"] = target.adapter["psid"], firmware["running"], firmware["stored"]
        card["board_id"] = target.adapter["board_id"]
        try:
            self._pick_up(target, card)
            if wanted and not card["failed"]:
                self._carry_out(target, wanted, card)
        except FabricError as error:
            card.update({"failed": True, "msg": str(error)})
        return card

    def _pick_up(self, target: Target, card: "BurnResult") -> None:
        for record in self._left_behind:
            if record.entry["device"] in target.adapter["functions"]:
                burn = record.ended(record.outcome) if record.outcome else _close_orphan(self._machine, record, target)
                self._report(burn, card, f"Picked up from the run of {record.entry['time']}: ")

    def _carry_out(self, target: Target, wanted: Sequence[FlashRequest], card: "BurnResult") -> None:
        host = self._claim.system
        targets.check_ownership(self._machine, target, host)
        request = offers.choose(self._machine, target, host, wanted)
        history = self._history()
        is_stored = flash.holds(_contents(target, "stored"), request.version, request.bundle_id)
        is_running = flash.holds(_contents(target, "running"), request.version, request.bundle_id)
        is_running = is_running and not (is_stored and makers.is_pending(target.adapter))
        activation = target.vendor.activation(history, target.adapter, host, request.version)
        kind: "ActivationKind" = "none" if is_running else activation.kind
        card["to"], card["activation"] = request.version, kind
        next_step = "It is running." if is_running else activation.reason
        if is_stored:
            card["msg"] = (card["msg"] or f"{request.version} is already stored.") + f" {next_step}"
            return
        offers.check(target, host, request, history)
        content = offers.read_image(self._machine, request) if request.remote_src else None
        if self._check_mode:
            card.update({"changed": True, "msg": f"{request.version} would be burnt. {next_step}"})
        elif content is None:
            card["awaits"] = request._replace(device=target.device).options()
        else:
            card["msg"] = next_step
            self._start(target, _entry(self._machine, target, request, content, kind), content, card)

    def _history(self) -> "List[JournalEntry]":
        """A journal that cannot be read could not take a burn's entry either. Check mode can do without it."""
        try:
            return journal.read(self._machine)
        except Unreadable:
            if self._stateless or self._check_mode:
                return []
            raise

    def _start(self, target: Target, entry: "FirmwareEntry", content: bytes, card: "BurnResult") -> None:
        record = Record(self._machine, self._stateless, entry, None)
        try:
            record.save()
            self._machine.write_file(record.workspace.image, content, 0o600)  # Ansible removes its own copy
            flasher = target.vendor.flasher(self._machine, target, record.workspace)
            worker = Worker(lambda: flash.burn(flasher, record), self._claim.locks_of_others(target))
        except FabricError:
            record.discard()
            raise
        self._started.append((card, worker))

    def finish(self) -> None:
        for card, worker in self._started:
            try:
                ended = worker.result()
            except FabricError as error:
                card.update({"failed": True, "msg": str(error)})
                continue
            asked = asked_by(ended["entry"])
            next_step = asked.reason if asked else card["msg"]
            self._report(ended, card)
            card["msg"] += "" if card["failed"] else f" {next_step}"

    def _report(self, burn: "EndedBurn", card: "BurnResult", preface: str = "") -> None:
        entry, outcome = burn["entry"], burn["outcome"]
        card["from"], card["to"], card["replaced"] = entry["from"], entry["to"], entry["replaced"]
        card["activation"], card["backup"] = entry["activation"], entry["backup"]
        card.update({"changed": card["changed"] or outcome["changed"], "failed": outcome["failed"]})
        card["msg"] = preface + (outcome["msg"] or f"{entry['to']} was burnt.")
        if not outcome["failed"] and not entry["backup"] and entry["backup_note"]:
            card["msg"] += f" No backup was taken. {entry['backup_note']}"
        self.ended.append(burn)


def _entry(
    machine: LiveMachine, target: Target, request: FlashRequest, image: bytes, activation: "ActivationKind"
) -> "FirmwareEntry":
    adapter = target.adapter
    running, stored = adapter["firmware"]["running"], adapter["firmware"]["stored"]
    new, *held = (makers.parse_version(adapter["vendor"], version) for version in (request.version, running, stored))
    entry: "FirmwareEntry" = {
        "schema": journal.SCHEMA,
        "time": journal.now(machine),
        "boot_id": journal.boot_id(machine),
        "run": journal.run_id(),
        "action": "firmware",
        "device": target.device,
        "from": running or stored,
        "to": request.version,
        "before": {"running": running, "stored": stored},
        "id": records.new_id(),
        "replaced": stored,
        "downgrade": any(new and version and new < version for version in held),
        "vendor": adapter["vendor"],
        "board_id": adapter["board_id"],
        "psid": adapter["psid"],
        "serial_number": adapter["serial_number"],
        "sha256": hashlib.sha256(image).hexdigest(),
        "format": request.format,
        "image_verified": False,
        "activation": activation,
        "base_guid": None,
        "backup": None,
        "backup_sha256": None,
        "backup_note": None,
    }
    if makers.bundle(adapter, "stored"):
        entry.update({"bundle_id": request.bundle_id, "replaced_bundle_id": makers.bundle(adapter, "stored")})
    return entry


def _contents(target: Target, slot: "FirmwareSlot") -> Contents:
    adapter = target.adapter
    return Contents(adapter["board_id"], adapter["firmware"][slot], makers.bundle(adapter, slot))


def _close_orphan(machine: LiveMachine, record: Record, target: Target) -> "EndedBurn":
    """We hold the lock, so the worker and its tool are gone, and only the flash can tell what they did."""
    card, wanted = _contents(target, "stored"), flash.wanted(record.entry)
    if not card.version:
        raise FabricError(
            f"A burn of {wanted} was cut short, and the flash cannot be read ({target.causes()}). "
            "Query the card by hand before any reset or reboot."
        )
    if flash.holds(card, record.entry["to"], record.entry.get("bundle_id")):
        said = ""
        with contextlib.suppress(Unreadable):
            said = machine.read_text(record.workspace.log)
        target.vendor.flasher(machine, target, record.workspace).note_activation(said)
        return record.close(card, "", f"The burn's worker died, but the flash holds {wanted}.")
    stored = flash.describe(card)
    return record.close(card, f"The burn of {wanted} was cut short, and the flash holds {stored}. Run again.")
