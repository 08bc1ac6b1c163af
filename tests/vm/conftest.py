"""One QEMU guest for all the tests of a pytest run, since a boot takes a minute. Each test leaves it as it found it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lab.modules import cached_module
from tests.sim.fleet import Run

REPOSITORY = Path(__file__).resolve().parents[2]
LOCKDOWN = "/sys/kernel/security/lockdown"


class Lab:
    def __init__(self, folder):
        self.folder = folder
        self.inventory = folder / "inventory.yml"

    def control(self, command, *arguments, check, **options):
        argv = [sys.executable, "-m", "tests.lab", command, "--dir", self.folder, *arguments]
        return subprocess.run(argv, cwd=REPOSITORY, check=check, **options)

    def run(self, script, stdin=b"", check=True):
        """Run a shell script in the guest, and return its output as bytes."""
        done = self.control("ssh", script, input=stdin, capture_output=True, check=False)
        assert done.returncode == 0 or not check, done.stderr.decode(errors="replace")
        return done.stdout

    def load(self, module):
        """Load one of the kernel modules that the lab builds."""
        kernel, version = self.run("uname -r; dpkg-query -Wf '${Version}' linux-image-$(uname -r)").decode().split()
        file = f"/run/{module}.ko"
        self.run(f"set -e; cat >{file}; insmod {file}; rm {file}", cached_module(module, kernel, version).read_bytes())

    def play(self, playbook, *arguments, folder, extra_vars=None):
        """Run a playbook with `folder` as the working directory, and return its status, output and report."""
        argv = [Path(sys.executable).with_name("ansible-playbook"), "-i", self.inventory, REPOSITORY / playbook]
        argv += [*arguments, "-e", json.dumps(extra_vars or {}, default=str)]
        environment = os.environ | {
            "ANSIBLE_NOCOLOR": "1",
            "ANSIBLE_COLLECTIONS_PATH": str(REPOSITORY / "playbooks" / "collections"),
        }
        return Run(argv, folder, environment, folder / "fabric-report" / "report.json").wait(1800)


@pytest.fixture(scope="session")
def guest(tmp_path_factory):
    """A fresh guest, or the running one in the folder FABRIC_LAB."""
    if os.environ.get("FABRIC_LAB"):
        lab = Lab(Path(os.environ["FABRIC_LAB"]).resolve())
        yield lab
        lab.run(f"grep -qF '[none]' {LOCKDOWN} || systemctl reboot", check=False)
        return
    lab = Lab(tmp_path_factory.mktemp("lab"))
    try:
        lab.control("up", stdin=subprocess.DEVNULL, check=True)
        yield lab
    finally:
        lab.control("down", stdin=subprocess.DEVNULL, check=False)


@pytest.fixture
def locked_down(guest):
    """Only a boot ends lockdown. To spare that boot, the tests that use this run last."""
    guest.run(f"echo integrity >{LOCKDOWN}")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "locked_down" in getattr(item, "fixturenames", ()))
