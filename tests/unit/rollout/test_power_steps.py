"""Power cycles in whole rollouts over fake hosts."""

import pytest

from tests.unit.rollout.fake_fleet import Killed
from tests.unit.rollout.fake_host import NEW, OLD
from tests.unit.rollout.fake_power import FakePower


def cold(fleet, *troubles, stateless=False, **options):
    host = fleet.add(stateless=stateless)
    FakePower(host, set(troubles), **options)
    return host


def switched(host):
    return [call for call in host.calls if call in ("shutdown", "bmc on", "bmc off")]


@pytest.mark.parametrize("stateless", [False, True])
@pytest.mark.parametrize("mode", ["waves", "window", "role"])
def test_a_host_is_proven_drained_shut_down_turned_on_and_returned(fleet, mode, stateless):
    hosts = [cold(fleet, stateless=stateless) for _ in range(3)]
    fleet.in_role = mode == "role"
    settings = {"fabric_window": 2} if mode == "window" else {"fabric_max_out_of_service": 1}
    assert set(fleet.roll_out(settings).values()) == {"done"}
    for host in hosts:
        order = ["bmc systems", "burn", "drained", "bmc systems", "shutdown", "bmc on", "resumed"]
        assert [call for call in host.calls if call in order] == order
        assert host.card["firmware"]["running"] == NEW
        host.calls.clear()
    assert fleet.roll_out() == {} and not any(host.calls for host in hosts)


def test_the_power_stays_off_for_off_time(fleet):
    host, times = cold(fleet, off_time=45), []
    host.before = dict.fromkeys(("host_power", "bmc on"), lambda: times.append(fleet.clock.time()))
    fleet.roll_out()
    assert times[-1] - times[-2] == pytest.approx(45)


@pytest.mark.parametrize(
    ("policy", "role", "blocker"),
    [
        ({"fabric_activate": "reset"}, None, "fabric_activate is reset"),
        ({}, {"kind": "storage", "detail": "an NFS server"}, "fabric_reboot_consent"),
    ],
)
def test_it_needs_the_consent_of_a_reboot(fleet, policy, role, blocker):
    host = cold(fleet)
    host.facts["usage"]["roles"] = [role] if role else []
    fleet.roll_out(**policy)
    assert blocker in fleet.draft["hosts"]["n1"]["plan"][-1]["blocked"]
    assert not [call for call in host.calls if call.startswith(("bmc", "shutdown"))]


def test_the_controller_is_never_shut_down(fleet):
    host = cold(fleet)
    host.facts["system"]["boot_id"] = fleet.new_run()._controller_boot
    fleet.roll_out()
    assert "controller" in fleet.draft["hosts"]["n1"]["plan"][-1]["blocked"] and not switched(host)


def test_nor_is_a_host_whose_boot_cannot_be_told(fleet):
    host = cold(fleet)
    host.facts["system"]["boot_id"] = None
    assert fleet.roll_out() == {"n1": "failed"} and not switched(host)


def test_without_a_bmc_the_plan_names_the_variable(fleet):
    cold(fleet).power = None
    assert "set fabric_power or" in fleet.audit()["hosts"]["n1"]["plan"][-1]["blocked"]


def test_a_host_that_needs_only_a_reset_does_not_depend_on_its_bmc(fleet):
    cold(fleet, "BMC unreachable").card["description"] = None
    assert fleet.roll_out() == {"n1": "done"}


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("BMC refuses the login", "refuses the login"),
        ("BMC unreachable", "gives no answer"),
        ("another host's BMC", "belongs to another host"),
    ],
)
@pytest.mark.parametrize("since_drain", [False, True])
def test_a_bmc_that_cannot_be_used_leaves_the_host_running(fleet, trouble, words, since_drain):
    host = cold(fleet)
    host.before["drained" if since_drain else "host_power"] = lambda: host.power.troubles.add(trouble)
    assert fleet.roll_out() == {"n1": "failed"} and words in fleet.outcome("n1")["reason"]
    assert not switched(host) and (host.mark, "burn" in host.calls) == (
        ("held", True) if since_drain else (None, False)
    )
    host.before, host.power.troubles = {}, set()
    assert fleet.roll_out() == {"n1": "done"} and not host.mark


@pytest.mark.parametrize(
    ("trouble", "force_off", "words", "requests"),
    [
        ("never goes off", False, "has not gone off 120 s after", {"shutdown"}),
        ("stays off", False, "stays off", {"shutdown", "bmc on"}),
        ("shutdown fails", True, "was not shut down: shutdown exited with 1", set()),
    ],
)
def test_a_cycle_that_fails_holds_the_host_and_stops_the_rollout(fleet, trouble, force_off, words, requests):
    host, later = cold(fleet, trouble, force_off=force_off), cold(fleet)
    assert fleet.roll_out()["n1"] == "failed" and not later.calls
    assert host.mark == "held" and words in host.mark_reason and set(switched(host)) == requests


def test_the_next_run_still_tells_why_a_host_is_off_and_what_to_do(fleet):
    cold(fleet, "stays off")
    fleet.roll_out(fabric_scheduler="none")
    (finding,) = fleet.audit(fabric_scheduler="none")["hosts"]["n1"]["findings"]
    assert "stays off: the BMC at bmc-n1" in finding["actual"] and "Turn it on" in str(finding)


