"""Whole visits, on fake hosts."""

import re
from pathlib import Path

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base import journal
from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.module_utils.base.live import LiveMachine
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.changes import Change
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout import staging, steps
from tests.unit.rollout.fake_fleet import Killed
from tests.unit.rollout.fake_host import NEW, OLD
from tests.unit.rollout.fake_power import FakePower

ROLES = Path(__file__).resolve().parents[3] / "roles"
REBOOT = {"fabric_activate": "reboot"}
ARGUMENTS = {"fabric_kernel_args": {"present": ["pci=realloc"]}}
DAY = 86400


def done_to(host):
    return [call for call in host.calls if call not in ("host_lease", "hca_firmware", "look up", "rdma_traffic")]


def actions(entries):
    return [entry["action"] for entry in entries]


def kill():
    raise Killed


def killed_at(fleet, host, call, **policy):
    host.before[call] = kill
    with pytest.raises(Killed):
        fleet.roll_out(**policy)
    del host.before[call]
    host.lease = None
    host.calls.clear()


@pytest.mark.parametrize(("policy", "activation"), [({}, "hca_reset"), (REBOOT, "reboot")])
def test_a_host_is_burnt_before_its_drain_and_returned_once_it_runs_the_image(fleet, policy, activation):
    host = fleet.add()
    assert fleet.roll_out(**policy) == {"n1": "done"}
    assert done_to(host) == ["burn", "drained", activation, "resumed"]
    assert (host.card["firmware"]["running"], host.mark, host.lease) == (NEW, None, None)
    assert [one for one in actions(host.journal) if one != "reset"] == ["firmware", "outage", "activate", "returned"]
    assert actions(fleet.run.store.progress["n1"].changes) == ["firmware", "activate"]
    assert not fleet.run.restart_note("n1").exists()
    assert fleet.roll_out(**policy) == {}


def test_the_fake_takes_the_steps_of_the_roles_in_their_order(fleet):
    def named(file):
        return re.findall(r"name: rollout\.(\w+)", (ROLES / file).read_text())

    look_up, stage, finish, *rescue = named("rollout/tasks/visit.yml")
    *outage, resume = named("rollout/tasks/outage.yml")
    fleet.add().delegate = "head"
    fleet.add(running=NEW)
    assert fleet.roll_out(fabric_traffic=True, **REBOOT) == {"n1": "done"}
    assert fleet.steps_taken == [look_up, stage, *outage, *named("verify/tasks/gate.yml"), resume, finish]
    check, cycle = named("rollout/tasks/check_bmc.yml"), named("rollout/tasks/power_cycle.yml")
    FakePower(fleet.add())
    assert fleet.roll_out() == {"n3": "done"}
    assert [step for step in fleet.steps_taken if step in check + cycle] == check + check + cycle
    assert (set(fleet.steps_taken), rescue) == (set(steps.STEPS), list(steps.RESCUE_STEPS))


def test_firmware_and_kernel_arguments_share_one_reboot(fleet):
    host = fleet.add()
    assert fleet.roll_out(**ARGUMENTS) == {"n1": "done"}
    assert done_to(host) == ["burn", "kernel_args", "drained", "reboot", "resumed"]
    assert host.facts["system"]["cmdline"] == "ro pci=realloc"


def test_vfs_that_the_activation_deleted_are_made_again(fleet):
    host = fleet.add()
    assert fleet.roll_out(fabric_sriov=[{"device": host.card["device"], "vfs": 2}], **REBOOT)
    assert done_to(host)[:5] == ["burn", "sriov_vfs", "drained", "reboot", "sriov_vfs"]
    assert len(host.card["vfs"]) == 2


def test_a_change_that_is_no_resources_is_an_error_before_anything_is_made():
    with pytest.raises(FabricError, match="No resource makes changes of the kind 'qos'"):
        staging.make(None, [Change("firmware", "card", OLD, NEW), Change("qos", None, "off", "on")])


def test_a_host_that_only_stages_is_never_drained(fleet):
    host = fleet.add()
    assert fleet.roll_out(fabric_activate="never") == {"n1": "staged"}
    assert (done_to(host), host.card["firmware"]) == (["burn"], {"running": OLD, "stored": NEW})


def test_a_failed_change_leaves_the_host_in_service(fleet):
    host = fleet.add()
    host.failing.add("kernel_args")
    fleet.roll_out(**ARGUMENTS)
    assert fleet.outcome("n1") == {"state": "failed", "phase": "stage", "reason": "kernel_args broke"}
    assert (done_to(host), host.lease, actions(host.journal)) == (["burn", "kernel_args"], None, ["firmware"])
    assert actions(fleet.run.store.progress["n1"].changes) == ["firmware"]


