"""The running kernel against fabric_iommu and fabric_kernel_args."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....module_utils.model.cmdline import Arguments
from ....module_utils.resources.kernel_args.compare import KernelArgsState
from ...checks.rules import LOST_AT_REBOOT
from ...checks.unread import unread
from ...model.advice import Activate
from ...model.changes import REBOOT
from ...model.context import HostContext
from ...model.findings import Finding
from . import rules
from .policy import kernel_policy

if TYPE_CHECKING:
    from ...knowledge.grades import Cure


def state_of(host: HostContext, mode: str | None, arguments: Arguments | None) -> KernelArgsState:
    return KernelArgsState(mode, arguments or Arguments(), host.system, host.facts["boot"])


def unreadable(host: HostContext) -> str | None:
    """Name what the policy is about and the facts lack."""
    if kernel_policy(host.policy).iommu and host.system["iommu"]["mode"] is None:
        return "The IOMMU mode"
    return "The kernel's command line" if host.system["cmdline"] is None else None


def check(host: HostContext) -> Iterator[Finding]:
    mode, arguments = kernel_policy(host.policy)
    if what := unreadable(host):
        yield unread(host, what, [])
    if mode and host.system["iommu"]["mode"]:
        yield from _mode(host, state_of(host, mode, None))
    if arguments and host.system["cmdline"] is not None:
        yield from _arguments(host, state_of(host, None, arguments))


def _mode(host: HostContext, state: KernelArgsState) -> Iterator[Finding]:
    if state.in_effect:
        yield from _lost(host, state, f"The IOMMU is {state.mode}", "fabric_iommu")
        return
    actual = host.system["iommu"]["mode"]
    found = "off in the BIOS" if state.is_off_in_bios() and not host.system["virtualized"] else actual
    cure: Cure
    if blocker := state.mode_blocker():
        remedy, cure = blocker, "hardware" if state.is_off_in_bios() else "none-known"
    else:
        remedy, cure = _remedy(host, state)
    message = f"The IOMMU is {found}, and the policy asks for {state.mode}."
    yield rules.IOMMU_POLICY.finding(
        None, message, remedy, expected=state.mode, actual=actual, cure=cure, advice=_advice(cure)
    )


def _arguments(host: HostContext, state: KernelArgsState) -> Iterator[Finding]:
    if state.in_effect:
        yield from _lost(host, state, f"The kernel runs as the policy asks ({state.goal()})", "fabric_kernel_args")
        return
    remedy, cure = _remedy(host, state)
    message = f"The running kernel's arguments are not the policy's: {state.goal()}."
    yield rules.KERNEL_ARGS_POLICY.finding(
        None, message, remedy, expected=state.goal(), actual=state.actual(), cure=cure, advice=_advice(cure)
    )


def _advice(cure: Cure) -> Activate | None:
    return Activate("kernel_args", REBOOT) if cure == "activation" else None


def _is_stored(host: HostContext, state: KernelArgsState) -> bool:
    """The journal knows a change by all that it asked for, not by this one part."""
    whole = state_of(host, *kernel_policy(host.policy))
    return state.is_stored(host.journal) or whole.is_stored(host.journal)


def _remedy(host: HostContext, state: KernelArgsState) -> tuple[str, Cure]:
    is_stored = _is_stored(host, state)
    blocker = state.blocker(is_stored) if host.facts["boot"] or host.system["stateless"] else None
    if blocker:
        return blocker, "boot-args"
    if is_stored:
        return "The arguments are stored, and pending. Reboot the host.", "activation"
    return f"Boot with {state.goal()}. To set that up, run compliance.yml without --check.", "boot-args"


def _lost(host: HostContext, state: KernelArgsState, found: str, variable: str) -> Iterator[Finding]:
    if not state.is_lost_at_reboot():
        return
    entries = state.lacking("entries")
    boot = host.facts["boot"]
    when = "a reboot" if entries or not boot or boot["entries"] is None else "the next kernel update"
    yield LOST_AT_REBOOT.finding(
        None,
        f"{found}, and the boot configuration does not keep that over {when}.",
        state.blocker(False) or f"Store {state.goal()}; compliance.yml does so without --check.",
        expected=state.goal(),
        actual=f"not so in {', '.join(dict.fromkeys(entries + state.lacking('templates')))}",
        source=variable,
    )
