"""BlueField cards, with the real tools: facts, the two resets, and whole rollouts."""

import csv
import re

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.recording import Replay
from ansible_collections.rdma.fabric.plugins.module_utils.gather import Request, gather
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import page, spreadsheet
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports.view import View
from tests.integration.clusters import cluster, journal, outcomes, reason, running
from tests.services.bmcs import Ipmi
from tests.sim import Card, Fault, Fleet, Host, Pf, releases
from tests.sim.images import firmware_image
from tests.unit import builders

OLD, NEW, PSID = "32.43.2566", "32.47.2682", "TST_00000000B3"
FIRST, SECOND = "0000:3b:00.0", "0000:4b:00.0"
COMPLIANCE = "playbooks/compliance.yml"


def dpu(**fields):
    return Card("bluefield3", OLD, psid=PSID, **fields)


@pytest.fixture
def new_tools():
    if remedy := releases.missing(releases.NEW):
        pytest.skip(remedy)
    return releases.NEW


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as made:
        yield made


def test_mode_trust_and_ways_are_read_and_an_old_tool_raises_no_alarm(fleet, mstflint):
    node = fleet.add(Host(cards=[dpu(), dpu(restricted=True), dpu(bluefield_mode="nic"), Card()]))
    found = node.module("hca_facts", {"gather": ["bluefield_mode"]})["ansible_facts"]["hca"]
    assert [card["dpu"] and tuple(card["dpu"].values()) for card in found["adapters"]] == [
        ("dpu", "privileged", "running", True, mstflint == releases.NEW),
        ("dpu", "restricted", "running", False, False),
        ("nic", "privileged", None, None, None),
        None,
    ]
    assert [card["components"] for card in found["adapters"]] == [None] * 4
    assert [gap for gap in found["gaps"] if gap["device"]] == [] and node.changes() == []


def test_a_card_that_a_guest_holds_may_be_a_dpu(fleet):
    node = fleet.add(Host(cards=[dpu(pfs=[Pf(holder="guest"), Pf(holder="guest")])]))
    (card,) = node.module("hca_facts")["ansible_facts"]["hca"]["adapters"]
    assert card["passed_through"] and set(card["dpu"].values()) == {None}


def test_components_reach_the_reports_and_a_snapshot_without_them_has_no_gap(fleet):
    node = fleet.add(Host(cards=[dpu()]))
    for match, version in (("--pending", "2"), ("query_bfb_components", "1")):
        member = f'"Name": "BF3_UEFI",\n"Version": "{version}",'
        node.inject(Fault("mstflint", "say", match=match, times=1, message=member, status=0))
    snapshot = node.module("hca_facts", {"record": True})["snapshot"]
    found = gather(Replay(snapshot), Request())
    assert found["adapters"][0]["components"] == {"BF3_UEFI": {"running": "1", "stored": "2"}}
    view = View(builders.report({"node": found}))
    assert spreadsheet.render(view).endswith(",dpu,privileged,BF3_UEFI 1\r\n")
    assert "privileged" in page.render(view) and '"BF3_UEFI"' in page.render(view)
    added = re.compile(r"components|privhost|\.raw|mrsi|fwreset|INTERNAL_CPU")
    snapshot["commands"] = {key: output for key, output in snapshot["commands"].items() if not added.search(key)}
    older = gather(Replay(snapshot), Request(["bluefield_mode"]))
    (card,) = older["adapters"]
    assert (card["dpu"]["mode"], card["dpu"]["trust"], card["components"]) == ("dpu", None, None)
    assert older["gaps"] == found["gaps"]


def test_a_bluefield2_changes_its_mode_with_all_four_settings_and_a_power_cycle(fleet, mstflint):
    names = [f"INTERNAL_CPU_{name}" for name in ("OFFLOAD_ENGINE", "PAGE_SUPPLIER", "ESWITCH_MANAGER", "IB_VPORT0")]
    node = fleet.add(Host(cards=[Card("bluefield2", bluefield_mode="nic", nvconfig=dict.fromkeys(names[1:], 1))]))

    def configure(given):
        return node.module("hca_config", {"cards": [{"device": FIRST, "settings": dict.fromkeys(given, 0)}]})["cards"][
            0
        ]

    assert f"also needs {names[1]}: 0" in configure(names[:1])["msg"] and node.changes() == []
    written = configure(names)
    assert written["activation"] == "power-cycle" and "takes the card's switch away" in written["msg"]
    node.power_cycle()
    assert node.cards[0].is_dpu


