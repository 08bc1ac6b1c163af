"""Back to the kernel arguments that were stored before a journalled change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.resources.kernel_args.compare import ACTION
from ....module_utils.resources.kernel_args.restoring import Restoration
from ...model import undoing
from ...model.changes import NONE, REBOOT, Change
from ...model.context import HostContext

if TYPE_CHECKING:
    from ....module_utils.model.journal_entries import KernelArgsEntry

_VARIABLES = "fabric_iommu and fabric_kernel_args"


def _past(host: HostContext) -> undoing.Past[KernelArgsEntry] | None:
    return undoing.past(host, ACTION, None, [one for one in host.journal if one["action"] == ACTION])


def restoration(host: HostContext) -> Restoration | None:
    past, boot = _past(host), host.facts["boot"]
    if not (past and boot and "before" in past.last and "after" in past.last and host.system["cmdline"] is not None):
        return None
    return Restoration(past.last, host.journal, host.system, boot)


def plan(host: HostContext) -> Iterator[Change]:
    past, state = _past(host), restoration(host)
    if not past:
        return
    entry = past.last
    if not state:
        yield Change(ACTION, None, entry.get("to"), entry.get("from"), blocked=_unknown(entry))
        return
    is_stored, is_running, blocker = state.is_stored(), state.is_running(), state.blocker()
    boot = host.facts["boot"]
    if is_stored and is_running and boot and boot["loader"]:
        return
    change = Change(
        ACTION,
        None,
        state.actual(),
        state.goal(),
        activation=NONE if is_running else REBOOT,
        note="The running kernel has the former arguments already." if is_running else None,
        blocked=blocker,
        stored=is_stored and not is_running,
        details={"summary": f"goes back to the former arguments ({state.goal()})"},
        before={"arguments": state.actual()},
        after={"entries": entry["before"]["entries"], "templates": entry["before"]["templates"]},
        module_args={"restore": entry["backup"], "stateless": host.system["stateless"]},
    )
    if not (is_stored or state.is_as_left()):
        change = replace(change, blocked=blocker or past.changed_since("The stored command line", _VARIABLES))
    yield change


def _unknown(entry: KernelArgsEntry) -> str:
    if "before" not in entry:
        return f"{undoing.NOT_RECORDED} Name what you want in {_VARIABLES}. The old files are in {entry.get('backup')}."
    return f"The boot configuration could not be read, now or after the change. The old files are in {entry['backup']}."
