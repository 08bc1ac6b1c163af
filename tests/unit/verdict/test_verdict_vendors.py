"""Broadcom's and Intel's cards: the opt-in, their policy, and that nothing of NVIDIA's is held against them."""

import pytest
import yaml

from ansible_collections.rdma.fabric.plugins.module_utils.model.selection import selects
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import fact_request
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.variables import BadPolicy
from tests.unit.builders import (
    adapter,
    add_vf,
    case,
    driver,
    facts,
    findings,
    log,
    other_adapter,
    other_device,
    report,
    status,
)

ALL = {"fabric_vendors": ["nvidia", "broadcom", "intel"]}
TOO_NEW = "ice 0000:5e:00.0: The driver for the device stopped because the NVM image is newer than expected. You must"


def judged(*cards, host=None, **policy):
    return findings(facts(*cards, **(host or {})), **{**ALL, **policy})


def rules(*cards, **policy):
    return [(found.rule, found.severity) for found in judged(*cards, **policy)]


def refusal(**policy):
    with pytest.raises(BadPolicy) as problem:
        case(facts(), **policy)
    return str(problem.value)


def under(vendor, running, version):
    card = other_adapter(vendor, running)
    card["driver"].update(version=version, in_tree=False)
    return card


def e830(running="1.20"):
    return other_adapter("intel", running, family="e830", board_id="N31483-000")


# The opt-in


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (None, ["nvidia"]),
        ("broadcom", ["broadcom"]),
        ("NVIDIA, Intel", ["nvidia", "intel"]),
        (["intel"] * 2, ["intel"]),
    ],
)
def test_the_vendors_reach_the_facts_module(given, named):
    assert fact_request.options(case(facts(), fabric_vendors=given).policy)["vendors"] == named


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (["amd"], "'amd' is not a supported vendor. Use one of: nvidia, broadcom, intel."),
        (["mellanox"], "Mellanox's cards go by nvidia"),
        ([], "the list is empty"),
        ({"broadcom": True}, "is not a piece of text"),
    ],
)
def test_bad_vendors_are_refused(given, said):
    assert said in refusal(fabric_vendors=given)


@pytest.mark.parametrize(
    "policy",
    [
        {"fabric_firmware": [{"vendor": "broadcom", "minimum": "231.1.162.1"}]},
        {"fabric_firmware": [{"board_id": "BCM957508-P2100G", "minimum": "231.1.162.1"}]},
        {"fabric_matrix": [{"family": "Thor 2", "minimum": "231.1.162.1"}]},
        {"fabric_expect": [{"vendor": "broadcom", "port_rate": 100}]},
        {"fabric_roce": [{"vendor": "broadcom", "pfc": [3]}]},
        {"fabric_pcie": [{"family": "thor", "max_read_request": 4096}]},
        {"fabric_sriov": [{"vendor": "broadcom", "vfs": 2}]},
    ],
)
def test_an_entry_for_a_vendor_that_is_left_out_is_refused(policy):
    assert "is for Broadcom's cards" in refusal(**policy)
    assert "Set fabric_vendors: [nvidia, broadcom]" in refusal(**policy)
    assert case(facts(), **ALL, **policy).policy.judges


@pytest.mark.parametrize(
    "policy",
    [
        {"fabric_firmware": [{"version": "auto"}]},
        {"fabric_nvconfig": [{"settings": {"SRIOV_EN": True}}]},
        {"fabric_driver": {"stack": "inbox"}},
        {"fabric_matrix": [{"stack": "inbox", "minimum": "16.35.8002"}]},
    ],
)
def test_nvidias_policy_needs_nvidia_among_the_vendors(policy):
    assert "is for NVIDIA's cards" in refusal(fabric_vendors=["broadcom"], **policy)


@pytest.mark.parametrize(
    ("vendor", "module", "named", "remedy"),
    [
        ("broadcom", "bnxt_en", None, "set fabric_vendors: [nvidia, broadcom]"),
        ("nvidia", "mlx5_core", ["intel"], "set fabric_vendors: [nvidia, intel]"),
        (None, "efa", None, "not supported"),
    ],
)
def test_a_host_whose_only_cards_are_not_judged_is_not_applicable(vendor, module, named, remedy):
    result = report({"node1": facts(other_devices=[other_device(vendor, module)])}, fabric_vendors=named)
    (found,) = result["hosts"]["node1"]["findings"]
    assert (result["hosts"]["node1"]["status"], result["offenders"]) == ("not_applicable", [])
    assert (found["rule"], found["severity"]) == ("adapter-not-covered", "info") and remedy in found["remedy"]


