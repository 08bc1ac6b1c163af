"""fabric_on_busy: keep-draining, over several runs, and release.yml."""

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import campaign, next_steps
from tests.unit.reports import fleets
from tests.unit.rollout.fake_host import NEW, OLD
from tests.unit.rollout.test_moving_apart import HOUR, with_jobs

KEEP = {"fabric_on_busy": "keep-draining"}
WINDOW = {"fabric_window": 2}


def drained(fleet):
    return [name for name, host in fleet.hosts.items() if host.mark]


def rules(report, name):
    return {found["rule"] for found in report["hosts"][name]["findings"] if found["rule"].startswith("host-")}


@pytest.mark.parametrize(
    "bound", [WINDOW, {"fabric_serial": [1, 2]}, {"fabric_serial": 9, "fabric_max_out_of_service": 2}]
)
@pytest.mark.parametrize("stateless", [False, True])
def test_each_run_finishes_the_nodes_that_have_emptied_and_begins_the_next(fleet, bound, stateless):
    hosts, _log = with_jobs(fleet, 5, 0, 2, 4, 3, stateless=stateless)
    start, seen = fleet.clock.time(), []
    for _hour in range(6):
        fleet.roll_out(bound, **KEEP)
        assert all(host.card["firmware"]["stored"] == NEW and not host.lease for host in hosts)
        assert not fleet.report()["offenders"]
        seen.append(drained(fleet))
        fleet.clock.sleep(HOUR)
    assert seen == [["n3", "n5"], ["n3", "n5"], ["n4", "n5"], ["n1", "n4"], ["n1"], []]
    assert fleet.clock.time() == start + 6 * HOUR
    assert all(host.calls.count(call) == 1 for host in hosts for call in ("burn", "drained", "hca_reset"))
    assert fleet.roll_out(bound, **KEEP) == {}


def test_the_summary_says_how_far_the_campaign_is_and_what_it_waits_for(fleet):
    fleet.clock.now = 1_800_000_000
    with_jobs(fleet, 0, 1, 2, 3, 4)
    fleet.roll_out(WINDOW, **KEEP)
    assert list(campaign.sentences(fleet.report()["hosts"]))[:3] == [
        "Finished: 1 of 5 hosts.",
        (
            "Draining: 2 (n[2-3]). By the jobs' time limits, the first is empty by 2027-01-15T09:00:00Z, "
            "and the last by 2027-01-15T10:00:00Z."
        ),
        "Waiting for a place or a canary: 2 (n[4-5]).",
    ]
    page = fleets.rendered({**fleet.report(), "knowledge": fleets.mixed()["knowledge"]}, "html")
    assert '"Finished: 1 of 5 hosts."' in page


def test_a_run_that_can_only_wait_touches_no_host(fleet):
    hosts, _log = with_jobs(fleet, 0, 1, 2, 3)
    fleet.roll_out(WINDOW, **KEEP)
    calls = [len(host.calls) for host in hosts]
    assert set(fleet.roll_out(WINDOW, **KEEP).values()) == {"deferred"}
    assert [len(host.calls) for host in hosts] == calls
    assert [fleet.outcome(name)["waits_for"] for name in ("n2", "n3", "n4")] == ["jobs", "jobs", "turn"]


@pytest.mark.parametrize(("is_stored_before", "outcome"), [(True, "done"), (False, "failed")])
def test_a_setting_that_is_stored_between_two_runs_of_a_drain_is_not_activated(fleet, is_stored_before, outcome):
    (host,), _log = with_jobs(fleet, 1)
    host.settings["NUM_OF_VFS"]["next_boot"] = "0" if is_stored_before else "8"
    fleet.roll_out(WINDOW, **KEEP)
    host.settings["NUM_OF_VFS"]["next_boot"] = "0"
    fleet.clock.sleep(HOUR)
    assert fleet.roll_out(WINDOW, **KEEP) == {"n1": outcome}
    assert ("hca_reset" in host.calls) == is_stored_before


def test_a_busy_canary_keeps_its_image_from_the_others_until_a_later_run(fleet):
    (_canary, other), _log = with_jobs(fleet, 1, 1)
    fleet.roll_out(WINDOW, **KEEP)
    assert (drained(fleet), other.calls, fleet.report()["offenders"]) == (["n1"], [], [])
    fleet.clock.sleep(HOUR)
    assert fleet.roll_out(WINDOW, **KEEP) == {"n1": "done", "n2": "done"}


def test_a_node_that_only_waits_is_not_unverified_until_somebody_restarts_it(fleet):
    (host,), _log = with_jobs(fleet, 1)
    fleet.roll_out(**KEEP)
    assert rules(fleet.report(), "n1") == rules(fleet.audit(), "n1") == {"host-draining"}
    host.reboot()
    assert rules(fleet.audit(), "n1") == {"host-unverified"}


def test_a_waiting_host_fails_the_run_for_what_its_plan_does_not_cure(fleet):
    hosts, _log = with_jobs(fleet, 0, 1, 2)
    hosts[2].card["pfs"][0]["pcie"]["width"] = 1
    fleet.roll_out(WINDOW, **KEEP)
    assert fleet.report()["hosts"]["n3"]["predicted"]["status"] == "compliant"
    fleet.roll_out(WINDOW, fabric_severity={"pcie-link-degraded": "error"}, **KEEP)
    assert fleet.report()["offenders"] == ["n3"]


