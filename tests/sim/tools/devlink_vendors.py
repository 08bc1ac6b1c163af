"""devlink dev flash and reload on bnxt_en and ice, step by step as in Linux 6.1."""

import sys

from .. import kernel, spelling, topology, vendor_cards, vendor_images
from ..standin import Exit
from . import resets
from .devlink_set import firmware_file, kernel_says, overwrite_mask, refuse_overwriting
from .flash import Attempt

_ICE_COMPONENTS = {vendor_images.NVM: "fw.mgmt", vendor_images.OROM: "fw.undi", vendor_images.NETLIST: "fw.netlist"}
_ICE_ACTIVATIONS = {
    "reload": "devlink reload",
    "reboot": "rebooting the system",
    "power-cycle": "power cycling the system",
}
_NOT_SUPPORTED, _CANCELED = "Operation not supported", "Operation canceled"


class _Flash(Attempt):
    def __init__(self, call, function):
        self.function, self.card = function, function.card
        super().__init__(call, self.card.address, overwrite_mask(call))
        self.burn.card_psid, self.burn.before = self.card.board_id, self.card.stored
        self.has_spoken = False

    def status(self, message):
        """devlink ends a status line when the next comes, and the last one only after its error."""
        sys.stdout.write("\n" * self.has_spoken + message)
        sys.stdout.flush()
        self.has_spoken = True

    def failure(self, message):
        return kernel_says(f"{self.function.native_driver}: {message}")

    def is_too_old(self):
        oldest = self.card.oldest_firmware
        return bool(oldest) and spelling.parts(self.burn.image_version) < spelling.parts(oldest)

    def store(self, bundle_id=None):
        if "no-effect" not in self.call.faults:
            with self.call.edit() as host:
                card = host.card(self.card.address)
                card.stored, card.stored_bundle_id = self.burn.image_version, bundle_id
                self._close(host, "burnt")


def flash(call, function, settings):
    try:
        with _Flash(call, function) as attempt:
            if function.native_driver == "bnxt_en":
                refuse_overwriting(call)
            data = firmware_file(settings)
            (_flash_ice if function.native_driver == "ice" else _flash_bnxt)(attempt, data)
    except Exit as end:
        status, _out, error = end.args
        print(error, end="\n" * bool(error), file=sys.stderr, flush=True)
        print(end="\n" * attempt.has_spoken)
        return status
    print()
    return 0


def _flash_bnxt(attempt, data):
    attempt.status("Preparing to flash")
    error = _bnxt_verdict(attempt, data)
    attempt.status("Flashing failed" if error else "Flashing done")
    if error:
        raise attempt.failure(error)
    attempt.store()


def _bnxt_verdict(attempt, data):
    """The firmware looks at a package when it has all of it."""
    if not attempt.wait_for_card(attempt.card):
        return "HWRM_NVM_INSTALL_UPDATE failure"
    if attempt.fails_late():
        return "PKG install error : Internal error"
    attempt.verdict = "refused"
    try:
        attempt.burn.image_version, attempt.burn.image_psid, signed = vendor_images.broadcom_contents(data)
    except ValueError:
        return "PKG install error : Invalid package"
    if not signed:
        return "PKG install error : Authentication error"
    if attempt.burn.image_psid != attempt.card.board_id:
        return "PKG install error : Invalid device"
    if attempt.is_too_old():
        return "HWRM_NVM_INSTALL_UPDATE failure due to Anti-rollback detected"
    attempt.verdict = "failed"
    return None


def _is_pending(card):
    return (card.stored, card.stored_bundle_id) != (card.firmware, card.bundle_id)


def _flash_ice(attempt, data):
    card = attempt.card
    if set(attempt.burn.flags) == {"identifiers"}:
        raise attempt.failure("Requested overwrite mask is not supported")
    attempt.status("Preparing to flash")
    if _is_pending(card):
        attempt.status("Canceling previous pending update")
        with attempt.call.edit() as host:
            own = host.card(card.address)
            own.stored, own.stored_bundle_id = own.firmware, own.bundle_id
    components = _matching_components(attempt, data)
    try:
        version, bundle_id = vendor_images.nvm_identity(components.get(vendor_images.NVM, b""))
    except ValueError:
        raise attempt.failure("Incomplete component image") from None
    attempt.burn.image_version = version
    if attempt.is_too_old():
        raise attempt.failure("Component cannot be downgraded")
    if not attempt.wait_for_card(card):
        raise attempt.failure("Failed to acquire device flash lock")
    for name in map(_ICE_COMPONENTS.get, components):
        for step in (
            "Erasing",
            "Erasing done",
            "Flashing",
            "Flashing failed" if attempt.fails_late() else "Flashing done",
        ):
            attempt.status(f"[{name}] {step}")
        if attempt.fails_late():
            raise attempt.failure("Firmware failed to program flash module")
    attempt.store(None if bundle_id == vendor_cards.bundle(version) else bundle_id)
    attempt.status(f"Activate new firmware by {_ICE_ACTIVATIONS[card.activation]}")


def _matching_components(attempt, data):
    function, vendor = attempt.function, attempt.card.chip.vendor
    try:
        components = vendor_images.pldm_components(data, (vendor, function.device_id, vendor, 0x0001))
    except ValueError:
        with attempt.call.edit() as host:
            kernel.log(host, f"ice {function.address}: Failed to flash PLDM image, err -22")
        raise Exit(1) from None
    if components is None:
        raise attempt.failure("Firmware image has no record matching this device")
    if not components.keys() <= _ICE_COMPONENTS.keys():
        raise attempt.failure("Unable to update due to unknown firmware component")
    return components


def reload(call, function, settings):
    card, driver = function.card, function.native_driver
    _check_reload(function, settings)
    if settings.get("action", "driver_reinit") == "driver_reinit":
        raise Exit(99, err="The simulator does not know a plain reload of bnxt_en")
    resets.perform(call, card, 3, 1)
    if "late-failure" in call.faults:
        with call.edit() as host:
            pf = topology.function_at(host, function.address).pf
            pf.reload_failed = True
            pf.ports[0].enabled &= driver == "ice"  # bnxt_en closes the interface
        if driver == "ice":
            raise kernel_says("ice: Device still resetting after 1 minute", "Device or resource busy")
        raise kernel_says("bnxt_en: Activation incomplete", "Connection timed out")
    raise Exit(0, f"reload_actions_performed:\n    {'driver_reinit ' * (driver == 'bnxt_en')}fw_activate")


def _check_reload(function, settings):
    """ice does not remember that a flash asked for a power cycle, so it then resets the card in vain."""
    card, activates = function.card, settings.get("action") == "fw_activate"
    if function.native_driver == "bnxt_en":
        if settings.get("limit") == "no_reset":
            raise kernel_says("bnxt_en: Device does not support live patch", _NOT_SUPPORTED)
        if activates and card.multi_host:
            denial = "bnxt_en: Reset denied by firmware, it may be inhibited by remote driver"
            raise kernel_says(denial, "Operation not permitted")
        if activates and card.activation != "reload":
            raise kernel_says("bnxt_en: Device not capable, requires reboot", _NOT_SUPPORTED)
    elif not activates or "limit" in settings:
        what = "limit" if activates else "reload action"
        raise kernel_says(f"leftover: Requested {what} is not supported by the driver", _NOT_SUPPORTED)
    elif not _is_pending(card):
        raise kernel_says("ice: No pending firmware update", _CANCELED)
    elif card.activation == "reboot":
        advice = "To activate firmware, a reboot or power cycle is needed"
        raise kernel_says(f"ice: EMP reset is not available. {advice}", _CANCELED)
