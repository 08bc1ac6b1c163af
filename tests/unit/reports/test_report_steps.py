"""A step in a few words, its detail for --diff and the page, and what the summary says to do next."""

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.model.step_text import format_step
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import next_steps, step_detail
from tests.unit import builders
from tests.unit.boot import test_kernel_args_policy as booting
from tests.unit.builders import adapter, facts
from tests.unit.reports import fleets
from tests.unit.reports.fleets import GOOD, OLD, PIN, screen
from tests.unit.settings import hosts as tuned
from tests.unit.sriov import test_vf_planning as vfs

NO_FILES = {"systemd": True, "pfs": []}


def first_step(host_facts, **policy):
    return builders.plan_of(builders.case(host_facts, **policy)).steps()[0]


def planned(fleet, images=(GOOD,), **policy):
    report = builders.report(fleet, **policy)
    for name, host_facts in fleet.items():
        plan = builders.plan_of(builders.case(host_facts, name, **policy), builders.catalogue(*images))
        report["hosts"][name]["plan"] = plan.steps()
    return report


def test_like_pfs_of_all_hosts_share_one_short_line():
    fleet = {f"hv{number}": facts(adapter(), adapter(bus="5e"), vf_persistence=NO_FILES) for number in (1, 2)}
    report = planned(fleet, fabric_sriov=[{"vfs": 8, "identity": "auto", "vlan": 7}])
    steps = [step for host in report["hosts"].values() for step in host["plan"]]
    assert len({step["to"] for step in steps}) == len(steps) > 2
    assert [line for line in screen(report) if line.startswith("  sriov")] == [
        "  sriov 0 -> 8 VFs (sets MAC, VLAN), restored at boot on hv[1-2] (8 devices)"
    ]


def test_the_detail_has_every_vf_although_the_text_of_1_0_0_is_shortened():
    step = first_step(facts(adapter(), vf_persistence=NO_FILES), fabric_sriov=[{"vfs": 8, "vlan": [*range(101, 109)]}])
    assert step["to"].endswith("VF 5 vlan 106; 2 more")
    after = ["8 VFs", "restored at boot", *(f"VF {index} vlan {101 + index}" for index in range(8))]
    assert step_detail.sides(step) == (["0 VFs", "not restored at boot"], after)
    report = builders.report({"hv1": facts(adapter())})
    report["hosts"]["hv1"]["plan"] = [step]
    assert "VF 6 vlan 107; VF 7 vlan 108." in fleets.rendered(report, "html")
    assert "vlan 101" not in " ".join(screen(report))


@pytest.mark.parametrize(
    ("macs", "entry", "words"),
    [
        ((None, None, vfs.MAC), {"identity": "auto"}, "sets MAC on 2 VFs, restored at boot"),
        ((vfs.MAC,), {"trust": True, "persist": False}, "sets trust on 1 VF"),
        ((vfs.MAC,), {"vfs": 1}, "keeps 1 VF, restored at boot"),
        ((), {"vfs": 1, "persist": False}, "0 -> 1 VF"),
    ],
)
def test_each_kind_of_vf_change_has_its_words(macs, entry, words):
    (step,) = builders.plan_of(vfs.case(vfs.with_vfs(*macs), entry)).steps()
    assert format_step(step) == f"sriov {words}"


def test_settings_name_only_what_differs_and_at_most_three():
    rows = {name: dict.fromkeys(("default", "current", "next_boot"), "False(0)") for name in "ABCDEF"}
    settings = {"A": False, **dict.fromkeys("BCDEF", True)}
    step = first_step(facts(adapter(nvconfig=rows)), fabric_nvconfig=[{"settings": settings}])
    assert format_step(step) == "nvconfig B 0 -> 1, C 0 -> 1, D 0 -> 1 and 2 more, needs a reset"
    assert "F=1" in step_detail.text(step)


def test_a_setting_that_is_right_already_is_no_difference_in_the_detail():
    rows = {name: dict.fromkeys(("default", "current", "next_boot"), "8") for name in "AB"}
    step = first_step(facts(adapter(nvconfig=rows)), fabric_nvconfig=[{"settings": {"a": 16, "B": 8}}])
    assert step_detail.sides(step) == (["A=8", "B=8"], ["A=16", "B=8"])