def test_a_judged_card_beside_an_unjudged_one_is_compliant():
    assert status(facts(adapter(), other_devices=[other_device()])) == "compliant"


# Selectors


@pytest.mark.parametrize(
    ("selector", "picked"),
    [
        ({"vendor": "nvidia"}, [True, True, False]),
        ({"vendor": "broadcom"}, [False, False, True]),
        ({"psid": "*"}, [True, True, False]),
        ({"board_id": "MT_TEST*"}, [True, True, False]),
        ({"board_id": "7339763 REV 0."}, [False, False, True]),
    ],
)
def test_selectors_tell_vendors_apart_also_in_the_facts_of_release_1_0(selector, picked):
    old = {key: value for key, value in adapter().items() if key not in ("vendor", "board_id")}
    assert [selects(selector, one) for one in (adapter(), old, other_adapter(board_id="7339763 Rev 0."))] == picked


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ({"fabric_expect": [{"vendor": "broadcom", "psid": "0.0.6", "adapters": 1}]}, "use board_id"),
        ({"fabric_expect": [{"vendor": "intel", "family": "thor", "adapters": 1}]}, "no card has family bcm5750x"),
        ({"fabric_expect": [{"family": "e81O", "adapters": 1}]}, "Did you mean e810?"),
        ({"fabric_exclude": ["intel"]}, "looks like a vendor"),
        ({"fabric_nvconfig": [{"vendor": "intel", "settings": {"A": 1}}]}, "Intel's cards are not managed"),
        ({"fabric_firmware": [{"minimum": "231.1.162.1"}]}, "add vendor: broadcom"),
        ({"fabric_firmware": [{"minimum": "16.35"}]}, "Give all three numbers"),
        ({"fabric_firmware": [{"vendor": "broadcom", "minimum": "16.35.8002"}]}, "numbered like NVIDIA's"),
        ({"fabric_firmware": [{"vendor": "intel", "minimum": 5}]}, 'as fw.psid.api, in quotes: "4.60"'),
        ({"fabric_firmware": [{"vendor": "intel", "minimum": 4.601}]}, "not a firmware version of Intel's"),
        ({"fabric_matrix": [{"vendor": "intel", "minimum": "4"}]}, "not a firmware version of Intel's"),
        ({"fabric_matrix": [{"vendor": "intel", "stack": "doca", "minimum": "4.60"}]}, "doca does not drive Intel's"),
    ],
)
def test_slips_name_their_fix(policy, said):
    assert said in refusal(**ALL, **policy)


def test_a_waiver_picks_by_vendor():
    cards = other_adapter("broadcom", stored="236.1.155.0"), other_adapter("intel", stored="4.60", bus="af")
    found = judged(*cards, fabric_waivers=[{"rule": "firmware-pending", "vendor": "intel", "reason": "Friday"}])
    assert [one.waived for one in found] == [False, True]


# Firmware


@pytest.mark.parametrize(
    ("vendor", "running", "entry", "expected"),
    [
        ("broadcom", "231.1.162.1", "{vendor: broadcom, minimum: 231.1.162.1}", None),
        ("broadcom", "231.1.99.0", "{vendor: broadcom, minimum: 231.1.162.1}", "231.1.162.1 or later"),
        ("broadcom", "236.1.155.0", "{family: thor, version: 231.1.162.1}", "231.1.162.1"),
        ("broadcom", "218.1.220.0", "{board_id: bcm957508-*, minimum: 231.1.162.1}", "231.1.162.1 or later"),
        ("intel", "4.60", "{vendor: intel, version: 4.60}", None),
        ("intel", "4.06", "{vendor: intel, minimum: 4.60}", "4.60 or later"),
        ("intel", "4.50", "{vendor: intel, minimum: 4.60}", "4.60 or later"),
        ("intel", "4.90", "{family: E810, version: '4.9'}", None),
        ("intel", "4.91", "{board_id: K91258-000, minimum: 5.00}", "5.00 or later"),
        ("intel", "3.10", "{device: '0000:5e:00.0', version: 3.10}", None),
    ],
)
def test_the_policy_goes_by_the_vendors_numbers(vendor, running, entry, expected):
    found = judged(other_adapter(vendor, running), fabric_firmware=[yaml.safe_load(entry)])
    assert [(one.rule, one.expected, one.cure) for one in found] == [("firmware-policy", expected, "firmware")] * bool(
        expected
    )


