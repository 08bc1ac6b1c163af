"""A BlueField's modes, and what a change between them takes. Pure, so that the planner and the modules agree.

Source: https://docs.nvidia.com/doca/sdk/BlueField+Modes+of+Operation
"""

from typing import TYPE_CHECKING, Iterable, Mapping, Optional

from . import nvconfig, traits

if TYPE_CHECKING:
    from ...model.facts import Adapter, Settings
    from ...model.words import DpuMode

ENGINE = "INTERNAL_CPU_OFFLOAD_ENGINE"
_MODES: "Mapping[Optional[int], DpuMode]" = {0: "dpu", 1: "nic"}
# BlueField-2 hands these over one by one. Each has the engine's number: 0 for the Arm (ECPF), 1 for the host.
_OWNERS = ("INTERNAL_CPU_PAGE_SUPPLIER", "INTERNAL_CPU_ESWITCH_MANAGER", "INTERNAL_CPU_IB_VPORT0")
_NEED_POWER_CYCLE = (ENGINE, *_OWNERS, "INTERNAL_CPU_MODEL", "INTERNAL_CPU_RSHIM")
_LOSSES = {
    "nic": "NIC mode takes away all that the card's Arm system provides: its virtual switch with its rules and "
    "offloads, emulated storage and virtio devices, and any isolation of this host.",
    "dpu": "DPU mode takes the card's switch away from this host, with switchdev mode and its offloads. The host's "
    "driver then loads, and its traffic flows, only while the card's Arm system runs and forwards it.",
}


def mode(settings: "Optional[Settings]") -> "Optional[DpuMode]":
    return _MODES.get(nvconfig.in_effect(settings, ENGINE))


def needs_power_cycle(names: Iterable[str]) -> bool:
    """Tell whether any of these settings moves a part of the card between the Arm and the host."""
    return any(name in _NEED_POWER_CYCLE for name in names)


def _wanted_number(wanted: Mapping[str, nvconfig.WantedValue], name: str) -> Optional[int]:
    words = ("ENABLED", "DISABLED") if name == ENGINE else ("ECPF", "EXT_HOST_PF")
    given = next((value for key, value in wanted.items() if key.strip().upper() == name), None)
    return next((number for number, word in enumerate(words) if nvconfig.same(given, f"{word}({number})")), None)


def _new_mode(adapter: "Adapter", wanted: Mapping[str, nvconfig.WantedValue]) -> "Optional[DpuMode]":
    new = _MODES.get(_wanted_number(wanted, ENGINE))
    return new if traits.is_bluefield(adapter) and new != mode(adapter["nvconfig"]) else None


def losses(adapter: "Adapter", wanted: Mapping[str, nvconfig.WantedValue]) -> Optional[str]:
    """Say what these settings take away, if they change the card's mode."""
    return _LOSSES.get(_new_mode(adapter, wanted) or "")


def mode_blocker(adapter: "Adapter", wanted: Mapping[str, nvconfig.WantedValue]) -> Optional[str]:
    """Say why the card must not be given the mode that these settings ask for."""
    new, rows = _new_mode(adapter, wanted), adapter["nvconfig"] or {}
    if new == "nic" and traits.is_multi_host(adapter):
        return f"NIC mode does not support a multi-host card. Remove {ENGINE} from its settings."
    if not new or adapter["family"] != "bluefield2":
        return None
    number = int(new == "nic")

    def will_follow(name: str) -> bool:
        given = _wanted_number(wanted, name)
        return nvconfig.same(number, rows[name]["next_boot"]) if given is None else given == number

    lacking = ", ".join(f"{name}: {number}" for name in _OWNERS if name in rows and not will_follow(name))
    return f"On BlueField-2, {new.upper()} mode also needs {lacking}. Set them together." if lacking else None
