"""What loads a stored image or setting. Pure, so that the planner and the modules cannot disagree."""

from typing import TYPE_CHECKING, Collection, Optional

from ...model.versions import Firmware, parse_firmware
from ...tools import mstconfig
from ..interface import Activation
from . import bluefield
from .traits import RELEASE_NOTES, has_devlink, is_bluefield, is_locked_down, is_mlx4, is_multi_host

if TYPE_CHECKING:
    from ...model.facts import Adapter, System
    from ...model.words import ActivationKind

RESET: "ActivationKind" = "reset"
REBOOT: "ActivationKind" = "reboot"
POWER_CYCLE: "ActivationKind" = "power-cycle"

_CONNECTX7_COLD_DOWNGRADE = Firmware(28, 39, 2048)
_CONNECTX7_COLD_SOURCE = f"{RELEASE_NOTES}/connectx7firmwarev28395050lts/known+issues"
_CONNECTX4LX_FULL_RESET = (Firmware(14, 29, 1016), Firmware(14, 30, 1004))
_CONNECTX4LX_SOURCE = f"{RELEASE_NOTES}/connectx4lxfirmwarev14301004/known+issues"

# mlx5_devlink_reload_fw_activate keeps the port alive wherever the card offers that.
NO_FULL_RESET = "devlink cannot ask for a full reset, so reboot the host."


def activation(
    adapter: "Adapter", system: "System", version: Optional[str], settings: Collection[str] = ()
) -> Activation:
    """Tell what loads a version, or with None a change of `settings`. The card may still decline a reset."""
    running, target = parse_firmware(adapter["firmware"]["running"]), parse_firmware(version)
    needs_person = _why_left_to_a_person(adapter, running, target)
    if needs_person:
        return Activation(POWER_CYCLE, needs_person)
    own = _of_bluefield(adapter, version, settings) if is_bluefield(adapter) else None
    if own:
        return own
    if is_mlx4(adapter):
        return Activation(REBOOT, "ConnectX-3 has no firmware reset. Reboot the host.")
    if is_locked_down(system) and not has_devlink(adapter):
        return Activation(REBOOT, "Under kernel lockdown only mlx5_core can reset a card. Reboot the host.")
    if running and target in _CONNECTX4LX_FULL_RESET and running < target:
        if is_locked_down(system):
            return Activation(REBOOT, f"{NO_FULL_RESET} {target} needs one: {_CONNECTX4LX_SOURCE}")
        return Activation(RESET, f"{target} needs a full reset, not the fast one: {_CONNECTX4LX_SOURCE}", True)
    return Activation(RESET, "Reset the card, or reboot the host.")


def _why_left_to_a_person(adapter: "Adapter", running: Optional[Firmware], target: Optional[Firmware]) -> Optional[str]:
    if is_multi_host(adapter):
        return "This is a multi-host card. Reset it from all of its hosts together, or power-cycle them all."
    if running == _CONNECTX7_COLD_DOWNGRADE and target and target < running:
        return f"A reset does not load a downgrade from {running}. Power-cycle the host: {_CONNECTX7_COLD_SOURCE}"
    return None


def _of_bluefield(adapter: "Adapter", version: Optional[str], settings: Collection[str]) -> Optional[Activation]:
    rows, dpu = adapter.get("nvconfig"), adapter.get("dpu")
    mode = bluefield.mode(rows) or (dpu["mode"] if dpu else None)
    changed = [*settings, *mstconfig.pending(rows or {})]
    order = "Power-cycle the host." if mode == "nic" else "Shut down the Arm system and power-cycle the host."
    if bluefield.needs_power_cycle(changed):
        return Activation(POWER_CYCLE, f"A BlueField changes its mode only when its power returns. {order}")
    if mode == "nic":
        return None
    state = "is in DPU mode" if mode else "may be in DPU mode (its mode could not be read)"
    reason = f"This BlueField {state}, where a reboot of the host does not load firmware. {order}"
    # The vendor documents the reset for new firmware only.
    return Activation(POWER_CYCLE, reason, lighter=(RESET if version and not changed else REBOOT) if mode else None)
