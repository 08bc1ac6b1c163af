"""The controller's part in a burn: send the images that are needed, and collect the outcomes."""

from __future__ import annotations

import fcntl
import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ....module_utils.base import journal
from ....module_utils.base.errors import FabricError
from ....module_utils.base.files import replace_file
from ....module_utils.base.live import LiveMachine
from ....module_utils.base.results import diff, overall
from ....module_utils.resources.firmware import backups
from ....module_utils.resources.firmware.request import FlashRequest
from ...images.bundles import unpack_if_bundled
from ...model.changes import ACTIVATIONS, Change
from ...model.resource import Rehearsal
from ...model.target import Applied, Connection, ConnectionLost, ModuleFailed, Target, checked, error_of

if TYPE_CHECKING:
    from ....module_utils.model.journal_entries import FirmwareEntry, JournalEntry, RefusalEntry
    from ....module_utils.model.results import BurnResult, FirmwareResult, FlashOptions
    from ....module_utils.model.words import ActivationKind


def await_burns(connection: Connection) -> None:
    with suppress(FabricError, ConnectionLost):  # the next observation tells what is wrong
        connection.run_module("hca_firmware", {"cards": []})


def prefetch(target: Target, changes: Sequence[Change]) -> None:
    """Wait for a burn that an earlier run left going, and journal what it did."""
    if any(change.stored for change in changes):
        checked(burn(target, []))


def apply(target: Target, changes: Sequence[Change]) -> Applied:
    result = burn(target, [FlashRequest(**change.module_args) for change in changes])
    asked = {card["device"]: card.get("activation") for card in result["cards"]}
    changes = [_with_activation(change, asked.get(change.device or "")) for change in changes]
    return Applied.of(changes, result, "cards")._replace(journal=())  # kept already, with their backups


def _with_activation(change: Change, asked: ActivationKind | None) -> Change:
    """The record of a burn says so if the card asked for more than was planned."""
    is_more = asked and not change.lighter and ACTIVATIONS.index(asked) > ACTIVATIONS.index(change.activation)
    return replace(change, activation=asked, note=f"The flash asked for a {asked}.") if asked and is_more else change


def rehearse(target: Target, changes: Sequence[Change]) -> Rehearsal:
    """The module reads a backup that is on the host. That of a stateless host is here, where the module cannot see."""
    requests = [FlashRequest(**change.module_args) for change in changes]
    kept_here = (one for one in requests if os.path.dirname(one.image) == target.state_folder)
    return Rehearsal(next(filter(None, map(_backup_problem, kept_here)), None) or apply(target, changes).error)


def _backup_problem(request: FlashRequest) -> str | None:
    remedy = f"Add an image of {request.version} to fabric_firmware_images."
    try:
        digest = hashlib.sha256(Path(request.image).read_bytes()).hexdigest()
    except OSError as error:
        return f"Cannot read the backup {request.image}: {error.strerror}. {remedy}"
    return None if digest == request.checksum else f"The backup {request.image} is damaged. {remedy}"


def burn(target: Target, requests: Iterable[FlashRequest]) -> FirmwareResult:
    """Return hca_firmware's result. With no requests, only pick up what earlier runs left on the host.

    Requests with one device are alternatives, of which the card's board picks.
    If the connection is lost, a burn that has begun goes on.
    """
    calls = _Calls(target)
    try:
        calls.ask([request.options() for request in requests])
        awaited = [request for card in calls.cards if (request := card.get("awaits"))]
        if awaited:
            calls.ask(_send(target, awaited))
    except FabricError as error:
        calls.errors.append(str(error))
    return calls.result()


def _send(target: Target, requests: Sequence[FlashOptions]) -> list[FlashOptions]:
    """Copy each distinct image to the host once, and return the requests for the copies."""
    keys = [request["checksum"] or request["image"] for request in requests]
    images = {key: request["image"] for key, request in zip(keys, requests, strict=True)}
    for digest, path in images.items():
        unpack_if_bundled(path, digest)
    copies = dict(zip(images, target.upload(list(images.values())), strict=True))
    return [{**request, "image": copies[key], "remote_src": True} for key, request in zip(keys, requests, strict=True)]


