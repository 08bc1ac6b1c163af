"""One audit of the five incidents, their repaired twins and healthy hosts of many shapes; then of their snapshots."""

import shutil

import pytest

from tests.sim import Bond, Card, Driver, Fault, Fleet, Host, Pf, Port, Vf, scenarios

ROLLOUT = {"fabric_firmware": [{"version": "auto"}]}
INCIDENT_RULES = {
    "incident1": {"firmware-driver-mismatch", "isert-disconnect-oops"},
    "incident2": {"nfs-rdma-el6-crash"},
    "incident3": {"iser-connectib-linux-4-6"},
    "incident4": {"zero-node-guid"},
    "incident4-guest": {"zero-node-guid", "rdma-cm-segfault"},
    "incident5": {"amd-iommu-page-fault"},
}


def current(**fields):
    return Card("connectx6dx", "22.47.2682", **fields)


HEALTHY = [
    scenarios.healthy("vendor-driver"),
    Host("uncabled", [current(ports=[Port(), Port(up=False)])], cpu="amd"),
    Host("passed-through", [current(pfs=[Pf(holder="guest"), Pf()]), current(pfs=[Pf(holder="guest")] * 2)]),
    Host("bonded", [current()], links=[Bond("bond0", ["ens1f0", "ens1f1"])], soft_roce={"rxe0": "eno1"}),
    Host(
        "virtualising",
        [
            current(vfs=[Vf(), Vf(holder="guest", mac="02:00:00:00:00:07")]),
            current(pfs=[Pf(eswitch="switchdev", vfs=2), Pf()]),
        ],
    ),
    Host(
        "mixed",
        [
            current(link_layer="infiniband", address="0004:01:00.0", socket_direct="0004:81:00.0"),
            Card("connectx3", "2.42.5000", link_layer="infiniband"),
            Card("intel-e810"),
        ],
        faults=[Fault("ibv_devinfo", "crash")],
    ),
]
TROUBLED = [
    Host("rootless", [Card("connectx3", "2.42.5000")] * 2, user="ops"),
    Host("stale-driver", [current()], driver=Driver("doca", "25.10-2.4.1", loaded="inbox")),
    Host("broken-cards", [current(recovery=True), current(driver=None)]),
    Host("bare"),
]


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    hosts = [*scenarios.incidents(), *scenarios.incidents(repaired=True), *HEALTHY, *TROUBLED]
    with Fleet(tmp_path_factory.mktemp("audit"), *hosts, variables=ROLLOUT) as fleet:
        yield fleet


@pytest.fixture(scope="module")
def audit(fleet):
    result = fleet.play("playbooks/compliance.yml", "--check")
    assert result.report, result.output
    return result


def findings(audit, host, rule=None):
    return [found for found in audit.report["hosts"][host]["findings"] if rule in (None, found["rule"])]


def brief(audit, host, rule):
    return [(found["device"], found["severity"], found["cure"]) for found in findings(audit, host, rule)]


def plan(audit, host):
    return audit.report["hosts"][host]["plan"]


@pytest.mark.parametrize("name", INCIDENT_RULES)
def test_an_incident_gets_its_findings_and_its_twin_does_not(audit, name):
    raised, of_twin = ({found["rule"] for found in findings(audit, host)} for host in (name, f"{name}-repaired"))
    assert INCIDENT_RULES[name] <= raised and not INCIDENT_RULES[name] & of_twin
    assert all(found["remedy"] and found["source"] for found in findings(audit, name))


def test_incident_1_is_not_promised_that_a_flash_cures_the_oops(audit):
    assert brief(audit, "incident1", "firmware-driver-mismatch") == [("0000:3b:00.0", "error", "firmware")]
    assert brief(audit, "incident1", "isert-disconnect-oops") == [(None, "error", "none-known")]
    assert "reset" not in {step["activation"] for step in plan(audit, "incident1")}


def test_incident_2_quotes_the_last_boot_and_does_not_blame_the_firmware(audit):
    (found,) = findings(audit, "incident2", "nfs-rdma-el6-crash")
    assert found["cure"] == "none-known" and found["evidence"][0].startswith("last boot:")
    assert plan(audit, "incident2") == []


def test_incident_3_is_laid_on_one_card_and_on_the_kernel(audit):
    assert brief(audit, "incident3", "iser-connectib-linux-4-6") == [("0000:81:00.0", "error", "kernel")]
    assert plan(audit, "incident3") == []


def test_incident_4_is_seen_from_both_sides_and_the_guest_does_not_flash(audit, fleet):
    on_hypervisor = [("0000:af:00.2", "warning", "vf-identity"), ("0000:af:00.3", "info", "vf-identity")]
    assert brief(audit, "incident4", "zero-node-guid") == on_hypervisor
    assert brief(audit, "incident4-guest", "zero-node-guid") == [("0000:00:06.0", "error", "vf-identity")]
    assert all(step["blocked"] for step in plan(audit, "incident4-guest"))
    assert not fleet["incident4-guest"].calls("mstflint")
    assert not findings(audit, "incident4-repaired", "duplicate-identity")


def test_incident_5_gets_the_iommu_mode_and_no_cure(audit):
    (found,) = findings(audit, "incident5", "amd-iommu-page-fault")
    assert found["cure"] == "none-known" and "translated" in found["message"] and "forcedac" in found["remedy"]


@pytest.mark.parametrize("name", [host.name for host in HEALTHY])
def test_a_healthy_host_gets_no_warning(audit, name):
    assert [found for found in findings(audit, name) if found["severity"] != "info"] == []
    assert audit.report["hosts"][name]["status"] == "compliant" and plan(audit, name) == []


@pytest.mark.parametrize(
    ("name", "status", "rules"),
    [
        ("rootless", "unknown", ["needs-root"]),
        ("stale-driver", "noncompliant", ["driver-not-loaded"]),
        ("broken-cards", "noncompliant", ["adapter-in-recovery", "adapter-without-driver"]),
        ("bare", "not_applicable", []),
    ],
)
def test_a_troubled_host_is_told_each_thing_once(audit, name, status, rules):
    assert [found["rule"] for found in findings(audit, name) if found["severity"] != "info"] == rules
    assert audit.report["hosts"][name]["status"] == status


def test_the_summary_is_last_and_worst_first(audit):
    summary = audit.output.partition("PLAY RECAP")[2].partition("\nrdma.fabric: ")[2]
    assert audit.status == 2 and summary.count("ansible_become") == 1
    assert summary.rindex("\nERROR ") < summary.index("\nWARNING ")
    assert "Report: " in summary.strip().splitlines()[-1]


def test_a_snapshot_gives_the_same_findings_with_no_connection(audit, fleet, tmp_path):
    names = [*INCIDENT_RULES, "virtualising", "rootless", "broken-cards"]
    recorded = fleet.play("playbooks/snapshot.yml", "--limit", ",".join(names))
    assert recorded.status == 0, recorded.output
    shutil.copytree(fleet.path / "snapshots", tmp_path / "snapshots")
    with Fleet(tmp_path, variables=ROLLOUT | {"fabric_snapshot": "snapshots/{{ inventory_hostname }}.json"}) as desk:
        desk.add(Host("gone", reachable=False))
        desk.host_vars = dict.fromkeys(names, desk.host_vars["gone"])
        replayed = desk.play("playbooks/audit.yml")

    def own(result, name):
        """Skew depends on the rest of the fleet."""
        return [found for found in findings(result, name) if found["rule"] != "firmware-skew"]

    assert {name: own(replayed, name) for name in names} == {name: own(audit, name) for name in names}
