"""Hosts that each go at their own pace: in a wave, in a window, and with few forks."""

import math

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout import gate, news
from ansible_collections.rdma.fabric.plugins.plugin_utils.traffic import sharing
from tests.unit.rollout.fake_host import NEW, OLD

HOUR = 3600
PATIENT = {"fabric_drain_timeout": "9d"}
PROVEN = {"fabric_stage_unproven": True}


def with_jobs(fleet, *hours, **options):
    """Return the hosts, and a log of each one's drain, activation and return, with the hour."""
    start, log = fleet.clock.time(), []
    hosts = [fleet.add(**options) for _ in hours]
    for host, length in zip(hosts, hours, strict=True):
        host.busy_until = start + length * HOUR
        for call in ("drained", "hca_reset", "resumed"):
            entry = (call, host.name)
            host.before[call] = lambda entry=entry: log.append((*entry, round((fleet.clock.time() - start) / HOUR)))
    return hosts, log


def hours_of(log, call):
    return {name: hour for one, name, hour in log if one == call}


def most_at_once(log):
    steps = [{"drained": 1, "resumed": -1}.get(call, 0) for call, _name, _hour in log]
    return max(sum(steps[:end]) for end in range(len(steps)))


@pytest.mark.parametrize("forks", [1, 2, 50])
def test_each_node_of_a_wave_returns_when_its_own_jobs_have_ended(fleet, forks):
    fleet.forks, hours = forks, {"n1": 0, "n2": 30, "n3": 2, "n4": 48, "n5": 0, "n6": 7}
    _hosts, log = with_jobs(fleet, *hours.values())
    assert set(fleet.roll_out({"fabric_serial": [1, 5]}, **PATIENT).values()) == {"done"}
    assert hours_of(log, "hca_reset") == hours_of(log, "resumed") == hours
    assert set(hours_of(log, "drained").values()) == {0}


def test_the_window_drains_the_next_node_as_soon_as_one_returns(fleet):
    _hosts, log = with_jobs(fleet, 9, 0, 4, 1, 6)
    assert set(fleet.roll_out({"fabric_window": 2}, **PATIENT).values()) == {"done"}
    assert hours_of(log, "drained") == {"n2": 0, "n4": 0, "n3": 0, "n5": 1, "n1": 4}
    assert hours_of(log, "resumed") == {"n2": 0, "n4": 1, "n3": 4, "n5": 6, "n1": 9}
    assert any(line.startswith("[window, 2/5 hosts done, about") for line, _tone in fleet.screen)
    assert [host.get("window") for host in fleet.report()["hosts"].values()] == [2, None, 2, 2, 2]


def test_the_window_goes_by_the_jobs_that_run_now(fleet):
    (_canary, first, second, third), log = with_jobs(fleet, 0, 1, 2, 3)
    first.before["look up"] = lambda: setattr(second, "busy_until", third.busy_until + HOUR)
    fleet.roll_out({"fabric_window": 1}, **PATIENT)
    assert list(hours_of(log, "drained")) == ["n1", "n2", "n4", "n3"]


@pytest.mark.parametrize("policy", [PATIENT, {"fabric_on_busy": "keep-draining"}])
def test_the_window_passes_over_a_node_that_got_a_long_job_during_the_canarys_outage(fleet, policy):
    (canary, first, _second), log = with_jobs(fleet, 0, 1, 2)
    canary.before["hca_reset"] = lambda: setattr(first, "busy_until", first.busy_until + 40 * HOUR)
    fleet.roll_out({"fabric_window": 1}, **policy)
    assert list(hours_of(log, "drained"))[:2] == ["n1", "n3"]


def test_a_host_that_is_back_does_not_fail_for_want_of_the_others_jobs(fleet):
    def refuse():
        if "resumed" in host.calls:
            raise FabricError("the scheduler does not answer")

    host = fleet.add()
    host.before["look up"] = refuse
    assert fleet.roll_out({"fabric_window": 1}) == {"n1": "done"} and host.calls.count("resumed") == 1


@pytest.mark.parametrize("limit", [{"fabric_max_out_of_service": 2}, {"fabric_group_limits": {"rack": 2}}])
@pytest.mark.parametrize("in_role", [False, True])
def test_a_host_that_a_limit_holds_back_gets_its_turn_in_the_same_run(fleet, limit, in_role):
    fleet.in_role = in_role
    _hosts, log = with_jobs(fleet, *[0] * 6, groups=["rack"])
    assert set(fleet.roll_out({"fabric_window": 5, **limit}).values()) == {"done"}
    assert most_at_once(log) == 2


def test_a_batch_in_lockstep_watches_its_nodes_in_the_step_itself(fleet):
    fleet.in_role = True
    with_jobs(fleet, 0.002, 0.001, 1)
    assert fleet.roll_out(PROVEN, fabric_drain_timeout=10) == {"n1": "done", "n2": "done", "n3": "deferred"}


@pytest.mark.parametrize(
    ("settings", "draining"), [({"fabric_window": 2}, "deferred"), ({"fabric_serial": [1, 2]}, "done")]
)
def test_a_failure_spares_the_draining_nodes_of_a_window_and_a_wave_is_finished(fleet, settings, draining):
    (_canary, broken, busy, last), _log = with_jobs(fleet, 0, 1, 2, 3)
    broken.before["hca_reset"] = lambda: broken.set_port("down")
    outcomes = fleet.roll_out(settings, fabric_settle_time=0, **PATIENT)
    assert outcomes == {"n1": "done", "n2": "failed", "n3": draining, "n4": "not-begun"}
    assert (busy.mark, busy.card["firmware"]["running"], last.calls) == (None, NEW if draining == "done" else OLD, [])


