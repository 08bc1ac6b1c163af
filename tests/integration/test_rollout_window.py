"""Hosts that move by themselves, through Ansible's strategies. The decisions are in tests/unit/rollout."""

import json

import jsonschema
import pytest

from tests.integration import installation
from tests.integration.clusters import NEW, OLD, burnt, cluster, node, outcomes, outdated, running
from tests.integration.test_rollout import COMPLIANCE, SCHEMA
from tests.integration.test_rollout_limits import scheduled, tasks
from tests.services.slurm import slurm_cluster
from tests.sim import Host, wire

pytestmark = pytest.mark.slow


def await_line(run, host, news):
    host.wait_for(lambda _host: f"] {host.name}: {news}\n" in run.output or not run.running, timeout=900)
    assert run.running, run.output


def most_drained(slurm):
    steps = [1 if entry["state"] == "DRAIN" else -1 for entry in slurm.changes()]
    return max(sum(steps[: end + 1]) for end in range(len(steps)))


@pytest.mark.oldest
def test_with_one_fork_an_empty_node_passes_a_busy_one_and_runs_the_sites_tasks(tmp_path):
    def noting(word):
        return {"ansible.builtin.raw": f"echo {word} >>/root/hooks"}

    policy = {
        "fabric_before_tasks": tasks(tmp_path, "before.yml", noting("before"), {"pause": {"seconds": 1}}),
        "fabric_after_tasks": tasks(tmp_path, "after.yml", noting("after")),
    }
    slurm, fleet = scheduled(tmp_path, node("long"), node("short"), fabric_serial=2, **policy)
    slurm.submit("long")
    slurm.submit("short")
    with fleet:
        run = fleet.start("rdma.fabric.compliance", "--forks", "1", environment=installation.linked(tmp_path / "site"))
        await_line(run, fleet["short"], "draining")
        slurm.end_jobs("short")
        await_line(run, fleet["short"], "done")
        assert slurm.state("short") == {"IDLE"} and "DRAIN" in slurm.state("long") and not fleet["long"].resets
        slurm.end_jobs("long")
        result = run.wait(900)
        assert result.status == 0 and outcomes(result) == {"long": "done", "short": "done"}, result.output
        assert [host.read("/root/hooks").split() for host in fleet] == [["before", "after"]] * 2


@pytest.mark.oldest
def test_with_forks_to_spare_a_host_that_a_limit_holds_back_gets_its_turn(tmp_path):
    policy = {"fabric_window": 2, "fabric_max_out_of_service": 1}
    slurm, fleet = scheduled(tmp_path, node("canary"), node("a"), node("b"), **policy)
    with fleet:
        result = fleet.play(COMPLIANCE, timeout=900)
        assert result.status == 0 and result.report["waves"] == [["canary"], ["a", "b"]], result.output
        assert set(outcomes(result).values()) == {"done"} and most_drained(slurm) == 1
        assert "strategy" not in result.output


@pytest.mark.longest
def test_a_window_tests_traffic_and_begins_no_host_after_a_failure(tmp_path):
    fabric, names = wire.Wire(), ["canary", "good", "bad", "last"]
    hosts = [fabric.plug(Host(name, [outdated(ports=1)]), fault="crash" if name == "bad" else None) for name in names]
    slurm, fleet = scheduled(tmp_path, *hosts, fabric_window=1, fabric_traffic=True)
    with fleet:
        result = fleet.play(COMPLIANCE, "--forks", "2", timeout=1800)
        assert outcomes(result) == {"canary": "done", "good": "done", "bad": "failed", "last": "not-begun"}, (
            result.output
        )
        assert [name for name in names if slurm.reason(name)] == ["bad"] and not fleet["last"].changes()
        assert result.status == 2 and all(map(wire.is_quiet, fleet))


@pytest.mark.oldest
def test_in_a_role_the_hosts_that_a_limit_holds_back_take_turns(tmp_path):
    play = {"hosts": "all", "gather_facts": False, "roles": ["rdma.fabric.rollout"]}
    slurm, fleet = scheduled(tmp_path, *map(node, "abc"), fabric_window=1)
    with fleet:
        result = fleet.play([play], "--forks", "2", timeout=1800)
        assert result.status == 0 and set(outcomes(result).values()) == {"done"}, result.output
        assert most_drained(slurm) == 1


@pytest.mark.longest
def test_a_campaign_under_real_slurm_cuts_no_job_short(tmp_path):
    names = ["last", "second", "first", "idle"]
    with slurm_cluster(names) as slurm:
        policy = {"fabric_scheduler": "slurm", "fabric_scheduler_command": slurm.command, "fabric_window": 1}
        policy["fabric_settle_time"] = 120  # Slurm pings a node that it takes back
        hosts = [node(name, processes=["slurmd"]) for name in names]
        jobs = {name: slurm.submit(name, 3600, [f"--time={9 - place}:00:00"]) for place, name in enumerate(names[:3])}

        def drained():
            return [name for name in names if "DRAIN" in slurm.state(name)]

        with cluster(tmp_path, *hosts, fabric_on_busy="keep-draining", **policy) as fleet:
            result = fleet.play(COMPLIANCE, timeout=900)
            assert result.status == 0 and drained() == ["first"], result.output
            assert [(burnt(host), running(host)) for host in fleet] == [([NEW], [OLD])] * 3 + [([NEW], [NEW])]
            assert "Finished: 1 of 4 hosts." in result.output and "Draining: 1 (first). By the jobs'" in result.output
            jsonschema.validate(result.report, json.loads(SCHEMA.read_text()))

            slurm.scontrol("requeuehold", jobs.pop("first"))
            slurm.wait_until(lambda: slurm.state("first") == {"IDLE", "DRAIN"}, "the node is empty")
            result = fleet.play(COMPLIANCE, timeout=900)
            assert result.status == 0 and drained() == ["second"] and running(fleet["first"]) == [NEW], result.output

            result = fleet.play("playbooks/release.yml", timeout=900)
            assert result.status == 0 and not drained(), result.output
            assert [slurm.job_state(job) for job in jobs.values()] == ["RUNNING"] * 2 and not fleet["second"].resets
            jsonschema.validate(result.report, json.loads(SCHEMA.read_text()))


@pytest.mark.oldest
def test_a_sites_run_once_is_taken_once_for_each_wave_and_a_waiting_host_has_its_turn(tmp_path):
    log = tmp_path / "waves"
    once = {"ansible.builtin.shell": f"echo {{{{ inventory_hostname }}}} >>{log}", "delegate_to": "localhost"}
    before = tasks(tmp_path, "before.yml", {**once, "run_once": True}, {"ansible.builtin.add_host": {"name": "new"}})
    slurm, fleet = scheduled(tmp_path, *map(node, "abc"), fabric_window=2, fabric_serial=3, fabric_before_tasks=before)
    with fleet:
        result = fleet.play(COMPLIANCE, "--forks", "2", timeout=900)
        assert result.status == 0 and set(outcomes(result).values()) == {"done"}, result.output
        assert log.read_text().split() == ["a", "c"] and most_drained(slurm) == 2
        assert "uses run_once" in " ".join(result.output.split()) and "strategy" not in result.output


def test_a_sites_play_is_refused_the_strategy_of_the_playbooks(tmp_path):
    play = {"hosts": "all", "gather_facts": False, "strategy": "rdma.fabric.rollout", "roles": ["rdma.fabric.rollout"]}
    with cluster(tmp_path, node("a")) as fleet:
        result = fleet.play([play])
        assert result.status and "`strategy: linear`" in " ".join(result.output.split()), result.output
        assert not fleet["a"].changes()