def test_a_run_waits_for_fabric_drain_timeout_before_it_leaves_a_node(fleet):
    with_jobs(fleet, 0, 1, 5)
    fleet.roll_out(WINDOW, fabric_drain_timeout="2h", **KEEP)
    assert drained(fleet) == ["n3"]


def test_a_node_that_was_resumed_by_hand_waits_for_a_place_again(fleet):
    (_idle, resumed, _next), _log = with_jobs(fleet, 0, 1, 2)
    fleet.roll_out({"fabric_window": 1}, **KEEP)
    resumed.mark, resumed.busy_until = None, resumed.busy_until + 9 * HOUR
    fleet.roll_out({"fabric_window": 1}, **KEEP)
    assert drained(fleet) == ["n3"] and fleet.outcome("n2")["waits_for"] == "turn"


def test_a_draining_node_gives_its_place_to_its_own_canary(fleet):
    (draining, canary), _log = with_jobs(fleet, 1, 1)
    settings = {"fabric_window": 1}
    fleet.roll_out(settings, **KEEP)
    draining.store(OLD)
    canary.store(NEW)
    fleet.roll_out(settings, **KEEP)
    assert drained(fleet) == ["n2"] and draining.card["firmware"]["stored"] == OLD
    fleet.clock.sleep(HOUR)
    assert fleet.roll_out(settings, **KEEP) == {"n2": "done", "n1": "done"}


def test_a_held_node_stops_the_campaign(fleet):
    (_idle, broken, waiting), _log = with_jobs(fleet, 0, 1, 2)
    broken.before["hca_reset"] = lambda: broken.set_port("down")
    for _hour in range(3):
        fleet.roll_out(WINDOW, fabric_settle_time=0, **KEEP)
        fleet.clock.sleep(HOUR)
    assert waiting.card["firmware"]["running"] == OLD and fleet.report()["offenders"] == ["n2", "n3"]


def test_release_lifts_only_the_drains_that_guard_no_unverified_change(fleet):
    (broken, _idle, waiting, foreign, untouched), _log = with_jobs(fleet, 0, 0, 1, 2, 3)
    broken.before["hca_reset"] = lambda: broken.set_port("down")
    foreign.mark, foreign.mark_reason = "foreign", "bad DIMM"
    settings = {"fabric_window": 2, "fabric_max_failures": 1, "fabric_stage_unproven": True}
    fleet.roll_out(settings, fabric_settle_time=0, **KEEP)
    broken.set_port("active")
    waiting.before["after_tasks"] = lambda: pytest.fail("the site's tasks ran beside a job")
    waiting.calls.clear(), untouched.calls.clear()
    assert fleet.roll_out(mode="release", **KEEP) == {"n3": "done", "n4": "done"}
    assert [host.mark for host in fleet.hosts.values()] == ["held", None, None, "foreign", None]
    assert fleet.report()["offenders"] == ["n1"] and not untouched.calls
    assert set(waiting.calls) == {"look up", "host_lease", "resumed"} and not rules(fleet.audit(), "n3")


def test_nobody_is_told_to_reset_a_draining_node_or_to_help_one_that_only_waits(fleet):
    with_jobs(fleet, 1, 2, 3)
    fleet.roll_out(WINDOW, **KEEP)
    text = " ".join(" ".join(fleets.screen({**fleet.report(), "knowledge": fleets.mixed()["knowledge"]})).split())
    assert "The node is draining. The next rollout activates it" in text and "Reset the card" not in text
    assert "it waits for its turn (No card of PSID" in text and "fabric_stage_unproven" not in text
    assert "To go on with" not in text


def test_the_reason_of_a_drain_names_what_changes(fleet):
    (host,), _log = with_jobs(fleet, 1)
    fleet.roll_out(WINDOW, **KEEP)
    assert host.mark_reason == f"rdma.fabric: activate by reset for firmware {NEW}"


def test_after_a_release_the_summary_names_the_hosts_whose_firmware_is_still_stored(fleet):
    with_jobs(fleet, 1, 2)
    fleet.roll_out(WINDOW, **KEEP)
    assert list(next_steps.sentences({**fleet.report(), "run": "ID"})) == []
    fleet.roll_out(mode="release", **KEEP)
    (sentence,) = next_steps.sentences({**fleet.report(), "run": "ID"})
    assert sentence.startswith("The firmware that is stored on n1 stays stored")
    assert "  returned to service on n1" in fleets.screen({**fleet.report(), "knowledge": fleets.mixed()["knowledge"]})


def test_the_audit_of_a_held_node_gives_one_next_step(fleet):
    (broken,), _log = with_jobs(fleet, 0)
    broken.before["hca_reset"] = lambda: broken.set_port("down")
    fleet.roll_out(WINDOW, fabric_settle_time=0, **KEEP)
    report = fleet.audit()
    assert [bool(step["blocked"]) for step in report["hosts"]["n1"]["plan"]] == [True]
    (sentence,) = next_steps.sentences(report)
    assert sentence.startswith("Repair n1 first.") and "compliance.yml verifies it" in sentence
