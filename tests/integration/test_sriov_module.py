"""sriov_vfs on simulated hosts, and the files that it leaves to restore VFs."""

import errno

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.sriov.identity import derive, guid_of_mac
from tests.integration.clusters import journal
from tests.sim import Bond, Card, Fault, Fleet, Host, Pf, Vf, spelling

PF, SECOND = "0000:3b:00.0", "0000:3b:00.1"
SYSFS = f"/sys/bus/pci/devices/{PF}"
SCRIPT = "/etc/rdma-fabric/restore-vfs"
MACS = ["02:00:00:00:01:00", "02:00:00:00:01:01"]


@pytest.fixture
def make(tmp_path):
    with Fleet(tmp_path) as fleet:
        yield lambda *cards, **fields: fleet.add(Host(cards=list(cards), **fields))


def manage(node, check=False, **options):
    return node.module("sriov_vfs", {"device": PF, **options}, check=check, diff=True)


def succeed(node, **options):
    result = manage(node, **options)
    assert not result["failed"], result["msg"]
    return result


def vfs(node):
    node.settle()
    return node.cards[0].pfs[0].vfs


def automatic(node, count):
    pf = node.cards[0].pfs[0]
    permanent = spelling.octets(pf.guid, 8) if pf.ports[0].link_layer == "infiniband" else pf.ports[0].mac
    return [derive(permanent, index) for index in range(count)]


def running_guids(node):
    return [spelling.octets(vf.probed_guid, 8) for vf in vfs(node)]


def assert_running_with(node, macs):
    assert [vf.mac for vf in vfs(node)] == macs
    assert running_guids(node) == [guid_of_mac(mac) for mac in macs]


def assert_units_worked(node):
    assert node.state.journal and [entry for entry in node.state.journal if entry["status"] or entry["output"]] == []


@pytest.mark.oldest
def test_vfs_are_predicted_made_and_then_left_alone(make):
    node, options = make(Card()), {"vfs": 2, "identity": "auto", "vlan": [100, None], "trust": True}
    before = node.digest()
    predicted = succeed(node, check=True, **options)
    assert predicted["changed"] and node.digest() == before and node.changes() == []
    assert predicted["diff"][0]["after"]["vf 1 mac"] == automatic(node, 2)[1]

    made = succeed(node, **options)
    assert (made["diff"], made["msg"]) == (predicted["diff"], predicted["msg"])
    assert_running_with(node, automatic(node, 2))
    assert [(vf.vlan, vf.trust) for vf in vfs(node)] == [(100, True), (0, True)]
    assert not [line for line in node.changes() if "unbind" in line] and node.cards[0].pfs[0].autoprobe
    assert [(entry["action"], entry["device"], "failed" in entry) for entry in journal(node)] == [("sriov", PF, False)]

    node.clear_calls()
    before = node.digest()
    assert not succeed(node, **options)["changed"]
    assert node.digest() == before and node.changes() == []


def test_vfs_come_back_after_a_reboot_until_that_is_removed(make):
    node, options = make(Card(vfs=[Vf(mac=MACS[0]), Vf()])), {"vfs": 2, "identity": "auto", "vlan": 7}
    succeed(node, **options)
    node.reboot()
    assert_running_with(node, [MACS[0], automatic(node, 2)[1]])
    assert [vf.vlan for vf in vfs(node)] == [7, 7] and node.cards[0].pfs[0].autoprobe
    assert_units_worked(node)
    assert not succeed(node, **options)["changed"]

    assert succeed(node, persist=False)["changed"] and len(vfs(node)) == 2
    left = [path for path in node.digest() if path.startswith("/etc") and "rdma-fabric" in path]
    assert [path for path in left if not node.path(path).is_dir()] == []
    node.reboot()
    assert vfs(node) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "event",
    [
        f"echo {PF} >/sys/bus/pci/drivers/mlx5_core/unbind; echo {PF} >/sys/bus/pci/drivers/mlx5_core/bind",
        f"devlink dev reload pci/{PF}",
        f"mstfwreset -d {PF} -l 3 --sync 0 -y reset",
        f"mstfwreset -d {PF} -l 3 --sync 1 -y reset",
    ],
    ids=["rebind", "reload", "reset-by-tool", "reset-by-driver"],
)
def test_vfs_come_back_after_a_reload_or_reset(make, event):
    node = make(Card())
    succeed(node, vfs=1, identity="auto")
    assert node.run(event).returncode == 0
    assert_running_with(node, automatic(node, 1))
    assert_units_worked(node)


