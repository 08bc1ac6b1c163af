"""The one change that brings a host's IOMMU mode and kernel arguments to the policy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.facts.pci import GPU_DRIVERS
from ....module_utils.model.cmdline import Arguments
from ....module_utils.resources.kernel_args import iommu
from ....module_utils.resources.kernel_args.compare import ACTION, KernelArgsState
from ...model import history
from ...model.changes import NONE, REBOOT, Change
from ...model.context import HostContext
from .check import state_of, unreadable
from .policy import kernel_policy

if TYPE_CHECKING:
    from ...model.report import StepDetails

_ACS_RISK = (
    "This turns the IOMMU on, and the kernel then turns PCIe ACS on, even in passthrough mode. "
    "On a host with GPUs, ACS can slow or stall GPUDirect."
)


def plan(host: HostContext) -> Iterator[Change]:
    mode, arguments = kernel_policy(host.policy)
    state = state_of(host, mode, arguments)
    if what := unreadable(host):
        yield Change(ACTION, None, None, state.goal(), blocked=f"{what} could not be read.")
    elif blocker := state.mode_blocker():
        # The other arguments need not wait for a visit to the BIOS.
        others, alone = _change(host, state_of(host, None, arguments)), state_of(host, mode, None)
        blocked = Change(ACTION, None, alone.actual(), alone.goal(), blocked=blocker)
        yield replace(others, note=f"The IOMMU mode is left out. {blocker}") if others else blocked
    elif change := _change(host, state):
        yield change


def _change(host: HostContext, state: KernelArgsState) -> Change | None:
    if state.in_effect and not state.is_lost_at_reboot():
        return None
    is_stored = state.is_stored(host.journal)
    details: StepDetails = {"summary": _summary(host, state)}
    if _turns_acs_on(host, state):
        details["risk"] = _ACS_RISK
    change = Change(
        ACTION,
        None,
        state.actual(),
        state.goal(),
        activation=NONE if state.in_effect else REBOOT,
        note="They are in effect, and not stored." if state.in_effect else None,
        blocked=state.blocker(is_stored),
        stored=is_stored,
        details=details,
        before={
            "iommu": host.system["iommu"]["mode"] if state.mode else None,
            "arguments": state.for_mode.plus(state.arguments).concerning(state.running),
        },
        after={"iommu": state.mode, "present": list(state.arguments.present), "absent": list(state.arguments.absent)},
        module_args={
            **({"iommu": state.mode} if state.mode else {}),  # Ansible takes None for a wrong choice
            "present": list(state.arguments.present),
            "absent": list(state.arguments.absent),
            "stateless": host.system["stateless"],
        },
    )
    if not (is_stored or state.in_effect) and history.open_outage(host) and history.failed_restarts(host, change):
        reason = (
            "The arguments were stored, and are gone again after the reboot. Find what rewrites the boot files, "
            "then set fabric_forget_failures once."
        )
        return replace(change, blocked=change.blocked or reason)
    return change


def _summary(host: HostContext, state: KernelArgsState) -> str:
    if state.in_effect:
        return f"keeps {state.goal()}"
    present, absent = state.arguments
    added = [token for token in present if token not in state.running]
    removed = [token for token in absent if not Arguments(absent=(token,)).are_met_by(state.running)]
    parts = [] if state.mode_in_effect else [f"IOMMU {host.system['iommu']['mode']} -> {state.mode}"]
    parts += (f"{verb} {' '.join(tokens)}" for verb, tokens in (("sets", added), ("removes", removed)) if tokens)
    return ", ".join(parts) or f"sets {state.goal()}"


def _turns_acs_on(host: HostContext, state: KernelArgsState) -> bool:
    if host.system["iommu"]["mode"] != iommu.DISABLED or set(GPU_DRIVERS).isdisjoint(host.facts["modules"]):
        return False
    return iommu.mode_under(state.to_write().applied_to(state.running), host.system) != iommu.DISABLED