FAULTS = {
    "port 1 is down": lambda host: host.set_port("down"),
    f"is {OLD}, not {NEW}": lambda host: host.card["firmware"].update(stored=OLD),
    "it has not come back": lambda host: host.disconnect(),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_host_that_does_not_come_back_whole_is_held_with_the_reason(fleet, reason):
    host = fleet.add()
    host.before["reboot"] = lambda: FAULTS[reason](host)
    assert fleet.roll_out(**REBOOT) == {"n1": "failed"}
    assert (host.mark, fleet.outcome("n1")["phase"]) == ("held", "verify")
    assert reason in host.mark_reason and "resumed" not in host.calls
    assert actions(host.journal)[-1] == ("held" if host.reachable else "activate")


def test_a_port_has_the_settle_time_to_come_back(fleet, monkeypatch):
    host = fleet.add()
    host.before["hca_reset"] = lambda: host.set_port("down")
    monkeypatch.setattr(fleet.clock, "sleep", lambda seconds: seconds and host.set_port("active"))
    assert fleet.roll_out() == {"n1": "done"}


@pytest.mark.parametrize(("settle_time", "expected"), [(10, []), (180, ["waiting up to 165 s more"])])
def test_a_long_wait_says_once_what_it_is_for(fleet, settle_time, expected):
    host = fleet.add()
    host.before["hca_reset"] = lambda: host.set_port("down")
    fleet.roll_out(fabric_settle_time=settle_time)
    reason = host.mark_reason.partition("FAILED: ")[2]
    news = [text.partition("n1: ")[2] for text, _tone in fleet.screen]
    assert [one for one in news if one.startswith("waiting")] == [f"{one}: {reason}" for one in expected]


def test_a_restart_that_never_happened_is_not_taken_for_one(fleet):
    host = fleet.add()
    host.reboot = lambda: None
    fleet.roll_out(**REBOOT)
    assert host.mark_reason == "rdma.fabric: FAILED: after fabric_reboot_timeout, it has not restarted"


def test_a_held_host_stays_held_until_it_is_repaired(fleet):
    host = fleet.add()
    host.before["hca_reset"] = lambda: host.set_port("down")
    fleet.roll_out()
    assert (fleet.roll_out(), host.mark) == ({}, "held")
    host.set_port("active")
    host.calls.clear()
    assert (fleet.roll_out(), done_to(host)) == ({"n1": "done"}, ["resumed"])


def test_a_host_whose_jobs_outlast_the_drain_is_returned_untouched(fleet):
    host = fleet.add()
    host.busy_until = fleet.clock.time() + DAY
    assert fleet.roll_out() == {"n1": "deferred"}
    assert done_to(host) == ["burn", "drained", "resumed"]


def test_jobs_that_end_in_time_are_waited_for(fleet):
    host = fleet.add()
    host.busy_until = fleet.clock.time() + 600
    assert fleet.roll_out() == {"n1": "done"}
    assert fleet.clock.time() >= host.busy_until


def test_a_busy_host_that_an_earlier_run_left_unverified_is_not_returned(fleet):
    host = fleet.add()
    killed_at(fleet, host, "hca_reset")
    host.busy_until = fleet.clock.time() + DAY
    assert fleet.roll_out() == {"n1": "deferred"}
    assert (done_to(host), host.mark) == ([], "ours")
    assert "returned" not in actions(host.journal)


def test_a_later_run_verifies_against_what_the_host_had_before_the_first(fleet):
    host = fleet.add()
    killed_at(fleet, host, "resumed")
    host.set_port("down")
    assert (fleet.roll_out(), host.mark) == ({"n1": "failed"}, "held")


def test_a_node_that_gets_work_after_its_drain_is_left_alone(fleet):
    host = fleet.add()
    host.before["look up"] = lambda: setattr(host, "mark", None)
    assert fleet.roll_out() == {"n1": "deferred"}
    assert done_to(host) == ["burn", "drained", "resumed"]


def test_a_node_that_gets_work_just_before_its_restart_is_held_and_not_restarted(fleet):
    host = fleet.add()
    host.before["look up"] = lambda: "activate" in actions(host.journal) and setattr(host, "mark", None)
    assert fleet.roll_out(**REBOOT) == {"n1": "failed"}
    assert done_to(host) == ["burn", "drained", "held"]


@pytest.mark.parametrize("step", ["drain", "verify", "await_endpoints", "require_traffic", "resume"])
def test_a_step_that_ansible_passed_over_fails_the_host(fleet, step):
    host, _partner = fleet.add(), fleet.add(running=NEW)
    fleet.left_out.add(step)
    assert fleet.roll_out(fabric_traffic=True) == {"n1": "failed"}
    assert "resumed" not in host.calls and "returned" not in actions(host.journal)


def test_a_task_of_the_site_that_lost_its_connection_stops_the_host(fleet):
    host = fleet.add()
    host.before["before_tasks"] = lambda: fleet.run.store.lost_in_task.__setitem__("n1", "Stop the guests")
    fleet.roll_out()
    assert done_to(host) == ["burn", "drained", "held"] and "Stop the guests" in host.mark_reason


def test_a_host_that_carries_no_traffic_is_held(fleet):
    host, *_partners = fleet.add(), fleet.add(running=NEW), fleet.add(running=NEW)
    host.carries_traffic = False
    assert (fleet.roll_out(fabric_traffic=True), host.mark) == ({"n1": "failed"}, "held")
    assert "RDMA traffic fails on a port, with partners that work" in host.mark_reason


@pytest.mark.parametrize(
    ("lasts", "take_over", "outcome"), [(DAY, False, "deferred"), (DAY, True, "done"), (-1, False, "done")]
)
def test_the_lease_of_another_run_holds_until_it_expires_or_is_taken_over(fleet, lasts, take_over, outcome):
    host = fleet.add()
    host.lease = {"run": "other", "controller": "admin2", "pid": 7, "expires": fleet.clock.time() + lasts}
    assert fleet.roll_out({"fabric_take_over": take_over}) == {"n1": outcome}
    assert bool(done_to(host)) == (outcome == "done")


def test_a_host_that_was_taken_over_in_mid_visit_is_not_activated(fleet):
    host = fleet.add()
    host.before["drained"] = lambda: setattr(host, "lease", {"run": "other", "expires": fleet.clock.time() + DAY})
    fleet.roll_out({"fabric_take_over": True})
    assert fleet.outcome("n1")["reason"] == "another run has taken the host over"
    assert "hca_reset" not in host.calls


def test_a_plan_that_has_changed_since_the_run_began_is_not_carried_out(fleet):
    host = fleet.add()
    host.before["host_lease"] = lambda: host.card["firmware"].update(running="22.41.1000", stored="22.41.1000")
    assert (fleet.roll_out(), done_to(host), host.lease) == ({"n1": "deferred"}, [], None)


def test_the_journal_of_a_stateless_host_is_kept_on_the_controller(fleet):
    host = fleet.add(stateless=True)
    assert (fleet.roll_out(), host.journal) == ({"n1": "done"}, [])
    kept = journal.read(LiveMachine(), fleet.run.journal_path("n1"))
    assert actions(kept) == ["firmware", "outage", "activate", "reset", "returned"]


def failing_canary(fleet, hosts):
    canary, *_others = (fleet.add() for _number in range(hosts))
    canary.before["hca_reset"] = lambda: canary.set_port("down")
    return canary


def test_a_failed_canary_stops_this_run_and_the_next(fleet):
    failing_canary(fleet, 3)
    assert fleet.roll_out() == {"n1": "failed", "n2": "not-begun", "n3": "not-begun"}
    assert fleet.run.store.stop_reason.read() == "n1 failed, and fabric_max_failures allows 0"
    assert fleet.steps_taken.count("stage") == 1
    assert set(fleet.roll_out({"fabric_stage_unproven": True}).values()) == {"not-begun"}
    assert not fleet.hosts["n2"].calls


def test_a_failure_within_the_budget_stops_nothing_but_its_image(fleet):
    failing_canary(fleet, 2)
    assert fleet.roll_out({"fabric_max_failures": 1}) == {"n1": "failed", "n2": "deferred"}
    fleet.add(running=NEW)
    assert fleet.roll_out({"fabric_max_failures": 1}) == {"n2": "done"}


def test_no_host_begins_after_the_deadline(fleet):
    first, _second, _proof = fleet.add(), fleet.add(), fleet.add(running=NEW)
    first.before["burn"] = lambda: fleet.clock.sleep(2 * DAY)
    settings = {"fabric_deadline": "06:00", "fabric_serial": 2}
    assert fleet.roll_out(settings) == {"n1": "done", "n2": "deferred"}


def test_the_outcome_tells_that_somebody_elses_drain_stays(fleet):
    drained, _other = fleet.add(), fleet.add()
    drained.mark, drained.mark_reason = "foreign", "card swap"
    assert fleet.roll_out() == {"n1": "done", "n2": "done"}
    assert [fleet.run.store.progress[name].outcome().get("still_drained") for name in ("n1", "n2")] == [True, None]


def test_the_operator_sees_each_phase(fleet):
    fleet.add()
    fleet.roll_out()
    news = [text.partition("n1: ")[2] for text, _tone in fleet.screen]
    assert news == ["staging", "draining", "activating", "verifying", "returning to service", "done"]
