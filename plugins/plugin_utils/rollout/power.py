"""A host's power cycle through its BMC. The BMC may be reached through another host, so each side has its steps."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, cast

from ...module_utils.base.errors import FabricError
from ..model.changes import POWER_CYCLE
from ..model.target import Connection, ConnectionLost, checked
from ..store.progress import Phase
from . import gate
from .host import HostRollout

if TYPE_CHECKING:
    from ...module_utils.model.results import HostPowerResult
    from ...module_utils.power.identity import Identity
    from ..model.step_results import StepResult
    from .interfaces import Power


def identity_of(connection: Connection) -> Identity:
    from ...module_utils.power.identity import Identity

    return Identity(*cast("HostPowerResult", checked(connection.run_module("host_power", {})))["identity"])


def late_check(host: HostRollout) -> StepResult:
    """Ask for a check before the drain if only staging has shown that a card needs a power cycle."""
    bmc = host.run.bmc_of(host.name)
    if not bmc or host.run.store.identities.get(host.name):
        return {}
    cycles = any(step.activation == POWER_CYCLE for step in host.plan(host.last_seen()).to_activate())
    return {"bmc_host": bmc.via or host.name} if cycles else {}


def _is_due(host: HostRollout) -> bool:
    """The BMC is checked before the visit changes anything, and again before the shutdown."""
    run, name = host.run, host.name
    return host.progress.phase in (Phase.OUTAGE_OPEN, Phase.RESTARTING) or (
        gate.may_begin(run, name) and not gate.called_off(run, name)
    )


def _power(host: HostRollout) -> Power:
    if not host.power:
        raise FabricError("it has no fabric_power")
    return host.power


def identify(host: HostRollout) -> StepResult:
    if _is_due(host):
        host.run.store.identities[host.name] = identity_of(host.target)
    return {}


def _require_steady_via(host: HostRollout) -> None:
    """Two hosts that talk to each other's BMC would both stay off."""
    store, bmc = host.run.store, host.run.bmc_of(host.name)
    work = store.work.get(bmc.via) if bmc and bmc.via else None
    if work and work.visit.outage and any({host.name, work.visit.host} <= set(one) for one in store.waves.get() or ()):
        raise FabricError(
            f"{work.visit.host}, which talks to its BMC, leaves service in the same wave and might not turn it on. "
            "Name another host as via in fabric_power, or take one of the two at a time with --limit"
        )


def check_bmc(host: HostRollout) -> StepResult:
    store = host.run.store
    if _is_due(host):
        try:
            _require_steady_via(host)
            system = _power(host).prove(store.identities[host.name])
        except FabricError as error:
            raise FabricError(f"it was not power-cycled: {error}") from None
        if host.progress.is_restarting:
            store.bmc_systems[host.name] = system
    return {}


def shut_down(host: HostRollout) -> StepResult:
    boot = host.progress.boot_before
    if not (host.progress.is_restarting and host.run.store.bmc_systems.get(host.name)):
        raise FabricError("it was not shut down: a step of its visit was left out. Run it again")
    if not boot or host.last_seen().is_controller:
        raise FabricError("it was not shut down: its boot ID does not tell it from the controller")
    host.announce("shutting down")
    with suppress(ConnectionLost):  # the shutdown may outrun the module's answer
        result = cast("HostPowerResult", host.target.run_module("host_power", {"shut_down": boot}))
        if refusal := result.get("refusal"):
            raise FabricError(f"it was not shut down: {refusal}")
    host.changed = True
    with suppress(ConnectionLost, FabricError):  # a shared SSH connection would hang
        host.target.reconnect()
    return {}


def turn_on(host: HostRollout) -> StepResult:
    store = host.run.store
    host.changed = True
    try:
        was_forced = _power(host).cycle(store.identities[host.name], store.bmc_systems[host.name])
    except FabricError as error:
        host.run.note_restart(host.name, POWER_CYCLE, str(error))  # its own journal is out of reach
        raise
    host.announce("it did not go off by itself, so its power was cut; turned on" if was_forced else "turned on")
    return {}
