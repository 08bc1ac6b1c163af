"""Rollouts over fake hosts whose flash asks for more than was planned, and the campaign's trials with such cards."""

from unittest.mock import Mock

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.vendors import devlink
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout import visit
from tests.faults.fake.boards import INTEL
from tests.faults.fake.devlink import DevlinkHost, FakeDevlinkTrial
from tests.faults.fake.invariants import Watch
from tests.faults.fake.world import StruckFleet
from tests.unit.rollout.fake_power import FakePower
from tests.unit.rollout.test_campaign import campaign

SETTINGS = {"fabric_serial": [1], "fabric_max_failures": 0}


@pytest.fixture
def roll_out(tmp_path):
    fleet = StruckFleet(tmp_path, lambda _host: None, INTEL, DevlinkHost)
    for _number in range(2):
        fleet.add(running=INTEL.old).troubles.add("flash needs reboot")
    fleet.watch = Watch(fleet)

    def run(activate):
        policy = {"fabric_vendors": ["intel"], "fabric_activate": activate, "fabric_on_busy": "release"}
        fleet.watch.begin(INTEL.new, SETTINGS, policy)
        fleet.roll_out(SETTINGS, fabric_firmware=[{"vendor": "intel", "version": INTEL.new}], **policy)
        return fleet

    return run


def test_the_activation_that_the_flash_asks_for_is_made_and_reported(roll_out):
    fleet = roll_out("auto")
    assert [step["activation"] for step in fleet.draft["hosts"]["n1"]["plan"]] == ["reset"] * 2
    for name, entry in fleet.report()["hosts"].items():
        assert [step["activation"] for step in entry["changes"][:2]] == ["reboot"] * 2
        assert fleet.hosts[name].firmware["running"] == INTEL.new


def test_without_consent_to_it_the_host_is_not_drained_and_stays_the_only_canary(roll_out):
    fleet = roll_out("reset")
    outcome = fleet.outcome("n1")
    assert outcome["extent"] == "staged" and "needs a reboot, and fabric_activate is reset" in outcome["reason"]
    assert "drain" not in fleet.steps_taken
    assert "No card of Intel board K91258-000 (8086:1592:8086:0002) is known" in fleet.outcome("n2")["reason"]
    assert [host.firmware["stored"] for host in fleet.hosts.values()] == [INTEL.new, INTEL.old]
    assert [host.firmware["running"] for host in roll_out("auto").hosts.values()] == [INTEL.new] * 2


@pytest.mark.parametrize("in_role", [False, True])
@pytest.mark.parametrize("is_reviewed", [False, True])
def test_a_reviewed_plan_never_grows_into_a_power_cycle(tmp_path, is_reviewed, in_role):
    fleet = StruckFleet(tmp_path, lambda _host: None, INTEL, DevlinkHost)
    host, fleet.in_role = fleet.add(running=INTEL.old), in_role
    host.troubles.add("flash needs power-cycle")
    FakePower(host)
    host.card["description"], fleet.watch = None, Mock()
    host._would_load = lambda _kind: "shutdown" in host.calls
    policy = {"fabric_vendors": ["intel"], "fabric_firmware": [{"vendor": "intel", "version": INTEL.new}]}
    review = fleet.begin(**policy)
    assert {step["activation"] for step in review["hosts"]["n1"]["plan"]} == {"reset"}
    fleet.roll_out(reviewed_report=review if is_reviewed else None, **policy)
    if is_reviewed:
        assert "power cycle, which fabric_plan lacks" in fleet.outcome("n1")["reason"]
        fleet.roll_out(reviewed_report=review, **policy)
        assert "drain" not in fleet.steps_taken and "shutdown" not in host.calls
        assert host.firmware == {"running": INTEL.old, "stored": INTEL.new}
        fleet.roll_out(reviewed_report=fleet.begin(**policy), **policy)
    assert host.calls.count("shutdown") == 1 and host.firmware["running"] == INTEL.new


def test_a_flash_that_outlived_its_run_is_heeded_before_the_drain(roll_out, monkeypatch):
    """Its journal entry appears only when the next run has planned, and picks the burn up."""
    (host, _other) = (fleet := roll_out("reset")).hosts.values()
    (entry,) = (one for one in host.facts["journal"] if one["action"] == "firmware")
    host.facts["journal"].remove(entry)
    monkeypatch.setattr(visit, "_make", lambda *_arguments: host.facts["journal"].append(entry))
    roll_out("reset")
    assert [step["activation"] for step in fleet.draft["hosts"]["n1"]["plan"]] == ["reset"]
    assert "drain" not in fleet.steps_taken and "needs a reboot" in fleet.outcome("n1")["reason"]


def test_rollouts_keep_their_promises_under_the_troubles_of_devlink(tmp_path):
    struck = {strike for strikes in campaign(tmp_path, range(50), kind=FakeDevlinkTrial) for strike in strikes}
    assert struck >= {"flash breaks off", "flash needs reboot", "flash needs power-cycle", "no way back"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "guard", "strikes", "promise"),
    [
        (devlink, "asked_by", [], "its flash asked for more"),
        (devlink.DevlinkVendor, "_refusal", ["no way back"], "had refused"),
    ],
)
def test_the_campaign_fails_without_a_guard(tmp_path, monkeypatch, owner, guard, strikes, promise):
    monkeypatch.setattr(owner, guard, lambda *_arguments: None)
    with pytest.raises(AssertionError, match=promise):
        list(campaign(tmp_path, range(200), strikes, FakeDevlinkTrial))
