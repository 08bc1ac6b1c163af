"""Whole rollouts on simulated hosts, through compliance.yml: from the plan to the second run."""

import json
from pathlib import Path

import jsonschema
import pytest

from tests.integration.clusters import BOARDS, NEW, OLD, burnt, cluster, journal, node, outcomes, outdated, running
from tests.sim import Bond, Card, Host, Vlan, scenarios, uses
from tests.sim.schedulers import Slurm

COMPLIANCE = "playbooks/compliance.yml"
SCHEMA = Path(__file__).resolve().parents[2] / "docs/report.schema.json"


def assert_changes_nothing(fleet, playbook=COMPLIANCE):
    for host in fleet:
        host.clear_calls()
    result = fleet.play(playbook, timeout=900)
    assert result.status == 0, result.output
    assert [host.name for host in fleet if host.changes()] == []
    assert "changed=0" in result.output and "changed: [" not in result.output and result.report["waves"] == []


@pytest.mark.oldest
@pytest.mark.slow
def test_a_canary_goes_first_and_only_hosts_with_work_are_visited(tmp_path):
    with cluster(tmp_path, scenarios.healthy(), node("reset"), node("reboot", "connectx3")) as fleet:
        result = fleet.play(COMPLIANCE)
        assert result.status == 0, result.output
        assert result.report["waves"] == [["reset"], ["reboot"]]
        assert outcomes(result) == {"healthy": None, "reset": "done", "reboot": "done"}
        assert (running(fleet["reset"]), fleet["reset"].boots, len(fleet["reset"].resets)) == ([NEW], 0, 1)
        assert (running(fleet["reboot"]), fleet["reboot"].boots) == ([BOARDS["connectx3"][3]], 1)
        assert len(fleet["healthy"].calls("dmesg")) == 1 and not fleet["healthy"].changes()
        assert "[wave 1/2, 0/2 hosts done, time left unknown] reset: staging" in result.output
        assert "[wave 2/2, 1/2 hosts done, about " in result.output
        done = [(step["action"], step["to"]) for step in result.report["hosts"]["reset"]["changes"]]
        assert done == [("firmware", NEW), ("activate", None)]
        jsonschema.validate(result.report, json.loads(SCHEMA.read_text()))
        assert_changes_nothing(fleet)


def _mixed_hosts():
    over_the_card = {"links": [Bond("bond0", ["ens1f0", "ens1f1"]), Vlan("bond0.7", ["bond0"])], "ssh_via": "bond0.7"}
    yield from (node(f"eth{number}") for number in range(6))
    yield from (node(f"lx{number}", "connectx4lx", mft=True) for number in range(3))
    yield from (node(f"old{number}", "connectx3") for number in range(2))
    yield from (Host(f"ib{number}", [outdated("connectx6dx", link_layer="infiniband")]) for number in range(2))
    yield from (node(f"diskless{number}", stateless=True) for number in range(2))
    yield from (scenarios.healthy(f"fine{number}") for number in range(3))
    yield node("mixed", "connectx5", "connectx6dx", "connectx3")
    yield node("bonded", **over_the_card)
    yield uses.using(node("client", addresses={"ens1f0": "10.1.0.5/24"}), uses.nfs_client("10.1.0.9"))
    yield Host("pending", [outdated(stored=NEW)])
    yield node("sudo", user="ops")
    yield Host("plain")


