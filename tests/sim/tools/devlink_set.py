"""devlink dev flash, reload and eswitch set. Each takes the PF and the words after its handle, in pairs."""

from .. import kernel, spelling, topology
from ..images import MFA2_MAGIC
from ..standin import Exit
from . import flash as chip_flash
from . import resets
from .devlink import refusal


def kernel_says(message, reason=None):
    return Exit(1, err=f"Error: {message}." + f"\nkernel answers: {reason}" * bool(reason))


def overwrite_mask(call):
    return [word for before, word in zip(call.arguments, call.arguments[1:], strict=False) if before == "overwrite"]


def refuse_overwriting(call):
    if overwrite_mask(call):
        raise kernel_says("overwrite settings are not supported by this device")


def firmware_file(settings):
    try:
        name = settings.get("file", "")
        if ".." in name.split("/"):
            raise FileNotFoundError(name)
        with open(f"/lib/firmware/{name}", "rb") as file:
            return file.read()
    except OSError:
        raise kernel_says("failed to locate the requested firmware file") from None


def flash(call, function, settings):
    card = function.card
    with chip_flash.Attempt(call, card.address, overwrite_mask(call)) as attempt:
        refuse_overwriting(call)
        data = firmware_file(settings)
        if not data.startswith(MFA2_MAGIC):
            raise kernel_says("mlxfw: Firmware file is not MFA2")
        versions = chip_flash.archive_versions(data, card.psid)
        if not versions:
            raise kernel_says("mlxfw: Could not find device PSID in MFA2 file")
        attempt.burn.image_psid, attempt.burn.image_version = card.psid, spelling.firmware(versions[0])
        if card.restricted:
            raise refusal("Operation not permitted")
        if chip_flash.blocked_by_pending(card):
            if not card.reactivation:
                raise kernel_says("mlxfw: Firmware flash failed: pending reset")
            chip_flash.reactivate(call, card)
        print("Preparing to flash\nUpdating component", flush=True)
        if not attempt.wait_for_card(card):
            raise kernel_says("mlxfw: Could not lock the firmware FSM")
        if attempt.fails_late():
            raise kernel_says("mlxfw: Could not activate the downloaded image")
        attempt.commit(None)
        print("Activating image\nFirmware flash done")


def reload(call, function, settings):
    card, action = function.card, settings.get("action", "driver_reinit")
    if topology.in_lag(call.host, card):
        raise kernel_says("mlx5_core: reload is unsupported in Lag mode")
    if action == "driver_reinit":
        with call.edit() as host:
            function = topology.function_at(host, function.address)
            kernel.restart_driver(host, function.card, function.pf, keep_vfs=True)
        resets.announce(call, host, function.card, [function.pf], rebound=False)
        raise Exit(0, "reload_actions_performed:\n    driver_reinit")
    level = 0 if settings.get("limit") == "no_reset" else 3
    if action != "fw_activate":
        raise Exit(1, err=f'Unknown reload action "{action}"')
    if card.restricted:
        raise refusal("Operation not permitted")
    if level not in card.reset_levels or (level == 3 and 1 not in card.reset_syncs):
        live = "FW upgrade to the stored FW can't be done by FW live patching"
        raise kernel_says(f"mlx5_core: {'FW activate requires reboot' if level else live}")
    resets.perform(call, card, level, 1)
    if "late-failure" in call.faults:
        raise kernel_says("mlx5_core: Sync reset unload timeout")
    warning = "Warning: mlx5_core: reload while VFs are present is unfavorable." * bool(function.pf.vfs)
    raise Exit(0, f"reload_actions_performed:\n    {'driver_reinit ' * bool(level)}fw_activate", warning)


def eswitch(call, function, settings):
    if settings.get("mode") not in ("legacy", "switchdev"):
        raise Exit(1, err=f'Unknown eswitch mode "{settings.get("mode")}"')
    with call.edit() as host:
        topology.function_at(host, function.address).pf.eswitch = settings["mode"]
