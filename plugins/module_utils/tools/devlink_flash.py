"""devlink dev flash and reload. The phrases are those of iproute2, the kernel's devlink, bnxt_en, ice and mlx5_core."""

import json
import re
from typing import TYPE_CHECKING, Dict, List, NamedTuple, Optional, Tuple

from ..base.errors import Unreadable
from ..base.machine import Machine, Output
from .devlink import handle

if TYPE_CHECKING:
    from ..model.words import ActivationKind

FIRMWARE_FOLDER = "/lib/firmware"

MISSING_FILE, WRONG_BOARD, BAD_IMAGE, UNSIGNED = "missing-file", "wrong-board", "bad-image", "unsigned"
DOWNGRADE, IDENTICAL, PREREQUISITE, BUSY, UNSUPPORTED = "downgrade", "identical", "prerequisite", "busy", "unsupported"
# The first that matches counts, so the widest phrases come last.
_REFUSALS = {
    MISSING_FILE: "failed to locate the requested firmware file",
    WRONG_BOARD: "no record matching this device|error : Invalid device|Could not find device PSID",
    BAD_IMAGE: "Invalid package|Incomplete component image|stamp is invalid|unknown firmware component|is not MFA2",
    UNSIGNED: "Authentication error",
    DOWNGRADE: "Anti-rollback detected|cannot be downgraded|is lower than (the )?running image",
    IDENTICAL: "is identical to running image",
    PREREQUISITE: "pre-requisites not met|does not support unified update",
    BUSY: "Failed to acquire device flash lock",
    UNSUPPORTED: 'not supported|Command "flash" not found',
}
_REMEDIES = {
    MISSING_FILE: f"The kernel could not load the image from {FIRMWARE_FOLDER}. Look for the cause in the kernel log.",
    WRONG_BOARD: "The image is for another board. Get this board's image from the card's maker.",
    BAD_IMAGE: "The card cannot read the image. Download it again from the card's maker.",
    UNSIGNED: "The card does not accept the image's signature. Get a signed image from the card's maker.",
    DOWNGRADE: "The card forbids going back to this version, and there is no override. Choose a newer version.",
    IDENTICAL: "The card already runs a part of this image. Use the vendor's own updater for this step.",
    PREREQUISITE: "The card needs another update first. See the release notes of the image.",
    BUSY: "Another program is using the card's flash. Wait for it to end, and run again.",
    UNSUPPORTED: "This kernel, driver or card cannot take the image through devlink. Use the vendor's own updater.",
}
# The kernel's PLDM reader gives no message, and `devlink dev flash` does not print the errno.
_SILENT = (
    "devlink gives no reason when the kernel cannot read an image. "
    "Look for the cause in the kernel log, and query the card before any reset or reboot."
)
_ACTIVATIONS: "Dict[str, ActivationKind]" = {
    "Activate new firmware by devlink reload": "reset",
    "Activate new firmware by rebooting the system": "reboot",
    "Activate new firmware by power cycling the system": "power-cycle",
}
# What the kernel, or a devlink too old to know the action, says when it has touched nothing.
_RELOAD_DECLINED = (
    "requires reboot",
    "unsupported",
    "not supported",
    "One of the hosts disabled reset",
    "Reset denied by firmware",
    "EMP reset is not available",
    "No pending firmware update",
    "Unknown option",
    "not found",
)
# Not anchored: devlink ends its last status line only as it exits, so in one log the error follows on that line.
_ERROR = re.compile(r'(?:Error|kernel answers|devlink answers): (.*)|((?:Command "|Unknown option ").*)')


class Flash(NamedTuple):
    steps: List[str]  # as printed, such as "[fw.mgmt] Erasing"
    activation: "Optional[ActivationKind]"  # only ice names one
    cancelled_pending: bool  # ice drops a pending image before it looks at the new one
    error: Optional[str]
    refusal: Optional[str]  # a key of _REFUSALS. The image was turned down, and not broken off half-way


class Reload(NamedTuple):
    performed: List[str]  # driver_reinit, fw_activate
    error: Optional[str]
    declined: bool  # the card was not touched


def flash_command(device: str, name: str) -> List[str]:
    """The kernel looks for name under FIRMWARE_FOLDER. With no overwrite mask, a card keeps settings and identity."""
    return ["devlink", "dev", "flash", handle(device), "file", name]


def parse_flash(text: str) -> Flash:
    """Read stdout and stderr together. No error is no proof of success: only the exit status tells."""
    steps, error = _split(text)
    return Flash(
        steps=steps,
        activation=next((_ACTIVATIONS[step] for step in reversed(steps) if step in _ACTIVATIONS), None),
        cancelled_pending="Canceling previous pending update" in steps,
        error=error,
        refusal=next((kind for kind, phrases in _REFUSALS.items() if re.search(phrases, error or "")), None),
    )


def flash_failure(output: Output) -> Optional[str]:
    """Say why a flash failed and what to do. None means only that devlink has no complaint."""
    if output.status == 0:
        return None
    said = parse_flash(f"{output.stdout}\n{output.stderr}")
    end = f"was killed by signal {-output.status}" if output.status < 0 else f"exited with {output.status}"
    if said.refusal:
        return f"The flash was refused ({said.error}). {_REMEDIES[said.refusal]}"
    end += f' after "{said.steps[-1][:200]}"' if said.steps else ""
    if output.status > 0 and not said.error:
        return f"The flash failed (devlink {end}). {_SILENT}"
    end += f": {said.error}" if said.error else ""
    return f"The flash failed (devlink {end}). Query the card before any reset or reboot, and run again."


def activate_command(device: str) -> List[str]:
    """A plain reload restarts the driver and loads no firmware."""
    return ["devlink", "dev", "reload", handle(device), "action", "fw_activate"]


def parse_reload(text: str) -> Reload:
    """Read stdout and stderr together."""
    lines, error = _split(text)
    performed = [word for word in " ".join(lines).split() if word in ("driver_reinit", "fw_activate")]
    return Reload(performed, error, any(phrase in (error or "") for phrase in _RELOAD_DECLINED))


def reload_failed(machine: Machine, device: str) -> bool:
    """Whether the last reload took the device down and could not bring it up again."""
    output = machine.run("devlink.show", device, ["devlink", "-j", "dev", "show", handle(device)])
    return handle(device) in parse_failed_reloads(output.checked().stdout)


def parse_failed_reloads(text: str) -> List[str]:
    try:
        return [name for name, device in json.loads(text)["dev"].items() if device.get("reload_failed")]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable(Unreadable.FAILED, "devlink's list of devices cannot be parsed") from None


def _split(text: str) -> Tuple[List[str], Optional[str]]:
    """Part the status lines from the errors. The driver's own words come before the errno."""
    errors = [(message or line).strip().rstrip(".") for message, line in _ERROR.findall(text)]
    lines = [line.strip() for line in _ERROR.sub("", text).splitlines()]
    return list(filter(None, lines)), "; ".join(errors)[:400] or None
