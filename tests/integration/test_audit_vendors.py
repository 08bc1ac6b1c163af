"""audit.yml on simulated Broadcom and Intel hosts, with and without fabric_vendors."""

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils import gather
from ansible_collections.rdma.fabric.plugins.module_utils.base.recording import Replay
from tests.sim import Card, Fleet, Host, Port

VENDOR_ICE = {"/sys/module/ice/taint": "OE\n", "/sys/module/ice/version": "1.15.4\n"}
POLICY = {
    "fabric_vendors": ["nvidia", "broadcom", "intel"],
    "fabric_firmware": [{"vendor": "broadcom", "minimum": "218.1.220.0"}, {"family": "e810", "minimum": 3.10}],
    "fabric_matrix": [{"vendor": "intel", "driver": "1.15.4", "firmware": "4.60"}],
}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    worn = Card("intel-e810", ports=[Port(counters={"rx_crc_errors.nic": 10**9}), Port()])
    hosts = [
        Host(name="thor", cards=[Card("broadcom")]),
        Host(name="old", cards=[Card("broadcom", "216.1.216.0", stored="218.1.220.0")]),
        Host(name="e810", cards=[worn], files=VENDOR_ICE),
    ]
    with Fleet(tmp_path_factory.mktemp("vendors"), *hosts) as fleet:
        yield fleet


def test_named_vendors_are_judged(fleet):
    result = fleet.play("playbooks/audit.yml", extra_vars=POLICY)
    found = {
        name: {one["rule"] for one in host["findings"] if one["severity"] != "info"}
        for name, host in result.report["hosts"].items()
    }
    assert found == {
        "thor": set(),
        "old": {"firmware-policy", "firmware-pending", "firmware-skew"},
        "e810": {"firmware-driver-mismatch", "port-errors"},
    }, result.output
    assert (result.status, result.report["offenders"]) == (2, ["e810", "old"])


def test_without_the_opt_in_the_run_passes_and_says_so(fleet):
    result = fleet.play("playbooks/audit.yml", "--limit", "old")
    assert (result.status, result.report["hosts"]["old"]["status"]) == (0, "not_applicable"), result.output
    assert "Not judged: Broadcom's cards on old" in result.output


def test_a_snapshot_taken_without_the_opt_in_serves_one_with_it(fleet):
    snapshot = fleet["e810"].module("hca_facts", {"record": True})["snapshot"]
    (card,) = gather.gather(Replay(snapshot), gather.Request(vendors=["intel"]))["adapters"]
    assert (card["board_id"], card["firmware"]["running"]) == ("K91258-000", "3.10")
    assert card["driver"] == {"name": "ice", "version": "1.15.4", "in_tree": False}