@pytest.mark.parametrize(("width", "ending"), [(1, "done"), (2, "failed")])
def test_hosts_that_talk_to_each_others_bmc_are_never_off_together(fleet, width, ending):
    hosts = cold(fleet, via="n2"), cold(fleet, via="n1")
    assert fleet.roll_out({"fabric_serial": [width], "fabric_max_failures": 2}) == {"n1": ending, "n2": ending}
    assert ending == "done" or ("same wave" in fleet.outcome("n1")["reason"] and not any(map(switched, hosts)))


def test_a_bmc_that_falls_silent_at_a_hard_off_may_have_obeyed(fleet):
    host = cold(fleet, "never goes off", force_off=True)
    host.before["bmc off"] = lambda: host.power.troubles.add("BMC unreachable")
    assert fleet.roll_out() == {"n1": "failed"} and "may be off" in host.mark_reason


def test_a_hard_off_is_made_when_asked_for_and_only_after_the_wait(fleet):
    host, began = cold(fleet, "never goes off", force_off=True, shutdown_timeout=500), fleet.clock.time()
    assert fleet.roll_out() == {"n1": "done"} and switched(host) == ["shutdown", "bmc off", "bmc on"]
    assert fleet.clock.time() - began >= 500 and "its power was cut" in str(fleet.screen)


def test_a_hard_off_needs_a_fresh_proof(fleet):
    host = cold(fleet, "never goes off", force_off=True)
    host.before["reconnect"] = lambda: host.power.troubles.add("another host's BMC")
    assert fleet.roll_out() == {"n1": "failed"} and switched(host) == ["shutdown"]


@pytest.mark.parametrize(("silence", "ending"), [(60, "done"), (600, "failed")])
def test_a_bmc_may_be_silent_for_a_while(fleet, silence, ending):
    host, until = cold(fleet, force_off=True), fleet.clock.time() + silence
    host.before["reconnect"] = lambda: host.power.troubles.add("BMC unreachable")
    host.before["bmc state"] = lambda: fleet.clock.time() > until and host.power.troubles.clear()
    assert fleet.roll_out() == {"n1": ending} and "bmc off" not in host.calls
    assert ending == "done" or "may be off, but the BMC at bmc-n1 gives no answer" in host.mark_reason


def test_a_host_that_comes_back_passes_although_its_bmc_has_fallen_silent(fleet):
    host = cold(fleet)
    host.before["reboot"] = lambda: host.power.troubles.add("BMC unreachable")
    assert fleet.roll_out() == {"n1": "done"}


def test_a_need_that_only_the_burn_shows_is_still_checked_before_the_drain(fleet):
    host = cold(fleet, "BMC refuses the login")
    description, host.card["description"] = host.card["description"], None
    host.before["burn"] = lambda: host.card.update(description=description)
    assert fleet.roll_out() == {"n1": "failed"} and "burn" in host.calls and "drained" not in host.calls
    host.power.troubles.clear()
    assert fleet.roll_out() == {"n1": "done"}


def test_a_bad_login_counts_as_a_failure_and_the_report_has_the_last_look(fleet):
    host, later = cold(fleet, "BMC refuses the login"), cold(fleet)
    host.before["bmc systems"] = lambda: host.store(NEW)
    assert fleet.roll_out() == {"n1": "failed", "n2": "not-begun"} and not later.calls
    report = fleet.report()
    assert "n1" in report["offenders"] and report["hosts"]["n1"]["facts"]["adapters"][0]["firmware"]["stored"] == NEW


def test_a_refused_login_is_not_repeated(fleet):
    host = cold(fleet)
    host.before["reconnect"] = lambda: host.power.troubles.add("BMC refuses the login")
    fleet.roll_out()
    assert host.calls[host.calls.index("shutdown") :].count("bmc state") == 1 and "refuses" in host.mark_reason


def test_a_request_that_the_bmc_drops_is_repeated(fleet):
    host = cold(fleet, "stays off")
    host.before["bmc on"] = lambda: host.calls.count("bmc on") == 2 and host.power.troubles.clear()
    assert fleet.roll_out() == {"n1": "done"} and switched(host) == ["shutdown", "bmc on", "bmc on"]


def test_no_host_is_shut_down_without_the_proof(fleet):
    host, fleet.left_out = cold(fleet), {"check_bmc"}
    assert fleet.roll_out() == {"n1": "failed"} and not switched(host)


@pytest.mark.parametrize("scheduler", ["slurm", "none"])
@pytest.mark.parametrize("stateless", [False, True])
def test_a_host_that_a_dead_run_left_off_is_explained_and_stops_the_next(fleet, stateless, scheduler):
    def die():
        raise Killed

    host, later = cold(fleet, stateless=stateless), cold(fleet)
    host.before["bmc on"] = die
    with pytest.raises(Killed):
        fleet.roll_out(fabric_scheduler=scheduler)
    fleet.clock.sleep(86400)
    host.before = {}
    fleet.roll_out(fabric_scheduler=scheduler)
    entry = fleet.report()["hosts"]["n1"]
    assert entry["status"] == "unreachable" and "may be off" in entry["findings"][0]["message"]
    assert later.card["firmware"]["running"] == OLD and host.power.is_off
    host.power.turn_on("1")
    assert fleet.audit(fabric_scheduler=scheduler)["hosts"]["n1"]["status"] != "compliant"
    assert fleet.roll_out(fabric_scheduler=scheduler) == {"n1": "done", "n2": "done"}
    assert host.calls.count("shutdown") == 1 and not host.mark
    host.disconnect()
    assert "may be off" not in fleet.audit()["hosts"]["n1"]["findings"][0]["message"]
