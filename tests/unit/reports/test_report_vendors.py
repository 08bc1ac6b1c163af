"""Broadcom's and Intel's cards in reports and baselines, judged or not."""

import copy
import csv
import io

import pytest
import yaml

from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import answers, cause
from tests.unit.builders import PSID, adapter, facts, other_adapter, other_device, report, status
from tests.unit.reports import fleets
from tests.unit.test_baseline_draft import baseline, host

ALL = {"fabric_vendors": ["nvidia", "broadcom", "intel"]}
MINIMUM = {"fabric_firmware": [{"vendor": "broadcom", "minimum": "231.1.162.1"}]}
THOR = other_adapter()
AS_OTHER = [other_device(function=function) for function in THOR["functions"]]


@pytest.fixture(scope="module")
def mixed():
    fleet = {
        "thor": facts(THOR),
        "e810": facts(other_devices=[other_device("intel", "ice")]),
        "efa": facts(other_devices=[other_device(None, "efa")]),
        "cx6": facts(adapter()),
    }
    return report(fleet, fabric_vendors=["nvidia", "broadcom"], **MINIMUM)


def test_the_summary_says_how_to_have_cards_judged(mixed):
    for text in (" ".join(fleets.screen(mixed)), fleets.rendered(mixed, "md").replace("\\", "")):
        assert "Intel's cards on e810. To have them judged, set fabric_vendors: [nvidia, broadcom, intel]." in text
        assert "the cards under efa on efa. Their vendor or model is not supported." in text


def test_the_facts_of_release_1_0_tell_the_vendor_by_its_driver():
    old = {key: value for key, value in other_device().items() if key != "vendor"}
    assert "Not judged: Broadcom's cards on n1" in " ".join(fleets.screen(report({"n1": facts(other_devices=[old])})))


def test_every_format_has_the_vendor_and_the_board(mixed):
    rows = {row["host"]: row for row in csv.DictReader(io.StringIO(fleets.rendered(mixed, "csv")))}
    told = {name: (row["vendor"], row["board_id"], row["psid"], row["status"]) for name, row in rows.items()}
    assert told == {
        "cx6": ("nvidia", PSID, PSID, "compliant"),
        "e810": ("intel", "", "", "not_applicable"),
        "efa": ("", "", "", "not_applicable"),
        "thor": ("broadcom", "BCM957508-P2100G", "", "noncompliant"),
    }
    assert rows["thor"]["firmware_wanted"] == "231.1.162.1 or later"
    metrics = fleets.rendered(mixed, "prom")
    assert 'card_judged{host="thor",device="0000:5e:00.0",vendor="broadcom",board_id="BCM957508-P2100G"} 1' in metrics
    assert 'card_judged{host="e810",device="0000:5e:00.0",vendor="intel",board_id=""} 0' in metrics
    assert fleets.rendered(mixed, "xml").count('<skipped message="its cards are not judged"/>') == 2
    assert "BCM5750x, board BCM957508-P2100G: 231.1.162.1 (minimum)" in fleets.rendered(mixed, "md")
    assert mixed["hosts"]["thor"]["vendors"] == ["nvidia", "broadcom"]


def news(before, after):
    events = fleets.with_news(after, before)["news"]["events"]
    return {(one["kind"], one["subject"], one["reason"]) for one in events if one["subject"] != "status"}


def test_a_change_of_vendors_neither_moves_a_card_nor_fixes_it():
    unjudged, judged = report({"n1": facts(other_devices=AS_OTHER)}), report({"n1": facts(THOR)}, **ALL, **MINIMUM)
    changed = ("changed", "fabric_vendors", None)
    assert news(unjudged, judged) == {changed, ("new", "firmware-policy", None), ("fixed", "adapter-not-covered", None)}
    assert news(judged, unjudged) == {
        changed,
        ("new", "adapter-not-covered", None),
        ("unjudged", "firmware-policy", cause.VENDOR_LEFT_OUT),
    }


def test_a_flash_is_news():
    flashed = {**THOR, "firmware": dict.fromkeys(("running", "stored"), "236.1.155.0")}
    before, after = (report({"n1": facts(card)}, **ALL, **MINIMUM) for card in (THOR, flashed))
    assert news(before, after) == {("fixed", "firmware-policy", None), ("changed", "firmware", None)}


@pytest.mark.parametrize(("named", "state"), [(["nvidia", "broadcom"], "not affected"), (["broadcom"], "unknown")])
def test_nvidias_bulletin_clears_a_host_only_if_its_cards_were_looked_for(named, state):
    (answer,) = answers.of(report({"n1": facts(THOR)}, fabric_vendors=named), base.load(), ["CVE-2025-23351"])
    assert answer["hosts"]["n1"]["state"] == state


def test_a_baseline_names_the_vendors_and_holds():
    rack = host(adapter())
    rack["adapters"] += [other_adapter(board_id="7339763 Rev 0."), other_adapter("intel", "4.60", bus="af")]
    text = baseline(rack, **ALL)
    policy = yaml.safe_load(text)
    assert policy["fabric_vendors"] == ALL["fabric_vendors"] and "The settings of" not in text
    assert policy["fabric_firmware"][1:] == [
        {"vendor": "broadcom", "board_id": "7339763 Rev 0.", "version": "218.1.220.0"},
        {"vendor": "intel", "board_id": "K91258-000", "version": "4.60"},
    ]
    older = copy.deepcopy(rack)
    older["adapters"][2]["firmware"] = dict.fromkeys(("running", "stored"), "3.10")
    assert [status(one, **policy) for one in (rack, older)] == ["compliant", "noncompliant"]


def test_a_baseline_without_nvidia_has_no_driver():
    policy = yaml.safe_load(baseline(facts(THOR), fabric_vendors=["broadcom"]))
    assert policy["fabric_vendors"] == ["broadcom"] and policy.keys().isdisjoint(["fabric_driver", "fabric_nvconfig"])


def test_a_baseline_says_which_cards_it_leaves_out():
    text = baseline(host(other_devices=AS_OTHER))
    assert "fabric_vendors" not in yaml.safe_load(text) and "It leaves out Broadcom's cards on node1." in text