@pytest.mark.parametrize(
    ("card", "entry"),
    [
        (other_adapter("broadcom", "218.1.220.0"), {"vendor": "broadcom", "minimum": "36.11.73.00"}),
        (other_adapter("broadcom", "36.11.73.0"), {"vendor": "broadcom", "minimum": "231.1.162.1"}),
        (other_adapter("broadcom"), {"board_id": "BCM957508-P2100G", "minimum": "16.35.8002"}),
        (e830(), {"vendor": "intel", "minimum": "4.60"}),
    ],
)
def test_versions_of_another_numbering_are_not_ordered(card, entry):
    (found,) = judged(card, fabric_firmware=[entry])
    assert (found.rule, found.cure) == ("firmware-policy", "none-known") and "numbered unlike" in found.message


def test_each_of_intels_families_follows_its_own_entry():
    entries = [{"vendor": "intel", "minimum": "3.10"}, {"family": "e830", "minimum": "3.00"}]
    (found,) = judged(other_adapter("intel", bus="3b"), e830(), fabric_firmware=entries)
    assert (found.device, found.remedy) == ("0000:5e:00.0", "Flash 3.00 or later.")


@pytest.mark.parametrize(
    "entry",
    [
        {"version": "auto"},
        {"minimum": "22.47.2682"},
        {"link_layer": "ethernet", "version": "22.47.2682"},
        {"device": "0000:*", "version": "auto"},
        {"psid": "*", "version": "auto"},
    ],
)
def test_nvidias_entries_pass_other_cards_by(entry):
    (found,) = judged(adapter(), other_adapter(), fabric_firmware=[entry])
    assert (found.rule, found.device, found.unknown) == ("adapter-outside-policy", "0000:5e:00.0", False)
    assert "with board BCM957508-P2100G" in found.message and "vendor: broadcom" in found.remedy


def test_a_mistyped_board_leaves_the_host_unknown():
    entries = [{"board_id": "BCM957508-P2100X", "minimum": "231.1.162.1"}]
    assert status(facts(other_adapter()), **ALL, fabric_firmware=entries) == "unknown"


def test_auto_needs_something_to_follow():
    entries, row = [{"vendor": "intel", "version": "auto"}], {"family": "e810", "minimum": "3.10"}
    assert rules(other_adapter("intel"), fabric_firmware=entries) == [("policy-undecided", "warning")]
    assert rules(other_adapter("intel"), fabric_firmware=entries, fabric_matrix=[row]) == []


def test_the_running_version_must_be_read_and_the_stored_one_need_not():
    unread, old_kernel = ({"running": running, "stored": None} for running in (None, "216.1.216.0"))
    assert status(facts(other_adapter(firmware=unread)), **ALL) == "unknown"
    gap = {"source": "devlink", "device": "0000:5e:00.0", "kind": "failed", "detail": "no version named fw"}
    (found,) = judged(other_adapter(firmware=unread), host={"gaps": [gap]})
    assert found.actual == gap["detail"] and "lists the card without fw" in found.remedy
    (found,) = judged(other_adapter(firmware=unread, components={}), host={"gaps": [gap]})
    assert "bnxt_en is too old" in found.remedy
    assert status(facts(other_adapter(firmware=old_kernel)), **ALL) == "compliant"


MINIMUM = {"fabric_firmware": [{"vendor": "broadcom", "minimum": "218.1.220.0"}]}


@pytest.mark.parametrize(
    ("policy", "rule", "verdict"),
    [({}, "adapter-not-covered", "compliant"), (MINIMUM, "firmware-unreadable", "unknown")],
)
def test_a_guests_vf_tells_no_version_which_matters_only_to_a_policy(policy, rule, verdict):
    unread = {"firmware": {"running": None, "stored": None}, "components": None, "board_id": None}
    vf = other_adapter(virtual=True, family=None, **unread)
    (found,) = judged(vf, **policy)
    assert found.rule == rule and found.remedy.startswith("Audit the hypervisor.")
    assert status(facts(vf), **ALL, **policy) == verdict


@pytest.mark.parametrize(
    ("stored", "policy", "expected"),
    [
        ("218.1.202.0", MINIMUM, [("firmware-pending", True)]),
        ("218.1.202.0", {}, [("firmware-pending", False)]),
        ("216.1.192.0", MINIMUM, []),
        ("0.0.0.0", MINIMUM, []),
        (None, MINIMUM, []),
    ],
)
def test_a_package_that_only_the_driver_has_read_does_not_count_as_running(stored, policy, expected):
    card = other_adapter()
    card["components"]["fw.mgmt"] = {"running": "216.1.192.0", "stored": stored}
    found = judged(card, **policy)
    assert [(one.rule, one.unknown) for one in found] == expected
    assert all("fw.mgmt is 216.1.192.0, and 218.1.202.0 in the flash" in one.message for one in found)


