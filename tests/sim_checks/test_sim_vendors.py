"""The simulated Broadcom and Intel cards, with their drivers' traps."""

import json

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.tools import devlink_flash, ethtool_link
from tests.sim import Card, Fault, Fleet, Host, Module, Port, Signal
from tests.sim.vendor_images import broadcom_package, pldm_package

HANDLE = "pci/0000:3b:00.0"
RELOAD = f"devlink dev reload {HANDLE} action fw_activate 2>&1"
# The running version, a newer one with its package, and the key that tells them apart.
UPDATES = {
    "broadcom": ("216.1.216.0", "218.1.220.0", broadcom_package("218.1.220.0"), "fw"),
    "intel-e810": ("3.10", "4.60", pldm_package("4.60"), "fw.psid.api"),
}


@pytest.fixture
def make(tmp_path):
    with Fleet(tmp_path) as fleet:
        yield lambda family, **card: fleet.add(Host(cards=[Card(family, UPDATES[family][0], **card)], ethtool=True))


def flash(node, image, more=""):
    node.write("/lib/firmware/image", image)
    done = node.run(f"devlink dev flash {HANDLE} file image {more} 2>&1")
    return done.returncode, devlink_flash.parse_flash(done.stdout)


def versions(node, key):
    told = json.loads(node.run("devlink -j dev info").stdout)["info"][HANDLE]["versions"]
    return told["running"][key], told["stored"][key]


@pytest.mark.parametrize(
    ("family", "activation", "named", "declined"),
    [
        ("broadcom", "reload", None, False),
        ("broadcom", "power-cycle", None, True),
        ("intel-e810", "reload", "reset", False),
        ("intel-e810", "reboot", "reboot", True),
        ("intel-e810", "power-cycle", "power-cycle", False),
    ],
)
def test_nothing_lighter_than_its_activation_loads_an_image(make, family, activation, named, declined):
    node, (old, new, image, key) = make(family, activation=activation), UPDATES[family]
    status, said = flash(node, image)
    assert (status, said.activation, versions(node, key)) == (0, named, (old, new))
    assert [(burn.outcome, burn.before, burn.image_version, burn.flags) for burn in node.burns] == [
        ("burnt", old, new, [])
    ]
    assert devlink_flash.parse_reload(node.run(RELOAD).stdout).declined == declined
    for step, take in (("reload", node.reboot), ("reboot", node.power_cycle)):
        if step == activation:
            break
        assert node.cards[0].firmware == old
        take()
    assert versions(node, key) == (new, new)


def test_broadcom_refuses_a_wrong_package_and_keeps_the_pending_one(make):
    node = make("broadcom", stored="218.1.220.0", oldest_firmware="216.1.216.0")
    packages = {
        "wrong-board": broadcom_package("236.1.155.0", "BCM957608-P2100GQF20"),
        "unsigned": broadcom_package("236.1.155.0", signed=False),
        "downgrade": broadcom_package("214.0.191.0"),
        "bad-image": pldm_package("4.60"),
    }
    assert [flash(node, package)[1].refusal for package in packages.values()] == list(packages)
    assert flash(node, broadcom_package("236.1.155.0"), "overwrite settings")[0] == 1
    assert [(burn.outcome, burn.flags) for burn in node.burns] == [("refused", [])] * 4 + [("refused", ["settings"])]
    assert node.cards[0].stored == "218.1.220.0"


def test_intel_drops_the_pending_image_even_for_a_package_that_it_refuses(make):
    node = make("intel-e810", stored="4.60", oldest_firmware="3.10")
    status, said = flash(node, pldm_package("4.90", [(0x8086, 0x1593, 0, 0), (0x8086, 0x1592, 0x8086, 0x0002)]))
    assert (status, said.refusal, said.cancelled_pending, node.cards[0].stored) == (1, "wrong-board", True, "3.10")
    assert flash(node, pldm_package("0.80"))[1].refusal == "downgrade"
    status, said = flash(node, pldm_package("4.60")[:-1])
    assert (status, said.error) == (1, None)
    assert "No pending firmware update" in node.run(RELOAD).stdout

    image = pldm_package("3.10", [(0x8086, 0x1593, 0, 0), (0x8086, None, None, 0x0001)], bundle_id=0x8000FFFF)
    assert flash(node, image, "overwrite settings overwrite identifiers")[0] == 0
    assert node.burns[-1].flags == ["settings", "identifiers"]
    assert versions(node, "fw.bundle_id") == ("0x80008e6a", "0x8000ffff")
    assert node.run(RELOAD).returncode == 0 and versions(node, "fw.bundle_id") == ("0x8000ffff", "0x8000ffff")


@pytest.mark.parametrize("family", UPDATES)
def test_a_flash_and_a_reload_that_fail(make, family):
    node, (old, new, image, _key) = make(family), UPDATES[family]
    node.inject(
        Fault("devlink", "late-failure", match="flash", times=1), Fault("devlink", "late-failure", match="reload")
    )
    status, said = flash(node, image)
    assert (status, said.refusal, node.burns[0].outcome, node.cards[0].stored) == (1, None, "failed", old)
    assert said.steps[-1].endswith("Flashing failed")
    assert flash(node, image)[0] == 0
    said = devlink_flash.parse_reload(node.run(RELOAD).stdout)
    assert said.error and not said.declined and node.cards[0].firmware == old
    assert devlink_flash.parse_failed_reloads(node.run("devlink -j dev show").stdout) == [HANDLE]
    node.reboot()
    assert not node.cards[0].pfs[0].reload_failed and node.cards[0].firmware == new


@pytest.mark.parametrize(
    ("family", "firmware", "rdma", "counter", "statistic"),
    [
        ("broadcom", "216.1.192.0/pkg 216.1.216.0", "bnxt_re0", "to_retransmits", "rx_fcs_err_frames"),
        ("intel-e810", "3.10 0x80008e6a 1.3025.0", "irdma0", "ip4InDiscards", "rx_crc_errors.nic"),
    ],
)
def test_counters_and_ethtool(make, family, firmware, rdma, counter, statistic):
    port = Port(counters={counter: 9, statistic: 3}, signal=Signal(module=Module(rx_dbm=[1, 1, -12, 1])))
    node, folder = make(family, ports=[port]), f"/sys/class/infiniband/{rdma}/ports/1"
    assert (
        node.run(f"cat {folder}/hw_counters/{counter}; test ! -e {folder}/counters && echo none").stdout == "9\nnone\n"
    )
    text = node.run("for option in -i -S --show-fec -m; do ethtool $option ens1f0; done").stdout
    assert f"firmware-version: {firmware}\n" in text and f" {statistic}: 3\n" in text
    link = ethtool_link.parse(text, text, text, 100)
    assert (link["fec"], link["module"]["rx_dbm"]) == ("RS", {"readings": [1, 1, -12, 1], "low": -9, "high": 6})
