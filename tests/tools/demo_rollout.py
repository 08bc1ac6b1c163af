"""Rolls firmware out over five simulated hosts, and shows what an operator would see."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.integration.clusters import cluster, node
from tests.sim import scenarios
from tests.sim.rootfs import REPOSITORY
from tests.sim.schedulers import Slurm


def main(folder):
    shutil.rmtree(folder, ignore_errors=True)
    hosts = [node("node1"), node("node2"), node("node3", stateless=True), node("node4", "connectx3")]
    hosts.append(scenarios.healthy("node5"))
    slurm = Slurm(folder / "slurm", [host.name for host in hosts])
    slurm.drain("node3", "an administrator's own drain, which stays")
    policy = {"fabric_scheduler": "slurm", "fabric_scheduler_command": slurm.command, "fabric_serial": [1, 2]}
    with cluster(folder, *hosts, **policy) as fleet:
        environment = os.environ | fleet.environment()
        del environment["ANSIBLE_NOCOLOR"]
        environment |= {"ANSIBLE_DISPLAY_OK_HOSTS": "false", "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false"}
        argv = ["ansible-playbook", "-i", fleet.write_inventory(), REPOSITORY / "playbooks/compliance.yml"]
        return subprocess.call(argv, cwd=fleet.path, env=environment)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
