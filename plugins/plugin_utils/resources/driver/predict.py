"""The driver that a host will have on disk, and the one that it will boot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....module_utils.base.journal import SCHEMA
from ....module_utils.model.families import CORES
from ....module_utils.resources.driver import history
from ...model.changes import DRAINED, Change
from ...model.context import HostContext
from ...model.resource import Activation
from . import undo
from .next_boot import uses_the_driver
from .plan import with_driver
from .policy import DriverPolicy

if TYPE_CHECKING:
    from ....module_utils.model.facts import Driver
    from ....module_utils.model.journal_entries import DriverEntry
    from ....module_utils.model.topic_facts import DriverFiles


def after_changes(host: HostContext, changes: Sequence[Change]) -> HostContext:
    """What a new tool will read cannot be foreseen, so a value that is unread stays so."""
    files, change = host.facts["driver_files"], changes[0]
    policy = undo.former_policy(host) if change.undoes else host.policy.of(DriverPolicy)
    if not (policy and files):
        return host
    missing = [tool for tool in files["missing_tools"] or () if tool not in change.module_args["tools"]]
    host = host.with_facts({**host.facts, "driver_files": {**files, "missing_tools": missing}})
    if change.phase != DRAINED:
        return host
    before, supplied = host.facts["driver"], (*files["storage_in_use"], *policy.module_packages)
    placeholders = [name for name in before["placeholder_modules"] if name not in supplied]
    driver: Driver = {
        **before,
        "stack": policy.stack,
        "installed": policy.release,
        "flashes_at_boot": False,
        "placeholder_modules": [] if policy.stack == "inbox" else placeholders,
        "packages": before["packages"] if policy.stack == "doca" else [],
    }
    # An installation ends only once it has proven the next boot's modules.
    proven: DriverFiles = {**files, "missing_tools": missing, "modules": None}
    finished: DriverEntry = {
        "schema": SCHEMA,
        "time": "",
        "boot_id": host.system["boot_id"],
        "action": history.FINISHED,
        "device": None,
        "from": change.old,
        "to": change.new or "",
        "kernel": files["next_kernel"],
        "modules": [],
    }
    return host.with_facts(
        {**host.facts, "driver": driver, "driver_files": proven, "journal": [*host.journal, finished]}
    )


def after_activation(host: HostContext, activation: Activation) -> HostContext:
    policy, driver, files = host.policy.of(DriverPolicy), host.facts["driver"], host.facts["driver_files"]
    if not (activation.restart and uses_the_driver(host)):
        return host
    if host.system["stateless"]:
        return with_driver(host, policy.stack, policy.release) if policy and policy.next_image else host
    if files and files["next_kernel"]:
        host = host.with_facts({**host.facts, "system": {**host.system, "kernel": files["next_kernel"]}})
    core = next((module for module in (files and files["modules"]) or () if module["name"] in CORES), None)
    if core and not core["version"]:  # whatever is installed, that kernel has only the inbox module
        return host.with_facts({**host.facts, "driver": {**driver, "loaded_stack": "inbox", "loaded": None}})
    return with_driver(host, driver["stack"], driver["installed"]) if driver["stack"] else host
