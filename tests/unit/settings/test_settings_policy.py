"""fabric_roce and fabric_pcie: their reading, findings, plans and baselines."""

import subprocess
import sys

import pytest
import yaml

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import Unreadable
from ansible_collections.rdma.fabric.plugins.module_utils.base.recording import SECTIONS, Replay
from ansible_collections.rdma.fabric.plugins.module_utils.facts.collector import Collector
from ansible_collections.rdma.fabric.plugins.module_utils.resources.pcie import facts as pcie_facts
from ansible_collections.rdma.fabric.plugins.module_utils.tools import dcb
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import validation
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine.baseline import drafting
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.variables import BadPolicy
from ansible_collections.rdma.fabric.plugins.plugin_utils.resources.registry import resource_of
from tests.unit import builders
from tests.unit.settings.hosts import BRIDGES, LOSSLESS, PCIE, PF, ROCE, facts


def steps(host_facts, activates=True, **policy):
    return builders.plan_of(builders.case(host_facts, **policy), activates=activates).steps()


def rules(host_facts, **policy):
    usual = {found.rule for found in builders.findings(host_facts)}
    return [found.rule for found in builders.findings(host_facts, **policy) if found.rule not in usual]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fabric_roce: {link_layer: ethernet}", "it needs one of pfc, dscp, tos"),
        ("fabric_roce: {pfc: [8]}", "8 is not a priority"),
        ("fabric_roce: {pfc: off}", r"False is not a priority .* \[\] for none"),
        ("fabric_roce: {pfc: '0,0,0,1,0,0,0,0'}", "names a priority twice"),
        ("fabric_roce: {dscp: 26}", "must map DSCPs to priorities"),
        ("fabric_roce: {dscp: {'26:3': }}", "blank after each colon"),
        ("fabric_roce: {dscp: {106: 3}}", "106 is not a DSCP"),
        ("fabric_roce: {tos: 256}", "from 0 to 255"),
        ("fabric_roce: {tso: 106}", "Did you mean tos"),
        ("fabric_pcie: {max_read_request: 5}", "size in bytes"),
        ("fabric_pcie: {acs_redirect: maybe}", "neither true nor false"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(text, message):
    with pytest.raises(BadPolicy, match=message):
        builders.case(None, **yaml.safe_load(text))


def test_text_from_json_or_the_command_line_means_the_same():
    typed = {"fabric_roce": {"device": PF, "pfc": "3", "dscp": {"26": "3"}, "tos": "106"}}
    assert builders.case(None, **typed).policy.wanted == builders.case(None, **ROCE).policy.wanted


@pytest.mark.parametrize("name", ["fabric_roce_mtu", "fabric_pcie_gen", "fabric_role"])
def test_a_sites_own_variable_of_a_like_name_is_left_alone(name):
    assert not validation.concerns_us(name)


def test_a_recording_without_registers_does_not_show_that_there_is_no_gpu():
    nothing = Replay({section: {} for section in SECTIONS})
    assert pcie_facts.gather(Collector(nothing), [PF])["bridges_to_gpus"] == {PF: None}


def test_an_audit_without_these_policies_imports_none_of_their_work():
    script = (
        "import sys; from tests.unit import builders as b; host = b.case(b.facts(b.adapter()))\n"
        "b.fact_request.options(host.policy); b.plan_of(host); b.report({'n': host.facts})\n"
        "print(*(name.partition('plugins.')[2] for name in sys.modules))"
    )
    paths = {"PYTHONPATH": ":".join(sys.path)}
    names = subprocess.run([sys.executable, "-c", script], env=paths, capture_output=True, text=True, check=True).stdout
    ours = {name for name in names.split() if any(word in name for word in (".roce.", ".pcie.", "volatile", "boot_"))}
    own = {f"plugin_utils.resources.{name}.{file}" for name in ("roce", "pcie") for file in ("resource", "rules")}
    assert {name for name in ours if ".sriov." not in name} == {*own, "plugin_utils.resources.volatile"}


def test_only_the_named_dscps_are_compared():
    table = {str(code): code >> 3 for code in range(64)}
    policy = {"fabric_roce": [{"dscp": {26: 3}, "persist": False}]}
    assert rules(facts(qos={"dscp": table}), **policy) == []
    (found, _other) = builders.findings(facts(qos={"dscp": {**table, "26": 0}}), "roce-policy", **policy)
    assert (found.severity, found.expected, found.actual) == ("error", "DSCP 26:3", "DSCP 26:0")


def test_right_values_that_nothing_restores_are_lost_at_reboot_and_stored_without_a_drain():
    host = facts(qos=LOSSLESS)
    assert rules(host, **ROCE) == ["lost-at-reboot"]
    assert [(step["to"], step["activation"], step["blocked"]) for step in steps(host, **ROCE)] == [
        ("restored at boot", "none", None)
    ]
    stateless = facts(qos=LOSSLESS, system={"stateless": True})
    assert (rules(stateless, **ROCE), steps(stateless, **ROCE)) == (["lost-at-reboot"], [])


@pytest.mark.parametrize("name", LOSSLESS)
def test_an_unread_value_is_unknown_and_changes_nothing(name):
    assert builders.status(facts(qos={**LOSSLESS, name: None}), **ROCE) == "unknown"
    (step,) = steps(facts(qos={name: None}), **ROCE, fabric_activate="auto")
    assert "could not be read" in step["blocked"]


@pytest.mark.parametrize("settings", [{"size": None, "acs": "off"}, {"size": 4096, "acs": None}])
def test_an_unread_register_is_unknown(settings):
    assert builders.status(facts(settings=settings), **PCIE) == "unknown"


def test_an_unknown_path_to_the_gpus_is_unknown():
    host = facts(settings={"size": 4096})
    host["pcie_settings"]["bridges_to_gpus"][PF] = None
    assert builders.status(host, **PCIE) == "unknown"


def test_infiniband_ports_and_what_a_hypervisor_owns_are_left_out():
    assert rules(facts(builders.adapter(link_layer="infiniband")), **ROCE) == []
    (step,) = steps(facts(builders.adapter(virtual=True)), **ROCE, **PCIE)
    assert step["to"] == "ToS 106"


def test_the_second_port_of_a_bond_has_no_tos():
    card = builders.adapter()
    card["ports"][1] |= {"bonded": True, "rdma_device": None}
    planned = steps(facts(card), fabric_roce={"dscp": {26: 3}, "tos": 106})
    assert [step["to"] for step in planned] == ["DSCP 26:3; ToS 106", "DSCP 26:3"]


@pytest.mark.parametrize(
    ("host", "activates", "consent", "expected"),
    [
        (facts(), True, "auto", [("drain", None), ("drain", None)]),
        (facts(), True, "reboot", [("drain", None), ("drain", None)]),
        (facts(qos={"pfc": [3]}), False, "never", [("none", None)]),
        (facts(), True, "never", [("drain", "Set fabric_activate to reset")]),
        (facts(), False, "auto", [("drain", "this role drains none")]),
        (facts(qos={"dcbx": "firmware"}), True, "auto", [("drain", "firmware owns DCB")]),
        (facts(uses=["nfs-rdma"]), True, "auto", [("reboot", None), ("reboot", None)]),
        (facts(uses=["process"]), True, "reset", [("reboot", "fabric_activate is reset")]),
    ],
)
def test_a_change_of_pfc_waits_for_a_drain_that_ends_all_use_of_the_card(host, activates, consent, expected):
    planned = steps(host, activates, **ROCE, fabric_activate=consent)
    assert [step["activation"] for step in planned] == [activation for activation, _reason in expected]
    for step, (_activation, reason) in zip(planned, expected, strict=True):
        assert reason in step["blocked"] if reason else not step["blocked"]


@pytest.mark.parametrize(
    ("card", "way"),
    [
        (builders.adapter(), "LLDP_NB_DCBX_P1"),
        (builders.other_adapter("intel", bus="3b"), "fw-lldp-agent off"),
        (builders.other_adapter("broadcom", bus="3b"), "the vendor's own tool"),
    ],
)
def test_each_vendor_has_its_own_way_to_hand_dcb_to_the_host(card, way):
    (step,) = steps(facts(card, qos={"dcbx": "firmware"}), **ROCE, fabric_vendors=[card["vendor"]])
    assert way in step["blocked"]


def test_pcie_settings_wait_for_the_drain_only_while_programs_use_the_card():
    assert [(step["activation"], step["blocked"]) for step in steps(facts(), **PCIE)] == [("none", None)]
    assert "drained host" in steps(facts(uses=["process"]), **PCIE)[0]["blocked"]


@pytest.mark.parametrize(
    ("host", "reason"),
    [
        (facts(settings={"guests": ["0000:3b:00.2"]}), "Guests hold PCI functions of this host (0000:3b:00.2)"),
        (facts(system={"lockdown": "integrity"}), "locked down"),
        (facts(system={"cmdline": 'ro pci=config_acs="xx110x1@0008:00:00.0"'}), "pci=config_acs="),
        (facts(builders.adapter("connectx8", "40.47.1026"), system={"architecture": "aarch64"}), "rdma_topo"),
    ],
)
def test_acs_is_not_turned_off_where_that_would_do_harm(host, reason):
    assert reason in steps(host, **PCIE)[0]["blocked"]
    assert reason in builders.findings(host, "pcie-policy", **PCIE)[0].remedy


def test_guests_do_not_keep_acs_from_being_turned_on():
    host = facts(settings={"guests": ["0000:3b:00.2"], "acs": "off"})
    (step,) = steps(host, fabric_pcie={"device": PF, "acs_redirect": True})
    assert (step["blocked"], step["to"]) == (None, f"ACS redirection on at {', '.join(BRIDGES)}")


def test_entries_that_disagree_about_a_shared_bridge_change_nothing():
    policy = {"fabric_pcie": [{"acs_redirect": True}, {"device": PF, "acs_redirect": False}]}
    assert ["shares the bridge" in step["blocked"] for step in steps(facts(), **policy)] == [True, True]


def undone(tos, boot="boot-1"):
    states = {"before": {"values": {"tos": "8"}, "profile": None}, "after": {"values": {"tos": "106"}, "profile": None}}
    entry = {"action": "roce", "device": PF, "run": "r", "boot_id": "boot-1", "restores": False, "failed": False}
    host = facts(qos={"tos": tos}, journal=[entry | states], system={"boot_id": boot})
    return [(one.new, one.blocked) for one in resource_of("roce").undo(builders.case(host), None)]


def test_a_value_is_taken_back_unless_somebody_has_changed_it_since():
    assert (undone(106), undone(0, "boot-2"), undone(8)) == ([("ToS 8", None)], [("ToS 8", None)], [])
    assert "has been changed since" in undone(162)[0][1]


def proposed(*hosts):
    draft = drafting.draft([builders.case(host, f"n{number}") for number, host in enumerate(hosts)])
    return {topic.variable.name: own for topic, own in draft.sections.items()}


def test_a_baseline_states_shared_settings_and_leaves_out_defaults_and_differences():
    table = {str(code): code >> 3 for code in range(64)}
    tuned = [
        facts(qos={**LOSSLESS, "dscp": table}, settings={"size": size, "acs": "off"}) for size in (4096, 4096, 256)
    ]
    agreed, board = proposed(*tuned[:2]), {"psid": builders.PSID, "persist": False}
    assert [one.value for one in agreed["fabric_roce"]] == [{**board, "pfc": [3], "dscp": {26: 3, 48: 6}, "tos": 106}]
    assert [one.value for one in agreed["fabric_pcie"]] == [{**board, "max_read_request": 4096, "acs_redirect": False}]
    (differing,) = proposed(*tuned)["fabric_pcie"]
    assert not differing.holds and "on n2" in differing.note
    assert (proposed(facts())["fabric_roce"], proposed(facts())["fabric_pcie"]) == ([], [])


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"prio_pfc":[true]}', '{"prio_pfc":"offoffof"}'])
def test_odd_output_of_dcb_is_unread(text):
    commands = {"dcb.pfc eth0": {"program": "dcb", "status": 0, "stdout": text, "stderr": ""}}
    with pytest.raises(Unreadable):
        dcb.pfc(Replay({"commands": commands}), "eth0")
