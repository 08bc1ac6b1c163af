"""One QEMU guest for all the tests here, since a boot takes a minute. Each test leaves it as it found it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.sim.fleet import Run

REPOSITORY = Path(__file__).resolve().parents[2]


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
        yield Lab(Path(os.environ["FABRIC_LAB"]).resolve())
        return
    lab = Lab(tmp_path_factory.mktemp("lab"))
    try:
        lab.control("up", stdin=subprocess.DEVNULL, check=True)
        yield lab
    finally:
        lab.control("down", stdin=subprocess.DEVNULL, check=False)