@pytest.mark.slow
@pytest.mark.longest
def test_a_mixed_cluster_converges_in_one_run(tmp_path):
    hosts = [host.but(processes=[*host.processes, "slurmd"]) for host in _mixed_hosts()]
    slurm = Slurm(tmp_path / "slurm", [host.name for host in hosts])
    policy = {
        "fabric_scheduler": "slurm",
        "fabric_scheduler_command": slurm.command,
        "fabric_nvconfig": [{"family": "connectx4lx", "settings": {"NUM_OF_VFS": 16}}],
        "ansible_become": True,
    }
    with cluster(tmp_path, *hosts, **policy) as fleet:
        result = fleet.play(COMPLIANCE, timeout=1800)
        assert result.status == 0, result.output
        assert len(hosts) == 24 and result.report["totals"] | {"compliant": 0, "not_applicable": 0} == dict.fromkeys(
            result.report["totals"], 0
        )
        for host in (host for host in fleet if not host.name.startswith("fine")):
            assert running(host) == [BOARDS[card.family][3] for card in host.cards], host
            assert len(burnt(host)) == (0 if host.name == "pending" else len(host.cards)), host
            assert not host.state.disruptions and slurm.state(host.name) == {"IDLE"}, host
        assert {host.name: host.boots for host in fleet if host.boots} == dict.fromkeys(
            ["old0", "old1", "mixed", "bonded", "client"], 1
        )
        assert fleet["lx2"].cards[0].nvconfig["NUM_OF_VFS"] == 16 and len(fleet["lx2"].resets) == 1
        assert not journal(fleet["diskless0"]) and (fleet.path / "fabric-state/diskless0/journal.jsonl").exists()
        assert [len(wave) for wave in result.report["waves"][:3]] == [1, 1, 1]
        assert_changes_nothing(fleet)


@pytest.mark.slow
def test_an_image_that_nothing_runs_stays_on_its_canary(tmp_path):
    with cluster(tmp_path, node("a"), node("b"), fabric_activate="never") as fleet:
        result = fleet.play(COMPLIANCE)
        assert [burnt(host) for host in fleet] == [[NEW], []] and running(fleet["a"]) == [OLD]
        assert "fabric_stage_unproven" in result.report["hosts"]["b"]["plan"][0]["blocked"]
        assert result.report["hosts"]["a"]["pending"][0]["activation"] == "reset"
        fleet.play(COMPLIANCE, extra_vars={"fabric_stage_unproven": True})
        assert [burnt(host) for host in fleet] == [[NEW], [NEW]]
        assert not any(host.resets or host.boots for host in fleet)


@pytest.mark.slow
def test_a_reviewed_plan_refuses_a_host_that_has_changed(tmp_path):
    current = Host("changes", [Card("connectx5", NEW, psid=BOARDS["connectx5"][0])])
    with cluster(tmp_path, node("same"), current, fabric_activate="never") as fleet:
        preview = fleet.play(COMPLIANCE, "--check")
        assert {name: len(host["plan"]) for name, host in preview.report["hosts"].items()} == {"same": 1, "changes": 0}
        with fleet["changes"].edit() as host:
            host.cards[0].firmware = host.cards[0].stored = OLD
        reviewed = {"fabric_plan": "fabric-report/report.json", "fabric_stage_unproven": True}
        result = fleet.play(COMPLIANCE, extra_vars=reviewed)
        assert burnt(fleet["same"]) == [NEW] and not fleet["changes"].changes()
        assert "has changed since fabric_plan" in result.report["hosts"]["changes"]["plan"][0]["blocked"]


@pytest.mark.slow
def test_a_rollback_returns_to_the_backup_once(tmp_path):
    with cluster(tmp_path, node("disk"), node("diskless", stateless=True), fabric_serial=2) as fleet:
        assert fleet.play(COMPLIANCE).status == 0
        result = fleet.play("playbooks/rollback.yml")
        assert result.status == 0, result.output
        assert [(running(host), burnt(host)) for host in fleet] == [([OLD], [NEW, OLD])] * 2
        assert_changes_nothing(fleet, "playbooks/rollback.yml")


@pytest.mark.slow
def test_the_role_works_in_a_play_with_serial(tmp_path):
    play = {"hosts": "all", "gather_facts": False, "serial": 1, "roles": ["rdma.fabric.rollout"]}
    with cluster(tmp_path, node("a"), scenarios.healthy(), node("b")) as fleet:
        result = fleet.play([play])
        assert result.status == 0, result.output
        assert outcomes(result) == {"a": "done", "healthy": None, "b": "done"}
        assert running(fleet["a"]) == running(fleet["b"]) == [NEW]