def test_kernel_arguments_name_only_what_differs():
    arguments = {"present": ["pci=realloc", "quiet"], "absent": ["nosmt", "noapic"]}
    step = first_step(booting.host("ro quiet nosmt"), fabric_iommu="passthrough", fabric_kernel_args=arguments)
    assert step["summary"] == "IOMMU disabled -> passthrough, sets pci=realloc, removes nosmt"


def test_roce_and_pcie_name_the_new_values_and_no_bridge():
    assert first_step(tuned.facts(), **tuned.ROCE)["summary"] == "sets PFC on priority 3, DSCP 26:3, ToS 106"
    step = first_step(tuned.facts(), **tuned.PCIE)
    assert step["summary"] == "sets read requests of 4096 bytes, ACS redirection off"
    assert tuned.BRIDGES[1] in step_detail.text(step)


def test_a_step_of_1_0_0_or_of_a_later_resource_is_shown_by_its_text():
    old = {"action": "sriov", "from": "0 VFs", "to": "2 VFs", "activation": "none"}
    assert (format_step(old), step_detail.text(old)) == ("sriov 0 VFs -> 2 VFs", "")
    assert step_detail.sides({**old, "action": "later", "summary": "more"}) == (["0 VFs"], ["2 VFs"])


def test_the_plan_does_not_tell_the_operator_to_reset_a_card():
    text = " ".join(screen(planned({"n1": facts(adapter(running=OLD))}, **PIN)))
    assert "needs a reset" in text and "Reset the card" not in text


def test_after_a_plan_the_summary_says_how_to_carry_it_out_and_what_a_blocked_step_means():
    fleet = {"n1": facts(adapter(running=OLD))}
    carry_out = "Nothing was changed. To carry out the plan, run compliance.yml without --check."
    assert f"  {carry_out}" in screen(planned(fleet, **PIN))
    blocked = planned(fleet, images=(), **PIN)
    assert [one[:34] for one in next_steps.sentences(blocked)] == ["Every step of the plan is blocked."]
    blocked["hosts"]["n2"] = planned(fleet, **PIN)["hosts"]["n1"]
    first, second = next_steps.sentences(blocked)
    assert "Some steps are blocked" in first and "still take the others" in second
    assert "Next" not in screen(planned({"n1": facts(adapter())}, **PIN))


@pytest.mark.parametrize(
    ("mode", "policy", "is_told"),
    [("check", {}, True), ("remediate", {}, True), ("audit", {}, False), ("check", PIN, False)],
)
def test_a_run_that_flashes_nothing_for_lack_of_a_policy_says_so(mode, policy, is_told):
    report = {**planned({"n1": facts(adapter(running=OLD)), "n2": facts(adapter())}, **policy), "mode": mode}
    assert ("No firmware is flashed on n1, since the policy names none" in " ".join(screen(report))) == is_told


def test_the_news_names_the_advisories_of_one_flash_together():
    before, after = (builders.report({"n1": facts(adapter(running=version))}) for version in (OLD, GOOD))
    report = fleets.with_news(after, before)
    advisories = [event["advisory"] for event in report["news"]["events"] if event["advisory"]]
    text = " ".join(screen(report))
    assert len(advisories) > text.count("Fixed: firmware-vulnerable") and all(one in text for one in advisories)


def test_vfs_that_needed_a_firmware_setting_count_as_fixed_although_the_settings_are_no_longer_read():
    policy = {"fabric_sriov": [{"device": vfs.PF, "vfs": 1, "persist": False}]}
    cards = vfs.limited(0, enabled=False), vfs.with_vfs(vfs.MAC)
    before, after = (builders.report({"n1": facts(card, vf_persistence=NO_FILES)}, **policy) for card in cards)
    assert [found["cure"] for found in before["hosts"]["n1"]["findings"]] == ["nvconfig"]
    assert "  Fixed: sriov-policy on n1 (0000:3b:00.0)" in screen(fleets.with_news(after, before))
