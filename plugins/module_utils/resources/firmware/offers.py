"""Which of the images that a task offers is for a card, and whether it may be burnt."""

import hashlib
from typing import TYPE_CHECKING, List, Sequence

from ...base.errors import Refused
from ...base.live import LiveMachine
from ...model import makers
from ...vendors.interface import Image
from ...vendors.targets import Target
from .request import FlashRequest

if TYPE_CHECKING:
    from ...model.facts import System
    from ...model.journal_entries import JournalEntry


def choose(machine: LiveMachine, target: Target, host: "System", requests: Sequence[FlashRequest]) -> FlashRequest:
    """Requests under one name are alternatives, such as the boards of an archive. All names must agree."""
    chosen: List[FlashRequest] = []
    for name in target.names:
        offered = [_identified(machine, target, request) for request in requests if request.device == name]
        fitting = [request for request in offered if _image(request).fits(target.adapter)]
        for request in fitting or offered[:1]:
            reason = target.vendor.image_blocker(target.adapter, _image(request))
            if reason or not fitting:
                raise Refused(reason or "The image is for another board. Get the card's own image from its maker.")
        chosen += fitting
    versions = sorted({request.version or "" for request in chosen})
    if len(versions) == 1:
        versions = sorted({f"{request.version} ({request.bundle_id})" for request in chosen if request.bundle_id})
    if len(versions) > 1:
        raise Refused(f"One card is to get {' and '.join(versions)}. Give it one image, or name the version.")
    formats = target.vendor.image_formats(target.adapter, host)
    best = min(chosen, key=lambda request: request.format != formats[0])
    return best._replace(allow_downgrade=all(request.allow_downgrade for request in chosen))


def _image(request: FlashRequest) -> Image:
    return Image(request.version or "", request.psid or request.board_id, request.pci_ids)


def _identified(machine: LiveMachine, target: Target, request: FlashRequest) -> FlashRequest:
    kind = request.format or target.vendor.usual_format
    image = target.vendor.identify(machine, request.image, kind, _image(request))
    return request._replace(format=kind, board_id=image.board_id, version=image.version)


def check(target: Target, host: "System", request: FlashRequest, journal: "Sequence[JournalEntry]") -> None:
    """Raise Refused unless the request can and may be carried out."""
    adapter, vendor = target.adapter, target.vendor
    reason = vendor.blocker(adapter, host, _image(request), request.allow_downgrade, journal)
    reason = reason or vendor.tool_blocker(target, host, request.format or vendor.usual_format)
    if reason:
        raise Refused(reason)
    if not (vendor.reads_images or request.checksum):
        raise Refused(f"Only its SHA-256 shows that {request.image} is the image that is meant. Give checksum too.")
    for entry in journal:
        if entry["action"] != "firmware" or "described_as" not in entry:
            continue
        if (entry["sha256"], entry["described_as"]) == (request.checksum, request.version):
            raise Refused(
                f"This image was flashed on {entry['time'][:10]}, and held {entry['to']}, not {request.version}. "
                f"Correct its manifest, or get the image of {request.version}."
            )
    if request.bundle_id and not makers.bundle(adapter, "stored"):
        raise Refused("The card tells no bundle ID, so that of the image cannot be verified. Leave bundle_id out.")
    if not adapter["firmware"]["stored"]:
        raise Refused(f"The version on the flash cannot be read ({target.causes()}). Fix that first.")


def read_image(machine: LiveMachine, request: FlashRequest) -> bytes:
    content = machine.read_whole(request.image)
    digest = hashlib.sha256(content).hexdigest()
    if request.checksum and digest != request.checksum:
        raise Refused(f"On the host the image has SHA-256 {digest}, not {request.checksum}. Get a fresh copy of it.")
    return content
