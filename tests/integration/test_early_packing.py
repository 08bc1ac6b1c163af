"""The facts module is packed while a run starts up. Ansible has no public way for that, so a release may break it."""

import pytest

from tests.sim import Fleet, scenarios
from tests.sim.rootfs import REPOSITORY

PACKED = "query('lines', 'find $ANSIBLE_HOME/tmp') | select('search', 'hca_facts') | reject('search', '(lock|part)$')"


def play_of(task):
    return {"hosts": "all", "gather_facts": False, "tasks": [task]}


@pytest.mark.oldest
def test_it_is_packed_before_any_task_asks_and_the_task_takes_that_copy(tmp_path):
    is_packed_once = {"assert": {"that": f"{PACKED} | list | length == 1"}}
    wait = is_packed_once | {"register": "packed", "until": "packed is success", "retries": 30, "delay": 1}
    plays = [play_of(wait), {"import_playbook": REPOSITORY / "playbooks/audit.yml"}, play_of(is_packed_once)]
    with Fleet(tmp_path, scenarios.healthy()) as fleet:
        result = fleet.play(plays, environment={"SIMULATOR_PACKED_MODULES": ""})
    assert result.status == 0, result.output
    assert [host["status"] for host in result.report["hosts"].values()] == ["compliant"]
