"""fabric_sriov through compliance.yml and through the role, on simulated hosts."""

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.resources.sriov.identity import guid_of_mac
from tests.integration.clusters import outcomes, reason
from tests.sim import Card, Fleet, Host, Vf, scenarios, spelling

PF = "0000:3b:00.0"
MAC = "02:00:00:00:01:00"
SRIOV_OFF = {"SRIOV_EN": False, "NUM_OF_VFS": 0}
AT_ONCE = {"fabric_serial": ["100%"], "fabric_settle_time": 0, "fabric_fail_on": "never"}


def vfs(node):
    node.settle()
    return node.cards[0].pfs[0].vfs


def findings(result, name, *rules):
    return [found for found in result.report["hosts"][name]["findings"] if found["rule"] in rules]


def steps(result, name):
    return [(step["action"], step["activation"], step["blocked"]) for step in result.report["hosts"][name]["plan"]]


def comply(fleet, *arguments):
    for node in fleet:
        node.clear_calls()
    result = fleet.play("playbooks/compliance.yml", *arguments)
    assert result.status == 0, result.output
    return result


def runs_its_identity(vf):
    identity = vf.node_guid or (vf.mac and guid_of_mac(vf.mac))
    return bool(identity) and spelling.octets(vf.probed_guid, 8) == identity


@pytest.mark.slow
def test_incident_4_is_cured_on_ethernet_and_on_infiniband(tmp_path):
    ethernet = scenarios.incident4_hypervisor("ethernet")
    infiniband = ethernet.but(name="infiniband", cards=[ethernet.cards[0].but(link_layer="infiniband")])
    policy = {"fabric_sriov": [{"device": "0000:af:00.0", "vfs": 2, "identity": "auto"}], **AT_ONCE}
    with Fleet(tmp_path, ethernet, infiniband, variables=policy) as fleet:
        result = comply(fleet)
        for node in fleet:
            lent, idle = vfs(node)
            assert runs_its_identity(idle) and (lent.holder, lent.mac, lent.node_guid) == ("guest", None, None)
            (breach,) = findings(result, node.name, "sriov-policy")
            assert "VF 0 (0000:af:00.2) is in use by a guest" in breach["remedy"]
            with node.edit() as host:  # the guest ends, and libvirt gives its VF back
                host.cards[0].pfs[0].vfs[0].holder, host.cards[0].pfs[0].vfs[0].driver = None, "auto"
        assert [found["device"] for found in findings(result, "ethernet", "zero-node-guid")] == ["0000:af:00.2"]

        result = comply(fleet)
        cured = {}
        for node in fleet:
            assert findings(result, node.name, "sriov-policy", "zero-node-guid", "lost-at-reboot") == []
            assert all(map(runs_its_identity, vfs(node))) and node.state.disruptions == [] and node.burns == []
            cured[node.name] = [(vf.probed_guid, vf.port_guid, vf.state) for vf in vfs(node)]
            node.reboot()
        assert all(port_guid and state == "auto" for _guid, port_guid, state in cured["infiniband"])
        assert len({guid for own in cured.values() for guid, _port, _state in own}) == 4

        result = comply(fleet)
        for node in fleet:
            assert [(vf.probed_guid, vf.port_guid, vf.state) for vf in vfs(node)] == cured[node.name]
            assert steps(result, node.name) == [] and node.changes() == []


@pytest.mark.slow
def test_vfs_follow_their_settings_in_one_run(tmp_path):
    policy = {"fabric_sriov": [{"device": PF, "vfs": 2, "identity": "auto"}], "fabric_activate": "auto", **AT_ONCE}
    hosts = [
        Host("by-reset", [Card(nvconfig=SRIOV_OFF)]),
        Host("by-reboot", [Card(nvconfig={"NUM_OF_VFS": 1}, vfs=1, link_layer="infiniband")], ssh_via="ibs1f0"),
        Host("growing", [Card(nvconfig={"NUM_OF_VFS": 1}, vfs=[Vf(mac=MAC)])]),
        Host("stateless", [Card(nvconfig=SRIOV_OFF)], stateless=True),
        Host("bios", [Card(nvconfig=SRIOV_OFF)], sriov_in_bios=False),
    ]
    with Fleet(tmp_path, *hosts, variables=policy | {"fabric_state_dir": str(tmp_path / "state")}) as fleet:
        result = fleet.play("playbooks/compliance.yml")
        assert outcomes(result) == {**dict.fromkeys(fleet.nodes, "done"), "bios": "failed"}
        assert result.status == 2 and "BIOS:" in reason(result, "bios")
        for name, restarts in (("by-reset", (1, 0)), ("by-reboot", (0, 1)), ("growing", (1, 0)), ("stateless", (1, 0))):
            node = fleet[name]
            assert list(map(runs_its_identity, vfs(node))) == [True, True]
            assert (len(node.resets), node.boots) == restarts
            assert findings(result, name, "sriov-policy") == []
            assert node.path("/etc/rdma-fabric/restore-vfs").exists() == (name != "stateless")
        assert vfs(fleet["growing"])[0].mac == MAC
        assert "image" in findings(result, "stateless", "lost-at-reboot")[0]["remedy"]


@pytest.mark.slow
def test_the_role_alone(tmp_path):
    policy = {"fabric_sriov": [{"device": PF, "vfs": 1, "identity": "auto"}], "fabric_activate": "auto"}
    hosts = [Host("igb", [Card("intel-igb", vfs=1)]), Host("off", [Card(nvconfig=SRIOV_OFF)])]
    play = [{"hosts": "all", "gather_facts": False, "roles": ["rdma.fabric.sriov"]}]
    with Fleet(tmp_path, *hosts, variables=policy) as fleet:
        twin = fleet.add(Host("twin", [Card()]))
        taken = fleet["off"].cards[0].pfs[0].ports[0].mac
        fleet.host_vars["twin"]["fabric_sriov"] = [{"device": PF, "vfs": 1, "identity": [taken]}]

        result = fleet.play(play, "--check", "--diff")
        assert result.status == 0 and "+restored at boot\n+VF 0 mac" in result.output, result.output
        assert [node.changes() for node in fleet] == [[], [], []]

        result = fleet.play(play)
        assert result.status == 0, result.output
        (vf,), off = vfs(fleet["igb"]), fleet["off"]
        assert vf.mac == vf.probed_mac
        assert (off.cards[0].next_nvconfig["NUM_OF_VFS"], off.resets, off.boots) == (1, [], 0)
        assert twin.changes() == [] and f"is already on off {PF}" in result.output