@pytest.mark.parametrize("iproute2", ["6.1.0", pytest.param("4.11.0", marks=pytest.mark.slow)])
def test_infiniband_vfs_get_both_guids_and_a_link(make, iproute2):
    node = make(Card(link_layer="infiniband", vfs=1), iproute2=iproute2)

    def assert_cured():
        assert [(vf.node_guid, vf.port_guid, vf.state) for vf in vfs(node)] == [(guid, guid, "auto")]
        assert running_guids(node) == [guid]

    (guid,) = automatic(node, 1)
    succeed(node, identity="auto")
    assert_cured()
    node.reboot()
    assert_cured()
    assert not succeed(node, identity="auto")["changed"]


def test_a_vf_in_use_is_neither_changed_nor_destroyed(make):
    node = make(Card(vfs=[Vf(holder="guest"), Vf(holder="container"), Vf(holder="process"), Vf()]))
    result = manage(node, vfs=2, persist=False)
    assert result["failed"] and not result["changed"] and node.changes() == []
    result = succeed(node, identity="auto", strict=False)
    assert [vf.mac for vf in vfs(node)] == [None, None, None, automatic(node, 4)[3]]
    for reason, words in zip(result["pfs"][0]["blocked"], ("vfio-pci", "namespace", "open in"), strict=True):
        assert words in reason
    assert node.run("sh", SCRIPT, PF).stdout.count("is in use") >= 2
    assert [vf.mac for vf in vfs(node)][:2] == [None, None]


def test_a_new_count_keeps_what_the_policy_does_not_name(make):
    node = make(Card(vfs=[Vf(mac=MACS[0], vlan=7, trust=True)]))
    succeed(node, vfs=2, persist=False)
    assert [(vf.mac, vf.vlan, vf.trust) for vf in vfs(node)] == [(MACS[0], 7, True), (None, 0, False)]


def test_a_count_that_fails_names_the_layer_and_puts_the_old_vfs_back(make):
    node = make(Card(vfs=[Vf(mac=MACS[0], vlan=7)]))
    node.inject(Fault("sysfs", "fail", match="sriov_numvfs", after=1, times=1, status=errno.ENOMEM))
    result = manage(node, vfs=8)
    assert result["failed"] and "BIOS:" in result["msg"] and "made again" in result["msg"]
    assert_running_with(node, MACS[:1])
    assert vfs(node)[0].vlan == 7 and node.cards[0].pfs[0].autoprobe and not node.path(SCRIPT).exists()
    assert journal(node)[-1]["failed"]


@pytest.mark.slow
def test_one_refused_setting_does_not_stop_the_rest(make):
    node = make(Card(), faults=[Fault("ip", "fail", match="set trust")])
    result = manage(node, vfs=2, identity=MACS, trust=True)
    assert result["failed"] and "Kernel: the driver refused trust on for VF 0" in result["msg"]
    assert_running_with(node, MACS)


def test_a_setting_that_does_not_take_is_a_failure(make):
    result = manage(make(Card(vfs=1), faults=[Fault("ip", "no-effect", match="set")]), vlan=5)
    assert result["failed"] and "still shows VF 0 vlan 0" in result["msg"]


def test_bad_orders_change_nothing(make):
    node = make(Card(pfs=[Pf(), Pf(vfs=[Vf(mac=MACS[0])])]))
    own = node.cards[0].pfs[1].ports[0].mac
    for options, words in [
        ({"vfs": 1, "identity": MACS[:1]}, f"on a VF of {SECOND}"),
        ({"vfs": 1, "identity": [own]}, f"on PF {SECOND}"),
        ({"device": "ens1f*", "vfs": 1, "identity": {"first": MACS[1]}}, "would be on"),
        ({"device": "eno9", "vfs": 1}, f"which has: {PF}, {SECOND}"),
    ]:
        result = manage(node, **options)
        assert result["failed"] and words in result["msg"]
    assert node.changes() == []


