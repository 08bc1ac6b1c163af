"""A host's truth on disk, under ROOT/.sim/state. Inside the host ROOT is the empty string."""

import fcntl
import marshal
import os
import time

from . import model  # noqa: F401  (its records must be known before they are revived)
from .record import flatten, revive

BOOTING = -1  # Host.down_until while the boot units run
OFF = float("inf")  # and until somebody turns the host on


def path(root, name):
    return f"{root}/.sim/state/{name}"


def read(root, name, default=None):
    try:
        with open(path(root, name), "rb") as file:
            return marshal.loads(file.read())
    except FileNotFoundError:
        if default is None:
            raise
        return default


def write(root, name, data):
    with open(path(root, f"{name}.new"), "wb") as file:
        file.write(marshal.dumps(data))
    os.replace(path(root, f"{name}.new"), path(root, name))


def load(root):
    return revive(read(root, "host"))


def lock(root, name, how=fcntl.LOCK_EX):
    """Return an open file that holds the lock until it is closed."""
    file = open(path(root, name), "ab")  # noqa: SIM115
    try:
        fcntl.flock(file, how)
    except OSError:
        file.close()
        raise
    return file


class Edit:
    """Change a host under its lock. Unless only bookkeeping changed, its /sys, /proc and tools follow."""

    def __init__(self, root, redraw=True):
        self.root, self.redraw = root, redraw

    def __enter__(self):
        self.lock = lock(self.root, "lock")
        self.host = load(self.root)
        return self.host

    def __exit__(self, kind, _error, _traceback):
        with self.lock:
            if kind is None:
                save(self.root, self.host, self.redraw)


def save(root, host, redraw=True):
    if redraw:
        from . import render

        render.refresh(root, host)
    write(root, "host", flatten(host))
    if host.down_until not in (None, BOOTING):
        with open(path(root, "power"), "wb") as power:
            power.write(b"1")  # native/enter.c now ends the host's processes


def log_call(root, tool, arguments, changing):
    with open(path(root, "calls"), "ab", buffering=0) as log:
        log.write(f"{(tool, list(arguments), changing, time.time())!r}\n".encode())


def take_faults(root, host, tool, text):
    """Return the faults that strike this call, and count it against them."""

    def aimed(faults):
        return [each for each in faults if each.tool == tool and all(word in text for word in each.match.split())]

    if all(not fault.after and fault.times is None for fault in aimed(host.faults)):
        return aimed(host.faults)
    striking = []
    with Edit(root, redraw=False) as current:
        for fault in aimed(current.faults):
            if fault.after:
                fault.after -= 1
            elif fault.times != 0:
                fault.times = fault.times and fault.times - 1
                striking.append(fault)
    return striking
