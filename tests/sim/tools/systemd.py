"""systemctl, udevadm, reboot, shutdown, and what init does at boot."""

import os

from .. import kernel, store, udev, units
from ..standin import Exit

_READING = ("is-enabled", "is-active", "is-system-running", "show", "status", "cat", "settle", "info")


def _words(call):
    return [argument for argument in call.arguments if not argument.startswith("-")]


def changes(call):
    return call.tool in ("reboot", "shutdown") or (_words(call) and _words(call)[0] not in _READING)


def _need_root(call):
    if not call.is_root:
        raise Exit(1, err="Failed to execute operation: Interactive authentication required.")


def init(call):
    wanted = udev.handle(udev.events(call.host, None, ("add", "bind")))
    for name in dict.fromkeys([*wanted, *map(os.path.basename, units.links())]):
        units.start(name)


def reboot(call, stay_off=False):
    _need_root(call)
    if "no-effect" not in call.faults:
        with call.edit(redraw=False) as host:
            kernel.shut_down(host)
            if stay_off:
                host.down_until = store.OFF


def shutdown(call):
    reboot(call, stay_off=not {"-r", "--reboot"} & set(call.arguments))


def udevadm(call):
    if changes(call):
        _need_root(call)
    if _words(call)[:1] == ["trigger"] and "add" in " ".join(call.arguments):
        udev.announce(None, ("add",))


def systemctl(call):
    verb, *names = _words(call) or ["status"]
    names = [units.full_name(name) for name in names]
    if verb in _READING:
        return max(_tell(call, verb, name) for name in names or [None])
    _need_root(call)
    if verb in ("reboot", "poweroff", "halt"):
        return reboot(call, stay_off=verb != "reboot")
    if verb not in ("daemon-reload", "reset-failed", "enable", "disable", "start", "stop", "restart"):
        raise Exit(1, err=f"Unknown command verb {verb}.")
    for name in names * (verb != "reset-failed"):
        _control(verb, name, "--now" in call.arguments)
    return 0


def _control(verb, name, now):
    if units.load(name) is None and not (verb == "disable" and units.links(name)):
        raise Exit(1 if verb.endswith("able") else 5, err=f"Failed to {verb} unit: Unit file {name} does not exist.")
    if verb == "enable":
        units.enable(name)
    if verb == "disable":
        for link in units.links(name):
            os.unlink(link)
    if verb in ("stop", "restart") or (verb == "disable" and now):
        units.stop(name)
    if (verb in ("start", "restart") or (verb == "enable" and now)) and not units.start(name):
        raise Exit(1, err=f"Job for {name} failed because the control process exited with error code.")


def _tell(call, verb, name):
    if name is None:
        raise Exit(0, "running")
    running = name.removesuffix(".service") in [process.name for process in call.host.processes]
    active = running or name in call.host.active_units
    state = "active" if active else "inactive"
    known = running or units.load(name)
    enabled = "enabled" if running or units.links(name) else "disabled"
    if verb == "show":
        print(f"Id={name}\nLoadState={'loaded' if known else 'not-found'}\nActiveState={state}")
        print(f"UnitFileState={enabled if known else ''}")
        return 0
    if verb == "is-enabled":
        if not known:
            raise Exit(1, err=f"Failed to get unit file state for {name}: No such file or directory")
        print(enabled)
        return int(enabled != "enabled")
    print(state)
    return 0 if active else 3
