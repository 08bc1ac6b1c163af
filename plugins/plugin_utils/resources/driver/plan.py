"""Whether a driver is installed, and which driver the rest of the plan is for."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.model.families import CORES
from ....module_utils.model.versions import parse_driver
from ....module_utils.resources.driver import history, next_boot
from ....module_utils.resources.driver.history import format_stack
from ....module_utils.tools.mst_names import FLINT
from ...checks import advisories
from ...checks.waivers import apply_waivers
from ...model.changes import DRAINED, REBOOT, Change
from ...model.context import HostContext
from ...model.history import failed_restarts
from . import next_boot as driver_files
from .check import running_driver, satisfies
from .policy import DriverPolicy

if TYPE_CHECKING:
    from ....module_utils.model.facts import Driver
    from ....module_utils.model.words import Stack


_TOOLS = (FLINT, "ibv_devinfo", "rping")


def plan(host: HostContext) -> Iterator[Change]:
    policy = host.policy.of(DriverPolicy)
    if not policy or not driver_files.uses_the_driver(host):
        return
    change = of_stack(host, policy)
    if change:
        yield change
    tools = _wanted_tools(host, policy)
    if tools and not (change and not (change.blocked or change.stored)):  # else they come with the driver
        yield _of_tools(host, policy, tools)


def of_stack(host: HostContext, policy: DriverPolicy) -> Change | None:
    stateless, driver = host.system["stateless"], host.facts["driver"]
    if policy.source is None and not (stateless and policy.next_image):
        return None
    running = running_driver(host)
    is_running = _has(host, policy, *running)
    new = format_stack(policy.stack, policy.release)
    change = Change(
        "driver",
        None,
        format_stack(*running) if running[0] else None,
        new,
        REBOOT,
        phase=DRAINED,
        before={"stack": running[0], "version": running[1]},
        after=_wanted_state(policy),
    )
    if not is_running:
        from ...checks import driver_change

        if risk := driver_change.risks(host, policy.stack):
            change = replace(change, details={"risk": risk})
    if stateless:
        return None if is_running else _in_image(host, policy, change)
    is_installed = _has(host, policy, driver["stack"], driver["installed"])
    if is_installed and not history.is_unfinished(host.journal):
        if is_running:
            return None
        # Without our own word for it, the initramfs may still hold the old driver.
        if history.finished(host.journal) == new and not driver_files.flaws(host):
            return replace(change, stored=True)
    return replace(change, blocked=_blocker(host, policy), module_args=_module_args(host, policy))


def _has(host: HostContext, policy: DriverPolicy, stack: str | None, version: str | None) -> bool:
    """Without ofed_info a host shows only its line. To install the same release once more would not change that."""
    is_ours = history.finished(host.journal) == format_stack(stack, policy.release)
    is_its_line = is_ours and stack == policy.stack and (policy.release or "").partition("-")[0] == version
    return is_its_line or satisfies(policy, stack, version, host.knowledge.releases)


def _wanted_state(policy: DriverPolicy) -> dict[str, object]:
    return {
        "stack": policy.stack,
        "version": policy.release,
        "profile": policy.profile,
        "module_packages": policy.module_packages,
        "source": policy.origin,
    }


def _in_image(host: HostContext, policy: DriverPolicy, change: Change) -> Change:
    if not policy.next_image:
        reason = f"This host is stateless. Put {change.new} into its image, and declare that with next_image: true."
        return replace(change, blocked=reason)
    return replace(change, stored=True, blocked=_dropped_cards(host, policy), note="It is in the node's next image.")


def _blocker(host: HostContext, policy: DriverPolicy) -> str | None:
    files = host.facts["driver_files"]
    if not files or not host.facts["driver"]["stack"]:
        return "It is not known which driver is installed, or what depends on it."
    archive = (policy.source or {}).get("archive", {}).get("path")
    if archive and not os.path.isfile(archive):
        return f"The archive {archive} is not on the controller."
    if built_in := next_boot.built_in(files, policy.stack):
        return " ".join(built_in)
    users = [*files["storage_in_use"], *files["third_party"]]
    if policy.stack == "mlnx_en" and users:
        return f"MLNX_EN has no RDMA, which {', '.join(users)} cannot do without."
    return _dropped_cards(host, policy) or next_boot.stranding(files, list(policy.module_packages))


def _dropped_cards(host: HostContext, policy: DriverPolicy) -> str | None:
    infiniband = (card for card in host.adapters if any(port["link_layer"] == "infiniband" for port in card["ports"]))
    if policy.stack == "mlnx_en" and any(infiniband):
        return "MLNX_EN drives only Ethernet, and this host has InfiniBand ports."
    supposed = with_driver(host, policy.stack, policy.release)
    rules = [rule for rule in host.knowledge.advisories if rule.rule == "adapter-unsupported"]
    dropped = next((one for one in apply_waivers(host, advisories.raised(supposed, rules)) if one.is_error), None)
    if not dropped:
        return None
    return f"{policy} does not support the card at {dropped.device}. {dropped.remedy}"


def _module_args(host: HostContext, policy: DriverPolicy) -> Mapping[str, object]:
    """Return the options of hca_driver. One release's modules report another version than the release has."""
    of_modules = (host.knowledge.releases.module_version(version) for version in policy.versions)
    odd = [module for module in of_modules if all(module.build != one.module_build for one in policy.versions)]
    return {
        **(policy.source or {}),
        "stack": policy.stack,
        "version": [str(version) for version in (*policy.versions, *odd)],
        "profile": policy.profile,
        "module_packages": policy.module_packages,
        "tools": _wanted_tools(host, policy),
    }


