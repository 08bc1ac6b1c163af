"""sysfs writes, `ip link set`, and what comes back after a reboot."""

import errno

import pytest

from tests.sim import Card, Fleet, Host, Port

PF = "/sys/bus/pci/devices/0000:3b:00.0"
DRIVER = "/sys/bus/pci/drivers/mlx5_core"
REBIND = f"echo 0000:3b:00.2 > {DRIVER}/unbind; echo 0000:3b:00.2 > {DRIVER}/bind"
GUID = f"cat {PF}/virtfn0/infiniband/*/node_guid"
WRITE = "import sys\ntry: open(sys.argv[1], 'wb', buffering=0).write(sys.argv[2].encode())\n"
WRITE += "except OSError as error: sys.exit(error.errno)"
UNIT = f"""[Service]
Type=oneshot
ExecStart=/bin/sh -c 'echo 2 > {PF}/sriov_numvfs'
[Install]
WantedBy=multi-user.target
"""


@pytest.fixture
def make(tmp_path):
    with Fleet(tmp_path) as fleet:
        yield lambda card, **fields: fleet.add(Host(cards=[card], **fields))


def write(node, path, value):
    return node.run("python3", "-S", "-c", WRITE, path, value).returncode


def test_the_vf_count_answers_with_the_kernels_errno(make):
    node = make(Card())
    answers = [write(node, f"{PF}/sriov_numvfs", value) for value in ("9", "x", "2", "2", "3", "0", "3")]
    assert answers == [errno.ERANGE, errno.EINVAL, 0, 0, errno.EBUSY, 0, 0]
    assert node.read(f"{PF}/sriov_numvfs") == "3\n"
    assert write(node, f"{PF}/vendor", "1") == errno.EACCES
    assert write(make(Card("connectx3")), f"{PF}/sriov_numvfs", "1") == errno.ENOENT
    assert write(make(Card(), sriov_in_bios=False), f"{PF}/sriov_numvfs", "1") == errno.ENOMEM


@pytest.mark.parametrize(
    "form", ["echo {} > {}", "bash -c 'echo {} > {}'", "echo {} | tee {}", "/bin/echo {} > {}", "printf {} > {}"]
)
def test_shells_can_write_too(make, form):
    node = make(Card())
    assert node.run(f"cd {PF}; " + form.format(9, f"{PF}/sriov_numvfs")).returncode != 0
    assert node.run(form.format(2, f"{PF}/sriov_numvfs")).returncode == 0
    assert len(node.cards[0].pfs[0].vfs) == 2


def test_an_ethernet_guid_follows_the_mac_after_a_rebind(make):
    node = make(Card(vfs=1))
    assert node.run("ip link set dev ens1f0 vf 0 mac 03:11:22:33:44:55").returncode == 2
    assert node.run("ip link set dev ens1f0 vf 0 node_guid 02:00:00:00:00:00:00:01").returncode == 2
    assert node.run(f"ip link set dev ens1f0 vf 0 mac 02:11:22:33:44:55; {GUID}").stdout == "0000:0000:0000:0000\n"
    assert node.run(f"{REBIND}; {GUID}").stdout == "0211:22ff:fe33:4455\n"
    assert node.run(f"echo 0 > {PF}/sriov_numvfs; echo 1 > {PF}/sriov_numvfs; {GUID}").stdout == "0000:0000:0000:0000\n"


def test_infiniband_drops_the_second_guid_and_remembers_the_first(make):
    node = make(Card(link_layer="infiniband", vfs=1))
    guid = "02:00:00:00:00:00:00:01"
    assert node.run(f"ip link set ibs1f0 vf 0 node_guid {guid} port_guid {guid}").returncode == 0
    assert node.run("ip link set ibs1f0 vf 0 port_guid 0200:0000:0000:0001").returncode == 255
    node.run(f"echo 0 > {PF}/sriov_numvfs; echo 2 > {PF}/sriov_numvfs")
    vf = node.cards[0].pfs[0].vfs[0]
    assert (vf.node_guid, vf.port_guid, vf.state) == (guid, None, "disable")


def test_vfs_stay_unbound_while_autoprobe_is_off(make):
    node = make(Card())
    node.run(f"echo 0 > {PF}/sriov_drivers_autoprobe; echo 1 > {PF}/sriov_numvfs")
    assert write(node, f"{DRIVER}/bind", "0000:3b:00.2") == errno.ENODEV
    node.run(f"echo 1 > {PF}/sriov_drivers_autoprobe; echo 0000:3b:00.2 > /sys/bus/pci/drivers_probe")
    assert node.path(f"{PF}/virtfn0/driver").resolve().name == "mlx5_core"


@pytest.mark.parametrize(("stateless", "count"), [(False, 2), (True, 0)])
def test_an_enabled_unit_restores_vfs_unless_the_disk_forgets(make, stateless, count):
    node = make(Card(vfs=4, ports=[Port(down_after_activation=True)]), stateless=stateless)
    node.write("/etc/systemd/system/vfs.service", UNIT)
    node.write("/run/lock/mine", "")
    assert node.run("systemctl enable vfs && systemctl is-enabled vfs").stdout == "enabled\n"
    boot_id = node.read("/proc/sys/kernel/random/boot_id")
    node.reboot()
    assert node.read(f"{PF}/sriov_numvfs") == f"{count}\n"
    assert node.read("/proc/sys/kernel/random/boot_id") != boot_id and not node.path("/run/lock/mine").exists()
    assert node.read("/sys/class/infiniband/mlx5_0/ports/1/state") == "1: DOWN\n"


def test_a_udev_rule_restores_vfs_after_a_reset(make):
    node = make(Card(vfs=2))
    node.write("/etc/systemd/system/vfs@.service", UNIT)
    rule = 'ACTION=="add|bind", SUBSYSTEM=="pci", DRIVER=="mlx5_core", KERNEL=="*:00.0", TAG+="systemd", '
    node.write("/etc/udev/rules.d/70-vfs.rules", rule + 'ENV{SYSTEMD_WANTS}+="vfs@%k.service"\n')
    node.run("mstfwreset -d 3b:00.0 -l 3 -y reset")
    node.settle()
    assert [(entry["unit"], entry["status"]) for entry in node.state.journal] == [("vfs@0000:3b:00.0.service", 0)]
    assert node.read(f"{PF}/sriov_numvfs") == "2\n"
