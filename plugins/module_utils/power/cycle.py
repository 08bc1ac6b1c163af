"""The BMC's part in a power cycle: proving whose it is, and turning a host on again that has shut down."""

from typing import TYPE_CHECKING, Optional

from ..base.errors import FabricError, Refused, Unreadable
from .identity import Identity, is_same
from .interface import OFF, ON, PowerControl

if TYPE_CHECKING:
    from typing import Protocol

    class Clock(Protocol):
        def monotonic(self) -> float: ...

        def sleep(self, __seconds: float) -> None: ...


_LONGEST_PAUSE = 5.0
_SECONDS_BETWEEN_REQUESTS = 30.0  # some BMCs accept a request that comes soon after the power went, and drop it
_BY_HAND = "Turn it on by hand, and run again"


def _said(control: PowerControl, trouble: object) -> str:
    return f"the BMC at {control.bmc.place} {trouble}"


def prove(control: PowerControl, host: Identity) -> str:
    """Return the BMC's name for a running host, or raise. This only reads."""
    try:
        system = _find(control, host)
        state = control.state(system)
        if state != ON:
            raise Refused(f"says that the power is {state} while the host runs. Restart the BMC")
        control.require_control(system)
    except Unreadable as error:
        raise FabricError(f"{_said(control, error)}. Check fabric_power, the BMC and the network") from None
    except Refused as error:
        raise FabricError(_said(control, error)) from None
    finally:
        control.close()
    return system


def _find(control: PowerControl, host: Identity) -> str:
    systems = control.systems()
    verdicts = {name: is_same(host, identity) for name, identity in systems.items()}
    own = [name for name, verdict in verdicts.items() if verdict]
    if len(own) == 1:
        return own[0]
    if own:
        raise Refused(f"has several systems that match this host ({', '.join(own)}). Set system_id in fabric_power")
    theirs = "; ".join(identity.describe() for identity in list(systems.values())[:4]) or "no system"
    both = f"The host has {host.describe()}, and the BMC has {theirs}"
    if False in verdicts.values():
        raise Refused(f"belongs to another host. {both}. Correct the address in fabric_power")
    raise Refused(f"cannot be proven to belong to this host. {both}. Use fabric_power_cycle_tasks for it")


class Cycle:
    """Begins once the host has been told to shut down. `patience` is the seconds for which each wait may last."""

    def __init__(self, control: PowerControl, system: str, patience: float, clock: "Clock") -> None:
        self._control, self._system, self._patience, self._clock = control, system, patience, clock
        self._state: Optional[str] = None  # None while the BMC does not tell
        self._trouble: Optional[FabricError] = None
        self._has_accepted_on = False

    def run(self, host: Identity) -> bool:
        """Return whether the power had to be cut."""
        try:
            return self._run(host)
        finally:
            self._control.close()

    def _run(self, host: Identity) -> bool:
        bmc = self._control.bmc
        seconds = self._patience if bmc.shutdown_timeout is None else bmc.shutdown_timeout
        must_force = not self._await(OFF, seconds)
        if must_force and self._state is None:
            raise FabricError(f"it was told to shut down and may be off, but {self._why()}. {_BY_HAND}")
        if must_force and not bmc.force_off:
            raise FabricError(
                f"it has not gone off {seconds:g} s after it was told to shut down, and its power was not cut. "
                "Look at its console. force_off in fabric_power allows a hard power-off"
            )
        if must_force:
            self._force_off(host)
        self._clock.sleep(bmc.off_time)
        # If the BMC has agreed and then fallen silent, the host's new boot will tell.
        if not (self._await(ON, self._patience) or (self._has_accepted_on and self._state is None)):
            raise FabricError(f"it was shut down and stays off: {self._why()}. {_BY_HAND}")
        return must_force

    def _force_off(self, host: Identity) -> None:
        try:
            if _find(self._control, host) != self._system:  # the first proof is as old as the wait
                raise Refused("now has another name for this host")
            self._control.force_off(self._system)
        except Refused as error:
            raise FabricError(
                f"it has not gone off, and its power was not cut: {_said(self._control, error)}"
            ) from None
        except Unreadable as error:  # it may have obeyed, and only its answer be lost
            self._trouble = error
        if not self._await(OFF, self._patience):
            if self._state is None:
                raise FabricError(f"its power was to be cut, and it may be off, but {self._why()}. {_BY_HAND}")
            raise FabricError(f"it has not gone off, even by force: {self._why()}. Look at its console")
        self._trouble = None

    def _why(self) -> str:
        return _said(self._control, self._trouble or f"says that the power is {self._state}")

    def _await(self, wanted: str, seconds: float) -> bool:
        """A BMC is often silent while the power changes. A refused login is not repeated: it would lock the account."""
        clock, pause = self._clock, 0.5
        deadline, next_request = clock.monotonic() + seconds, clock.monotonic()
        while True:
            is_last = clock.monotonic() >= deadline
            try:
                self._look()
                if self._state == OFF and wanted == ON and clock.monotonic() >= next_request:
                    self._control.turn_on(self._system)
                    self._has_accepted_on = True
                    next_request, self._trouble = clock.monotonic() + _SECONDS_BETWEEN_REQUESTS, None
                    self._look()
            except Unreadable as error:
                self._trouble = error
            except Refused as error:
                self._trouble, is_last = error, True
            if self._state == wanted or is_last:
                return self._state == wanted
            clock.sleep(min(pause, max(deadline - clock.monotonic(), 0)))
            pause = min(pause * 1.5, _LONGEST_PAUSE)

    def _look(self) -> None:
        was_silent, self._state = self._state is None, None
        self._state = self._control.state(self._system)
        if was_silent:
            self._trouble = None
