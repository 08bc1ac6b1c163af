"""A folder in which a recipe's commands work as they are written."""

import shlex
import shutil
import sys
from pathlib import Path

import yaml

from tests.integration import installation
from tests.sim import Fleet
from tests.sim.rootfs import REPOSITORY
from tests.sim.schedulers import Slurm

SIMULATOR = ".simulator"


class Site:
    """The user's files lie at the top. The hosts and the installed collection are out of sight."""

    def __init__(self, folder, recipe):
        self.folder, self.recipe = Path(folder).resolve(), recipe
        self.hidden = self.folder / SIMULATOR
        self.fleet = Fleet(self.hidden / "fleet", variables={"fabric_cache_dir": str(self.hidden / "cache")})
        self.slurm = None

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.fleet.close()

    def add(self, group, *hosts):
        return [self.fleet.add(host, groups=[group]) for host in hosts]

    def write(self, name, content, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)

    def _program(self, name, *argv):
        self.write(f"{SIMULATOR}/bin/{name}", f'#!/bin/sh\nexec {shlex.join(map(str, argv))} "$@"\n', 0o755)

    def use_slurm(self, command):
        self._program("scontrol", *command)
        self._program("squeue", *command[:-1], Path(command[-1]).with_name("squeue"))

    def stand_in_slurm(self):
        self.slurm = Slurm(self.hidden / "slurm", list(self.fleet.nodes))
        self.use_slurm(self.slurm.command)
        return self.slurm

    def finish(self):
        """Write the inventory, and the file that a shell reads to work here."""
        fleet = self.fleet
        groups = {
            group: {"hosts": {name: dict(fleet.host_vars[name]) for name in names}}
            for group, names in fleet.groups.items()
        }
        self.write("inventory.yml", yaml.safe_dump({**groups, "all": {"vars": fleet.variables}}, sort_keys=False))
        python = ["env", f"PYTHONPATH={REPOSITORY}", sys.executable]
        self._program("practice", *python, "-m", "tests.recipes.by_hand", self.folder, self.recipe)
        shutil.rmtree(self.hidden / "collections", ignore_errors=True)
        variables = fleet.environment() | installation.linked(self.hidden / "collections")
        del variables["ANSIBLE_NOCOLOR"]
        path = shlex.quote(f"{self.hidden / 'bin'}:{Path(sys.executable).parent}")
        lines = [f"cd {shlex.quote(str(self.folder))}", f'export PATH={path}:"$PATH"']
        lines += (f"export {name}={shlex.quote(value)}" for name, value in variables.items())
        self.write("activate", "\n".join([*lines, ""]))
