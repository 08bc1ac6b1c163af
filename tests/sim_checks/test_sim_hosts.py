"""What a simulated host shows, and what it cannot reach."""

import errno
import json
import os
import time

import pytest

from tests.recipes import hardware
from tests.sim import Bond, Card, Driver, Fault, Fleet, Host, Pf, Port, Vf, Vlan, scenarios

PF = "/sys/bus/pci/devices/0000:3b:00.0"


@pytest.fixture
def make(tmp_path):
    with Fleet(tmp_path) as fleet:
        yield lambda *cards, **fields: fleet.add(Host(cards=list(cards), **fields))


def test_a_host_has_no_way_to_the_real_machine(make, tmp_path):
    node = make(without=["ip", "mstflint", "reboot"])
    assert node.run("which ip mstflint reboot update-grub").stdout == ""
    assert node.run("test", "-e", tmp_path).returncode == 1
    assert node.run("ls /sys/class/net").stdout.split() == ["eno1", "lo"]
    assert node.run("test -w /.sim/usr/bin || test -w /.sim/code").returncode == 1
    for kind in ("user", "mnt", "pid"):
        own = node.run("readlink", f"/.sim/proc/self/ns/{kind}").stdout.strip()
        assert own != os.readlink(f"/proc/self/ns/{kind}")


def test_uname_and_the_proc_files_are_the_hosts(make):
    node = make(kernel="4.6.0", cpu="arm", processes=["slurmd"])
    assert node.run("uname -nrm").stdout.split() == ["node1", "4.6.0", "aarch64"]
    assert "slurmd" in node.run("cat /proc/[0-9]*/comm").stdout.split()
    assert float(node.run("cat /proc/uptime").stdout.split()[0]) >= 86400


def test_a_login_user_is_refused_what_needs_root(make):
    node = make(Card(), user="ops")
    for command in (f"cat {PF}/vpd", f"echo 1 > {PF}/sriov_numvfs", "echo x > /etc/x", "mstflint -d 3b:00.0 q"):
        refused = node.run(command, become=False)
        assert refused.returncode and "Permission denied" in refused.stdout + refused.stderr, command
        assert node.run(command).returncode == 0, command


def test_identities_are_unique_in_a_fleet(tmp_path):
    fleet = Fleet(tmp_path, scenarios.gpu_node("a"), scenarios.gpu_node("b"))
    guids = [guid for node in fleet for guid in node.run("cat /sys/class/infiniband/*/node_guid").stdout.split()]
    assert len(set(guids)) == 16


def test_odd_cards_show_as_on_a_real_bus(make):
    node = make(Card("connectx5", recovery=True), Card(socket_direct="0001:81:00.0", ports=1), Card(driver=None))
    assert node.read(f"{PF}/device") == "0x020d\n"
    assert not node.path(f"{PF}/driver").exists()
    assert node.run("ls /sys/class/infiniband").stdout.split() == ["mlx5_0", "mlx5_1"]
    assert node.run("mstflint -d 4b:00.0 q").stdout == node.run("mstflint -d 0001:81:00.0 q").stdout
    assert "Livefish" in node.run("mstconfig -d 3b:00.0 q").stdout


def test_a_bond_hides_the_second_rdma_device_and_mac(make):
    node = make(Card(), links=[Bond("bond0", ["ens1f0", "ens1f1"]), Vlan("bond0.7", ["bond0"])], ssh_via="bond0.7")
    assert node.run("ls /sys/class/infiniband").stdout.split() == ["mlx5_bond_0"]
    first, second = (port.mac for port in node.cards[0].all_ports)
    assert node.read("/sys/class/net/bond0.7/lower_bond0/lower_ens1f1/address").strip() == first
    assert node.read("/sys/class/net/ens1f1/bonding_slave/perm_hwaddr").strip() == second
    assert json.loads(node.run("ip -j route get ${SSH_CONNECTION%% *}").stdout)[0]["dev"] == "bond0.7"


def test_holders_show_where_the_kernel_shows_them(make):
    node = make(Card(vfs=[Vf(holder="guest"), Vf(holder="container"), Vf(holder="process")]), cpu="amd")
    assert node.path(f"{PF}/virtfn0/driver").resolve().name == "vfio-pci"
    assert not node.path(f"{PF}/virtfn1/net").exists()
    (verbs,) = os.listdir(node.path(f"{PF}/virtfn2/infiniband_verbs"))
    assert f"/dev/infiniband/{verbs}" in node.run("readlink /proc/[0-9]*/fd/*").stdout.split()


def test_switchdev_adds_representors(make):
    node = make(Card(pfs=[Pf(eswitch="switchdev", vfs=2)]))
    assert node.run(f"cat {PF}/net/*/phys_port_name").stdout.split() == ["p0", "pf0vf0", "pf0vf1"]
    assert "mode switchdev" in node.run("devlink dev eswitch show pci/0000:3b:00.0").stdout
    assert node.run("ip link set ens1f0 vf 0 trust off").returncode == 2


def test_the_running_version_is_printed_only_when_it_differs(make):
    node = make(Card("connectx5", "16.28.2006", stored="16.35.4030"), Card("connectx5", vfs=1))
    pending = node.run("mstflint -d 3b:00.0 q").stdout
    assert "FW Version:            16.35.4030\nFW Version(Running):   16.28.2006\n" in pending
    assert "Running" not in node.run("mstflint -d 4b:00.0 q").stdout
    assert node.run("mstflint -d 4b:00.2 q").stdout.endswith("Operation not supported. MFE_CR_ERROR\n")