def test_another_image_of_the_same_version_is_pending():
    card = other_adapter("intel", components={"fw.bundle_id": {"running": "0x80008e6a", "stored": "0x80008e6b"}})
    (found,) = judged(card)
    assert found.rule == "firmware-pending" and "another image of that version" in found.message


# The matrix


@pytest.mark.parametrize(
    ("running", "version", "row", "outcome"),
    [
        ("4.40", None, {"minimum": "4.60"}, ("firmware-driver-mismatch", "error")),
        ("4.90", None, {"stack": "inbox", "minimum": "4.60"}, None),
        ("4.40", "1.15.4", {"driver": "1.15", "firmware": "4.10, 4.60"}, ("firmware-driver-mismatch", "error")),
        ("4.10", "1.15.4", {"driver": "1.15.4", "firmware": "4.10, 4.60"}, None),
        ("4.90", "1.15.4", {"driver": "1.15.4", "firmware": "4.60"}, ("firmware-driver-mismatch", "warning")),
        ("4.60", "1.16.3", {"driver": "1.15.4", "firmware": "4.60"}, ("driver-not-in-matrix", "warning")),
        ("4.40", "1.16.3", {"stack": "inbox", "minimum": "4.60"}, ("driver-not-in-matrix", "warning")),
        ("4.40", None, {"driver": "1.15.4", "firmware": "4.60"}, None),
        ("4.40", None, {"unsupported": "4.40"}, ("firmware-driver-mismatch", "error")),
        ("4.50", None, {"unsupported": "4.40"}, None),
    ],
)
def test_site_rows(running, version, row, outcome):
    card = under("intel", running, version) if version else other_adapter("intel", running)
    assert rules(card, fabric_matrix=[{"vendor": "intel", **row}]) == [outcome] * bool(outcome)


def test_the_most_specific_row_wins_and_an_unread_driver_decides_nothing():
    rows = [
        {"vendor": "broadcom", "minimum": "236.1.155.0"},
        {"family": "thor", "stack": "inbox", "minimum": "218.0.0.0"},
    ]
    card = other_adapter()
    assert rules(card, fabric_matrix=rows) == []
    card["driver"]["in_tree"] = None
    assert rules(card, fabric_matrix=rows) == [("policy-undecided", "warning")]


@pytest.mark.parametrize("nvm", ["4.6", "4,6", "4,60"])
def test_rows_of_all_vendors_share_a_spreadsheet(tmp_path, nvm):
    sheet = tmp_path / "matrix.csv"
    rows = ["Vendor;Board ID;Stack;Driver;Minimum", ";;inbox;;22.47.2682", f"Intel;K91258-000;;;{nvm}"]
    sheet.write_text("\r\n".join([*rows, "Broadcom;;;1.10.3-231.0.162.0;231.1.162.1"]), encoding="utf-8-sig")
    cards = adapter(), other_adapter("intel", bus="af"), under("broadcom", "218.1.220.0", "1.10.3-231.0.162.0")
    assert [found.expected for found in judged(*cards, fabric_matrix=str(sheet))] == ["4.60", "231.1.162.1"]


def test_dpdks_pairs_only_inform():
    (found,) = judged(under("intel", "4.60", "2.3.14"))
    assert (found.severity, found.expected) == ("info", "4.90") and "DPDK/dpdk" in found.source
    assert "merely tested" in found.message
    assert judged(under("intel", "4.91", "2.3.14")) == judged(under("intel", "0.80", "9.9.9")) == []


# Other checks


@pytest.mark.parametrize("vendor", ["broadcom", "intel"])
def test_nothing_of_nvidias_is_held_against_another_card(vendor):
    card = other_adapter(vendor)
    add_vf(card, "guest")
    host = {"driver": driver("doca", "23.10-4.0.9.1", flashes_at_boot=True, loaded_stack="inbox", loaded=None)}
    policy = {
        "fabric_nvconfig": [{"settings": {"SRIOV_EN": True}}],
        "fabric_driver": {"stack": "mlnx_ofed"},
        "fabric_matrix": [{"stack": "inbox", "minimum": "22.47.2682"}],
    }
    assert rules(card, host=host, **policy) == []


