"""A test's handle on one simulated host."""

import ast
import contextlib
import hashlib
import json
import os
import stat
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from . import boot, kernel, rootfs, session, store
from .card.memory import Memory


class Call(NamedTuple):
    """A call of a tool, or a write to sysfs (tool "sysfs", arguments path and value)."""

    tool: str
    arguments: list
    changing: bool
    time: float

    @property
    def line(self):
        return " ".join([self.tool, *self.arguments])


class Node:
    def __init__(self, root):
        self.root = str(root)
        self.name = Path(root).name

    def __repr__(self):
        return f"<simulated host {self.name}>"

    @property
    def state(self):
        """A fresh copy of the host's truth."""
        return session.current(self.root)

    @property
    def cards(self):
        return self.state.cards

    @property
    def burns(self):
        """The burns that were asked of a tool, refused ones included."""
        return self.state.burns

    @property
    def resets(self):
        return self.state.resets

    @property
    def boots(self):
        return self.state.boots

    @contextlib.contextmanager
    def edit(self):
        """Yield the truth for changing."""
        session.current(self.root)
        with store.Edit(self.root) as host:
            yield host
            rootfs.make_mount_points(self.root, host)

    def memory(self, card=0):
        """What a card forgets at a reset: its semaphores, and the state of a burn."""
        return Memory(self.root, self.cards[card])

    def inject(self, *faults):
        with self.edit() as host:
            host.faults += faults

    def heal(self):
        """Remove every fault, and let the host be reached and come back."""
        with self.edit() as host:
            host.faults, host.reachable, host.comes_back = [], True, True

    def run(self, *argv, stdin="", become=True, environment=None, timeout=120):
        """Run a command, or one string as a shell script. With become=False it runs as the login user."""
        argv = ["/bin/sh", "-c", argv[0]] if len(argv) == 1 else [str(word) for word in argv]
        done = session.execute(self.root, self.state, argv, stdin.encode(), become, environment, timeout)
        streams = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(argv, done.returncode, *streams)

    def module(self, name, args=None, check=False, diff=False, become=True, timeout=120, environment=()):
        """Run plugins/modules/NAME.py, or ansible.builtin.NAME, and return its result. `environment` has NAME=VALUE."""
        builtin = name.startswith("ansible.builtin.")
        package = "ansible.modules" if builtin else "ansible_collections.rdma.fabric.plugins.modules"
        internal = {"_ansible_check_mode": check, "_ansible_diff": diff, "_ansible_module_name": name}
        request = json.dumps({"ANSIBLE_MODULE_ARGS": {**(args or {}), **internal}}, default=str)
        start = "import runpy, sys; sys.path[0] = '/.sim/lib'; runpy.run_module(sys.argv.pop(), run_name='__main__')"
        module = f"{package}.{name.rsplit('.', 1)[-1]}"
        argv = [*(["env", *environment] if environment else []), "python3", "-c", start, module]
        done = self.run(*argv, stdin=request, become=become, timeout=timeout)
        try:
            return {"changed": False, "failed": False, **json.loads(done.stdout)}
        except ValueError:
            if done.returncode == 255:
                raise session.Unreachable(done.stderr) from None
            raise RuntimeError(f"{name} gave no result (exit {done.returncode}):\n{done.stdout}{done.stderr}") from None

    def path(self, path):
        """Return where one of the host's files lies on this machine."""
        return Path(f"{self.root}{path}")

    def read(self, path):
        return self.path(path).read_text()

    def write(self, path, content, mode=0o644):
        """Put text or bytes on the host's disk, and return the path."""
        rootfs.put(self.root, path, content, mode)
        return path

    def calls(self, tool=None, changing=None):
        log = Path(store.path(self.root, "calls"))
        found = [Call(*ast.literal_eval(line)) for line in log.read_text().splitlines()] if log.exists() else []
        return [call for call in found if tool in (None, call.tool) and changing in (None, call.changing)]

    def changes(self):
        """Return the command lines of all calls that change a host, or try to."""
        return [call.line for call in self.calls(changing=True)]

    def clear_calls(self):
        Path(store.path(self.root, "calls")).unlink(missing_ok=True)

    def digest(self):
        """Map each path to its mode and content, but for /proc, Ansible's ~/.ansible and mstflint's lock files."""
        found = {}
        for folder, folders, files in os.walk(self.root):
            skipped = (".sim", "proc") if folder == self.root else (".ansible", "mstflint_lockfiles")
            folders[:] = [name for name in folders if name not in skipped]
            for path in (f"{folder}/{name}" for name in folders + files):
                found[path[len(self.root) :]] = _fingerprint(path)
        return found

    def reboot(self, power_cycle=False):
        """Reboot at once, and wait until the boot units have run."""
        with store.Edit(self.root) as host:
            kernel.shut_down(host, power_cycle)
            host.down_until = 0
        if host.comes_back:
            boot.finish(self.root)

    def power_cycle(self):
        self.reboot(power_cycle=True)

    @property
    def is_off(self):
        return store.load(self.root).down_until == store.OFF

    def power_off(self):
        with store.Edit(self.root, redraw=False) as host:
            host.down_until = store.OFF
        boot.cut_power(self.root)

    def power_on(self):
        """Begin to boot, if the host is off."""
        with store.Edit(self.root, redraw=False) as host:
            if host.down_until == store.OFF:
                kernel.shut_down(host, power_cycle=True)

    def wait_for(self, condition, timeout=30):
        """Wait until condition(truth) holds."""
        deadline = time.monotonic() + timeout
        while not condition(self.state):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.name} did not get there in {timeout} s; its last calls: {self.calls()[-5:]}")
            time.sleep(0.02)

    def settle(self):
        """Wait until every process on the host has ended: detached burns, and units that udev started."""
        store.lock(self.root, "power").close()

    def kill_processes(self):
        boot.cut_power(self.root)


def _fingerprint(path):
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return f"-> {os.readlink(path)}"
    readable = stat.S_ISREG(mode) and mode & stat.S_IRUSR
    return f"{stat.filemode(mode)} {hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16] if readable else ''}"
