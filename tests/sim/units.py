"""A sketch of systemd: find, enable and run oneshot units."""

import fcntl
import os
import shlex
import subprocess

from . import store

SYSTEM = "/etc/systemd/system"
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def full_name(name):
    return name if name.endswith((".service", ".target", ".timer", ".socket", ".path")) else f"{name}.service"


def load(name):
    """Return the unit's settings, each as a list of values, or None if there is no such unit."""
    prefix, at, instance = name.removesuffix(".service").partition("@")
    for folder in (SYSTEM, "/run/systemd/system", "/usr/lib/systemd/system"):
        for path in (f"{folder}/{name}", f"{folder}/{prefix}{at}.service"):
            if os.path.isfile(path):
                with open(path) as file:
                    text = file.read().replace("\\\n", " ").replace("%i", instance).replace("%I", instance)
                settings = {}
                for key, equals, value in (line.partition("=") for line in text.splitlines()):
                    if equals:
                        settings.setdefault(key.strip(), []).append(value.strip())
                return {**settings, "path": path}
    return None


def links(name=None):
    """Return the links that enable a unit, or all units."""
    folders = [f"{SYSTEM}/{each}" for each in sorted(os.listdir(SYSTEM)) if each.endswith((".wants", ".requires"))]
    return [f"{folder}/{each}" for folder in folders for each in sorted(os.listdir(folder)) if name in (None, each)]


def enable(name):
    unit = load(name)
    for key, suffix in (("WantedBy", "wants"), ("RequiredBy", "requires")):
        for target in " ".join(unit.get(key, ())).split():
            os.makedirs(f"{SYSTEM}/{target}.{suffix}", exist_ok=True)
            if not os.path.lexists(f"{SYSTEM}/{target}.{suffix}/{name}"):
                os.symlink(unit["path"], f"{SYSTEM}/{target}.{suffix}/{name}")


def run_command(owner, command, environment):
    """Run an Exec line, note it in the host's journal, and return whether it counts as a success."""
    try:
        done = subprocess.run(
            shlex.split(command.lstrip("-+!:").replace("$$", "$").replace("%%", "%")),
            env={"PATH": _PATH, **environment},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        status, output = done.returncode, done.stdout
    except OSError as error:
        status, output = 203, str(error)
    with store.Edit("", redraw=False) as host:
        host.journal.append({"unit": owner, "command": command, "status": status, "output": output})
    return status == 0 or command.startswith("-")


def start(name, wait_for_other=True):
    """Run the unit unless it is active. Return whether all went well."""
    unit = load(name)
    if unit is None:
        return False
    try:
        lock = store.lock("", f"unit-{name}", fcntl.LOCK_EX | (0 if wait_for_other else fcntl.LOCK_NB))
    except BlockingIOError:
        return True  # systemd merges this into the start that is under way
    with lock:
        met = all(os.path.exists(path.lstrip("!")) != (path[0] == "!") for path in unit.get("ConditionPathExists", ()))
        if not met or name in store.load("").active_units:
            return True
        environment = dict(word.split("=", 1) for line in unit.get("Environment", ()) for word in shlex.split(line))
        commands = [line for key in ("ExecStartPre", "ExecStart", "ExecStartPost") for line in unit.get(key, ())]
        worked = all(run_command(name, command, environment) for command in commands)
        if worked and unit.get("RemainAfterExit", ["no"])[-1] in ("yes", "true"):
            with store.Edit("", redraw=False) as host:
                host.active_units.append(name)
        return worked


def stop(name):
    with store.Edit("", redraw=False) as host:
        host.active_units = [each for each in host.active_units if each != name]