def test_advisories_see_only_nvidias_cards_and_site_rules_see_all():
    host = {"system": {"kernel": "6.11.2"}}
    assert rules(other_adapter("broadcom", "236.41.155.0", ports=[]), host=host) == []
    vfs, host = other_adapter(), {"driver": driver("doca", "25.01-0.6.0.0")}
    add_vf(vfs, "guest")
    assert "CVE-2025-23263" not in [found.advisory for found in judged(adapter(), vfs, host=host)]
    rule = {"rule": "thor", "when": "adapter.vendor == 'broadcom' && adapter.family == 'bcm5750x'", "message": "Old."}
    assert rules(adapter(), other_adapter(), fabric_rules=[rule]) == [("thor", "error")]


def test_a_site_rule_must_spell_a_cards_vendor_as_the_facts_do():
    rule = {"rule": "mine", "message": "Wrong."}
    assert "as 'intel'" in refusal(fabric_rules=[{**rule, "when": "adapter.vendor == 'Intel'"}])
    assert case(facts(), fabric_rules=[{**rule, "when": "links[?module.vendor == 'Mellanox']"}]).policy.rules


def test_an_nvm_that_stops_the_driver_is_named_while_it_does():
    card, host = other_adapter("intel"), {"kernel_log": log(TOO_NEW)}
    assert rules(card, host=host) == []
    for pf in card["pfs"]:
        pf["driver"] = None
    found = {one.rule: one for one in judged(card, host=host)}
    assert found["firmware-too-new-for-driver"].is_error
    assert found["adapter-without-driver"].remedy.startswith("Load ice.")
    assert status(facts(other_devices=[other_device("intel", "ice")], **host)) == "not_applicable"


def test_a_card_without_rdma_matters_unless_other_families_carry_it():
    card = other_adapter()
    for pf in card["pfs"]:
        pf["rdma_device"] = None
    (found,) = judged(card)
    assert (found.rule, found.severity) == ("rdma-device-missing", "warning") and "Load bnxt_re" in found.remedy
    assert rules(card, other_adapter(bus="af")) == [("rdma-device-missing", "warning")]
    assert rules(card, adapter()) == [("rdma-device-missing", "info")]


def test_a_dark_card_is_named():
    card = other_adapter()
    card["ports"][0]["state"] = "down"
    assert rules(card) == [("port-down", "warning")]


def test_skew_is_among_the_cards_of_one_board():
    fleet = {f"n{number}": facts(other_adapter("intel", one)) for number, one in enumerate(["4.60", "4.60", "3.10"])}
    hosts = report({**fleet, "e830": facts(e830())}, **ALL)["hosts"]
    (found,) = (found for host in hosts.values() for found in host["findings"])
    assert found["message"] == "E810 runs 3.10, while the usual version for board K91258-000 is 4.60."
    assert found["severity"] == "warning" and hosts["n2"]["findings"] == [found]


# Expectations

TWO_PORTS = {"fabric_expect": [{"active_ports": 2}]}
UNJUDGED = [other_device(), other_device(function="0000:5e:00.1")]


def test_active_ports_that_are_not_counted_are_no_matter_of_cables():
    (found,) = (one for one in findings(facts(other_devices=UNJUDGED), **TWO_PORTS) if one.is_error)
    assert found.rule == "ports-not-counted" and "cable" not in found.remedy
    assert "2 on cards that are not" in found.message and "fabric_vendors: [nvidia, broadcom]" in found.remedy
    waivers = [{"rule": "port-down", "reason": "Broadcom"}]
    assert status(facts(other_devices=UNJUDGED), **TWO_PORTS, fabric_waivers=waivers) == "not_applicable"


def test_ports_of_a_card_without_an_rdma_device_are_no_matter_of_cables_either():
    (found,) = (one for one in findings({**facts(), "adapters": []}, **TWO_PORTS) if one.is_error)
    assert found.rule == "port-down" and "cable" not in found.remedy and "fabric_vendors" in found.remedy


def test_unjudged_ports_do_not_stand_in_for_one_that_is_down():
    (found,) = (one for one in findings(facts(adapter(), other_devices=UNJUDGED), **TWO_PORTS) if one.is_error)
    assert found.rule == "port-down" and found.remedy.startswith("Check the cables")


def test_judged_ports_count():
    card = other_adapter()
    card["ports"][1].update(state="active", rate=25.0)
    assert rules(card, **TWO_PORTS) == []
    entries = [{"vendor": "broadcom", "adapters": 1, "port_rate": 100}, {"vendor": "intel", "adapters": 1}]
    assert rules(adapter(), card, fabric_expect=entries) == [("adapter-count", "error"), ("port-slow", "error")]
