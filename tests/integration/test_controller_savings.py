"""What the playbooks save the controller. Both ways lean on Ansible's inner workings, so a release may break them."""

import re
import time
from pathlib import Path

import pytest

from tests.sim import Fault, Fleet, scenarios
from tests.sim.rootfs import REPOSITORY

PACKED = "query('lines', 'find $ANSIBLE_HOME/tmp') | select('search', 'hca_facts') | reject('search', '(lock|part)$')"


def play_of(task):
    return {"hosts": "all", "gather_facts": False, "tasks": [task]}


@pytest.mark.oldest
def test_the_facts_module_is_packed_before_any_task_asks_and_the_task_takes_that_copy(tmp_path):
    is_packed_once = {"assert": {"that": f"{PACKED} | list | length == 1"}}
    wait = is_packed_once | {"register": "packed", "until": "packed is success", "retries": 30, "delay": 1}
    plays = [play_of(wait), {"import_playbook": REPOSITORY / "playbooks/audit.yml"}, play_of(is_packed_once)]
    with Fleet(tmp_path, scenarios.healthy()) as fleet:
        result = fleet.play(plays, environment={"SIMULATOR_PACKED_MODULES": ""})
    assert result.status == 0, result.output
    assert [host["status"] for host in result.report["hosts"].values()] == ["compliant"]


def wakings(process):
    return int(re.search(r"\nvoluntary_ctxt_switches:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


@pytest.mark.oldest
def test_an_audit_sleeps_while_a_host_waits_for_a_fork(tmp_path):
    slow = scenarios.healthy().but(name="slow", faults=[Fault("dmesg", "slow", seconds=3)])
    with Fleet(tmp_path, slow, scenarios.healthy()) as fleet:
        run = fleet.start("playbooks/audit.yml", "--forks", "1")
        while run.running and not fleet["slow"].calls("dmesg"):
            time.sleep(0.05)
        before = wakings(run.process)
        time.sleep(1)
        assert wakings(run.process) - before < 50  # polling, it wakes thousands of times
        assert run.wait().report["totals"]["compliant"] == 2