class _Calls:
    """The calls of the module on one host, and what they have told so far."""

    def __init__(self, target: Target) -> None:
        self._target, self._folder = target, target.state_folder
        self._entries: dict[str, FirmwareEntry | RefusalEntry] = {}
        self.cards: list[BurnResult] = []
        self.errors: list[str] = []

    def _execute(self, **options: object) -> FirmwareResult:
        result = self._target.run_module("hca_firmware", options)
        if "cards" not in result:
            raise ModuleFailed(error_of(result))
        return cast("FirmwareResult", result)

    def ask(self, requests: Sequence[FlashOptions]) -> None:
        result = self._execute(cards=requests, stateless=self._target.stateless)
        for card in result["cards"]:
            self._merge(card)
        self._entries |= {entry["id"]: entry for entry in result["journal"]}
        for ended in result["burns"]:
            if ended["stateless"]:
                self._store(ended["entry"], ended["outcome"]["changed"], ended.get("refusal"))
        if result["burns"]:
            self._execute(cards=[], collected=[ended["entry"]["id"] for ended in result["burns"]])

    def _merge(self, card: BurnResult) -> None:
        earlier = next((known for known in self.cards if known["device"] == card["device"]), None)
        if earlier:
            changed = earlier["changed"] or card["changed"]
            earlier.update({**card, "awaits": card.get("awaits"), "names": earlier["names"], "changed": changed})
        else:
            self.cards.append(card.copy())

    def _store(self, reported: FirmwareEntry, changed: bool, refusal: RefusalEntry | None) -> None:
        """Keep a stateless host's entry and backup, once, however many runs pick them up."""
        path = os.path.join(self._folder, os.path.basename(journal.PATH))
        try:
            os.makedirs(self._folder, exist_ok=True)
            lock = os.open(self._folder, os.O_RDONLY)
        except OSError as error:
            raise FabricError(
                f"Cannot use {self._folder}: {error.strerror}. Fix fabric_state_dir and run again before the host "
                "reboots: until then it keeps the journal entry and the backup."
            ) from None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            entries = journal.read(LiveMachine(), path)
            burns = (known for known in entries if known["action"] == "firmware")
            entry = next((known for known in burns if known.get("id") == reported["id"]), None)
            if not entry:
                entry = self._with_backup(reported, entries)
                journal.append([entry] if changed else [], path)
            if refusal and refusal not in entries:
                journal.append([refusal], path)
        finally:
            os.close(lock)
        if changed:
            self._entries[entry["id"]] = entry
        for card in self.cards:
            if card["device"] == entry["device"]:
                card["backup"] = entry["backup"]

    def _with_backup(self, entry: FirmwareEntry, kept: Sequence[JournalEntry]) -> FirmwareEntry:
        """Return the entry with its backup on the controller: fetched now, or the one of an earlier burn."""
        if not entry["backup"]:
            earlier = backups.earlier(kept, entry)
            return {**entry, **earlier} if earlier else entry
        content = self._target.download(entry["backup"])
        digest = hashlib.sha256(content).hexdigest()
        if digest != entry["backup_sha256"]:
            note = "The backup was damaged on the host."
            return {**entry, "backup": None, "backup_sha256": None, "backup_note": note}
        path = os.path.join(self._folder, f"firmware-{digest}.bin")
        replace_file(path, content, 0o600)
        return {**entry, "backup": path}

    def result(self) -> FirmwareResult:
        for card in self.cards:
            if card.pop("awaits", None):
                card.update({"failed": True, "msg": "The burn did not begin, or did not report. Run again."})
        outcome, changed = overall(self.cards), (card for card in self.cards if card["changed"])
        return {
            "changed": outcome["changed"],
            "failed": outcome["failed"] or bool(self.errors),
            "msg": " ".join([*self.errors, outcome["msg"]]).strip(),
            "cards": self.cards,
            "journal": list(self._entries.values()),
            "diff": [diff(card["device"], {"stored": card["replaced"]}, {"stored": card["to"]}) for card in changed],
        }