def test_the_card_is_reset_only_on_request(fleet, mstflint):
    node = fleet.add(Host(cards=[dpu(stored=NEW)]))
    assert node.module("hca_reset", {"devices": [FIRST]})["cards"][0]["needs"] == "power-cycle"
    assert node.module("hca_reset", {"devices": [FIRST], "restart_dpu": True})["cards"][0]["outcome"] == "activated"
    assert [(one.level, one.sync) for one in node.resets] == [(3, 1)] and running(node) == [NEW]


@pytest.mark.slow
def test_a_shutdown_is_all_or_nothing_and_needs_the_word_of_the_card(fleet, new_tools):
    node = fleet.add(Host(cards=[dpu(), dpu(restricted=True)], mstflint=new_tools))
    refused = node.module("dpu_shutdown", {"devices": [FIRST, SECOND]})
    assert refused["failed"] and "zero-trust" in refused["msg"]
    assert node.module("dpu_shutdown", {"devices": [FIRST]}, check=True)["changed"] and node.changes() == []
    node.inject(Fault("mstfwreset", "say", match="reset", times=1, message="operation completed", status=0))
    assert "was not off" in node.module("dpu_shutdown", {"devices": [FIRST], "timeout": 0})["msg"]
    assert [node.module("dpu_shutdown", {"devices": [FIRST]})["changed"] for _run in range(2)] == [True, False]
    assert node.cards[0].arm == "off" and [entry["failed"] for entry in journal(node)] == [True, False]


def test_the_arm_under_our_own_connection_is_not_shut_down(fleet):
    node = fleet.add(Host(cards=[dpu()], ssh_via="ens1f0"))
    assert "would cut off" in node.module("dpu_shutdown", {"devices": [FIRST]})["msg"] and node.changes() == []


def rack(folder, *hosts, **variables):
    policy = {"fabric_firmware": [{"version": NEW}], "fabric_reboot_consent": ["dpu"], **variables}
    made = cluster(folder, *hosts, **policy)
    (folder / "images/bluefield3.bin").write_bytes(firmware_image("FS4", PSID, NEW))
    return made


@pytest.mark.slow
def test_a_declined_reset_is_followed_by_the_system_level_reset_in_the_same_run(tmp_path, new_tools):
    with rack(tmp_path, Host("node", [dpu(stored=NEW)], mstflint=new_tools)) as fleet:
        node = fleet["node"]
        refusal = "-E- The reset flow encountered a failure due to a reset state error of negotiation timeout."
        node.inject(Fault("mstfwreset", "say", match="reset", times=1, message=refusal, status=1))
        result = fleet.play(COMPLIANCE, timeout=900)
        assert result.status == 0 and result.report["hosts"]["node"]["status"] == "compliant", result.output
        assert (running(node), node.boots, node.cards[0].arm) == ([NEW], 1, "running")
        rows = csv.DictReader(next(fleet.path.rglob("report.csv")).read_text("utf-8-sig").splitlines())
        assert {(row["dpu_mode"], row["dpu_trust"]) for row in rows} == {("dpu", "privileged")}


@pytest.mark.slow
def test_a_host_whose_arm_is_off_is_held_until_it_has_restarted(tmp_path, new_tools):
    (tasks := tmp_path / "reboot.yml").write_text("- ansible.builtin.fail: {msg: no reboot today}\n")
    with rack(tmp_path, Host("node", [dpu(stored=NEW, reset_levels=[4])], mstflint=new_tools)) as fleet:
        node = fleet["node"]
        result = fleet.play(COMPLIANCE, extra_vars={"fabric_reboot_tasks": str(tasks)}, timeout=900)
        assert outcomes(result) == {"node": "failed"} and "no reboot today" in reason(result, "node")
        assert (node.cards[0].arm, journal(node)[-1]["action"]) == ("off", "held")
        assert any(
            "reboot the host to start it" in one["message"] for one in result.report["hosts"]["node"]["findings"]
        )
        result = fleet.play(COMPLIANCE, timeout=900)
        assert result.status == 0, result.output
        assert (running(node), node.boots, journal(node)[-1]["action"]) == ([NEW], 1, "returned")


@pytest.mark.slow
def test_the_arm_is_off_before_the_power_cycle_that_changes_the_mode(tmp_path, new_tools):
    policy = {"fabric_firmware": [], "fabric_nvconfig": [{"settings": {"INTERNAL_CPU_OFFLOAD_ENGINE": 1}}]}
    host = Host("node", [Card("bluefield3")], mstflint=new_tools)
    with cluster(tmp_path, host, **policy) as fleet, Ipmi(fleet["node"]) as bmc:
        fleet.host_vars["node"]["fabric_power"] = bmc.variable
        result = fleet.play(COMPLIANCE, timeout=900)
        assert result.status == 0, result.output
        (card,) = fleet["node"].cards
        assert (card.is_dpu, card.arm_power_cuts, bmc.switched) == (False, 0, ["on"])
