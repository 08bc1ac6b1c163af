"""verify.yml with the real rping and perftest, over soft-RoCE on the guest's two cabled ports.

Soft-RoCE knows no network namespaces in this kernel, so the two hosts are two names for the guest, each with one port.
"""

import json

import pytest

ENDS = {"left": ("enp1s0", "192.0.2.1"), "right": ("enp2s0", "192.0.2.2")}


@pytest.fixture(scope="module")
def cable(guest):
    was_up = [netdev for netdev, _address in ENDS.values() if b",UP" in guest.run(f"ip link show {netdev}")]
    had_module = b"rdma_rxe" in guest.run("cat /proc/modules")
    # Without accept_local, the kernel drops what comes in over the cable from an address of its own.
    plug = (
        "ip link set {0} up; ip address add {1}/24 dev {0}; sysctl -qw net.ipv4.conf.{0}.accept_local=1; "
        "rdma link add rxe_{2} type rxe netdev {0}; "
    )
    unplug = "rdma link delete rxe_{2}; ip address del {1}/24 dev {0}; sysctl -qw net.ipv4.conf.{0}.accept_local=0; "
    try:
        guest.run("set -e; modprobe rdma_rxe; " + "".join(plug.format(*end, name) for name, end in ENDS.items()))
        await_links(guest)
        yield
    finally:
        script = "".join(unplug.format(*end, name) for name, end in ENDS.items())
        script += "".join(f"ip link set {one} {'up' if one in was_up else 'down'}; " for one, _address in ENDS.values())
        guest.run(script + ("" if had_module else "udevadm settle; modprobe -r rdma_rxe"), check=False)


def await_links(guest):
    guest.run("timeout 120 sh -c 'until [ $(rdma link | grep -c \"rxe_.* state ACTIVE\") = 2 ]; do sleep 1; done'")


def verify(guest, folder, **traffic):
    login = json.loads(guest.inventory.read_text())["all"]["hosts"]["lab"]
    settings = {"duration": 4, "timeout": 180, **traffic}
    hosts = {name: {**login, "fabric_traffic": {"devices": [f"rxe_{name}"], **settings}} for name in ENDS}
    (folder / "ends.yml").write_text(json.dumps({"all": {"hosts": hosts}}))
    result = guest.play("playbooks/verify.yml", "-i", "ends.yml", "--limit", "left,right", folder=folder)
    assert guest.run("pgrep -l 'rping|ib_write_bw|timeout'; ls /tmp | grep rdma-fabric-traffic", check=False) == b""
    assert result.report, result.output
    return result, {name: host["traffic"][0] for name, host in result.report["hosts"].items()}


def bytes_sent(guest):
    return int(guest.run("cat /sys/class/net/enp1s0/statistics/tx_bytes"))


@pytest.mark.usefixtures("cable")
def test_traffic_crosses_the_cable(guest, tmp_path):
    before = bytes_sent(guest)
    result, ports = verify(guest, tmp_path)
    assert result.status == 0, result.output
    assert [(port["outcome"], port["partners"]) for port in ports.values()] == [
        ("passed", ["right"]),
        ("passed", ["left"]),
    ]
    assert ports["left"]["gbps"] is not None
    assert bytes_sent(guest) - before > 65536  # one of perftest's messages, so not by loopback


@pytest.mark.usefixtures("cable")
def test_it_fails_with_the_link_down(guest, tmp_path):
    guest.run("ip link set enp2s0 down")
    try:
        result, ports = verify(guest, tmp_path)
    finally:
        guest.run("ip link set enp2s0 up")
        await_links(guest)
    assert result.status == 2, result.output
    assert ports["right"]["outcome"] == "down"
    assert "traffic-failed" in [found["rule"] for found in result.report["hosts"]["right"]["findings"]]


@pytest.mark.usefixtures("cable")
def test_it_fails_when_the_link_is_up_and_drops_everything(guest, tmp_path):
    guest.run("sysctl -qw net.ipv4.conf.enp2s0.accept_local=0")
    try:
        result, ports = verify(guest, tmp_path, timeout=15)
    finally:
        guest.run("sysctl -qw net.ipv4.conf.enp2s0.accept_local=1")
    assert result.status == 2, result.output
    assert [port["outcome"] for port in ports.values()] == ["undecided", "undecided"]  # two hosts cannot tell which
    assert "rping" in ports["left"]["detail"]