@pytest.mark.slow
def test_switchdev_takes_macs_and_a_bonded_pf_is_left_alone(make):
    card = Card(pfs=[Pf(eswitch="switchdev", vfs=2), Pf(eswitch="switchdev")])
    node = make(card)
    result = succeed(node, identity="auto", trust=True, strict=False)
    assert_running_with(node, automatic(node, 2))
    assert "representor" in result["msg"]
    node.reboot()
    assert_running_with(node, automatic(node, 2))

    bonded = make(card, links=[Bond("bond0", ["ens1f0", "ens1f1"])])
    assert "only audited" in manage(bonded, vfs=4, identity="auto")["msg"] and bonded.changes() == []


@pytest.mark.slow
def test_the_member_of_a_bond_derives_from_its_own_address(make):
    node = make(Card(), links=[Bond("bond0", ["ens1f1", "ens1f0"])])
    succeed(node, vfs=1, identity="auto")
    assert_running_with(node, automatic(node, 1))
    node.reboot()
    assert_running_with(node, automatic(node, 1))


@pytest.mark.slow
def test_mlx4_takes_macs_and_no_count(make):
    node = make(Card("connectx3", vfs=2))
    assert "num_vfs=4" in manage(node, vfs=4)["msg"] and node.changes() == []
    succeed(node, vfs=2, identity=MACS)
    node.reboot()
    assert [(vf.mac, vf.probed_mac) for vf in vfs(node)] == [(mac, mac) for mac in MACS]


@pytest.mark.slow
def test_a_site_that_binds_vfs_itself_keeps_its_binding(make):
    node = make(Card(pfs=[Pf(vfs=[Vf(), Vf(driver=None)], autoprobe=False)]))

    def assert_as_the_site_had_it():
        assert [(vf.mac, vf.driver, vf.driver_override) for vf in vfs(node)] == [
            (MACS[0], "mlx5_core", None),
            (MACS[1], None, None),
        ]
        assert vfs(node)[0].probed_mac == MACS[0] and not node.cards[0].pfs[0].autoprobe

    succeed(node, identity=MACS)
    assert_as_the_site_had_it()
    assert node.run(f"devlink dev reload pci/{PF}").returncode == 0
    assert_as_the_site_had_it()


@pytest.mark.slow
def test_a_kernel_that_cannot_withhold_drivers_has_its_vfs_rebound(make):
    node = make(Card(), files={f"{SYSFS}/sriov_drivers_autoprobe": None})
    succeed(node, vfs=1, identity=MACS)
    assert_running_with(node, MACS[:1])
    node.reboot()
    assert_running_with(node, MACS[:1])


@pytest.mark.slow
def test_a_stateless_node_gets_files_for_its_image_that_suit_any_card(make):
    node = make(Card(), stateless=True)
    files = succeed(node, vfs=1, identity="auto")["pfs"][0]["image_files"]
    assert_running_with(node, automatic(node, 1))
    assert not node.path(SCRIPT).exists() and journal(node) == []

    clone = make(Card(), stateless=True, files=files)
    clone.reboot()
    assert_running_with(clone, automatic(clone, 1))
    assert automatic(clone, 1) != automatic(node, 1)


@pytest.mark.slow
def test_a_cloned_disk_does_not_repeat_listed_addresses(make):
    node, clone = make(Card()), make(Card())
    succeed(node, vfs=2, identity=[MACS[0], "auto"])
    for path in (SCRIPT, f"/etc/rdma-fabric/vfs/{PF}"):
        clone.write(path, node.read(path))
    done = clone.run("sh", SCRIPT, PF)
    assert done.returncode == 1 and "is not used on this one" in done.stderr
    assert_running_with(clone, automatic(clone, 2))