def test_the_window_begins_no_host_after_the_deadline(fleet):
    with_jobs(fleet, 0, 3, 4)
    outcomes = fleet.roll_out({"fabric_window": 1, "fabric_deadline": "2h"}, **PATIENT)
    assert outcomes == {"n1": "done", "n2": "done", "n3": "not-begun"}


def test_a_node_that_somebody_resumes_during_its_drain_is_not_drained_again(fleet):
    (watcher, resumed), _log = with_jobs(fleet, 1, 2)
    watcher.before["look up"] = lambda: setattr(resumed, "mark", None)
    assert fleet.roll_out({"fabric_serial": 2}, **PATIENT) == {"n1": "done", "n2": "deferred"}
    assert "somebody returned it" in fleet.outcome("n2")["reason"] and resumed.calls.count("drained") == 1


@pytest.mark.parametrize(("silence", "outcome"), [(120, "done"), (900, "failed")])
def test_a_drain_outlasts_a_short_silence_of_the_scheduler(fleet, silence, outcome):
    fleet.in_role, start = True, fleet.clock.time()
    (host,), _log = with_jobs(fleet, 0.01)

    def restarting():
        if host.mark and fleet.clock.time() < start + silence:
            raise FabricError("the scheduler does not answer")

    host.before["look up"] = restarting
    assert fleet.roll_out() == {"n1": outcome}


def watch_traffic(fleet):
    """Fail if a host is in two pairs at once, or is activated while in one. Return the pairs."""
    pairs, link_error = [], fleet._link_error

    def checked(link):
        client, server = pair = link["client"]["host"], link["server"]["host"]
        reserved = fleet.run.store.reservations.read()
        assert reserved[client] == reserved[server]
        assert not any(
            fleet.run.store.progress.get(name).is_restarting for name in pair if fleet.run.store.progress.get(name)
        )
        pairs.append(set(pair))
        return link_error(link)

    for host in fleet.hosts.values():
        host.link_error = checked
        host.before["reboot"] = lambda host=host: (
            sharing.is_reserved(fleet.run.store, host.name) and pytest.fail("in a pair")
        )
    return pairs


@pytest.mark.parametrize("forks", [1, 50])
@pytest.mark.parametrize("hours", [(0, 0), (0, 1), (0,) * 7, (0, 0, 2, 1, 2)])
def test_each_host_proves_its_traffic_with_whoever_is_free(fleet, forks, hours):
    fleet.forks = forks
    with_jobs(fleet, *hours)
    pairs = watch_traffic(fleet)
    outcomes = fleet.roll_out({"fabric_serial": "100%"}, fabric_traffic=True, fabric_activate="reboot", **PATIENT)
    assert set(outcomes.values()) == {"done"} and len(pairs) == 2 * len(hours)  # one pair for each, with two tools


def test_in_a_window_only_the_host_that_carries_no_traffic_is_held(fleet):
    hosts, _log = with_jobs(fleet, *[0] * 6)
    hosts[2].before["hca_reset"] = lambda: setattr(hosts[2], "carries_traffic", False)
    watch_traffic(fleet)
    outcomes = fleet.roll_out({"fabric_window": 3, "fabric_max_failures": 1}, fabric_traffic=True)
    assert [name for name, state in outcomes.items() if state != "done"] == ["n3"] and hosts[2].mark == "held"


def test_an_empty_node_waits_for_the_end_of_a_test_in_which_it_is_the_partner(fleet, monkeypatch):
    fleet.in_role, answers = True, [True, True, False]
    host = fleet.add()
    monkeypatch.setattr(sharing, "is_reserved", lambda _store, _host: answers.pop(0))
    host.before["hca_reset"] = lambda: answers and pytest.fail("it was reset in a pair")
    assert fleet.roll_out() == {"n1": "done"}


def test_a_failure_counts_while_its_host_is_still_being_held(fleet):
    (_idle, broken, _other), _log = with_jobs(fleet, 0, 0, 1)
    broken.before["hca_reset"] = lambda: broken.set_port("down")
    reasons = []
    broken.before["held"] = lambda: reasons.append(gate.called_off(fleet.run, "n3"))
    fleet.roll_out({"fabric_window": 2}, fabric_settle_time=0, **PATIENT)
    assert reasons == ["n2 failed, and fabric_max_failures allows 0"]


def test_a_drain_that_is_called_off_is_lifted_only_after_a_look_that_is_under_way(fleet, monkeypatch):
    (_idle, broken, draining), _log = with_jobs(fleet, 0, 0, 1)
    broken.before["hca_reset"] = lambda: broken.set_port("down")
    broken.before["held"] = lambda: fleet.run.store.looks_due.write({draining.siblings[0]: math.inf})
    marks = []

    def end_the_look(seconds):
        if 0 < seconds < 1:
            marks.append(draining.mark)
            fleet.run.store.looks_due.write({})

    monkeypatch.setattr(fleet.clock, "sleep", end_the_look)
    monkeypatch.setattr(fleet, "_next_end", lambda: math.inf)
    fleet.roll_out({"fabric_window": 2}, fabric_settle_time=0, **PATIENT)
    assert marks == ["ours"] and draining.mark is None


def test_a_role_counts_its_batches_and_promises_no_time(fleet):
    fleet.in_role = True
    fleet.add()
    fleet.roll_out()
    gate.open_batch(fleet.run, fleet.clock.time(), print)
    assert news.lines(fleet.run.store, "n2", "staging", 0) == [("[batch 2, 1 hosts done] n2: staging", "")]


@pytest.mark.parametrize(("activate", "moves_apart"), [("auto", True), ("never", False)])
def test_hosts_move_apart_only_if_one_leaves_service(fleet, activate, moves_apart):
    fleet.add()
    fleet.begin(fabric_activate=activate)
    assert fleet.run.store.info.read().moves_hosts_apart is moves_apart
