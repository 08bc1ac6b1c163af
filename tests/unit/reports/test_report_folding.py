"""What a folded entry says is true of each host and device in it."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.rdma.fabric.plugins.plugin_utils.model.changes import Change
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.step_text import format_step
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import folding
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports.summary import about_step
from tests.unit import builders
from tests.unit.builders import adapter, facts
from tests.unit.reports import fleets

CARDS = ("0000:3b:00.0", "0000:5e:00.0", None)
FINDING = {
    **dict.fromkeys(("expected", "actual", "waiver")),
    "rule": "firmware-vulnerable",
    "advisory": "CVE-1",
    "severity": "error",
    "cure": "firmware",
    "message": "m",
    "remedy": "r",
    "source": "s",
    "unknown": False,
    "waived": False,
}
STEP = Change("firmware", None, "1", "2", "reset").step()
# Items that differ in one or two things are the ones that fold by mistake.
FINDING_CHANGES = [
    *({key: "other"} for key in ("rule", "advisory", "message", "remedy", "source", "cure")),
    {"severity": "warning"},
    {"unknown": True},
    {"waived": True, "waiver": "ticket"},
    {"waived": True, "waiver": "another ticket"},
]
STEP_CHANGES = [
    *({key: "other"} for key in ("action", "from", "to", "blocked", "note", "image")),
    {"activation": "reboot"},
    {"deferred": ["NUM_OF_VFS"]},
]


def fleets_of(part, usual, changes):
    def item(device, own):
        return {**usual, "device": device, **{key: value for change in own for key, value in change.items()}}

    items = st.builds(item, st.sampled_from(CARDS), st.lists(st.sampled_from(changes), max_size=2))
    return st.fixed_dictionaries({name: st.fixed_dictionaries({part: st.lists(items, max_size=4)}) for name in "abc"})


def assert_true_of_each(folds, hosts, part, words):
    said = {
        (name, device, words(item))
        for one in folds
        for name, devices in one.places.items()
        for device in devices
        for item in one.items
    }
    assert said == {(name, item["device"], words(item)) for name, host in hosts.items() for item in host[part]}
    for one in folds:
        named = set(re.findall(r"0000:[\w:.]+", folding.where(one.places)))
        assert all(named <= set(devices) for devices in one.places.values())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(fleets_of("findings", FINDING, FINDING_CHANGES))
def test_folded_findings_say_all_that_each_device_has_and_nothing_else(hosts):
    def words(found):
        keys = ("rule", "advisory", "message", "remedy", "source", "cure", "waiver")
        return folding.label(found), *(found[key] for key in keys)

    folds = folding.findings(hosts)
    assert_true_of_each(folds, hosts, "findings", words)
    assert all(len({(item["remedy"], item["waiver"]) for item in one.items}) == 1 for one in folds)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(fleets_of("plan", STEP, STEP_CHANGES))
def test_so_do_folded_steps(hosts):
    assert_true_of_each(folding.steps(hosts, "plan"), hosts, "plan", lambda step: (format_step(step), about_step(step)))


def test_two_hosts_with_different_bulletins_waived_are_kept_apart_in_the_terminal_and_in_markdown():
    waived = {"gpu002": "CVE-2025-23262", "gpu009": "CVE-2025-23351"}
    report = builders.report({})
    for name, advisory in waived.items():
        waivers = [{"rule": "firmware-vulnerable", "advisory": advisory, "reason": "accepted"}]
        report["hosts"] |= builders.report({name: facts(adapter(running=fleets.OLD))}, fabric_waivers=waivers)["hosts"]
    fleets.reconclude(report)
    for lines in (fleets.screen(report), fleets.rendered(report, "md").splitlines()):
        told = [tuple(re.findall(r"CVE-[\d-]+|gpu\S+", line)) for line in lines if "accepted" in line]
        assert sorted(told) == [(advisory, name) for name, advisory in waived.items()]


def test_a_lesser_bulletin_is_not_passed_off_as_an_error():
    items = [FINDING, {**FINDING, "advisory": "CVE-2", "severity": "warning"}]
    assert folding.advisories(items, "error") == "CVE-1, CVE-2 (warning)"


def test_markdown_says_which_bulletin_a_source_belongs_to():
    report = builders.report({"old1": facts(adapter(running=fleets.OLD))})
    sources = {found["advisory"]: found["source"] for found in report["hosts"]["old1"]["findings"]}
    ((advisory, source),) = re.findall(r"Source of (\S+): `(\S+)`", fleets.rendered(report, "md"))
    assert sources[advisory] == source


def test_a_shared_activation_is_listed_after_the_changes_of_every_host():
    reset = Change("activate", None, None, "reset", "reset").step()
    hosts = {"a": {"plan": [STEP, reset]}, "b": {"plan": [{**STEP, "from": "0"}, reset]}}
    assert [one.first["action"] for one in folding.steps(hosts, "plan")] == ["firmware", "firmware", "activate"]


def test_the_window_is_no_wave():
    report = fleets.mixed()
    report["waves"] = [["old1"], ["good1", "good2"]]
    assert "Plan, in 2 waves" in fleets.screen(report)
    for name in report["waves"][1]:
        report["hosts"][name]["window"] = 8
    lines = fleets.screen(report)
    assert "Plan, in 1 wave and a sliding window" in lines and "Wave 2" not in "".join(lines)
    assert lines[lines.index("  Wave 1: old1") + 1] == "  Sliding window, 8 at a time: good[1-2]"