def _wanted_tools(host: HostContext, policy: DriverPolicy) -> list[str]:
    files = host.facts["driver_files"]
    wanted = list(_TOOLS[: 1 if policy.stack == "mlnx_en" else None]) if policy.tools else []
    if policy.stack == "inbox" and policy.source is not None:
        wanted.append("rdma-core")
    return [tool for tool in (files and files["missing_tools"]) or [] if tool in wanted]


def _of_tools(host: HostContext, policy: DriverPolicy, tools: list[str]) -> Change:
    """Tools disturb no job. They come from the driver's source only if its libraries are the host's already."""
    driver = host.facts["driver"]
    fits = satisfies(policy, driver["stack"], driver["installed"], host.knowledge.releases)
    source = policy.source if fits else None
    blocked = "This host is stateless. Put the tools into its image." if host.system["stateless"] else None
    return Change(
        "driver",
        None,
        "no tools",
        ", ".join(tools),
        blocked=blocked,
        details={"summary": f"installs {', '.join(tools)}"},
        before={"missing_tools": tools},
        after={"tools": tools, "source": policy.origin if fits else None},
        module_args={**(source or {}), "tools": tools},
    )


def upcoming(host: HostContext, installs: Sequence[Change]) -> HostContext:
    """Return the host as it will be with the driver of its next boot."""
    policy, driver = host.policy.of(DriverPolicy), host.facts["driver"]
    changes = [change for change in installs if change.activation == REBOOT]
    if any(change.stored and failed_restarts(host, change) for change in changes):
        return host  # a reboot has not brought it, and the planner blocks it
    if any(not (change.blocked or change.stored) for change in changes):  # an installation turns the updater off
        host = host.with_facts({**host.facts, "driver": {**driver, "flashes_at_boot": False}})
    is_declared = bool(policy and policy.next_image and host.system["stateless"] and not _dropped_cards(host, policy))
    if policy and (any(not change.blocked for change in changes) or (is_declared and not changes)):
        return with_driver(host, policy.stack, policy.release)
    is_pending = driver["stack"] and running_driver(host) != (driver["stack"], driver["installed"])
    if is_pending and not (host.system["stateless"] or driver_files.flaws(host)):
        return with_driver(host, driver["stack"], driver["installed"])
    return host


def with_driver(host: HostContext, stack: Stack | None, version: str | None) -> HostContext:
    release = parse_driver(version)
    loaded = str(host.knowledge.releases.module_version(release)) if release else None
    driver: Driver = {
        **host.facts["driver"],
        "stack": stack,
        "installed": version,
        "loaded_stack": stack,
        "loaded": loaded,
        "replaced": False,
    }
    return host.with_facts({**host.facts, "driver": driver})


def reboot_blocker(host: HostContext, changes: Sequence[Change]) -> str | None:
    """Say why a reboot would cost the host its driver. An installation makes its own proof."""
    if any(change.action == "driver" and change.phase == DRAINED and not change.blocked for change in changes):
        return None
    policy = host.policy.of(DriverPolicy)
    if policy and policy.next_image and host.system["stateless"]:
        dropped = _dropped_cards(host, policy)
        return dropped and f"It would boot the next image, and {dropped}"
    if _stays_inbox(host) and not history.is_unfinished(host.journal):
        return None  # there is no vendor driver to lose
    findings = apply_waivers(host, driver_files.check(host))
    lost = next((found for found in findings if not (found.waived or found.unknown)), None)
    return f"{lost.message} {lost.remedy} To reboot all the same, waive {lost.rule}." if lost else None


def _stays_inbox(host: HostContext) -> bool:
    files = host.facts["driver_files"]
    modules = (files and files["modules"]) or []
    cores = (module for module in modules if module["name"] in CORES)
    return host.facts["driver"]["loaded_stack"] == "inbox" and all(one["path"] and not one["version"] for one in cores)