def test_old_and_new_ip(make):
    card = Card(link_layer="infiniband", ports=[Port()], vfs=1)
    (link,) = json.loads(make(card).run("ip -j -d link show dev ibs1f0").stdout)
    assert link["vfinfo_list"][0]["node guid"] == "00:00:00:00:00:00:00:00"
    assert link["vfinfo_list"][0]["address"] == link["address"]
    old = make(Card(vfs=1), iproute2="3.10.0")
    assert old.run("ip -j link").returncode == 255
    assert "vf 0 MAC 00:00:00:00:00:00" in old.run("ip link").stdout


def test_installed_and_loaded_driver_can_differ(make):
    node = make(Card(), driver=Driver("mlnx_ofed", "5.8-3.0.7.0", loaded="inbox"))
    assert node.run("ofed_info -s; modinfo -F version mlx5_core").stdout == "MLNX_OFED_LINUX-5.8-3.0.7.0:\n5.8-3.0.7\n"
    assert not node.path("/sys/module/mlx5_core/version").exists()
    node.reboot()
    assert node.read("/sys/module/mlx5_core/version") == "5.8-3.0.7\n"


@pytest.mark.parametrize(
    ("fields", "mode"),
    [
        ({}, "disabled"),
        ({"cmdline": "intel_iommu=on,sm_on iommu=pt"}, "passthrough"),
        ({"cmdline": "intel_iommu=on", "iommu_in_bios": False}, "disabled"),
        ({"cpu": "amd", "cmdline": "ro"}, "translated"),
        ({"cpu": "amd", "cmdline": "amd_iommu=off"}, "disabled"),
        ({"cpu": "arm", "cmdline": "iommu=pt"}, "translated"),
        ({"cpu": "arm", "cmdline": "iommu.passthrough=1"}, "passthrough"),
    ],
)
def test_the_iommu_mode_follows_the_command_line(fields, mode):
    assert Host(**{"cmdline": "ro", **fields}).iommu == mode


def test_faults_strike_the_calls_that_they_name(make):
    node = make(Card(), mft=True, faults=[Fault("mstflint", match="full", after=1, times=1), Fault("ip", "crash")])
    statuses = [node.run(f"flint -d 3b:00.0 {words}").returncode for words in ("q full", "q", "q full", "q full")]
    assert statuses == [0, 0, 1, 0]
    assert node.run("ip", "link").returncode == 139
    node.inject(Fault("devlink", "missing"), Fault("dmesg", "slow", seconds=0.2))
    assert node.run("devlink", "dev").returncode == 127
    started = time.monotonic()
    assert node.run("dmesg").returncode == 0 and time.monotonic() - started > 0.2


def test_kernel_files_can_be_added_hidden_and_broken(make):
    node = make(Card(), files={f"{PF}/numa_node": errno.EIO, f"{PF}/vpd": None, "/sys/class/nvme/nvme0/transport": "x"})
    assert "Input/output error" in node.run(f"cat {PF}/numa_node").stderr
    assert not node.path(f"{PF}/vpd").exists()
    assert node.read("/sys/class/nvme/nvme0/transport") == "x"


def test_reading_leaves_the_digest_alone_and_writing_does_not(make):
    node = make(Card())
    before = node.digest()
    node.run("mstconfig -d 3b:00.0 -e q; ibv_devinfo -v; devlink dev info; mstfwreset -d 3b:00.0 q")
    assert [call.changing for call in node.calls()] == [False] * 4 and node.digest() == before
    node.run(f"echo 1 > {PF}/sriov_numvfs")
    assert len(node.changes()) == 1 and node.digest() != before


def test_the_incidents_leave_their_marks_and_their_twins_do_not(tmp_path):
    fleet = Fleet(tmp_path, *scenarios.incidents(), *scenarios.incidents(repaired=True))
    marks = {
        "incident1": "rdma_disconnect",
        "incident2": "[svcrdma]",
        "incident3": "QP access error",
        "incident4": "0000:0000:0000:0000",
        "incident4-guest": "librdmacm",
        "incident5": "IO_PAGE_FAULT",
    }
    look = "dmesg; journalctl -k -b -1 -o short-iso; cat /sys/class/infiniband/*/node_guid"
    for name, mark in marks.items():
        assert mark in fleet[name].run(look).stdout
        assert mark not in fleet[f"{name}-repaired"].run(look).stdout


def test_a_misspelt_field_is_an_error():
    with pytest.raises(AttributeError, match="no field 'firmwre'"):
        Card(firmwre="1.2.3")


def test_a_boot_loads_peer_memory_only_if_it_is_named_and_built_for_the_driver(make):
    node, gpu_driver = make(Card(gpu=True), package_manager="apt"), hardware.gpu_driver("570.1-1")

    def is_loaded():
        return "nvidia_peermem" in node.read("/proc/modules")

    hardware.install(node, "doca", "24.10-3.2.5.0", gpu_driver)
    assert not is_loaded() and node.run("ofed_info -n").stdout == "24.10-3.2.5.0\n"
    node.write("/etc/modules-load.d/gpu.conf", "nvidia-peermem\n")
    node.reboot()
    assert is_loaded()
    hardware.install(node, "doca", hardware.DOCA)
    assert not is_loaded()
