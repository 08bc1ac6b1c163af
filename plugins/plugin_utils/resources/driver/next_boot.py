"""The driver on disk: whether the next boot will run it, and all that depends on it."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils.model.versions import parse_driver
from ....module_utils.resources.driver import history, next_boot
from ....module_utils.resources.driver.next_boot import Flaw
from ...checks.unread import unread
from ...model import vendors
from ...model.context import HostContext
from ...model.findings import Finding
from . import rules

_UNFINISHED = Flaw(
    "An installation of the driver failed or was cut short, so the next boot may have no working driver.",
    "Run again with the driver's source, before any reboot.",
)


def check(host: HostContext) -> Iterator[Finding]:
    if not uses_the_driver(host):
        return
    for flaw in flaws(host):
        yield rules.DRIVER_LOST_AT_REBOOT.finding(None, flaw.problem, flaw.remedy)
    files = host.facts["driver_files"]
    if files and files["next_kernel"] != host.system["kernel"] and not files["modules"] and host.gaps(["modinfo"]):
        yield unread(host, "The driver of the kernel that will boot", ["modinfo"])


def uses_the_driver(host: HostContext) -> bool:
    """Soft-RoCE runs on the stack's RDMA core too, so it counts where the stack is loaded."""
    facts = host.facts
    has_soft_roce = any(other["software"] for other in facts["other_devices"])
    return bool(
        vendors.with_stack(facts["adapters"])
        or (has_soft_roce and facts["driver"]["loaded_stack"] and not facts["excluded"])
    )


def flaws(host: HostContext) -> list[Flaw]:
    driver, files = host.facts["driver"], host.facts["driver_files"]
    if host.system["stateless"]:
        return []
    installed = parse_driver(driver["installed"])

    def is_release(version: str) -> bool:
        module = parse_driver(version)
        return not installed or bool(module and host.knowledge.releases.same(installed, module))

    found = next_boot.flaws(files, driver["stack"], is_release) if files and driver["stack"] else []
    of_this_boot = [entry for entry in host.journal if entry.get("boot_id") == host.system["boot_id"]]
    return found or [_UNFINISHED] * history.is_unfinished(of_this_boot)
