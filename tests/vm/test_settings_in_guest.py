"""roce_qos and pcie_settings with the real dcb, configfs, setpci, udev and systemd.

The port is an igb that lab_dcb.c gives DCB, with soft-RoCE on top. Its root port has ACS, which the kernel turns on.
"""

import json

import pytest

PF, NETDEV, BRIDGE = "0000:02:00.0", "enp2s0", "0000:00:06.0"
STATE, CM = "/var/lib/rdma-fabric", "/sys/kernel/config/rdma_cm"
PLUG = f"rdma link add rxe_qos type rxe netdev {NETDEV}"
SHOW = (
    f"dcb pfc show dev {NETDEV} prio-pfc; dcb -N app show dev {NETDEV}; ls {CM}; mkdir {CM}/rxe_qos; "
    f"cat {CM}/rxe_qos/ports/1/default_roce_tos; rmdir {CM}/rxe_qos; setpci -s {BRIDGE} ECAP_ACS+6.w"
)
NO_PFC = "prio-pfc 0:off 1:off 2:off 3:off 4:off 5:off 6:off 7:off"
AT_BOOT, WANTED = f"{NO_PFC} 0 001d", f"{NO_PFC.replace('3:off', '3:on')} dscp-prio 26:3 48:6 106 0011"
ROCE = {"device": NETDEV, "pfc": [3], "dscp": {26: 3, 48: 6}, "tos": 106, "allow_disruption": True}
PCIE = {"device": NETDEV, "acs_redirect": False, "bridges": [BRIDGE]}
OUR_FILES = "find /etc/rdma-fabric /etc/systemd /etc/udev ! -type d 2>/dev/null | grep -E 'roce|pcie'"
UNITS = f"rdma-fabric-roce@{PF}.service rdma-fabric-pcie@{PF}.service"


@pytest.fixture
def lab(guest):
    guest.run(f"if [ -e {STATE} ]; then mv {STATE} {STATE}.kept; fi")
    guest.load("lab_dcb")
    guest.run(f"set -e; modprobe -a rdma_rxe rdma_cm; {PLUG}")
    yield guest
    guest.run(
        f"{OUR_FILES} | xargs -r rm; setpci -s {BRIDGE} ECAP_ACS+6.w=001d; rdma link delete rxe_qos; rmmod lab_dcb; "
        "udevadm settle; modprobe -r rdma_rxe; "
        f"rm -rf {STATE}; if [ -e {STATE}.kept ]; then mv {STATE}.kept {STATE}; fi",
        check=False,
    )


def shown(guest):
    return " ".join(guest.run(SHOW).decode().split())


def play(guest, folder, *tasks):
    playbook = folder / "settings.yml"
    playbook.write_text(json.dumps([{"hosts": "lab", "gather_facts": False, "tasks": list(tasks)}]))
    result = guest.play(playbook, folder=folder)
    assert result.status == 0, result.output
    return result.output


def test_the_settings_are_made_restored_after_a_driver_reload_and_taken_back(lab, tmp_path):
    assert shown(lab) == AT_BOOT
    tasks = [{"rdma.fabric.roce_qos": ROCE}, {"rdma.fabric.pcie_settings": PCIE}]
    assert "ok=4    changed=2" in play(lab, tmp_path, *tasks, *tasks)
    assert shown(lab) == WANTED
    assert lab.run(f"systemctl is-enabled {UNITS}").split() == [b"enabled", b"enabled"]

    driver = "/sys/bus/pci/drivers/igb"
    lab.run(
        f"set -e; echo {PF} >{driver}/unbind; setpci -s {BRIDGE} ECAP_ACS+6.w=001d; echo {PF} >{driver}/bind; "
        f"udevadm settle; {PLUG}; while systemctl list-jobs | grep -q rdma-fabric; do sleep 1; done"
    )
    assert shown(lab) == WANTED, lab.run("journalctl -u 'rdma-fabric-*' | tail -30").decode()

    entries = [json.loads(line) for line in lab.run(f"cat {STATE}/journal.jsonl").splitlines()]
    states = [{"device": PF, "settings": one["before"]["values"], "allow_disruption": True} for one in entries]
    modules = ("rdma.fabric.roce_qos", "rdma.fabric.pcie_settings")
    play(lab, tmp_path, *({module: {"states": [state]}} for module, state in zip(modules, states, strict=True)))
    assert (shown(lab), lab.run(OUR_FILES, check=False)) == (AT_BOOT, b"")


def test_redirection_stays_while_vfio_holds_a_function(guest, tmp_path):
    other = "0000:01:00.0"
    move = (
        f"echo {other} >/sys/bus/pci/devices/{other}/driver/unbind; "
        f"echo {{}} >/sys/bus/pci/devices/{other}/driver_override; echo {other} >/sys/bus/pci/drivers_probe"
    )
    guest.run(f"modprobe vfio-pci; {move.format('vfio-pci')}")
    try:
        output = play(guest, tmp_path, {"rdma.fabric.pcie_settings": PCIE, "ignore_errors": True})
    finally:
        guest.run(f"{move.format('')}; udevadm settle; modprobe -r vfio-pci", check=False)
    assert f"Guests hold PCI functions of this host ({other})" in output
    assert guest.run(f"setpci -s {BRIDGE} ECAP_ACS+6.w") == b"001d\n"
