"""The arguments that the boot files will hold, and the kernel that they will give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....module_utils.model import cmdline
from ....module_utils.model.cmdline import Arguments
from ....module_utils.resources.kernel_args import iommu
from ...model.changes import Change
from ...model.context import HostContext
from ...model.resource import Activation
from . import undo
from .check import state_of
from .policy import kernel_policy

if TYPE_CHECKING:
    from ....module_utils.model.facts import System
    from ....module_utils.model.journal_entries import BootLine
    from ....module_utils.model.topic_facts import BootConfig


def _written(host: HostContext, change: Change) -> Arguments:
    if change.undoes and (state := undo.restoration(host)):
        return state.arguments
    options = change.module_args
    arguments = Arguments(tuple(options["present"]), tuple(options["absent"]))
    return state_of(host, options.get("iommu"), arguments).to_write()


def after_changes(host: HostContext, changes: Sequence[Change]) -> HostContext:
    boot = host.facts["boot"]
    if not boot:
        return host
    if changes[0].undoes and (state := undo.restoration(host)):
        former: BootConfig = {
            **boot,
            "entries": boot["entries"] and state.former("entries"),
            "templates": state.former("templates"),
        }
        return host.with_facts({**host.facts, "boot": former})
    arguments = _written(host, changes[0])

    def edited(lines: Sequence[BootLine]) -> list[BootLine]:
        return [{**line, "cmdline": " ".join(arguments.applied_to(cmdline.split(line["cmdline"])))} for line in lines]

    entries = boot["entries"] and edited(boot["entries"])
    stored: BootConfig = {**boot, "entries": entries, "templates": edited(boot["templates"])}
    return host.with_facts({**host.facts, "boot": stored})


def after_activation(host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
    if not activation.restart or host.system["stateless"] or host.system["cmdline"] is None:
        return host
    tokens = _next_arguments(host, changes)
    mode, line = iommu.mode_under(tokens, host.system), " ".join(tokens)
    bridges = host.facts["gpu_bridges"]
    if bridges and host.system["iommu"]["mode"] == iommu.DISABLED != mode:
        # Which bridges that argument names cannot be told from the facts, so it is taken to name the right ones.
        bridges = [{**bridge, "redirects": "disable_acs_redir=" not in line} for bridge in bridges]
    system: System = {**host.system, "cmdline": line, "iommu": {**host.system["iommu"], "mode": mode}}
    return host.with_facts({**host.facts, "system": system, "gpu_bridges": bridges})


def _next_arguments(host: HostContext, changes: Sequence[Change]) -> list[str]:
    """The facts do not tell which entry boots, so the worst is taken."""
    boot, state = host.facts["boot"], state_of(host, *kernel_policy(host.policy))
    if boot and boot["entries"]:
        lacking = state.lacking("entries")
        return cmdline.split(min(boot["entries"], key=lambda entry: entry["name"] not in lacking)["cmdline"])
    change = next((change for change in changes if not change.blocked), None)
    return _written(host, change).applied_to(state.running) if change else state.running
