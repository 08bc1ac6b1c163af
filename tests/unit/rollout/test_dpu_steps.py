"""A DPU's Arm system between its shutdown and the restart of its host."""

import pytest

from tests.faults.fake.boards import BLUEFIELD
from tests.unit.rollout.fake_fleet import Killed

POLICY = {"fabric_firmware": [{"version": BLUEFIELD.new}], "fabric_reboot_consent": ["dpu"], "fabric_settle_time": 0}


def set_arm(host, state):
    host.card["dpu"].update(os_state=state, can_shut_down=state == "running")


@pytest.fixture
def host(fleet):
    made = fleet.add(running=BLUEFIELD.old)
    made.card.update(family="bluefield3", dpu={"mode": "dpu", "trust": "privileged", "can_reset": False})
    set_arm(made, "running")
    made._dpu_shutdown = lambda **_options: set_arm(made, "off") or {"changed": True}
    made.before["reboot"] = lambda: set_arm(made, "running")
    return made


@pytest.fixture(autouse=True)
def _images(monkeypatch):
    monkeypatch.setattr("tests.unit.rollout.fake_fleet.RunWithImages.images", BLUEFIELD.images)


def _kill():
    raise Killed


def test_a_rollback_starts_the_arm_that_a_killed_run_left_off(fleet, host):
    starts, host.before["reboot"] = host.before["reboot"], _kill
    with pytest.raises(Killed):
        fleet.roll_out(**POLICY)
    assert (host.card["dpu"]["os_state"], host.mark) == ("off", "ours")
    host.before["reboot"] = starts
    fleet.clock.sleep(86400)
    fleet.roll_out(mode="release", **POLICY)
    assert (host.card["dpu"]["os_state"], host.mark) == ("off", "ours")
    assert fleet.roll_out(mode="rollback", **POLICY) == {"n1": "done"}
    assert set(host.card["firmware"].values()) == {BLUEFIELD.old}
    assert (host.card["dpu"]["os_state"], host.mark) == ("running", None)
    assert any("which an earlier run left off" in step["note"] for step in fleet.draft["hosts"]["n1"]["plan"])


def test_no_reboot_is_spent_once_the_planned_shutdown_has_become_impossible(fleet, host):
    uses = host.facts["usage"]["cards"]
    host.before["keep"] = lambda: uses.update({host.card["device"]: [{"kind": "connection", "detail": "a login"}]})
    assert fleet.roll_out(**POLICY) == {"n1": "failed"}
    assert "can no longer be shut down: that would cut off a login" in fleet.outcome("n1")["reason"]
    assert not {"dpu_shutdown", "reboot"} & set(host.calls) and host.mark == "held"
