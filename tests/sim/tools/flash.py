"""What every way of writing a card's flash shares: the record of the attempt, the semaphore and the write."""

import os
import time

from .. import spelling, store
from ..model import Burn
from ..standin import Exit
from . import common


class Attempt:
    """Records a burn from its first moment. One that ends in an error before it writes was refused."""

    def __init__(self, call, device, flags):
        self.call = call
        card = common.locate(call.host, device)[0]
        self.burn = Burn(tool=call.name, card=card.address if card else device, arguments=call.arguments, flags=flags)
        self.burn.started = time.time()
        if card:
            self.burn.card_psid, self.burn.before = card.psid, card.stored
        self.verdict = "refused"

    def __enter__(self):
        with self.call.edit(redraw=False) as host:
            self.position = len(host.burns)
            host.burns.append(self.burn)
        return self

    def __exit__(self, _kind, _error, _traceback):
        if self.burn.ended is None:
            with self.call.edit(redraw=False) as host:
                self._close(host, self.verdict)

    def _close(self, host, outcome):
        self.burn.outcome, self.burn.ended = outcome, time.time()
        host.burns[self.position] = self.burn

    def write(self, content, busy):
        """Take as long as the card takes. Return False if an injected fault spoilt the burn."""
        call, burn = self.call, self.burn
        card = call.host.card(burn.card)
        semaphore = common.take_flash(card)
        if semaphore is None:
            raise busy
        with semaphore:
            with call.edit(redraw=False) as host:
                host.card(burn.card).burning = time.time()
                host.burns[self.position] = burn
            time.sleep(card.burn_seconds)
            with call.edit() as host:
                card = host.card(burn.card)
                card.burning = None
                spoilt = call.faults.keys() & {"late-failure", "no-effect"}
                if not spoilt:
                    card.stored, card.psid = spelling.firmware(burn.image_version), burn.image_psid
                    if content:
                        store.write("", _copy_name(card), content)
                self._close(host, "failed" if spoilt else "burnt")
        return "late-failure" not in call.faults


def _copy_name(card):
    return f"image-{card.address}-{card.psid}-{card.stored}"


def content(card):
    """Return what is on the card's flash: the image that was burnt, or one like it."""
    if os.path.exists(store.path("", _copy_name(card))):
        return store.read("", _copy_name(card))
    from ..images import firmware_image

    return firmware_image(card.chip.layout, card.psid, card.stored, salt="as shipped")


def blocked_by_pending(card):
    return card.fw_ctrl and card.stored != card.firmware


def reactivate(call, card):
    """Make the running image the boot image again."""
    with call.edit() as host:
        host.card(card.address).stored = card.stored = card.firmware


def archive_versions(data, psid):
    """Return the versions that an MFA2 archive has for a PSID."""
    from ..images import mfa2_contents

    try:
        return [version for each, version in mfa2_contents(data) if each == psid]
    except (ValueError, IndexError):
        raise Exit(1, err="Error: mlxfw: Failed to initialize MFA2 firmware file.") from None
